#include "checker/slicing/pod_selection.hpp"

#include <algorithm>

#include "checker/workloads/pod_constraints.hpp"
#include "properties/node_verdicts.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// Placing a pod takes an attempt on the whole input.
constexpr std::size_t mostPlacedBefore = 64;

Object anew(const Object& pod) {
  return Object(pod.manifest.with({"spec", "nodeName"}, {})
                    .with({"metadata", "deletionTimestamp"}, {})
                    .with({"status"}, {}));
}

/// A mirror pod is the kubelet's record of a static pod, which no scheduler has ever seen.
bool isMirror(const Object& pod) {
  return pod.manifest["metadata"]["annotations"].has("kubernetes.io/config.mirror") ||
         controllerOf(pod).starts_with("Node/");
}

const Object& findPod(const World& world, const SchedulerSetup& setup, const std::string& given) {
  const std::string wanted =
      given.starts_with("Pod/") || given.starts_with("pod/") ? given.substr(4) : given;
  std::vector<const Object*> found;
  std::vector<std::string> names;
  for (const Object& object : world.objects) {
    if (!object.is(Kind::Pod)) continue;
    const std::string full = object.name.space.text() + "/" + object.name.name.text();
    if (wanted == full || given == full || wanted == object.name.name.text())
      found.push_back(&object);
    names.push_back(wanted.find('/') == std::string::npos ? object.name.name.text() : full);
  }
  if (found.empty()) throw InputError("--pod: " + unknown("pod", given, names));
  if (found.size() > 1) {
    names.clear();
    for (const Object* pod : found) names.push_back(pod->name.space.text() + "/" + wanted);
    throw InputError("--pod: " + quote(given) + " could be any of " + joinTruncated(names));
  }
  const Object& pod = *found.front();
  if (isMirror(pod))
    throw InputError("--pod: " + pod.name.text() + " is a static pod, which no scheduler places");
  if (setup.profileOf(pod) == nullptr) {
    throw InputError("--pod: " + pod.name.text() + " is for the scheduler " +
                     quote(pod.scheduler.text()) + "; give a configuration with that profile");
  }
  return pod;
}

/// In the order of the input. The last pod of a group stands for it.
template <class Key>
std::vector<PodClass> grouped(const std::vector<const Object*>& pods, const Key& keyOf) {
  std::vector<PodClass> subjects;
  for (const std::vector<const Object*>& group : groupBy(pods, keyOf)) {
    PodClass& subject = subjects.emplace_back();
    subject.pod = group.back();
    subject.alike.assign(group.begin(), group.end() - 1);
  }
  return subjects;
}

/// The pods of a DaemonSet are each tied to a node. Two are alike if their nodes treat them alike.
void splitDaemons(const PodClass& group, const Snapshot& cluster, const SchedulerSetup& setup,
                  std::vector<PodClass>& subjects) {
  std::vector<const Object*> pods = group.alike;
  pods.push_back(group.pod);
  const Object loose = withoutNodePin(*group.pod).second;
  const NodeVerdicts panel(*setup.profileOf(loose), loose, cluster);
  std::map<Symbol, std::string> treatments;
  for (const Value& node : cluster.all(Kind::Node).items()) {
    for (const Status& status : panel.on(node))
      treatments[nameOf(node)] += passes(status) ? "+" : status.rule.text();
  }
  std::ranges::move(
      grouped(pods, [&](const Object& pod) { return treatments[withoutNodePin(pod).first]; }),
      std::back_inserter(subjects));
}

/// False if it fits nowhere. Nodes take turns, as scoring tends to make them.
bool place(const Object& pod, const SchedulerSetup& setup, std::vector<Object>& objects,
           std::size_t& turn) {
  const Snapshot cluster = snapshotOf(objects);
  const NodeVerdicts panel(*setup.profileOf(pod), pod, cluster);
  const auto nodes = cluster.all(Kind::Node).items();
  for (std::size_t tried = 0; tried < nodes.size(); ++tried) {
    const Value& node = nodes[turn++ % nodes.size()];
    if (!panel.accepts(node)) continue;
    objects.push_back(anew(pod).with({"spec", "nodeName"}, nameOf(node)));
    return true;
  }
  return false;
}

}  // namespace

