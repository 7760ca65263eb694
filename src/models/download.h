#pragma once

#include <cstddef>
#include <string>

namespace likeness {

// The body at an http(s) address. Throws kDownloadFailed, also if it is over `most_bytes` or
// stalls.
[[nodiscard]] std::string Download(const std::string& address, std::size_t most_bytes);

}  // namespace likeness
