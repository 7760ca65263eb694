// The embeddings that the face_recognition package stores.

#include <format>
#include <map>

#include "core/digest.h"
#include "core/files.h"
#include "core/names.h"
#include "engine/parts.h"
#include "likeness/upkeep.h"
#include "match/scoring.h"

namespace likeness {
namespace {

// Its encodings lie about 0.6 from the mean face, and other networks' 1.3 or more.
constexpr float kFurthestFromMean = 1.1F;

Rows CheckedEncodings(const Engine& engine, const Dataset& encodings) {
  const Pack dlib = Pack::Open(ModelLibrary(engine.options().models_folder), "dlib");
  if (engine.model().digest != dlib.Info().digest) {
    throw Error(ErrorCode::kModelMismatch,
                std::format("face_recognition's encodings fit only the pack 'dlib', not '{}'. "
                            "Import them into a new gallery.",
                            engine.model().name));
  }
  const int dimensions = engine.model().dimensions;
  if (encodings.items.empty() ||
      encodings.embeddings.size() != encodings.items.size() * dimensions) {
    throw Error(ErrorCode::kInvalidData, std::format("these are not face_recognition's encodings. "
                                                     "Give {} values for each face, and its name.",
                                                     dimensions));
  }
  Rows rows = ToRows(encodings.embeddings, dimensions);
  const Rows mean = ToRows(std::get<Cohort>(Scoring::Load(dlib).comparator).centre, dimensions);
  for (Eigen::Index row = 0; row < rows.rows(); ++row) {
    if ((rows.row(row) - mean).norm() < kFurthestFromMean) continue;
    throw Error(ErrorCode::kInvalidData,
                std::format("row {} is not an encoding of face_recognition's, so nothing was "
                            "imported. Remove it, or enrol the photos.",
                            row + 1));
  }
  return rows;
}

}  // namespace

void ImportEncodings(Engine& engine, const Dataset& encodings, const EnrollOptions& options,
                     const std::function<void(const EnrollReport&)>& report) {
  const Rows rows = CheckedEncodings(engine, encodings);
  std::map<std::string, std::vector<Enroller::Entry>> people;
  for (Eigen::Index row = 0; const Dataset::Item& item : encodings.items) {
    NewSample sample = {.embedding = {rows.row(row).begin(), rows.row(row).end()}};
    sample.source = Fingerprint(BytesOf(sample.embedding));
    people[CanonicalName(item.person)].emplace_back(std::format("row {}", ++row), sample.source,
                                                    sample);
  }
  for (auto& [name, entries] : people) {
    EnrollReport outcome = {.name = name};
    engine.parts().enroller.CommitPerson(std::move(entries), options.force, outcome);
    report(outcome);
  }
}

}  // namespace likeness