std::vector<const Object*> placedToCheck(const World& world, const SchedulerSetup& setup) {
  std::vector<const Object*> placed;
  std::set<std::string> covered;
  for (const Object& pod : world.objects) {
    if (awaitsScheduling(pod, setup)) {
      if (!world.made.contains(pod.name)) return {};
      covered.insert(controllerOf(pod, true));
    } else if (!pod.node.empty() && !pod.finished && !pod.terminating && !isMirror(pod) &&
               setup.profileOf(pod) != nullptr &&
               (!setup.pluginFiles.empty() || hasConstraints(pod))) {
      placed.push_back(&pod);
    }
  }
  std::erase_if(placed,
                [&](const Object* pod) { return covered.contains(controllerOf(*pod, true)); });
  return placed;
}

std::vector<PodClass> subjectsOf(const World& world, const SchedulerSetup& setup,
                                 const std::vector<std::string>& names) {
  std::vector<PodClass> subjects;
  for (const std::string& name : names) {
    const Object* pod = &findPod(world, setup, name);
    if (std::ranges::count(subjects, pod, &PodClass::pod) == 0) subjects.push_back({pod, {}});
  }
  if (!subjects.empty()) return subjects;

  std::vector<const Object*> pending;
  for (const Object& pod : world.objects) {
    if (awaitsScheduling(pod, setup)) pending.push_back(&pod);
  }
  const auto likeness = [&](const Object& pod) {
    return likenessOf(pod, !setup.pluginFiles.empty());
  };
  const Snapshot cluster = snapshotOf(world.objects);
  for (PodClass& group : grouped(pending, likeness)) {
    if (withoutNodePin(*group.pod).first.empty()) {
      subjects.push_back(std::move(group));
    } else {
      splitDaemons(group, cluster, setup, subjects);
    }
  }
  const auto workloadOf = [&](const Object& pod) {
    const std::string workload = controllerOf(pod, true);
    return workload.empty() ? likeness(pod) : workload;
  };
  for (PodClass& subject : grouped(placedToCheck(world, setup), workloadOf)) {
    // The pods of one workload can be of several revisions.
    const std::string own = likeness(*subject.pod);
    std::erase_if(subject.alike, [&](const Object* one) { return likeness(*one) != own; });
    subjects.push_back(std::move(subject));
  }
  return subjects;
}

PodContext settingOf(const PodClass& subject, const World& world, const SchedulerSetup& setup,
                     const search::Limits& limits) {
  PodContext setting{anew(*subject.pod), {}, 0, {}, world.limitRanges};
  std::vector<const Object*> waiting;
  for (const Object& object : world.objects) {
    if (&object == subject.pod) continue;
    if (!object.isPending()) setting.objects.push_back(object);
    if (awaitsScheduling(object, setup) && !object.spec().has("schedulingGates"))
      waiting.push_back(&object);
  }
  std::set<const Object*> wanted;
  for (const Tie& tie : tiesOf(setting.pod, waiting))
    wanted.insert(tie.pods.begin(), tie.pods.end());
  const std::string own = likenessOf(setting.pod, false);
  const std::string workload = controllerOf(setting.pod);
  // Those of a DaemonSet never meet on a node.
  const bool isDaemon = !withoutNodePin(setting.pod).first.empty();
  std::set<std::string> stuck;
  std::size_t turn = 0;
  for (const Object* pod : waiting) {
    if (setting.placedBefore == mostPlacedBefore || limits.isExpired()) break;
    if (!wanted.contains(pod) && controllerOf(*pod) != workload) continue;
    const std::string likeness = likenessOf(*pod, false);
    const bool isSibling = !workload.empty() || likeness == own;
    if (stuck.contains(likeness) || (isDaemon && likeness == own) ||
        !(isSibling || wanted.contains(pod)))
      continue;
    if (place(*pod, setup, setting.objects, turn)) {
      ++setting.placedBefore;
    } else {
      stuck.insert(likeness);
    }
  }
  return setting;
}

}  // namespace schedcheck
