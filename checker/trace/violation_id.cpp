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
  if (!alike(before.labels(), after.labels())) return "relabelled";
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
    if (!alike(before.manifest.at(path), after.manifest.at(path))) return kind;
  }
  return "updated";
}

std::string kindOfWrite(const RevisionStore& revisions, const Write& write, ObjectId pod) {
  return changeKind(revisions.find(write.before), revisions.find(write.after),
                    revisions.objectIdOf(latestOf(write.before, write.after)) == pod);
}

/// A write from before the pod's arrival can only have been missed if it was still on its way.
bool isOutstanding(const State& state, const Write& write) {
  const auto isIt = [&](const Notification& one) {
    return write.after == RevisionId::None ? one.before == write.before : one.after == write.after;
  };
  return std::ranges::any_of(state.informers, isIt) || std::ranges::any_of(state.listeners, isIt);
}

/// Whether the attempt saw the object as the write left it. None if its views do not tell, as for
/// another pending pod or a kind of which a plugin has a copy.
std::optional<bool> isSeenBy(const Testbed& testbed, const AttemptKey& key, const Write& write) {
  const RevisionStore& revisions = testbed.revisions;
  const Framework& framework = testbed.scheduler.framework();
  const Revision& object = revisions[latestOf(write.before, write.after)];
  const auto isCopy = [&](Kind copy) { return originalOf(copy) == object.name.kind; };
  if (std::ranges::any_of(framework.setup().copies, isCopy)) return std::nullopt;
  if (object.slot == revisions.objectIdOf(key.pod)) {
    const auto withoutStatus = [&](RevisionId pod) {
      return revisions[pod].manifest.with({"status"}, {});
    };
    return write.after != RevisionId::None && revisions[write.before].status() == object.status() &&
           withoutStatus(write.after) == withoutStatus(key.pod);
  }
  if (object.isPending()) return std::nullopt;
  const bool isCached = object.is(Kind::Node) || object.is(Kind::Pod);
  return revisions.lookUp(isCached ? key.snapshot : key.listers, object.slot) == write.after;
}

/// The moves that write to the API server. A write to a node or an assigned pod stands where its
/// handler begins, since nothing in the scheduler can tell how much earlier it was made.
std::vector<const TraceStep*> writesInOrder(const RevisionStore& revisions,
                                            const Trace& execution) {
  std::multimap<const TraceStep*, const TraceStep*> ordered;
  const std::span<const TraceStep> moves = execution.moves;
  for (const TraceStep& move : moves) {
    if (move.stepLog.writes.empty()) continue;
    const Write& write = move.stepLog.writes.back();
    const Revision& object =
        revisions[write.before == RevisionId::None ? write.after : write.before];
    const auto handlesIt = [&](const TraceStep& later) {
      const std::optional<Step>& step = later.input.step;
      if (!step || step->action != StepKind::Handle) return false;
      const Notification& handled = later.before.listeners[step->actor];
      return handled.before == write.before && handled.after == write.after;
    };
    const TraceStep* end = moves.data() + moves.size();
    const TraceStep* at =
        object.is(Kind::Node) || !object.node.empty() ? std::find_if(&move, end, handlesIt) : &move;
    ordered.emplace(at, &move);
  }
  const auto inOrder = std::views::values(ordered);
  return {inOrder.begin(), inOrder.end()};
}

/// Among the calls of one attempt, the one that kept the pod off the node. If the node came later,
/// that is whichever rejected first.
const Call* obstacle(const StepLog& stepLog, Symbol node) {
  const auto rejectsIt = [&](const Call& call) {
    return isRejection(call.code) && (call.node == node || call.point == ExtensionPoint::PreFilter);
  };
  const std::vector<Call>& calls = stepLog.attempt->calls;
  auto at = std::ranges::find_if(calls, rejectsIt);
  if (at == calls.end()) at = std::ranges::find(calls, true, &Call::narrows);
  if (at == calls.end()) at = std::ranges::find_if(calls, isRejection, &Call::code);
  return at == calls.end() ? nullptr : &*at;
}

struct Refusal {
  const Call* call = nullptr;
  /// Null unless the call is one of its own.
  const Attempt* attempt = nullptr;
};

/// The call that the pod has been parked by since.
Refusal lastRefusal(const Testbed& testbed, const Trace& execution, const Violation& violation) {
  const ObjectId pod = testbed.revisions.objectIdOf(violation.pod);
  const bool gated =
      std::ranges::any_of(execution.end.queue.entries, [&](const QueuedPodInfo& entry) {
        return entry.gate != 0 && testbed.revisions.objectIdOf(entry.pod) == pod;
      });
  for (const TraceStep& move : execution.moves | std::views::reverse) {
    const StepLog& stepLog = move.stepLog;
    for (const Call& call : stepLog.calls) {
      const bool parks = call.point == ExtensionPoint::PreEnqueue
                             ? gated && call.code != Code::Success
                             : call.point != ExtensionPoint::PostFilter && isRejection(call.code);
      if (call.pod == pod && parks) return {&call};
    }
    if (stepLog.attempt == nullptr || testbed.revisions.objectIdOf(stepLog.attempt->key.pod) != pod)
      continue;
    if (violation.property == Property::NoLostPreemption && stepLog.dryRun != nullptr) {
      for (const Call& call : stepLog.dryRun->calls) {
        if (call.node == violation.node && isRejection(call.code)) return {&call};
      }
    }
    return {obstacle(stepLog, violation.node), stepLog.attempt};
  }
  return {};
}

