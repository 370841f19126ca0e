// The client's side of the adapter protocol: it starts the adapter, does the handshake, numbers
// each request, and checks that the reply has the same id.
#pragma once

#include <functional>
#include <optional>

#include "conformance/adapter/line_channel.hpp"
#include "model/data/document.hpp"

namespace schedcheck::conformance {

class Connection {
 public:
  /// Parses a reply. If it throws InputError, the reply counts as a violation of the protocol.
  using Reader = std::function<void(const Document&)>;

  Connection(std::string shellCommand, double timeoutSeconds)
      : command_(std::move(shellCommand)), timeoutSeconds_(timeoutSeconds) {}

  bool isOpen() const { return channel_.has_value(); }
  /// Starts the command and does the handshake. Throws TargetError if that fails.
  void open(const Reader& readHello);
  /// Is like `open`, but throws InputError, since a command that never works is a usage error.
  void openFirst(const Reader& readHello);

  /// Sends a request and passes its reply to `read`. Throws TargetError on any failure. Unless the
  /// adapter has only answered `unsupported`, its state is then unknown, and the connection is
  /// closed.
  void ask(const Value& request, const Reader& read);
  /// Is like `ask`, but returns the reply as a value of a type of protocol.yaml. Error messages
  /// call the reply `label`.
  Value askFor(const std::string& type, const std::string& label, const Value& request);

  /// The most recent part of the adapter's stderr.
  std::string& log() { return log_; }

 private:
  std::string command_;
  double timeoutSeconds_;
  std::string log_;
  std::optional<LineChannel> channel_;
  std::size_t requests_ = 0;
};

}  // namespace schedcheck::conformance
