// The adapter protocol, from both ends: one JSON object a line, over stdin and stdout.
#pragma once

#include <iosfwd>
#include <memory>

#include "conformance/cases/target.hpp"

namespace schedcheck::conformance {

constexpr int protocolVersion = 1;
constexpr std::size_t maxLineBytes = std::size_t{16} << 20U;

/// One of protocol.yaml.
const Type& protocolType(const std::string& name);

/// Starts the command in a shell, and anew after each breakdown. An InputError if the first
/// handshake fails.
std::unique_ptr<Target> adapterTarget(const std::string& command, double timeoutSeconds);

/// Answers requests until the input ends.
void serve(Target& target, std::istream& in, std::ostream& out);

}  // namespace schedcheck::conformance
