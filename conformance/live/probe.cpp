#include "conformance/live/probe.hpp"

#include <algorithm>
#include <map>

namespace schedcheck::conformance {
namespace {

using Amounts = std::map<std::string, Number>;

/// The probe's node has this many times what all pods request. A scheduler that admits pods by the
/// cluster's total, as Volcano does, then has room for the probe beside the pending pods.
constexpr int headroom = 4;

Value quantitiesOf(const Amounts& amounts) {
  Value quantities = Value::map({});
  for (const auto& [resource, amount] : amounts)
    quantities = quantities.with({resource}, formatQuantity(amount));
  return quantities;
}

/// Returns each non-zero request of the pod's containers, and each at the pod level.
std::vector<std::pair<std::string, Number>> statedRequests(const Object& pod) {
  std::vector<Value> holders{pod.spec()};
  for (const Symbol list : {"containers", "initContainers"})
    std::ranges::copy(pod.spec()[list].items(), std::back_inserter(holders));
  std::vector<std::pair<std::string, Number>> requests;
  for (const Value& holder : holders) {
    for (const auto& [resource, quantity] : holder["resources"]["requests"].entries()) {
      if (amountOf(quantity) > Number{}) requests.emplace_back(resource.text(), amountOf(quantity));
    }
  }
  return requests;
}

/// Returns, for each resource, an amount that is at least what any one of the pods needs.
Amounts largestRequests(const std::vector<Object>& pods) {
  Amounts largest;
  for (const Object& pod : pods) {
    Amounts sums;
    for (const auto& [resource, amount] : statedRequests(pod)) {
      sums[resource] = sums[resource] + amount;
      largest[resource] = std::max(largest[resource], sums[resource]);
    }
  }
  return largest;
}

/// Returns, for each resource, half of the smallest request for it. All but CPU are rounded down to
/// whole units.
Amounts smallerRequests(const std::vector<Object>& pods) {
  Amounts halves;
  for (const Object& pod : pods) {
    for (const auto& [resource, amount] : statedRequests(pod)) {
      const Number half =
          resource == "cpu" ? Number{amount.thousandths / 2} : Number::of(amount.whole() / 2);
      Number& least = halves.try_emplace(resource, half).first->second;
      least = std::min(least, half);
    }
  }
  const bool hasRequests = !halves.empty();
  // Half of a request for huge pages need not be a whole number of pages.
  std::erase_if(halves, [](const auto& entry) {
    return entry.second == Number{} || entry.first.starts_with("hugepages-");
  });
  // Half of one device is nothing, but the probe must still have a request if the pods do.
  if (halves.empty() && hasRequests) halves["memory"] = Number::of(std::int64_t{64} << 20);
  return halves;
}

Amounts ampleCapacity(const std::vector<Object>& pods) {
  Amounts capacity{{"cpu", Number::of(64)}, {"memory", Number::of(std::int64_t{64} << 30)}};
  for (const Object& pod : pods) {
    for (const auto& [resource, amount] : statedRequests(pod))
      capacity[resource] = capacity[resource] + Number{amount.thousandths * headroom};
  }
  return capacity;
}

bool toleratesAnyKey(const Object& pod) {
  return std::ranges::any_of(pod.spec()["tolerations"].items(),
                             [](const Value& one) { return one["key"].text().empty(); });
}

bool hasFreeSlot(const Object& node, const std::vector<Object>& pods) {
  const auto assigned = std::ranges::count_if(
      pods, [&](const Object& pod) { return pod.node == node.name.name && !pod.finished; });
  return Number::of(assigned) < amountOf(node.status()["allocatable"]["pods"]);
}

Object probeNodeWith(Amounts capacity) {
  capacity["pods"] = Number::of(110);
  return blankObject({Kind::Node, {}, probeName})
      .with({"metadata", "labels", probeName}, "true")
      .with({"spec", "taints"},
            Value::list({Value::map({{"key", probeName}, {"effect", "NoSchedule"}})}))
      .with({"status", "capacity"}, quantitiesOf(capacity));
}

/// The probe's priority is never above that of a pending pod, so that it does not overtake one, nor
/// above the default, so that it does not preempt.
Object probePodFor(const std::vector<Object>& pending, const Amounts& requests) {
  Object pod =
      blankObject({Kind::Pod, pending.empty() ? Symbol("default") : pending[0].name.ns, probeName});
  const auto lowest = std::ranges::min_element(pending, {}, &Object::priority);
  if (lowest != pending.end() && lowest->priority < 0)
    pod = pod.with({"spec", "priority"}, Value::count(lowest->priority));
  if (requests.empty()) return pod;
  // An API server requires a limit for each extended resource.
  const Value resources =
      Value::map({{"requests", quantitiesOf(requests)}, {"limits", quantitiesOf(requests)}});
  return pod.with({"spec", "containers"}, Value::list({Value::map({{"resources", resources}})}));
}

}  // namespace

Number amountOf(const Value& quantity) {
  return parseQuantity(quantity.text()).value_or(quantity.number());
}

Value sumOfRequests(const Object& pod) {
  return quantitiesOf(largestRequests({pod}));
}

Probe designProbe(const std::vector<Object>& pods, const std::vector<Object>& nodes,
                  const Capabilities& claimed) {
  std::vector<Object> pending;
  std::ranges::copy_if(pods, std::back_inserter(pending), &Object::isPending);
  const auto isBarredByTaint = [&](const Object& pod) {
    return claimed.contains("taints") && !toleratesAnyKey(pod);
  };
  const auto isBarredBySize = [&](const Object& pod) {
    return claimed.contains("resources") && !statedRequests(pod).empty();
  };
  const auto isBarred = [&](const Object& pod) {
    return isBarredByTaint(pod) || isBarredBySize(pod);
  };
  const bool isTaintEnough = std::ranges::all_of(pending, isBarredByTaint);
  const Amounts requests = isTaintEnough ? largestRequests(pending) : smallerRequests(pending);
  const Object pod = probePodFor(pending, requests);
  const Value toleration = Value::map({{"operator", "Exists"}});

  // If the probe's node cannot exclude every pending pod, the probe uses the case's nodes. If those
  // have no free slot either, it gets its own node anyway, and relies on the taint.
  if (!std::ranges::all_of(pending, isBarred) &&
      std::ranges::any_of(nodes, [&](const Object& node) { return hasFreeSlot(node, pods); }))
    return {pod.with({"spec", "tolerations"}, Value::list({toleration})), std::nullopt};

  Amounts capacity = ampleCapacity(pods);
  for (const Object& one : isTaintEnough ? std::vector<Object>() : pending) {
    for (const auto& [resource, amount] : statedRequests(one))
      capacity[resource] = requests.contains(resource) ? requests.at(resource) : Number{};
  }
  const Value selector =
      claimed.contains("node-affinity") ? Value::map({{probeName, "true"}}) : Value();
  return {pod.with({"spec", "tolerations"}, Value::list({toleration.with({"key"}, probeName)}))
              .with({"spec", "nodeSelector"}, selector),
          probeNodeWith(capacity)};
}

}  // namespace schedcheck::conformance
