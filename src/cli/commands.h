#pragma once

#include "cli/arguments.h"
#include "cli/console.h"

namespace likeness::cli {

int RunVerify(const Arguments& arguments, Console& console);
int RunEnroll(const Arguments& arguments, Console& console);
int RunEnrollStaff(const std::string& list, const Arguments& arguments, Console& console);

int RunImportEncodings(const Arguments& arguments, Console& console);

int RunDoctor(const Arguments& arguments, Console& console);

int RunGate(const Arguments& arguments, Console& console);
int RunEvents(const Arguments& arguments, Console& console);
int RunAudit(const Arguments& arguments, Console& console);

int RunServe(const Arguments& arguments, Console& console);
int RunKeysAdd(const Arguments& arguments, Console& console);
int RunKeysList(const Arguments& arguments, Console& console);
int RunKeysRevoke(const Arguments& arguments, Console& console);

int RunIdentify(const Arguments& arguments, Console& console);
int RunDetect(const Arguments& arguments, Console& console);
int RunEmbed(const Arguments& arguments, Console& console);

int RunPeopleList(const Arguments& arguments, Console& console);
int RunPeopleShow(const Arguments& arguments, Console& console);
int RunPeopleAdd(const Arguments& arguments, Console& console);
int RunPeopleSet(const Arguments& arguments, Console& console);
int RunPeopleRename(const Arguments& arguments, Console& console);
int RunPeopleRemove(const Arguments& arguments, Console& console);

int RunModelsList(const Arguments& arguments, Console& console);
int RunModelsGet(const Arguments& arguments, Console& console);
int RunModelsAdd(const Arguments& arguments, Console& console);
int RunModelsRemove(const Arguments& arguments, Console& console);

int RunEvaluate(const Arguments& arguments, Console& console);
int RunEvaluateLiveness(const std::string& folder, const Arguments& arguments, Console& console);
int RunCacheClear(const Arguments& arguments, Console& console);
int RunCalibrate(const Arguments& arguments, Console& console);

int RunGalleryCheck(const Arguments& arguments, Console& console);
int RunGalleryBackup(const Arguments& arguments, Console& console);
int RunGalleryRestore(const Arguments& arguments, Console& console);
int RunExport(const Arguments& arguments, Console& console);
int RunGalleryImport(const Arguments& arguments, Console& console);
int RunGalleryEncrypt(const Arguments& arguments, Console& console);
int RunGalleryNewKey(const Arguments& arguments, Console& console);
int RunGallerySet(const Arguments& arguments, Console& console);
int RunGalleryReembed(const Arguments& arguments, Console& console);

int RunTrain(TrainingMethod method, const Arguments& arguments, Console& console);

}  // namespace likeness::cli
