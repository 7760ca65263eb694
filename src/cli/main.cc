#include <csignal>
#include <exception>

#include "cli/arguments.h"
#include "cli/console.h"

int main(int argc, char** argv) {
  namespace cli = likeness::cli;
  std::ignore =
      std::signal(SIGXFSZ, SIG_IGN);  // A file-size limit is then an error like a full disk.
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
