// Lines to and from a child that may crash, hang or flood.
#pragma once

#include <string>

#include "conformance/process/process.hpp"

namespace schedcheck::conformance {

class LineChannel {
 public:
  /// The end of what the child writes to stderr is kept in `log`, which must outlive the channel.
  LineChannel(const std::string& shellCommand, std::string& log)
      : process_({{"/bin/sh", "-c", shellCommand}}), log_(log) {}
  /// Ends the child's input, and gives it a moment to clean up.
  ~LineChannel();

  /// Sends a line and returns the next one. A Setback if there is none in time.
  std::string exchange(std::string line, double timeoutSeconds);

 private:
  /// Moves what can be moved, waiting a little if that is nothing. False once the output has ended.
  bool pump(std::string& unsent);

  Process process_;
  std::string received_;
  std::string& log_;
};

}  // namespace schedcheck::conformance
