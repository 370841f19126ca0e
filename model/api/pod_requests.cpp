#include "model/api/pod_requests.hpp"

#include <algorithm>
#include <map>
#include <ranges>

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

bool isInfeasible(const Value& pod) {
  return condition(pod, "PodResizePending")["reason"].text() == "Infeasible";
}

bool isSidecar(const Value& container) {
  return container["restartPolicy"].text() == "Always";
}

/// Returns the requests of a container or a pod, from its spec or its status.
Amounts requestsOf(const Value& owner) {
  return amountsOf(owner["resources"]["requests"]);
}

const Value& statusOf(const Value& pod, const Value& container) {
  static const Value none;
  for (const char* list : {"containerStatuses", "initContainerStatuses"}) {
    for (const Value& status : pod["status"][list].items()) {
      if (status["name"] == container["name"]) return status;
    }
  }
  return none;
}

/// Returns the largest of the three requests of a container or a pod. The one in the spec does not
/// count if the resize is infeasible.
Amounts largestOf(const Value& pod, const Value& spec, const Value& status) {
  if (!status.has("resources")) return requestsOf(spec);
  Amounts amounts = isInfeasible(pod) ? Amounts() : requestsOf(spec);
  raise(amounts, requestsOf(status));
  raise(amounts, amountsOf(status["allocatedResources"]));
  return amounts;
}

/// Adds up the containers. A sidecar runs beside every later init container and beside the main
/// ones. `requestOf` gets a container, and whether it ends before the pod runs.
template <class RequestOf>
Amounts aggregate(const Value& spec, const RequestOf& requestOf) {
  Amounts total;
  for (const Value& container : spec["containers"].items()) add(total, requestOf(container, false));
  Amounts sidecars;
  Amounts peak;
  for (const Value& container : spec["initContainers"].items()) {
    Amounts running = requestOf(container, !isSidecar(container));
    add(running, sidecars);
    if (isSidecar(container)) {
      sidecars = std::move(running);
    } else {
      raise(peak, running);
    }
  }
  add(total, sidecars);
  raise(total, peak);
  return total;
}

Amounts sumOfLargest(const Value& pod) {
  return aggregate(pod["spec"], [&](const Value& container, bool ends) {
    return ends ? requestsOf(container) : largestOf(pod, container, statusOf(pod, container));
  });
}

/// A request that a container's status lacks is taken from the step before it, in the order of
/// spec, allocated and in effect. The pod's own status stands for the sums, if it has both.
Amounts largestSum(const Value& pod) {
  const auto wanted = [&](const Value& container, bool /*ends*/) {
    return isInfeasible(pod) ? Amounts() : requestsOf(container);
  };
  const auto allocated = [&](const Value& container, bool ends) {
    const Value& amounts = statusOf(pod, container)["allocatedResources"];
    return amounts.size() > 0 ? amountsOf(amounts) : wanted(container, ends);
  };
  const auto inEffect = [&](const Value& container, bool ends) {
    const Amounts amounts = requestsOf(statusOf(pod, container));
    return amounts.empty() ? allocated(container, ends) : amounts;
  };
  const Value& status = pod["status"];
  Amounts total = aggregate(pod["spec"], wanted);
  if (status["allocatedResources"].size() > 0 && status["resources"]["requests"].size() > 0) {
    raise(total, amountsOf(status["allocatedResources"]));
    raise(total, requestsOf(status));
  } else if (status.has("containerStatuses") || status.has("initContainerStatuses")) {
    raise(total, aggregate(pod["spec"], allocated));
    raise(total, aggregate(pod["spec"], inEffect));
  }
  return total;
}

}  // namespace

Value podRequests(const Value& pod, RequestSum sum) {
  const Value& spec = pod["spec"];
  Amounts total = sum == RequestSum::Largest ? largestSum(pod) : sumOfLargest(pod);
  const Amounts ofPod = requestsOf(spec);
  if (std::ranges::any_of(std::views::keys(ofPod), isPodLevelResource)) {
    const Amounts largest = largestOf(pod, spec, pod["status"]);
    for (const Symbol name : std::views::keys(sum == RequestSum::Largest ? largest : ofPod)) {
      if (isPodLevelResource(name))
        total[name] = largest.contains(name) ? largest.at(name) : Number();
    }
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
      {"spec", "containers"},          {"spec", "initContainers"},
      {"spec", "resources"},           {"spec", "overhead"},
      {"status", "containerStatuses"}, {"status", "initContainerStatuses"},
      {"status", "conditions"},        {"status", "resources"},
      {"status", "allocatedResources"}};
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
