#include "core/pattern.h"

#include <glib.h>

namespace likeness {
namespace {

GRegex* Compile(const std::string& pattern) {
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): these are flags.
  const auto flags = static_cast<GRegexCompileFlags>(G_REGEX_CASELESS | G_REGEX_RAW);
  return g_regex_new(pattern.c_str(), flags, G_REGEX_MATCH_DEFAULT, nullptr);
}

}  // namespace

std::vector<std::string> Match(const std::string& pattern, const std::string& text) {
  g_autoptr(GRegex) regex = Compile("\\A(?:" + pattern + ")\\z");
  g_autoptr(GMatchInfo) match = nullptr;
  if (g_regex_match_full(regex, text.data(), std::ssize(text), 0, G_REGEX_MATCH_DEFAULT, &match,
                         nullptr) == FALSE) {
    return {};
  }
  g_auto(GStrv) found = g_match_info_fetch_all(match);
  std::vector<std::string> groups(found, found + g_strv_length(found));
  groups.resize(g_regex_get_capture_count(regex) + 1);
  return groups;
}

std::optional<bool> ParseSwitch(const std::string& text) {
  const auto word = Match("(on|true|yes|1)|off|false|no|0", text);
  return word.empty() ? std::nullopt : std::optional(!word[1].empty());
}

std::string PublicAddress(const std::string& address) {
  // With an @ anywhere else, it is unclear where the password ends.
  const auto parts = Match(
      R"((\w+://)(?:[^/?]*@)?((?:[\w.-]+|\[[\da-f:]+\])(?::\d{1,5})?)(?:[/?][^@]*)?)", address);
  return parts.empty() ? "(address hidden)" : parts[1] + parts[2];
}

std::string WithoutPasswords(const std::string& text) {
  g_autoptr(GRegex) regex = Compile(R"([^\s'"]*(?::/|:\S*@|pass\w*=|pwd=)\S*)");
  g_autofree const char* hidden = g_regex_replace_literal(
      regex, text.data(), std::ssize(text), 0, "(address hidden)", G_REGEX_MATCH_DEFAULT, nullptr);
  return hidden;
}

}  // namespace likeness
