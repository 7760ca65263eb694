#pragma once

#include <string>
#include <vector>

namespace likeness::cli {

// A command as its help describes it.
struct CommandOutline {
  struct Option {
    // With its dashes, unless it is positional.
    std::string name;
    // Empty for a flag, and for one that is positional.
    std::string value;
    std::string help;
    std::string variable;
    // Whether nearly every command has it.
    bool common = false;

    [[nodiscard]] bool positional() const { return !name.starts_with('-'); }
  };

  // Itself, and all that are below it.
  [[nodiscard]] std::vector<const CommandOutline*> All() const {
    std::vector<const CommandOutline*> all = {this};
    for (const CommandOutline& command : commands) all.append_range(command.All());
    return all;
  }

  std::string name;
  // As it is typed, from the program's name on.
  std::string path;
  std::string summary;
  std::string examples;
  std::vector<Option> options;
  std::vector<CommandOutline> commands;
};

// For "bash", "zsh" or "fish".
[[nodiscard]] std::string CompletionScript(const CommandOutline& program, const std::string& shell);

[[nodiscard]] std::string ManPage(const CommandOutline& program, const std::string& version);

}  // namespace likeness::cli
