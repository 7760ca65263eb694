// The whole command line, and its help.

#include "cli/arguments.h"

#include <CLI/CLI.hpp>

#include <format>
#include <iostream>

#include "cli/commands.h"

namespace likeness::cli {
namespace {

constexpr const char* kOverview = R"(Examples:
  likeness verify passport.jpg selfie.jpg
  likeness enroll "Ada Lovelace" ada.jpg
  likeness identify door.jpg

Options go after the command. `likeness COMMAND --help` lists them, with examples.
Exit status: 0 done or matched, 1 `verify` did not match, 2 an error.)";

class CommandLine {
 public:
  explicit CommandLine(Arguments& arguments) : arguments_(arguments) {
    app_.set_version_flag("--version", "likeness " LIKENESS_VERSION);
    app_.get_formatter()->enable_footer_formatting(false);
    app_.require_subcommand(0, 1);
    AddDecisions();
    AddBatches();
    AddPeople();
    AddModels();
    AddMeasures();
    app_.footer(kOverview);
  }

  Command Parse(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return [](const Arguments&, Console&) { return kDone; };
    } catch (const CLI::ParseError& failure) {
      // An error may come before --json is read.
      arguments_.json = std::ranges::count(std::span(argv, argc), std::string_view("--json")) > 0;
      throw Error(ErrorCode::kInvalidArgument,
                  std::format("{}. Run `{} --help`.", failure.what(), Path()));
    }
    if (chosen_) return chosen_;
    std::cerr << app_.help();
    return [](const Arguments&, Console&) { return kFailed; };
  }

 private:
  [[nodiscard]] std::string Path() const {
    std::string path = "likeness";
    for (const CLI::App* app = &app_; !app->get_subcommands().empty();) {
      app = app->get_subcommands().front();
      path += " " + app->get_name();
    }
    return path;
  }

  CLI::App* Add(CLI::App& parent, const char* name, const char* summary, const Command& command,
                const char* examples) {
    CLI::App* app = parent.add_subcommand(name, summary);
    app->footer(std::string("Examples:\n") + examples);
    app->callback([this, command] { chosen_ = command; });

    const auto shared = [&](const char* flag, auto& value, const char* variable, const char* type,
                            const char* help) {
      app->add_option(flag, value, help)->envname(variable)->type_name(type)->group("COMMON");
    };
    EngineOptions& engine = arguments_.engine;
    shared("--gallery", engine.gallery, "LIKENESS_GALLERY", "FILE",
           "The enrolled people; by default likeness/gallery.db in the XDG data folder");
    shared("--model", engine.model, "LIKENESS_MODEL", "PACK",
           "By default the gallery's own; else standard; else dlib");
    shared("--threads", engine.threads, "LIKENESS_THREADS", "N", "By default one a core");
    shared("--false-accept-rate", engine.false_accept_rate, "LIKENESS_FALSE_ACCEPT_RATE", "RATE",
           "How often a stranger may pass, such as 0.0001; by default the pack's rate");
    app->add_flag("--json", arguments_.json, "Print one JSON object a line")
        ->envname("LIKENESS_JSON")
        ->group("COMMON");
    return app;
  }

  void AddFaceChoice(CLI::App* app) {
    app->add_option("--face", arguments_.faces,
                    "Which face to take, numbered as by `likeness detect`. For several photos with "
                    "several faces give a number for each, as in 2,1; 0 is the main face")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("N");
  }

  void AddDecisions() {
    CLI::App* verify = Add(app_, "verify", "Tell whether two photos show one person", RunVerify,
                           "  likeness verify passport.jpg selfie.jpg\n"
                           "  likeness verify --person \"Ada Lovelace\" door.jpg\n"
                           "  likeness verify a.jpg group.jpg --face 2 --false-accept-rate 1e-5");
    verify->add_option("photos", arguments_.photos, "Two photos, or one with --person")->required();
    verify->add_option("--person", arguments_.person, "The enrolled person that the photo claims")
        ->type_name("NAME");
    AddFaceChoice(verify);

    CLI::App* enroll = Add(app_, "enroll", "Add a person, or more photos of one", RunEnroll,
                           "  likeness enroll \"Ada Lovelace\" ada.jpg\n"
                           "  likeness enroll --from staff/     (run it again to resume)");
    CLI::Option* name = enroll->add_option("name", arguments_.name, "The person's name");
    enroll->add_option("photos", arguments_.photos, "Photos or folders; all are taken, or none");
    AddFaceChoice(enroll);
    enroll->add_option("--from", arguments_.from, "Everyone in DIR/Name/*.jpg and DIR/Name.jpg")
        ->type_name("DIR")
        ->excludes(name, "--face");
    enroll->add_flag("--force", arguments_.force,
                     "Take a photo that is poor, unlike the person, or like someone else (twins)");
  }

