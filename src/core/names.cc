#include "core/names.h"

#include <glib.h>

#include <algorithm>
#include <format>
#include <span>

#include "core/pattern.h"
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

std::string Trimmed(std::string_view text) {
  const auto space = [](const char* at) { return g_unichar_isspace(g_utf8_get_char(at)) != FALSE; };
  const char* start = text.data();
  const char* end = start + text.size();
  while (start < end && space(start)) start = g_utf8_next_char(start);
  while (start < end && space(g_utf8_prev_char(end))) end = g_utf8_prev_char(end);
  return {start, end};
}

std::string Caseless(std::string_view text) {
  g_autofree const char* lower = g_utf8_casefold(text.data(), std::ssize(text));
  return lower;
}

std::string Folded(std::string_view text) {
  g_autofree const char* apart = g_utf8_normalize(Caseless(text).c_str(), -1, G_NORMALIZE_NFKD);
  std::string folded;
  for (const char* at = apart; *at != '\0'; at = g_utf8_next_char(at)) {
    if (g_unichar_ismark(g_utf8_get_char(at)) == FALSE) folded.append(at, g_utf8_next_char(at));
  }
  return folded;
}

std::string CanonicalName(std::string_view name) {
  if (name.empty()) Refuse("is empty");
  if (g_utf8_validate_len(name.data(), name.size(), nullptr) == FALSE) Refuse("is not UTF-8");
  g_autofree const char* composed =
      g_utf8_normalize(name.data(), std::ssize(name), G_NORMALIZE_NFC);
  std::string trimmed = Trimmed(composed);
  glong length = 0;
  g_autofree const gunichar* points = g_utf8_to_ucs4_fast(trimmed.c_str(), -1, &length);
  const std::span text(points, length);
  if (std::ranges::none_of(text, g_unichar_isgraph)) Refuse("is blank");
  if (text.size() > kLongestName) Refuse("is too long");
  if (std::ranges::any_of(text, g_unichar_iscntrl)) Refuse("holds a control character");
  return trimmed;
}

std::string CanonicalStaffId(std::string_view id) {
  std::string text = CanonicalName(id);
  if (text.find_first_not_of("0123456789") != std::string::npos) return text;
  return text.substr(std::min(text.find_first_not_of('0'), text.size() - 1));
}

std::string CanonicalBadge(std::string_view badge) {
  const auto parts = Match(R"(\s*([\w:-]{1,64})\s*)", std::string(badge));
  if (parts.empty()) {
    throw Error(
        ErrorCode::kInvalidArgument,
        std::format("'{:.64}' is not a badge number. Give up to 64 letters, digits, '-', '_' "
                    "and ':', as the reader types them.",
                    badge));
  }
  g_autofree const char* capitals = g_ascii_strup(parts[1].c_str(), -1);
  return CanonicalStaffId(capitals);
}

}  // namespace likeness
