#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "cli/commands.hpp"

int main(int argc, char** argv) {
  // A closed pipe or a file size limit should be an error that is reported, not a sudden death.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  const auto setting = [](const char* name) {
    const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): there is one thread
    return std::string(value == nullptr ? "" : value);
  };
  const bool isPlain = !setting("NO_COLOR").empty() || setting("TERM") == "dumb";
  return schedcheck::runProgram({argv + 1, argv + argc},
                                {std::cout, std::cerr, !isPlain && isatty(STDERR_FILENO) != 0,
                                 !isPlain && isatty(STDOUT_FILENO) != 0});
}