  void AddBatches() {
    CLI::App* identify =
        Add(app_, "identify", "Name each face, or call it unknown", RunIdentify,
            "  likeness identify door.jpg\n  likeness identify photos/ --annotate marked/ --json");
    identify->add_option("--annotate", arguments_.output_folder, "Save copies with boxes and names")
        ->type_name("DIR");
    for (CLI::App* app : {identify,
                          Add(app_, "detect", "Find and number the faces", RunDetect,
                              "  likeness detect group.jpg"),
                          Add(app_, "embed", "Print each face's embedding", RunEmbed,
                              "  likeness embed photos/ --main-face --json > embeddings.jsonl")}) {
      app->add_option("photos", arguments_.photos, "Photos or folders")->required();
      app->add_flag("--main-face", arguments_.main_face,
                    "Only the face that leads in size and nearness to the centre; faster");
    }
  }

  void AddPeople() {
    CLI::App& people = *app_.add_subcommand("people", "List, show, rename or remove people");
    people.require_subcommand(1);
    people.footer("Examples:\n  likeness people list\n  likeness people remove Ada");
    Add(people, "list", "List everyone", RunPeopleList, "  likeness people list --json");
    CLI::App* show = Add(people, "show", "Show one person's samples", RunPeopleShow,
                         "  likeness people show Ada --crops ada/");
    show->add_option("--crops", arguments_.output_folder, "Save the stored face crops")
        ->type_name("DIR");
    CLI::App* rename = Add(people, "rename", "Change a name; the id stays", RunPeopleRename,
                           "  likeness people rename Ada \"Ada Lovelace\"");
    CLI::App* remove = Add(people, "remove", "Erase a person from the gallery", RunPeopleRemove,
                           "  likeness people remove Ada");
    for (CLI::App* app : {show, rename, remove}) {
      app->add_option("name", arguments_.name, "The person's name or id")->required();
    }
    rename->add_option("new-name", arguments_.new_name)->required();
  }

  void AddModels() {
    CLI::App& models = *app_.add_subcommand("models", "List, get, add or remove model packs");
    models.require_subcommand(1);
    models.footer(
        "Examples:\n  likeness models get standard\n\n"
        "LIKENESS_MODELS names the packs' folder; by default likeness/models in the XDG data "
        "folder.");
    Add(models, "list", "List the packs and their licences", RunModelsList,
        "  likeness models list");
    CLI::App* get = Add(models, "get", "Download and install a published pack", RunModelsGet,
                        "  likeness models get standard\n"
                        "  likeness models get standard --from downloads/");
    CLI::App* add =
        Add(models, "add", "Make a pack of your own 112 x 112 ONNX embedder", RunModelsAdd,
            "  likeness models add arcface arcface.onnx --mean 127.5 --std 127.5\n"
            "  likeness models add mobile MobileFaceNet.onnx --scale 255 \\\n"
            "      --mean 0.485,0.456,0.406 --std 0.229,0.224,0.225\n\n"
            "The model is given (pixel / scale - mean) / std, for pixels of 0 to 255.");
    CLI::App* remove = Add(models, "remove", "Delete an installed pack", RunModelsRemove,
                           "  likeness models remove arcface");
    for (CLI::App* app : {get, add, remove}) {
      app->add_option("name", arguments_.name, "The pack's name")->required();
    }
    get->add_option("--from", arguments_.from, "A folder or mirror that has the published files")
        ->type_name("DIR|URL");
    add->add_option("file", arguments_.onnx, "The ONNX file")->required();
    for (CLI::Option* option :
         {add->add_option("--mean", arguments_.mean, "One value, or one for each channel"),
          add->add_option("--std", arguments_.deviation, "One value, or one for each channel")}) {
      option->required()->delimiter(',')->allow_extra_args(false);
    }
    add->add_option("--scale", arguments_.scale, "255 for a model that takes pixels of 0 to 1")
        ->capture_default_str();
    add->add_option("--channels", arguments_.channels, "The order that the model takes")
        ->transform(CLI::IsMember({"rgb", "bgr"}, CLI::ignore_case))
        ->capture_default_str();
  }

  void AddMeasures() {
    CLI::App* evaluate = Add(app_, "evaluate", "Measure accuracy on pairs of photos", RunEvaluate,
                             "  likeness evaluate --pairs lfw/pairs.txt --images lfw/images");
    evaluate->add_option("--pairs", arguments_.pairs, "A list in the form of LFW's pairs.txt")
        ->type_name("FILE")
        ->required();
    evaluate->add_option("--images", arguments_.folder, "Holds Name/Name_0001.jpg")
        ->type_name("DIR")
        ->required();

    Add(app_, "calibrate", "Let a pack from `models add` decide", RunCalibrate,
        "  likeness calibrate staff/ --model arcface")
        ->add_option("folder", arguments_.folder, "30 people or more, as Name/*.jpg or Name.jpg")
        ->required();
  }

  Arguments& arguments_;
  CLI::App app_{"Face recognition that says \"unknown\" at a stated error rate.", "likeness"};
  Command chosen_;
};

}  // namespace

Command Parse(int argc, const char* const* argv, Arguments& arguments) {
  return CommandLine(arguments).Parse(argc, argv);
}

}  // namespace likeness::cli
