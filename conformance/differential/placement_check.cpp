#include "conformance/differential/placement_check.hpp"

#include <algorithm>
#include <map>

#include "checker/replay/replay.hpp"
#include "conformance/cases/assertions.hpp"
#include "conformance/cases/eviction_check.hpp"
#include "conformance/cases/feasible_nodes.hpp"
#include "conformance/live/probe.hpp"
#include "reference/releases/api_server.hpp"
#include "support/algorithm.hpp"

namespace schedcheck::conformance {
namespace {

using Objects = std::vector<Object>;
using Bindings = std::map<ObjectKey, Symbol>;

Objects withBinding(Objects objects, const ObjectKey& name, Symbol node) {
  Object& pod = *std::ranges::find(objects, name, &Object::name);
  pod = pod.with({"spec", "nodeName"}, node);
  return objects;
}

/// Whether all pods together, pending or not, need more of something than the usable nodes have,
/// and this pod needs some of it. A scheduler with queues may then hold the pod back.
bool exceedsClusterTotal(const Objects& objects, const Object& pod) {
  const auto needsOf = [](const Object& one) { return sumOfRequests(one).with({"pods"}, "1"); };
  const Value needs = needsOf(pod);
  return std::ranges::any_of(needs.keys(), [&](Symbol resource) {
    Number requested;
    Number available;
    for (const Object& one : objects) {
      if (one.is(Kind::Pod) && !one.finished)
        requested = requested + amountOf(needsOf(one)[resource]);
      if (one.is(Kind::Node) && !one.spec()["unschedulable"].truth())
        available = available + amountOf(one.status()["allocatable"][resource]);
    }
    return requested > available;
  });
}

/// Judges what the target did at one step.
class StepCheck {
 public:
  StepCheck(const TargetInfo& targetInfo, Testbed& testbed, Objects objects)
      : usesCordonedNodes_(targetInfo.capabilities.contains("tolerated-cordon")),
        ignoresTotals_(targetInfo.capabilities.contains("ignores-cluster-totals")),
        testbed_(testbed),
        objects_(std::move(objects)) {}

  const Objects& objects() const { return objects_; }

  /// Follows one step of the target. Returns what was wrong with it, or an empty text.
  std::string follow(const Change& change, const Observation& observed) {
    const Objects before = objects_;
    auto after = changed(objects_, change, testbed_.scheduler.setup().release);
    if (!after) throw TargetError("the reference cannot follow: " + change.text());
    objects_ = std::move(*after);
    Bindings bindings;
    for (const Object& pod : objects_) {
      if (!pod.is(Kind::Pod)) continue;
      const auto actual = stateOf(pod.name, observed);
      if (pod.isPending() && actual && !actual->on.empty()) {
        bindings[pod.name] = actual->on[0];
        hasEvicted |= actual->is == Expectation::Is::Terminating;
      } else if (!pod.node.empty() && !pod.terminating && actual &&
                 actual->is == Expectation::Is::Terminating) {
        hasEvicted = true;
      } else if (std::string wrong = unmet(schedcheck::stateOf(pod), actual); !wrong.empty()) {
        expected = schedcheck::stateOf(pod);
        return wrong;
      }
    }
    makesPodFeasible =
        std::ranges::any_of(before, [&](const Object& pod) { return bindings.contains(pod.name); });
    if (!canBindInSomeOrder(objects_, bindings)) return wrongBindings(bindings);
    for (const auto& [pod, node] : bindings) objects_ = withBinding(objects_, pod, node);
    if (hasEvicted) return "";
    isOnlyWaiting = true;
    return podThatFits(bindings.empty());
  }

  /// After a wrong step, an expectation that the target has failed, if one says what was wrong.
  std::optional<Expectation> expected;
  bool makesPodFeasible = false;
  /// Whether the target has at worst left a pod waiting, as opposed to binding or evicting wrongly.
  bool isOnlyWaiting = false;
  /// Whether the target has evicted a pod. It may then keep the room for whichever pod it likes.
  bool hasEvicted = false;

