// Both ends of the adapter protocol (docs/adapters.md), which sends one JSON object per line over
// stdin and stdout. `adapterTarget` is the client: it makes an adapter process a Target. `serve` is
// the server: it makes a Target an adapter.
#pragma once

#include <iosfwd>
#include <memory>

#include "conformance/cases/target.hpp"

namespace schedcheck::conformance {

constexpr int protocolVersion = 1;
constexpr std::size_t maxLineBytes = std::size_t{16} << 20U;

/// Returns the type of this name in protocol.yaml.
const Type& protocolType(const std::string& name);

/// Returns a target that runs the command in a shell. If the adapter fails during a case, it is
/// restarted for the next one. Throws InputError if the first handshake fails.
std::unique_ptr<Target> adapterTarget(const std::string& command, double timeoutSeconds);

/// Answers each request of `in` with the target's reply, until the input ends.
void serve(Target& target, std::istream& in, std::ostream& out);

}  // namespace schedcheck::conformance
