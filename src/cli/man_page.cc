#include <format>
#include <map>

#include "cli/outline.h"

namespace likeness::cli {
namespace {

// No line of it is taken for a request, and its dashes and quotes can be copied.
std::string Roff(std::string_view text) {
  static const std::map<char, std::string> kEscapes = {
      {'\\', R"(\e)"}, {'-', R"(\-)"}, {'\'', R"(\(aq)"}, {'`', R"(\(ga)"}, {'\n', "\n\\&"}};
  std::string escaped = "\\&";
  for (const char letter : text)
    escaped += kEscapes.contains(letter) ? kEscapes.at(letter) : std::string{letter};
  return escaped;
}

std::string OptionEntries(const CommandOutline& command, bool common) {
  std::string entries;
  for (const CommandOutline::Option& option : command.options) {
    if (option.common != common) continue;
    entries += std::format(
        ".TP\n\\f{}{}\\fR \\fI{}\\fR\n{}\n", option.positional() ? 'I' : 'B', Roff(option.name),
        Roff(option.value),
        Roff(option.help + (option.variable.empty() ? "" : std::format(" [{}]", option.variable))));
  }
  return entries;
}

std::string Verbatim(const std::string& text) {
  return std::format(".PP\n.nf\n{}\n.fi\n", Roff(text));
}

}  // namespace

std::string ManPage(const CommandOutline& program, const std::string& version) {
  std::string page = std::format(
      ".TH LIKENESS 1 \"\" \"Likeness {}\"\n.nh\n.SH NAME\nlikeness \\- {}\n.SH SYNOPSIS\n"
      "\\fBlikeness\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n.SH DESCRIPTION\n{}\n{}.SH COMMON "
      "OPTIONS\n{}.SH COMMANDS\n",
      version, Roff(program.summary), Roff(program.summary), Verbatim(program.examples),
      OptionEntries(program.commands.front(), true));
  for (const CommandOutline* command : program.All()) {
    if (command == &program) continue;
    page += std::format(".SS {}\n{}\n{}{}", Roff(command->path), Roff(command->summary),
                        OptionEntries(*command, false), Verbatim(command->examples));
  }
  return page;
}

}  // namespace likeness::cli
