#include "model/api/host_ports.hpp"

#include <cstdlib>
#include <set>
#include <tuple>

namespace schedcheck {
namespace {

std::int64_t numberOf(const Value& port) {
  return std::abs(port["hostPort"].number().whole());
}

using PortKey = std::tuple<std::int64_t, Symbol, Symbol>;

PortKey keyOf(const Value& port) {
  const Symbol address = port["hostIP"].symbol();
  return {numberOf(port), port["protocol"].symbol(), address.empty() ? Symbol("0.0.0.0") : address};
}

std::set<PortKey> hostPortsOf(const Object& pod) {
  std::set<PortKey> ports;
  for (const Symbol list : {"containers", "initContainers"}) {
    for (const Value& container : pod.spec()[list].items()) {
      if (list == "initContainers" && container["restartPolicy"].text() != "Always") continue;
      for (const Value& port : container["ports"].items()) {
        if (numberOf(port) != 0) ports.insert(keyOf(port));
      }
    }
  }
  return ports;
}

/// Gives the sign to the number of each port of the pod that is among `ports`.
std::optional<Object> withSign(const Object& pod, const std::set<PortKey>& ports, int sign) {
  if (ports.empty()) return std::nullopt;
  const auto renumbered = [&](const Value& port) {
    if (!ports.contains(keyOf(port))) return port;
    return port.with({"hostPort"}, Value::count(sign * numberOf(port)));
  };
  Value spec = pod.spec();
  for (const Symbol list : {"containers", "initContainers"}) {
    if (!spec.has(list)) continue;
    spec = spec.with({list}, listOf(spec[list].items(), [&](const Value& container) {
                       if (!container.has("ports")) return container;
                       return container.with({"ports"},
                                             listOf(container["ports"].items(), renumbered));
                     }));
  }
  return spec == pod.spec() ? std::nullopt : std::optional(pod.with({"spec"}, spec));
}

}  // namespace

bool hasHostPorts(const Object& pod) {
  return !hostPortsOf(pod).empty();
}

std::optional<Object> withFreedHostPorts(const Object& other, const Object& pod) {
  return withSign(pod, hostPortsOf(other), -1);
}

std::optional<Object> withTakenHostPorts(const Object& pod) {
  return withSign(pod, hostPortsOf(pod), +1);
}

}  // namespace schedcheck
