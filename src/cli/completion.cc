// Each script finds the command that has been typed, and offers its options after a dash, else the
// commands below it, else files.

#include <format>

#include "cli/outline.h"

namespace likeness::cli {
namespace {

constexpr const char* kBashScript = R"(_likeness() {{
  local typed=likeness word commands options current=${{COMP_WORDS[COMP_CWORD]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$typed $word" in {}) typed="$typed $word" ;; esac
  done
  case $typed in
{}  esac
  [[ $current == -* ]] && commands=$options
  mapfile -t COMPREPLY < <(compgen -W "$commands" -- "$current")
}}
complete -o default -F _likeness likeness
)";

constexpr const char* kZshScript = R"(#compdef likeness
_likeness() {{
  local typed=likeness word commands options
  for word in $words[2,CURRENT-1]; do
    case "$typed $word" in {}) typed="$typed $word" ;; esac
  done
  case $typed in
{}  esac
  [[ $PREFIX == -* ]] && commands=$options
  if [[ -n $commands ]]; then compadd -- ${{=commands}}; else _files; fi
}}
if [[ $funcstack[1] == _likeness ]]; then _likeness; else compdef _likeness likeness; fi
)";

constexpr const char* kFishScript = R"(function __likeness_is
    set -l typed likeness
    for word in (commandline -opc)[2..]
        contains -- "$typed $word" {}; and set typed "$typed $word"
    end
    test $typed = "$argv"
end
{})";

std::string FishText(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : text)
    quoted += letter == '\'' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
  return quoted + "'";
}

std::string FishRules(const CommandOutline& command) {
  const std::string rule = std::format("complete -c likeness -n '__likeness_is {}'", command.path);
  std::string rules;
  for (const CommandOutline& below : command.commands)
    rules += std::format("{} -f -a {} -d {}\n", rule, below.name, FishText(below.summary));
  for (const CommandOutline::Option& option : command.options) {
    if (option.positional()) continue;
    rules += std::format("{} -l {}{} -d {}\n", rule, option.name.substr(2),
                         option.value.empty() ? "" : " -r", FishText(option.help));
  }
  return rules;
}

std::string ShellCase(const CommandOutline& command) {
  std::string commands;
  std::string options;
  for (const CommandOutline& below : command.commands) commands += below.name + ' ';
  for (const CommandOutline::Option& option : command.options)
    options += option.positional() ? "" : option.name + ' ';
  return std::format("    '{}') commands='{}' options='{}' ;;\n", command.path, commands, options);
}

}  // namespace

std::string CompletionScript(const CommandOutline& program, const std::string& shell) {
  const bool fish = shell == "fish";
  std::string paths;
  std::string rules;
  for (const CommandOutline* command : program.All()) {
    if (!paths.empty()) paths += fish ? " " : "|";
    paths += std::format("'{}'", command->path);
    rules += fish ? FishRules(*command) : ShellCase(*command);
  }
  if (fish) return std::format(kFishScript, paths, rules);
  return shell == "zsh" ? std::format(kZshScript, paths, rules)
                        : std::format(kBashScript, paths, rules);
}

}  // namespace likeness::cli
