#include "conformance/cases/eviction_check.hpp"

#include <algorithm>
#include <limits>

#include "conformance/cases/assertions.hpp"
#include "conformance/cases/feasible_nodes.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck::conformance {
namespace {

using Objects = std::vector<Object>;

bool isTerminating(const ObjectKey& pod, const Observation& observed) {
  const auto state = observed.has("pods") ? stateOf(pod, observed) : std::nullopt;
  return state && state->is == Expectation::Is::Terminating;
}

/// The pods that the target has newly evicted, although they are in no gang and no pod of the case
/// has outranked them.
std::set<ObjectKey> movedPods(const Scenario& scenario, std::span<const ScenarioStep> steps,
                              const Observation& before, const Observation& observed) {
  std::map<ObjectKey, std::int64_t> priorities;
  std::int64_t highest = std::numeric_limits<std::int64_t>::min();
  for (const ScenarioStep& step : steps) {
    const auto* change = std::get_if<Change>(&step);
    if (change == nullptr || change->target.kind != Kind::Pod ||
        change->verb == Change::Verb::Patch)
      continue;
    priorities.erase(change->target);
    if (change->verb != Change::Verb::Create) continue;
    const Object pod(change->body);
    highest = std::max(highest, pod.priority);
    if (!pod.terminating) priorities[pod.name] = pod.priority;
  }
  for (const Gang& gang : scenario.gangs) {
    for (const ObjectKey& member : gang.members) priorities.erase(member);
  }
  std::set<ObjectKey> moved;
  for (const auto& [pod, priority] : priorities) {
    if (priority == highest && isTerminating(pod, observed) && !isTerminating(pod, before))
      moved.insert(pod);
  }
  return moved;
}

/// The objects after the steps, with each pod on the node where the target has put it. The pods
/// lose their volumes and claims, since only the target knows how those are bound.
Objects clusterAfter(const Scenario& scenario, std::span<const ScenarioStep> steps,
                     const Observation& observed, Testbed& testbed) {
  Objects objects;
  for (const Object* one : testbed.revisions.objects(impliedObjects(scenario, testbed.revisions)))
    objects.push_back(*one);
  for (const ScenarioStep& step : steps) {
    if (const auto* change = std::get_if<Change>(&step))
      objects = changed(objects, *change, testbed.scheduler.setup().release).value_or(objects);
  }
  for (Object& one : objects) {
    if (!one.is(Kind::Pod)) continue;
    one = one.with({"spec", "volumes"}, {}).with({"spec", "resourceClaims"}, {});
    if (const auto state = stateOf(one.name, observed); state && !state->on.empty())
      one = one.with({"spec", "nodeName"}, state->on[0]);
  }
  return objects;
}

/// The pods that it wants to be near may be moving too, so its pod affinity does not count.
bool fitsAnotherNode(Testbed& testbed, Objects staying, const Object& pod) {
  std::erase_if(staying,
                [&](const Object& one) { return one.name == ObjectKey{Kind::Node, {}, pod.node}; });
  staying.push_back(
      pod.with({"spec", "nodeName"}, {}).with({"spec", "affinity", "podAffinity"}, {}));
  return !feasibleNodes(testbed, staying, pod.name).empty();
}

}  // namespace

std::string needlessEviction(const Scenario& scenario, std::size_t steps, const Observation& before,
                             const Observation& observed) {
  const auto taken = std::span(scenario.steps).first(steps);
  const std::set<ObjectKey> moved = movedPods(scenario, taken, before, observed);
  if (moved.empty()) return "";
  const SchedulerSetup setup(Release::named(idealRelease), {}, {});
  Testbed testbed(setup);
  const Objects objects = clusterAfter(scenario, taken, observed, testbed);
  Objects staying = objects;
  std::erase_if(staying, [&](const Object& one) {
    return one.is(Kind::Pod) && isTerminating(one.name, observed);
  });
  const auto message = [](const ObjectKey& pod, const std::string& why) {
    return pod.text() + " was evicted, although no pod has a higher priority and " + why;
  };
  for (const Object& pod : objects) {
    if (moved.contains(pod.name) && !fitsAnotherNode(testbed, staying, pod))
      return message(pod.name, "it fits no other node");
  }
  const bool makesRoom = std::ranges::any_of(staying, [&](const Object& pod) {
    return pod.isPending() && !feasibleNodes(testbed, staying, pod.name).empty();
  });
  return makesRoom ? "" : message(*moved.begin(), "no pending pod needs the room");
}

}  // namespace schedcheck::conformance