/// What the attempt would have seen, had the write to the pod itself or to an assumed pod come
/// first.
AttemptKey withWrite(const RevisionStore& revisions, AttemptKey key, const Write& write) {
  if (write.before == RevisionId::None) return key;
  const ObjectId slot = revisions.objectIdOf(write.before);
  if (slot == revisions.objectIdOf(key.pod)) {
    if (write.after != RevisionId::None) key.pod = write.after;
  } else if (const Revision* held = revisions.find(revisions.lookUp(key.snapshot, slot));
             held != nullptr && revisions[write.before].isPending()) {
    key.snapshot = revisions.replace(key.snapshot, slot,
                                     write.after == RevisionId::None
                                         ? write.after
                                         : revisions.edit(write.after, Edit::Place, held->node));
  }
  return key;
}

/// The API server shows no assumed pod, so a rejection for one has to be judged on its snapshot.
std::string changeUnseenBy(const Testbed& testbed, const Trace& execution, const Refusal& refusal,
                           const Violation& violation) {
  AttemptKey key = refusal.attempt->key;
  std::string kind;
  bool accepted = false;
  for (const TraceStep& move : execution.moves) {
    if (move.input.step) continue;
    key = withWrite(testbed.revisions, key, move.input.write);
    const bool accepts = testbed.monitor.oracle()
                             .verdictOf(key, violation.node, refusal.call->plugin,
                                        violation.property == Property::NoLostPreemption)
                             .ok();
    if (accepts && !accepted && key != refusal.attempt->key)
      kind = kindOfWrite(testbed.revisions, move.input.write,
                         testbed.revisions.objectIdOf(violation.pod));
    accepted = accepts;
  }
  return kind;
}

/// None if the pod gets past the plugin that refused it. Otherwise the plugin's rule, if it names
/// one.
std::optional<Symbol> obstacleIn(const Testbed& testbed, const Violation& violation,
                                 const Call* refusal, ObjectSetId api) {
  const Oracle& oracle = testbed.monitor.oracle();
  const ObjectId slot = testbed.revisions.objectIdOf(violation.pod);
  const RevisionId stored = testbed.revisions.lookUp(api, slot);
  const RevisionId pod =
      stored == RevisionId::None ? testbed.revisions.firstRevision(slot) : stored;
  const bool preempts = violation.property == Property::NoLostPreemption;
  if (refusal == nullptr ||
      (refusal->point != ExtensionPoint::Filter && refusal->point != ExtensionPoint::PreFilter)) {
    const bool passes =
        preempts ? !oracle.wouldPreemptOn(pod, api).empty() : oracle.wouldBind(pod, api);
    return passes ? std::nullopt : std::optional(Symbol());
  }
  const Verdict& verdict =
      oracle.verdictOf(oracle.onApi(pod, api), violation.node, refusal->plugin, preempts);
  return verdict.ok() ? std::nullopt : std::optional(verdict.rule);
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

ViolationId classify(const Testbed& testbed, const Trace& execution, const Violation& violation) {
  ViolationId diagnosis{violation.property, violation.plugin.text(), violation.clause, ""};
  if (!dependsOnHistory(violation.property)) return diagnosis;

  const RevisionStore& revisions = testbed.revisions;
  const Profile& profile = testbed.scheduler.framework().profileOf(violation.pod);
  const ObjectId slot = revisions.objectIdOf(violation.pod);
  const Refusal last = lastRefusal(testbed, execution, violation);
  const Call* refusal = last.call;
  if (refusal != nullptr) {
    diagnosis.plugin = profile.nameOf(refusal->plugin);
    diagnosis.rule = refusal->rule.text();
  }
  // The reference's own gate is the cause whatever change came while it was shut.
  if (refusal != nullptr && refusal->plugin == profile.preemption) return diagnosis;

  // The writes that the attempt had not seen are undone, the last one first.
  ObjectSetId api = execution.end.api;
  const State* atArrival = nullptr;
  std::set<ObjectId> seen;
  const std::vector<const TraceStep*> writes = writesInOrder(revisions, execution);
  for (const TraceStep* move : writes | std::views::reverse) {
    const Write& write = move->stepLog.writes.back();
    const Revision& object = revisions[latestOf(write.before, write.after)];
    if (write.before == RevisionId::None && object.slot == slot) {
      atArrival = &move->before;
      continue;
    }
    const std::optional<bool> sees =
        last.attempt == nullptr ? std::nullopt : isSeenBy(testbed, last.attempt->key, write);
    if (sees.value_or(false)) seen.insert(object.slot);
    if (sees ? seen.contains(object.slot)
             : atArrival != nullptr && !isOutstanding(*atArrival, write))
      continue;
    api = revisions.replace(api, object.slot, write.before);
    const std::optional<Symbol> rule = obstacleIn(testbed, violation, refusal, api);
    if (!rule) continue;
    // An earlier change may have resolved the rule that the attempt met. Runs with an attempt
    // before and after that change end in one state, so they have to be of one kind.
    if (!rule->empty()) diagnosis.rule = rule->text();
    diagnosis.change = kindOfWrite(revisions, write, slot);
    return diagnosis;
  }
  if (refusal != nullptr && last.attempt != nullptr)
    diagnosis.change = changeUnseenBy(testbed, execution, last, violation);
  return diagnosis;
}

}  // namespace schedcheck
