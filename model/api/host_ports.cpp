#include "model/api/host_ports.hpp"

#include <set>
#include <tuple>

#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

auto keyOf(const Value& port) {
  const Symbol address = port["hostIP"].symbol();
  return std::tuple(port["hostPort"].number().whole(), port["protocol"].symbol(),
                    address.empty() ? Symbol("0.0.0.0") : address);
}

}  // namespace

std::optional<Object> withoutHostPortsOf(const Object& other, const Object& pod) {
  std::set<decltype(keyOf({}))> taken;
  for (const Symbol list : {"containers", "initContainers"}) {
    for (const Value& container : other.spec()[list].items()) {
      if (list == "initContainers" && container["restartPolicy"].text() != "Always") continue;
      for (const Value& port : container["ports"].items()) {
        if (port["hostPort"].number().whole() > 0) taken.insert(keyOf(port));
      }
    }
  }
  if (taken.empty()) return std::nullopt;
  Value spec = pod.spec();
  for (const Symbol list : {"containers", "initContainers"}) {
    if (!spec.has(list)) continue;
    spec = spec.with({list}, listOf(spec[list].items(), [&](const Value& container) {
                       const auto kept = filterToVector(
                           container["ports"].items(),
                           [&](const Value& port) { return !taken.contains(keyOf(port)); });
                       return container.with({"ports"}, Value::listOrNull(kept));
                     }));
  }
  return spec == pod.spec() ? std::nullopt : std::optional(pod.with({"spec"}, spec));
}

}  // namespace schedcheck
