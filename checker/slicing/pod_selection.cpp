#include "checker/slicing/pod_selection.hpp"

#include <algorithm>

#include "checker/workloads/pod_constraints.hpp"
#include "properties/node_verdicts.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// At most this many pending pods are assigned beforehand, because each takes a scheduling attempt
/// on the whole input.
constexpr std::size_t maxPreassignedPods = 64;
constexpr std::ptrdiff_t maxNodesForSkew = 16;

/// Returns the pod as it was when it was created: unassigned, not terminating, and without status.
Object asNewPod(const Object& pod) {
  return Object(pod.manifest.with({"spec", "nodeName"}, {})
                    .with({"metadata", "deletionTimestamp"}, {})
                    .with({"status"}, {}));
}

/// A mirror pod is the kubelet's record of a static pod, which no scheduler has ever seen.
bool isMirror(const Object& pod) {
  return pod.manifest["metadata"]["annotations"].has("kubernetes.io/config.mirror") ||
         controllerOf(pod).starts_with("Node/");
}

/// Returns the pod that an argument of --pod names. Throws InputError if this scheduler would not
/// schedule it.
const Object& findPod(const World& world, const SchedulerSetup& setup, const std::string& given) {
  const Object& pod = podNamed(world, given);
  if (isMirror(pod))
    throw InputError("--pod: " + pod.name.text() + " is a static pod, which no scheduler places");
  if (setup.profileOf(pod) == nullptr) {
    throw InputError("--pod: " + pod.name.text() + " is for the scheduler " +
                     quote(pod.scheduler.text()) + "; give a configuration with that profile");
  }
  return pod;
}

/// Makes a class of the pods with each key, in the order of the input. The last pod of a class is
/// the one that is checked.
template <class Key>
std::vector<PodClass> grouped(const std::vector<const Object*>& pods, const Key& keyOf) {
  std::vector<PodClass> podClasses;
  for (const std::vector<const Object*>& group : groupBy(pods, keyOf)) {
    PodClass& podClass = podClasses.emplace_back();
    podClass.pod = group.back();
    podClass.equivalents.assign(group.begin(), group.end() - 1);
  }
  return podClasses;
}

/// Splits a class of DaemonSet pods, each of which is pinned to its own node. Two of them stay
/// equivalent only if the plugins give the same verdicts on their nodes.
void splitDaemons(const PodClass& group, const Snapshot& cluster, const SchedulerSetup& setup,
                  std::vector<PodClass>& podClasses) {
  std::vector<const Object*> pods = group.equivalents;
  pods.push_back(group.pod);
  const Object unpinned = withoutNodePin(*group.pod).second;
  const NodeVerdicts nodeVerdicts(*setup.profileOf(unpinned), unpinned, cluster);
  std::map<Symbol, std::string> verdictsByNode;
  for (const Value& node : cluster.all(Kind::Node).items()) {
    for (const Status& status : nodeVerdicts.on(node))
      verdictsByNode[nameOf(node)] += passes(status) ? "+" : status.rule.text();
  }
  std::ranges::move(
      grouped(pods, [&](const Object& pod) { return verdictsByNode[withoutNodePin(pod).first]; }),
      std::back_inserter(podClasses));
}

/// Assigns the pod to a node that fits it, and returns false if there is none. The nodes are tried
/// round-robin from `turn`, which spreads the pods much as scoring does.
bool assignRoundRobin(const Object& pod, const SchedulerSetup& setup, std::vector<Object>& objects,
                      std::size_t& turn) {
  const Snapshot cluster = snapshotOf(objects);
  const NodeVerdicts nodeVerdicts(*setup.profileOf(pod), pod, cluster);
  const auto nodes = cluster.all(Kind::Node).items();
  for (std::size_t tried = 0; tried < nodes.size(); ++tried) {
    const Value& node = nodes[turn++ % nodes.size()];
    if (!nodeVerdicts.accepts(node)) continue;
    objects.push_back(asNewPod(pod).with({"spec", "nodeName"}, nameOf(node)));
    return true;
  }
  return false;
}

/// Whether a pod's spread constraints keep it off some node depends on the number of replicas: six
/// over two zones leave the last one a single zone, and seven leave it both. A rollout or a
/// scale-up passes through each smaller number, so this drops the last of the `count` pods that
/// were assigned beforehand, until as many nodes as possible reject the pod.
void dropToTightestSpread(PodContext& context, std::size_t count, const SchedulerSetup& setup) {
  const auto rejectingNodes = [&](std::size_t dropped) {
    const Snapshot cluster =
        snapshotOf(std::span(context.objects).first(context.objects.size() - dropped));
    const NodeVerdicts verdicts(*setup.profileOf(context.pod), context.pod, cluster);
    return std::ranges::count_if(cluster.all(Kind::Node).items(),
                                 [&](const Value& node) { return !verdicts.accepts(node); });
  };
  const auto most =
      std::ranges::max(std::views::iota(std::size_t{0}, count + 1), {}, rejectingNodes);
  context.objects.resize(context.objects.size() - most);
  context.preassignedPods -= most;
}

/// In a real cluster of some size, the replicas' present places count for more than generated ones.
bool hasAdjustableSpread(const Object& pod, const World& world) {
  return world.generated.contains(pod.name) && !strictSpreads(pod).empty() &&
         std::ranges::count(world.objects, Kind::Node,
                            [](const Object& one) { return one.name.kind; }) <= maxNodesForSkew;
}

}  // namespace

