#include "core/names.h"

#include <glib.h>

#include <algorithm>
#include <format>
#include <span>

#include "likeness/error.h"

namespace likeness {
namespace {

constexpr std::size_t kLongestName = 200;

[[noreturn]] void Refuse(std::string_view why) {
  throw Error(ErrorCode::kInvalidName,
              std::format("the name {}. Give one line of UTF-8 text, of 1 to {} characters.", why,
                          kLongestName));
}

}  // namespace

std::string CanonicalName(std::string_view name) {
  if (name.empty()) Refuse("is empty");
  if (g_utf8_validate_len(name.data(), name.size(), nullptr) == FALSE) Refuse("is not UTF-8");
  g_autofree const char* composed =
      g_utf8_normalize(name.data(), std::ssize(name), G_NORMALIZE_NFC);
  glong length = 0;
  g_autofree const gunichar* points = g_utf8_to_ucs4_fast(composed, -1, &length);

  std::span text(points, length);
  while (!text.empty() && g_unichar_isspace(text.front()) != FALSE) text = text.subspan(1);
  while (!text.empty() && g_unichar_isspace(text.back()) != FALSE) {
    text = text.first(text.size() - 1);
  }
  if (std::ranges::none_of(text, g_unichar_isgraph)) Refuse("is blank");
  if (text.size() > kLongestName) Refuse("is too long");
  if (std::ranges::any_of(text, g_unichar_iscntrl)) Refuse("holds a control character");
  g_autofree const char* trimmed =
      g_ucs4_to_utf8(text.data(), std::ssize(text), nullptr, nullptr, nullptr);
  return trimmed;
}

}  // namespace likeness
