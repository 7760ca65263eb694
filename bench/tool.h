#pragma once

#include <cstddef>
#include <exception>
#include <iostream>
#include <span>

namespace likeness {

// The `main` of a benchmark: gives `run` the arguments after the program's name, which must be
// `count`, and returns the exit status.
int RunTool(int argc, char** argv, const char* usage, std::size_t count, const auto& run) {
  const std::span arguments = std::span(argv, argc).subspan(1);
  if (arguments.size() != count) {
    std::cerr << "usage: " << usage << '\n';
    return 2;
  }
  try {
    run(arguments);
    return 0;
  } catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 2;
  }
}

}  // namespace likeness
