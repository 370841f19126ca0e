#include "checker/trace/violation_id.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "model/api/workload.hpp"

namespace schedcheck {
namespace {

std::string updateKind(const Object& before, const Object& after) {
  if (before.node != after.node) return "bound";
  if (before.terminating != after.terminating) return "terminating";
  if (before.finished != after.finished) return "finished";
  if (before.nominatedNode != after.nominatedNode) return "nomination changed";
  if (!equalIgnoringEmpty(before.labels(), after.labels())) return "relabelled";
  if (before.spec()["unschedulable"] != after.spec()["unschedulable"]) return "cordon changed";
  for (const auto& [path, kind] : std::initializer_list<std::pair<Path, const char*>>{
           {{"spec", "taints"}, "taints changed"},
           {{"spec", "tolerations"}, "toleration added"},
           {{"spec", "schedulingGates"}, "gate removed"},
           {{"spec", "containers"}, "resized"},
           {{"spec", "initContainers"}, "resized"},
           {{"status", "containerStatuses"}, "resized"},
           {{"status", "initContainerStatuses"}, "resized"},
           {{"status", "allocatable"}, "resized"},
           {{"metadata", "ownerReferences"}, "owner changed"},
           {{"metadata", "annotations"}, "annotated"}}) {
    if (!equalIgnoringEmpty(before.manifest.at(path), after.manifest.at(path))) return kind;
  }
  return "updated";
}

std::string kindOfWrite(const RevisionStore& revisions, const Write& write, ObjectId pod) {
  return changeKind(revisions.find(write.before), revisions.find(write.after),
                    revisions.objectIdOf(latestOf(write.before, write.after)) == pod);
}

/// Whether the write is still waiting for an informer or a listener. A write from before the pod's
/// arrival can have been missed only if it was.
bool isOutstanding(const State& state, const Write& write) {
  const auto isIt = [&](const Notification& one) {
    return write.after == RevisionId::None ? one.before == write.before : one.after == write.after;
  };
  return std::ranges::any_of(state.informers, isIt) || std::ranges::any_of(state.listeners, isIt);
}

/// Whether the attempt saw the object as the write left it. The result is empty if the attempt's
/// key does not tell, as for another pending pod, or if a plugin cache may have lagged.
std::optional<bool> isSeenBy(const Testbed& testbed, const AttemptKey& key, const Write& write) {
  const RevisionStore& revisions = testbed.revisions;
  const Framework& framework = testbed.scheduler.framework();
  const Revision& object = revisions[latestOf(write.before, write.after)];
  bool hasCopy = false;
  for (const Kind copy : framework.setup().pluginCaches) {
    if (originalOf(copy) != object.name.kind || isFilledByEffects(copy)) continue;
    if (!isStorageOrDevice(object.name.kind) || write.after == RevisionId::None)
      return std::nullopt;
    const RevisionId entry = revisions.inPluginCache(write.after, copy);
    if (revisions.lookUp(key.listers, revisions.objectIdOf(entry)) != entry) return std::nullopt;
    hasCopy = true;
  }
  if (hasCopy && revisions.lookUp(key.listers, object.objectId) != write.after) return std::nullopt;
  if (object.objectId == revisions.objectIdOf(key.pod)) {
    const auto claimsOf = [&](RevisionId pod) {
      return revisions[pod].status()["resourceClaimStatuses"];
    };
    if (write.after != RevisionId::None && claimsOf(write.before) != claimsOf(write.after))
      return claimsOf(write.after) == claimsOf(key.pod);
    const auto withoutStatus = [&](RevisionId pod) {
      return revisions[pod].manifest.with({"status"}, {});
    };
    return write.after != RevisionId::None && revisions[write.before].status() == object.status() &&
           withoutStatus(write.after) == withoutStatus(key.pod);
  }
  if (object.isPending()) return std::nullopt;
  const bool isCached = object.is(Kind::Node) || object.is(Kind::Pod);
  return revisions.lookUp(isCached ? key.snapshot : key.listers, object.objectId) == write.after;
}

/// The steps that write to the API server. A write to a node or an assigned pod is ordered by when
/// its handler begins, since nothing in the scheduler can tell how much earlier it was made.
std::vector<const TraceStep*> writesInOrder(const RevisionStore& revisions, const Trace& trace) {
  std::multimap<const TraceStep*, const TraceStep*> ordered;
  const std::span<const TraceStep> moves = trace.steps;
  for (const TraceStep& traceStep : moves) {
    if (traceStep.stepLog.writes.empty()) continue;
    const Write& write = traceStep.stepLog.writes.back();
    const Revision& object =
        revisions[write.before == RevisionId::None ? write.after : write.before];
    const auto handlesIt = [&](const TraceStep& later) {
      const std::optional<Step>& step = later.input.step;
      if (!step || step->kind != StepKind::Handle) return false;
      const Notification& handled = later.before.listeners[step->actor];
      return handled.before == write.before && handled.after == write.after;
    };
    const TraceStep* end = moves.data() + moves.size();
    const TraceStep* at = object.is(Kind::Node) || !object.node.empty()
                              ? std::find_if(&traceStep, end, handlesIt)
                              : &traceStep;
    ordered.emplace(at, &traceStep);
  }
  const auto inOrder = std::views::values(ordered);
  return {inOrder.begin(), inOrder.end()};
}

/// The call of an attempt that kept the pod off the node. If the node did not exist yet, this is
/// the first call that narrowed the nodes or rejected any of them.
const Call* rejectingCall(const StepLog& stepLog, Symbol node) {
  const auto rejectsIt = [&](const Call& call) {
    return isRejection(call.code) && (call.node == node || call.point == ExtensionPoint::PreFilter);
  };
  const std::vector<Call>& calls = stepLog.attempt->calls;
  auto at = std::ranges::find_if(calls, rejectsIt);
  if (at == calls.end()) at = std::ranges::find(calls, true, &Call::narrows);
  if (at == calls.end()) at = std::ranges::find_if(calls, isRejection, &Call::code);
  return at == calls.end() ? nullptr : &*at;
}

struct Rejection {
  const Call* call = nullptr;
  /// The attempt that made the call. It is null if the call was made outside filtering, such as at
  /// Permit or in a preemption dry run.
  const Attempt* attempt = nullptr;
};

/// The most recent rejection of the pod, which is the reason why it is in unschedulablePods.
Rejection lastRejection(const Testbed& testbed, const Trace& trace, const Violation& violation) {
  const ObjectId pod = testbed.revisions.objectIdOf(violation.pod);
  const bool gated = std::ranges::any_of(trace.end.queue.entries, [&](const QueuedPodInfo& entry) {
    return entry.gatingPlugin != 0 && testbed.revisions.objectIdOf(entry.pod) == pod;
  });
  for (const TraceStep& traceStep : trace.steps | std::views::reverse) {
    const StepLog& stepLog = traceStep.stepLog;
    for (const Call& call : stepLog.calls) {
      const bool rejects = call.point == ExtensionPoint::PreEnqueue
                               ? gated && call.code != Code::Success
                               : call.point != ExtensionPoint::PostFilter && isRejection(call.code);
      if (call.pod == pod && rejects) return {&call};
    }
    if (stepLog.attempt == nullptr || testbed.revisions.objectIdOf(stepLog.attempt->key.pod) != pod)
      continue;
    if (violation.property == Property::NoLostPreemption && stepLog.dryRun != nullptr) {
      for (const Call& call : stepLog.dryRun->calls) {
        if (call.node == violation.node && isRejection(call.code)) return {&call};
      }
    }
    return {rejectingCall(stepLog, violation.node), stepLog.attempt};
  }
  return {};
}

/// The key that the attempt would have had if this write had come before it. Only a write to the
/// pod itself or to an assumed pod changes the key.
AttemptKey withWrite(const RevisionStore& revisions, AttemptKey key, const Write& write) {
  if (write.before == RevisionId::None) return key;
  const ObjectId objectId = revisions.objectIdOf(write.before);
  if (objectId == revisions.objectIdOf(key.pod)) {
    if (write.after != RevisionId::None) key.pod = write.after;
  } else if (const Revision* held = revisions.find(revisions.lookUp(key.snapshot, objectId));
             held != nullptr && revisions[write.before].isPending()) {
    key.snapshot = revisions.replace(key.snapshot, objectId,
                                     write.after == RevisionId::None
                                         ? write.after
                                         : revisions.edit(write.after, Edit::Assign, held->node));
  }
  return key;
}

/// The kind of the last change that resolves the rejection in the attempt's own snapshot. This is
/// needed if an assumed pod caused the rejection, because the API server does not show assumed
/// pods.
std::string changeUnseenBy(const Testbed& testbed, const Trace& trace, const Rejection& rejection,
                           const Violation& violation) {
  AttemptKey key = rejection.attempt->key;
  std::string kind;
  bool accepted = false;
  for (const TraceStep& traceStep : trace.steps) {
    if (traceStep.input.step) continue;
    key = withWrite(testbed.revisions, key, traceStep.input.write);
    const bool accepts = testbed.monitor.oracle()
                             .resultOf(key, violation.node, rejection.call->plugin,
                                       violation.property == Property::NoLostPreemption)
                             .ok();
    if (accepts && !accepted && key != rejection.attempt->key)
      kind = kindOfWrite(testbed.revisions, traceStep.input.write,
                         testbed.revisions.objectIdOf(violation.pod));
    accepted = accepts;
  }
  return kind;
}

/// Whether the plugin that rejected the pod also does among these API objects. The result is empty
/// if it does not. Otherwise it is the rejecting rule, or an empty symbol if the rule is not known.
std::optional<Symbol> rejectingRuleIn(const Testbed& testbed, const Violation& violation,
                                      const Call* rejection, ObjectSetId api) {
  const Oracle& oracle = testbed.monitor.oracle();
  const ObjectId objectId = testbed.revisions.objectIdOf(violation.pod);
  const RevisionId stored = testbed.revisions.lookUp(api, objectId);
  const RevisionId pod =
      stored == RevisionId::None ? testbed.revisions.firstRevision(objectId) : stored;
  if (rejection == nullptr || (rejection->point != ExtensionPoint::Filter &&
                               rejection->point != ExtensionPoint::PreFilter)) {
    return wouldRetryHelp(oracle, violation.property, pod, api) ? std::nullopt
                                                                : std::optional(Symbol());
  }
  const NodeResult& result =
      oracle.resultOf(oracle.keyFromApi(pod, api), violation.node, rejection->plugin,
                      violation.property == Property::NoLostPreemption);
  return result.ok() ? std::nullopt : std::optional(result.rule);
}

}  // namespace

std::string ViolationId::id() const {
  std::vector<std::string> parts{info(property).name, plugin, rule, change};
  std::erase(parts, "");
  std::string text = join(parts, "/");
  std::ranges::replace(text, ' ', '-');
  return text;
}

std::string changeKind(const Object* before, const Object* after, bool isOwn) {
  const Object& object = before == nullptr ? *after : *before;
  std::string subject = info(object.name.kind).name;
  if (before != nullptr && object.isPending()) subject = isOwn ? "own Pod" : "pending Pod";
  if (before == nullptr) return subject + " added";
  return subject + " " + (after == nullptr ? "deleted" : updateKind(object, *after));
}

std::string workloadOf(const Object* pod) {
  if (pod == nullptr) return "";
  const std::string controller = controllerOf(*pod, true);
  return controller.empty() ? pod->name.text() : controller;
}

bool dependsOnHistory(Property property) {
  return property == Property::NoLostWakeup || property == Property::NoLostPreemption;
}

bool wouldRetryHelp(const Oracle& oracle, Property property, RevisionId pod, ObjectSetId api) {
  return property == Property::NoLostPreemption ? !oracle.wouldPreemptOn(pod, api).empty()
                                                : oracle.wouldPassPermit(pod, api);
}

ViolationId classify(const Testbed& testbed, const Trace& trace, const Violation& violation) {
  ViolationId violationId{violation.property, violation.plugin.text(), violation.clause,
                          violation.isByChange ? "by a change" : ""};
  if (!dependsOnHistory(violation.property)) return violationId;

  const RevisionStore& revisions = testbed.revisions;
  const Profile& profile = testbed.scheduler.framework().profileOf(violation.pod);
  const ObjectId objectId = revisions.objectIdOf(violation.pod);
  const Rejection last = lastRejection(testbed, trace, violation);
  const Call* rejection = last.call;
  if (rejection != nullptr) {
    violationId.plugin = profile.nameOf(rejection->plugin);
    violationId.rule = rejection->rule.text();
  }
  // If DefaultPreemption gates the pod, that gate is the cause, whichever change came meanwhile.
  if (rejection != nullptr && rejection->plugin == profile.preemption) return violationId;

  // Undo the writes that the attempt had not seen, last first, until the pod is rejected again.
  ObjectSetId api = trace.end.api;
  const State* atArrival = nullptr;
  std::set<ObjectId> seen;
  const std::vector<const TraceStep*> writes = writesInOrder(revisions, trace);
  for (const TraceStep* traceStep : writes | std::views::reverse) {
    const Write& write = traceStep->stepLog.writes.back();
    const Revision& object = revisions[latestOf(write.before, write.after)];
    if (write.before == RevisionId::None && object.objectId == objectId) {
      atArrival = &traceStep->before;
      continue;
    }
    const std::optional<bool> sees =
        last.attempt == nullptr ? std::nullopt : isSeenBy(testbed, last.attempt->key, write);
    if (sees.value_or(false)) seen.insert(object.objectId);
    if (sees ? seen.contains(object.objectId)
             : atArrival != nullptr && !isOutstanding(*atArrival, write))
      continue;
    api = revisions.replace(api, object.objectId, write.before);
    const std::optional<Symbol> rule = rejectingRuleIn(testbed, violation, rejection, api);
    if (!rule) continue;
    // An earlier change may have resolved the rule that rejected the attempt. Runs with an attempt
    // before and after that change end in the same state, so they must get the same id. The id
    // therefore takes the rule that this change resolved.
    if (!rule->empty()) violationId.rule = rule->text();
    violationId.change = kindOfWrite(revisions, write, objectId);
    return violationId;
  }
  if (rejection != nullptr && last.attempt != nullptr)
    violationId.change = changeUnseenBy(testbed, trace, last, violation);
  return violationId;
}

}  // namespace schedcheck
