// Our end of the adapter protocol: one JSON object a line, each answered by one with the same id.
#pragma once

#include <functional>
#include <optional>

#include "conformance/adapter/line_channel.hpp"
#include "model/data/document.hpp"

namespace schedcheck::conformance {

class Connection {
 public:
  /// It may fail on the answer, which is then no answer.
  using Reader = std::function<void(const Document&)>;

  Connection(std::string shellCommand, double timeoutSeconds)
      : command_(std::move(shellCommand)), timeoutSeconds_(timeoutSeconds) {}

  bool isOpen() const { return channel_.has_value(); }
  /// Starts the command, and shakes hands.
  void open(const Reader& readHello);
  /// The same, but a failure is an InputError.
  void openFirst(const Reader& readHello);

  /// After a Setback other than `unsupported`, the adapter's state is anybody's guess, and the
  /// connection is closed.
  void ask(const Value& request, const Reader& read);

  /// The end of what the adapter has written to stderr.
  std::string& log() { return log_; }

 private:
  std::string command_;
  double timeoutSeconds_;
  std::string log_;
  std::optional<LineChannel> channel_;
  std::size_t requests_ = 0;
};

}  // namespace schedcheck::conformance
