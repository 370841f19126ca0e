// What a pod's manifest says of where it may go, and of the other pods that have a say in that.
// This only guides the choice of what to explore. Every verdict comes from the plugins.
#pragma once

#include <span>
#include <vector>

#include "model/api/object.hpp"

namespace schedcheck {

/// Pods whose presence in a domain of the key bears on one pod.
struct Tie {
  Symbol key;
  /// In a spread constraint their number matters, and not only whether there is one.
  enum class Sort : std::uint8_t { Attracts, Repels, Counts } sort{};
  std::vector<const Object*> pods;
};

/// Through the pod's terms and host ports, and through the anti-affinity of the others. A tie by a
/// port has no key.
std::vector<Tie> tiesOf(const Object& pod, std::span<const Object* const> others);

/// Of its required affinity and anti-affinity, and of its spread constraints.
std::vector<Symbol> topologyKeysOf(const Object& pod);

/// Whether a term of its required affinity or anti-affinity names the namespace, or selects it.
bool looksInto(const Object& pod, const Object& space);

/// It asks for more than room.
bool hasConstraints(const Object& pod);

/// Equal for two pods that differ only in what names them, and in where they are.
std::string likenessOf(const Object& pod, bool withAnnotations);

}  // namespace schedcheck
