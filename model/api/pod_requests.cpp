#include "model/api/pod_requests.hpp"

#include <algorithm>
#include <map>

#include "model/api/object.hpp"

namespace schedcheck {
namespace {

using Amounts = std::map<Symbol, Number>;

Amounts amountsOf(const Value& list) {
  Amounts amounts;
  for (const auto& [name, amount] : list.entries()) amounts[name] = amount.number();
  return amounts;
}

void add(Amounts& total, const Amounts& more) {
  for (const auto& [name, amount] : more) total[name] = total[name] + amount;
}

void raise(Amounts& total, const Amounts& floor) {
  for (const auto& [name, amount] : floor) total[name] = std::max(total[name], amount);
}

/// Returns the requests of a container. During an in-place resize, a container holds the larger of
/// its old and new requests, or the old ones if the resize is infeasible.
Amounts effectiveRequests(const Value& pod, const Value& container) {
  Amounts amounts = amountsOf(container["resources"]["requests"]);
  for (const char* list : {"containerStatuses", "initContainerStatuses"}) {
    for (const Value& status : pod["status"][list].items()) {
      if (status["name"] != container["name"] || !status.has("resources")) continue;
      if (condition(pod, "PodResizePending")["reason"].text() == "Infeasible") amounts.clear();
      raise(amounts, amountsOf(status["resources"]["requests"]));
      raise(amounts, amountsOf(status["allocatedResources"]));
    }
  }
  return amounts;
}

}  // namespace

Value podRequests(const Value& pod) {
  const Value& spec = pod["spec"];
  Amounts total;
  for (const Value& container : spec["containers"].items())
    add(total, effectiveRequests(pod, container));

  // A sidecar runs beside every later init container and beside the main ones.
  Amounts sidecars;
  Amounts peak;
  for (const Value& container : spec["initContainers"].items()) {
    if (container["restartPolicy"].text() == "Always") {
      add(sidecars, effectiveRequests(pod, container));
      continue;
    }
    Amounts running = amountsOf(container["resources"]["requests"]);
    add(running, sidecars);
    raise(peak, running);
  }
  add(total, sidecars);
  raise(total, peak);

  for (const auto& [name, amount] : amountsOf(spec["resources"]["requests"])) {
    if (isPodLevelResource(name)) total[name] = amount;
  }
  add(total, amountsOf(spec["overhead"]));

  return Value::map({total.begin(), total.end()});
}

Value plusRequests(Value amounts, const Value& pod) {
  for (const auto& [name, amount] : podRequests(pod).entries())
    amounts = amounts.with({name}, Value::quantity(amounts[name].number() + amount.number()));
  return amounts;
}

const std::vector<Path>& requestFields() {
  static const std::vector<Path> fields{
      {"spec", "containers"},  {"spec", "initContainers"},      {"spec", "resources"},
      {"spec", "overhead"},    {"status", "containerStatuses"}, {"status", "initContainerStatuses"},
      {"status", "conditions"}};
  return fields;
}

bool isExtendedResource(Symbol name) {
  return name.text().find('/') != std::string::npos &&
         name.text().find("kubernetes.io/") == std::string::npos;
}

bool isHugePages(Symbol name) {
  return name.text().starts_with("hugepages-");
}

bool isPodLevelResource(Symbol name) {
  return name == "cpu" || name == "memory" || isHugePages(name);
}

}  // namespace schedcheck
