// Exchanges lines with a child process that cannot be trusted to behave: it may crash, hang, or
// write without end. All pipes are non-blocking, every wait has a timeout, and every buffer has a
// limit.
#pragma once

#include <string>

#include "conformance/process/process.hpp"

namespace schedcheck::conformance {

class LineChannel {
 public:
  /// The most recent part of the child's stderr is kept in `log`, which must outlive the channel.
  LineChannel(const std::string& shellCommand, std::string& log)
      : process_({{"/bin/sh", "-c", shellCommand}}), log_(log) {}
  /// Closes the child's stdin and stdout, and gives it a moment to exit before it is killed.
  ~LineChannel();

  /// Sends a line and returns the child's next line. Throws TargetError if none comes in time.
  std::string exchange(std::string line, double timeoutSeconds);

 private:
  /// Writes what it can of `unsent` and reads what is available, waiting briefly if no pipe is
  /// ready. Returns false once the child's output has ended.
  bool pump(std::string& unsent);

  Process process_;
  std::string received_;
  std::string& log_;
};

}  // namespace schedcheck::conformance
