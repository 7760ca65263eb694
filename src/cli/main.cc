#include <exception>

#include "cli/arguments.h"
#include "cli/console.h"

int main(int argc, char** argv) {
  namespace cli = likeness::cli;
  cli::Arguments arguments;
  try {
    const cli::Command command = cli::Parse(argc, argv, arguments);
    cli::Console console(arguments.json);
    return command(arguments, console);
  } catch (const std::exception& failure) {
    cli::Console(arguments.json).Fail(likeness::Error::From(failure));
    return cli::kFailed;
  }
}
