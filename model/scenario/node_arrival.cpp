#include "model/scenario/node_arrival.hpp"

#include <algorithm>
#include <set>

#include "model/data/json.hpp"

namespace schedcheck {

const Value& notReadyTaint() {
  static const Value taint =
      Value::map({{"key", "node.kubernetes.io/not-ready"}, {"effect", "NoSchedule"}});
  return taint;
}

bool isNotReady(const Object& node) {
  return std::ranges::any_of(node.spec()["taints"].items(), [](const Value& taint) {
    return taint["key"] == notReadyTaint()["key"] && taint["effect"] == notReadyTaint()["effect"];
  });
}

Object asNotReady(const Object& node) {
  if (isNotReady(node)) return node;
  return node.with({"spec", "taints"}, node.spec()["taints"].appended(notReadyTaint()));
}

Change removalOfNotReady(const ObjectKey& node) {
  return Change::editList(node, {{"spec", "taints"}, notReadyTaint(), {}});
}

std::vector<Change> withNewNodesNotReady(const std::vector<Change>& changes,
                                         std::span<const Object> objects) {
  const auto isArrival = [](const Change& change) {
    return change.verb == Change::Verb::Create && change.target.kind == Kind::Node;
  };
  std::set<ObjectKey> arriving;
  for (const Change& change : changes) {
    if (isArrival(change)) arriving.insert(change.target);
  }
  // For a node that is not ready from the start, becoming ready is a change like any other.
  for (const Object& object : objects) {
    if (object.is(Kind::Node) && isNotReady(object)) arriving.erase(object.name);
  }
  std::vector<Change> result;
  std::set<std::string> seen;
  for (const Change& change : changes) {
    const bool isRemoval =
        change.edit && change.edit->remove == notReadyTaint() && change.edit->add.isNull();
    if (isArrival(change)) {
      const Object node = asNotReady(Object(change.body));
      if (seen.insert(compactJson(node.manifest)).second) result.push_back(Change::create(node));
      if (arriving.contains(node.name) && seen.insert(node.name.text()).second)
        result.emplace_back(removalOfNotReady(node.name)).isFollowUp = true;
    } else if (!isRemoval || !arriving.contains(change.target)) {
      result.push_back(change);
    }
  }
  return result;
}

int countReadyArrivals(const Scenario& scenario) {
  int count = 0;
  bool hasStarted = false;
  for (const ScenarioStep& step : scenario.steps) {
    hasStarted |= std::holds_alternative<SteppingMode>(step);
    const auto* change = std::get_if<Change>(&step);
    if (change == nullptr || change->verb != Change::Verb::Create) continue;
    const Object object(change->body);
    hasStarted |= object.isPending();
    if (hasStarted && object.is(Kind::Node) && !isNotReady(object)) ++count;
  }
  return count;
}

}  // namespace schedcheck
