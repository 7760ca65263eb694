#pragma once

#include <string>
#include <vector>

#include "train/course.h"

namespace likeness {

// Whose each of a job's photos is, by their faces. A site's frames may be loose, or in a folder for
// each clip, so their folders say only which belong together; and a print counts as its subject.
[[nodiscard]] std::vector<std::string> NameByFace(const Job& job);

}  // namespace likeness