 private:
  bool canBindInSomeOrder(const Objects& objects, const Bindings& bindings) {
    return bindings.empty() || std::ranges::any_of(bindings, [&](const auto& next) {
             Bindings rest = bindings;
             rest.erase(next.first);
             return std::ranges::count(feasibleNodes(testbed_, objects, next.first), next.second) >
                        0 &&
                    canBindInSomeOrder(withBinding(objects, next.first, next.second), rest);
           });
  }

  std::string wrongBindings(const Bindings& bindings) {
    std::vector<std::string> texts;
    for (const auto& [pod, node] : bindings) texts.push_back(pod.text() + " to " + node.text());
    if (bindings.size() > 1)
      return "it bound " + join(texts, " and ") + ", which do not all fit there in any order";
    const ObjectKey& pod = bindings.begin()->first;
    const std::vector<Symbol> nodes = feasibleNodes(testbed_, objects_, pod);
    expected = {pod, nodes.empty() ? Expectation::Is::Pending : Expectation::Is::Bound, nodes, {}};
    return "it bound " + texts[0] + ", where the pod does not fit";
  }

  std::string podThatFits(bool isOnlyChoice) {
    for (const Object& pod : objects_) {
      if (!pod.isPending() || (!ignoresTotals_ && exceedsClusterTotal(objects_, pod))) continue;
      std::vector<Symbol> nodes = feasibleNodes(testbed_, objects_, pod.name);
      std::erase_if(nodes, [&](Symbol node) {
        const auto at = std::ranges::find(objects_, ObjectKey{Kind::Node, {}, node}, &Object::name);
        return !usesCordonedNodes_ && at->spec()["unschedulable"].truth();
      });
      if (nodes.empty()) continue;
      if (isOnlyChoice) expected = {pod.name, Expectation::Is::Bound, {}, {}};
      return pod.name.text() + " is pending, but fits " +
             join(mapToVector(nodes, &Symbol::text), " and ");
    }
    return "";
  }

  bool usesCordonedNodes_;
  bool ignoresTotals_;
  Testbed& testbed_;
  /// The cluster as it is after the target's choices so far.
  Objects objects_;
};

}  // namespace

TargetInfo withOnlyPlacements(TargetInfo targetInfo) {
  for (const char* capability : {"preemption", "controllers"})
    targetInfo.capabilities.erase(capability);
  return targetInfo;
}

PlacementCheck::PlacementCheck(const TargetInfo& targetInfo, const Scenario& scenario)
    : targetInfo_(targetInfo),
      scenario_(scenario),
      setup_(Release::named(idealRelease), scenario.config, {}),
      testbed_(setup_) {
  for (const Object* one : testbed_.revisions.objects(impliedObjects(scenario, testbed_.revisions)))
    objects_.push_back(*one);
}

bool PlacementCheck::allows(const Observation& observed) {
  return StepCheck(targetInfo_, testbed_, objects_)
      .follow(std::get<Change>(scenario_.steps.at(steps_)), observed)
      .empty();
}

void PlacementCheck::advance(const Observation& observed) {
  StepCheck step(targetInfo_, testbed_, objects_);
  std::string wrong = step.follow(std::get<Change>(scenario_.steps.at(steps_++)), observed);
  if (wrong.empty()) wrong = needlessEviction(scenario_, steps_, last_, observed);
  objects_ = step.objects();
  last_ = observed;
  comparison_.makesPodFeasible |= step.makesPodFeasible;
  comparison_.endsEarly = step.hasEvicted && wrong.empty();
  if (wrong.empty()) return;
  Scenario shown = scenario_;
  shown.steps.resize(steps_);
  // The expectation is kept only if it holds whatever a correct scheduler has chosen before.
  bool hasAssertion = false;
  if (step.expected) {
    shown.steps.emplace_back(*step.expected);
    hasAssertion = replay(setup_, shown).outcome == Outcome::Pass;
    if (!hasAssertion) shown.steps.pop_back();
  }
  comparison_.difference = {shown, "step " + std::to_string(steps_) + ": " + wrong, steps_,
                            hasAssertion, step.isOnlyWaiting};
}

}  // namespace schedcheck::conformance
