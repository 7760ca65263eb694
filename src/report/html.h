#pragma once

#include <string>
#include <vector>

#include "report/tables.h"

// Pages with no script, and no link to anything else.
namespace likeness {

// `text` as it may stand in HTML, or in a quoted attribute.
[[nodiscard]] std::string Escaped(const std::string& text);

[[nodiscard]] std::string Tagged(const char* tag, const std::string& text);
[[nodiscard]] std::string ToHtml(const TextTable& table);

// All up to the page's heading, and a list of its headlines.
[[nodiscard]] std::string PageStart(const std::string& title,
                                    const std::vector<std::string>& headlines);

}  // namespace likeness