const Object& podNamed(const World& world, const std::string& given) {
  const std::string wanted =
      given.starts_with("Pod/") || given.starts_with("pod/") ? given.substr(4) : given;
  std::vector<const Object*> found;
  std::vector<std::string> names;
  for (const Object& object : world.objects) {
    if (!object.is(Kind::Pod)) continue;
    const std::string full = object.name.ns.text() + "/" + object.name.name.text();
    if (wanted == full || given == full || wanted == object.name.name.text())
      found.push_back(&object);
    names.push_back(wanted.find('/') == std::string::npos ? object.name.name.text() : full);
  }
  if (found.empty()) throw InputError("--pod: " + unknownNameMessage("pod", given, names));
  if (found.size() > 1) {
    names.clear();
    for (const Object* pod : found) names.push_back(pod->name.ns.text() + "/" + wanted);
    throw InputError("--pod: " + quote(given) + " could be any of " + joinTruncated(names));
  }
  return *found.front();
}

std::vector<const Object*> assignedPodsToCheck(const World& world, const SchedulerSetup& setup) {
  std::vector<const Object*> assigned;
  std::set<std::string> covered;
  for (const Object& pod : world.objects) {
    if (awaitsScheduling(pod, setup)) {
      if (!world.generated.contains(pod.name)) return {};
      covered.insert(controllerOf(pod, true));
    } else if (!pod.node.empty() && !pod.finished && !pod.terminating && !isMirror(pod) &&
               setup.profileOf(pod) != nullptr &&
               (!setup.pluginFiles.empty() || hasConstraints(pod))) {
      assigned.push_back(&pod);
    }
  }
  std::erase_if(assigned,
                [&](const Object* pod) { return covered.contains(controllerOf(*pod, true)); });
  return assigned;
}

std::vector<PodClass> podClassesOf(const World& world, const SchedulerSetup& setup,
                                   const std::vector<std::string>& names) {
  std::vector<PodClass> podClasses;
  for (const std::string& name : names) {
    const Object* pod = &findPod(world, setup, name);
    if (std::ranges::count(podClasses, pod, &PodClass::pod) == 0) podClasses.push_back({pod, {}});
  }
  if (!podClasses.empty()) return podClasses;

  const auto pending =
      pointersTo(world.objects, [&](const Object& one) { return awaitsScheduling(one, setup); });
  const auto equivalence = [&](const Object& pod) {
    return equivalenceKey(pod, !setup.pluginFiles.empty());
  };
  const Snapshot cluster = snapshotOf(world.objects);
  for (PodClass& group : grouped(pending, equivalence)) {
    if (withoutNodePin(*group.pod).first.empty()) {
      podClasses.push_back(std::move(group));
    } else {
      splitDaemons(group, cluster, setup, podClasses);
    }
  }
  const auto workloadOf = [&](const Object& pod) {
    const std::string workload = controllerOf(pod, true);
    return workload.empty() ? equivalence(pod) : workload;
  };
  for (PodClass& podClass : grouped(assignedPodsToCheck(world, setup), workloadOf)) {
    // The pods of one workload can be of several revisions.
    const std::string own = equivalence(*podClass.pod);
    std::erase_if(podClass.equivalents,
                  [&](const Object* one) { return equivalence(*one) != own; });
    podClasses.push_back(std::move(podClass));
  }
  return podClasses;
}

PodContext contextOf(const PodClass& podClass, const World& world, const SchedulerSetup& setup,
                     const search::Limits& limits) {
  PodContext context{asNewPod(*podClass.pod), {}, 0, {}, world.limitRanges};
  std::vector<const Object*> waiting;
  for (const Object& object : world.objects) {
    if (&object == podClass.pod) continue;
    if (!object.isPending()) context.objects.push_back(object);
    if (awaitsScheduling(object, setup) && !object.spec().has("schedulingGates"))
      waiting.push_back(&object);
  }
  std::set<const Object*> wanted;
  for (const PodRelation& relation : relationsOf(context.pod, waiting))
    wanted.insert(relation.pods.begin(), relation.pods.end());
  const std::string own = equivalenceKey(context.pod, false);
  const std::string workload = controllerOf(context.pod);
  // The pods of one DaemonSet never compete for a node, so none of them has to be assigned first.
  const bool isDaemon = !withoutNodePin(context.pod).first.empty();
  std::set<std::string> infeasible;
  const bool seeksSkew = hasAdjustableSpread(*podClass.pod, world);
  std::size_t turn = 0;
  std::size_t lastSiblings = 0;
  // The pod's own replicas come last, so that they can be dropped again.
  if (seeksSkew) {
    std::ranges::stable_partition(
        waiting, [&](const Object* pod) { return equivalenceKey(*pod, false) != own; });
  }
  for (const Object* pod : waiting) {
    if (context.preassignedPods == maxPreassignedPods || limits.isExpired()) break;
    if (!wanted.contains(pod) && controllerOf(*pod) != workload) continue;
    const std::string equivalence = equivalenceKey(*pod, false);
    const bool isSibling = !workload.empty() || equivalence == own;
    if (infeasible.contains(equivalence) || (isDaemon && equivalence == own) ||
        !(isSibling || wanted.contains(pod)))
      continue;
    // Filling the first nodes first reaches a maxSkew of more than 1.
    if (seeksSkew && equivalence == own) turn = 0;
    if (!assignRoundRobin(*pod, setup, context.objects, turn)) {
      infeasible.insert(equivalence);
      continue;
    }
    ++context.preassignedPods;
    lastSiblings = equivalence == own ? lastSiblings + 1 : 0;
  }
  if (seeksSkew) dropToTightestSpread(context, lastSiblings, setup);
  return context;
}

}  // namespace schedcheck
