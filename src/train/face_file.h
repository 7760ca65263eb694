#pragma once

#include <glib.h>

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "image/picture.h"
#include "likeness/engine.h"
#include "likeness/parallel.h"

namespace likeness {

// The main face of each photo, found and cut out once. The squares are mapped from a file, so they
// need not fit in memory, and a resumed run has them at once. Safe on several threads.
class FaceFile {
 public:
  // Gives `side` x `side` RGB pixels.
  using Cut = std::function<cv::Mat(const Picture&, const Face&)>;

  // Makes `file`, unless it is there.
  FaceFile(const std::filesystem::path& file, std::span<const std::filesystem::path> photos,
           const Engine& engine, int side, const Cut& cut, const Progress& progress);

  [[nodiscard]] std::size_t size() const {
    return g_mapped_file_get_length(mapped_.get()) / RecordSize();
  }
  [[nodiscard]] bool Has(std::size_t photo) const { return *Record(photo) != 0; }
  [[nodiscard]] cv::Mat Pixels(std::size_t photo) const;
  // A photo with no face is one.
  [[nodiscard]] const std::vector<PhotoFailure>& failures() const { return failures_; }

 private:
  // A byte that says whether a face was found, and its pixels.
  [[nodiscard]] std::size_t RecordSize() const { return 1 + (std::size_t{3} * side_ * side_); }
  [[nodiscard]] char* Record(std::size_t photo) const;

  int side_;
  std::vector<PhotoFailure> failures_;
  std::shared_ptr<GMappedFile> mapped_;
};

}  // namespace likeness
