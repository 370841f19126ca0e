// The entry point. It sets up what belongs to the process (the allocator, signals, and whether the
// output is a terminal), and leaves the rest to runProgram(), which tests call directly.
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <iostream>

#include "cli/commands.hpp"

#ifdef SCHEDCHECK_JEMALLOC
#include <jemalloc/jemalloc.h>

// Z3 allocates and frees tens of megabytes for each query. By default jemalloc would return them to
// the system at once, and the next query would have to map them again.
const char* malloc_conf = "oversize_threshold:268435456";  // NOLINT: jemalloc declares it.
#endif

int main(int argc, char** argv) {
#ifdef SCHEDCHECK_JEMALLOC
  // The first arena is created before malloc_conf takes effect, so it is configured separately.
  std::size_t keptBytes = std::size_t{256} << 20U;
  mallctl("arena.0.oversize_threshold", nullptr, nullptr, &keptBytes, sizeof keptBytes);
#endif
  // With these signals ignored, a closed pipe or a file size limit is a write error that is
  // reported.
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
