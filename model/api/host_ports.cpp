#include "model/api/host_ports.hpp"

#include <cstdlib>
#include <set>
#include <tuple>

namespace schedcheck {
namespace {

auto keyOf(const Value& port) {
  const Symbol address = port["hostIP"].symbol();
  return std::tuple(std::abs(port["hostPort"].number().whole()), port["protocol"].symbol(),
                    address.empty() ? Symbol("0.0.0.0") : address);
}

}  // namespace

std::optional<Object> withFreedHostPorts(const Object& other, const Object& pod) {
  std::set<decltype(keyOf({}))> taken;
  for (const Symbol list : {"containers", "initContainers"}) {
    for (const Value& container : other.spec()[list].items()) {
      if (list == "initContainers" && container["restartPolicy"].text() != "Always") continue;
      for (const Value& port : container["ports"].items()) {
        if (port["hostPort"].number().whole() != 0) taken.insert(keyOf(port));
      }
    }
  }
  if (taken.empty()) return std::nullopt;
  const auto freed = [&](const Value& port) {
    if (!taken.contains(keyOf(port))) return port;
    return port.with({"hostPort"}, Value::count(-std::get<0>(keyOf(port))));
  };
  Value spec = pod.spec();
  for (const Symbol list : {"containers", "initContainers"}) {
    if (!spec.has(list)) continue;
    spec = spec.with({list}, listOf(spec[list].items(), [&](const Value& container) {
                       if (!container.has("ports")) return container;
                       return container.with({"ports"}, listOf(container["ports"].items(), freed));
                     }));
  }
  return spec == pod.spec() ? std::nullopt : std::optional(pod.with({"spec"}, spec));
}

}  // namespace schedcheck
