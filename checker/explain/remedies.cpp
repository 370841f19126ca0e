#include "checker/explain/remedies.hpp"

#include <algorithm>
#include <bit>

#include "checker/changes/dangling_references.hpp"
#include "checker/changes/derive.hpp"
#include "checker/findings/defect_bisection.hpp"
#include "checker/replay/scenario_runner.hpp"
#include "checker/slicing/slice.hpp"
#include "checker/trace/violation_id.hpp"
#include "checker/workloads/pod_constraints.hpp"
#include "model/scenario/node_arrival.hpp"
#include "properties/node_verdicts.hpp"
#include "reference/releases/api_server.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

constexpr std::size_t maxRemedyNodes = 3;
constexpr std::size_t maxRemedies = 4;
constexpr std::size_t maxChangesInRemedy = 3;
constexpr std::size_t maxDomainsTried = 8;
constexpr std::size_t maxWakeupStates = 2000;

/// How far the pod is from fitting a node: the number of plugins that reject it there, and whether
/// that is after a preemption.
using Distance = std::pair<std::size_t, bool>;

Distance distanceTo(Symbol name, const ObjectKey& podName, const Objects& objects,
                    const SchedulerSetup& setup) {
  const Object* pod = findObject(objects, podName);
  const Object* node = findObject(objects, {Kind::Node, {}, name});
  if (pod == nullptr || node == nullptr || !awaitsScheduling(*pod, setup)) return {noPlugin, false};
  const Profile& profile = *setup.profileOf(*pod);
  bool isResolvable = true;
  const auto rejectorsAmong = [&](const std::vector<const Object*>& present) {
    const Snapshot cluster(present);
    const NodeVerdicts verdicts(profile, *pod, cluster);
    auto count = static_cast<std::size_t>(
        std::popcount(rejectorsOutsideFilter(profile, *pod, cluster, node->manifest)));
    for (const Status& status : verdicts.on(node->manifest)) {
      if (!passes(status) && count++ == 0) isResolvable = status.code == Code::Unschedulable;
    }
    return count;
  };
  std::vector<const Object*> present = pointersTo(objects);
  const std::size_t now = rejectorsAmong(present);
  const bool mayPreempt = isResolvable &&
                          profile.runs(profile.preemption, ExtensionPoint::PostFilter) &&
                          pod->spec()["preemptionPolicy"].text() != "Never";
  const auto isVictim = [&](const Object* one) {
    return one->node == name && one->priority < pod->priority;
  };
  if (now == 0 || !mayPreempt || std::erase_if(present, isVictim) == 0) return {now, false};
  return std::min(Distance{now, false}, Distance{rejectorsAmong(present), true});
}

/// Runs the scheduler until it has given up on the pod, and then makes the changes. Returns whether
/// the pod is then bound or nominated, under every nondeterministic choice.
std::optional<bool> isWoken(const ObjectKey& pod, Objects objects,
                            const std::vector<Change>& changes, const SchedulerSetup& setup,
                            const search::Limits& limits) {
  detachDanglingReferences(objects, setup);
  Testbed testbed(setup);
  const RevisionStore& revisions = testbed.revisions;
  const ObjectSetId start = revisions.setOf(
      mapToVector(objects, [&](const Object& one) { return testbed.revisions.introduce(one); }));
  const auto hasMoved = [&](const Branch& branch) {
    const Revision& now = revisions[revisions.lookUp(branch.state.api, pod)];
    return !now.node.empty() || !now.nominatedNode.empty();
  };
  try {
    ScenarioRunner runner(testbed, start, {.stateLimit = maxWakeupStates, .limits = limits});
    if (std::ranges::any_of(runner.branches(), hasMoved)) return std::nullopt;
    for (const Change& change : changes) {
      if (!runner.take(change).empty()) return std::nullopt;
    }
    return std::ranges::all_of(runner.branches(), hasMoved);
  } catch (const TooManyStates&) {
    return std::nullopt;
  }
}

/// Returns the pod and the rest of the input. A pod that is nominated ahead of it counts as
/// assigned.
PodContext contextAsItIs(const Object& pod, const World& world, std::set<ObjectKey>& nominated) {
  PodContext context{withoutSchedulingStatus(pod), {}, 0, {}, world.limitRanges};
  for (const Object& other : world.objects) {
    if (other.finished || other.name == pod.name) continue;
    if (!other.isPending()) {
      context.objects.push_back(other);
    } else if (!other.nominatedNode.empty() && other.priority >= pod.priority) {
      context.objects.push_back(
          withoutSchedulingStatus(other).with({"spec", "nodeName"}, other.nominatedNode));
      nominated.insert(other.name);
    }
  }
  return context;
}

/// Whether the change only misleads the plugins: it falsifies where a node is, removes a taint that
/// a controller puts back, hides a driver's limit, or deletes a claim or a volume, which its
/// finalizer would hold up.
bool isFutile(const Change& change, const Object* target) {
  if (target == nullptr) return false;
  if (change.verb != Change::Verb::Patch && !target->is(Kind::Pod) &&
      mayTerminate(target->name.kind))
    return true;
  if (target->is(Kind::CSINode)) return !change.edit || change.edit->add.isNull();
  if (change.verb != Change::Verb::Patch || !target->is(Kind::Node)) return false;
  const auto isManaged = [](Symbol key) {
    return key.text().starts_with("kubernetes.io/") || key.text().starts_with("topology.") ||
           key.text().starts_with("node.kubernetes.io/");
  };
  const Value taints = applyChange(change, target).after.value_or(*target).spec()["taints"];
  return std::ranges::any_of(target->spec()["taints"].items(),
                             [&](const Value& taint) {
                               return isManaged(taint["key"].symbol()) &&
                                      std::ranges::count(taints.items(), taint) == 0;
                             }) ||
         std::ranges::any_of(change.body["metadata"]["labels"].keys(), [&](Symbol key) {
           return target->labels().has(key) && isManaged(key);
         });
}

/// Returns the change, and what the node lifecycle controller does if it uncordons a node.
std::vector<Change> withFollowUp(const Change& change, const Objects& objects) {
  std::vector<Change> changes{change};
  const Object* node = findObject(objects, change.target);
  if (node == nullptr || !node->spec()["unschedulable"].truth()) return changes;
  const std::optional<Object> after = applyChange(change, node).after;
  for (const Value& taint : node->spec()["taints"].items()) {
    if (after && !after->spec()["unschedulable"].truth() &&
        taint["key"].text() == "node.kubernetes.io/unschedulable")
      changes.emplace_back(Change::editList(node->name, {{"spec", "taints"}, taint, {}}))
          .isFollowUp = true;
  }
  return changes;
}

std::size_t lengthOf(const Remedy& remedy) {
  return static_cast<std::size_t>(std::ranges::count(remedy.changes, false, &Change::isFollowUp));
}

std::optional<Objects> afterAll(Objects objects, const std::vector<Change>& changes,
                                const Release& release) {
  std::optional<Objects> after = std::move(objects);
  for (std::size_t i = 0; after && i < changes.size(); ++i)
    after = changed(std::move(*after), changes[i], release);
  return after;
}

class RemedyFinder {
 public:
  RemedyFinder(const Object& pod, const World& world, const SchedulerSetup& setup,
               const search::Limits& limits)
      : setup_(setup), limits_(limits), context_(contextAsItIs(pod, world, nominated_)) {}

  std::vector<Remedy> run() {
    const std::vector<NodeProfile> profiles = profileNodes(context_, setup_, limits_);
    std::vector<Representative> nearest;
    std::set<std::string> rejectors;
    for (const NodeProfile* one : oneNodePerGroup(profiles, context_.pod)) {
      if (nearest.size() == maxRemedyNodes) break;
      nearest.push_back({one, one->blockingPods});
      for (const std::string& name : setup_.profileOf(context_.pod)->namesOf(one->rejectors))
        rejectors.insert(name);
    }
    if (nearest.empty()) return {};
    slice_ = sliceAround(context_, profiles, nearest, setup_, limits_);
    slice_.frozen.insert(nominated_.begin(), nominated_.end());
    changes_ = deriveChanges({setup_, slice_.objects, slice_.frozen, limits_}, context_.limitRanges,
                             &rejectors)
                   .changes;
    const bool needsOtherPods =
        rejectors.contains("InterPodAffinity") || !setup_.pluginFiles.empty();
    std::erase_if(changes_, [&](const Change& one) {
      return nominated_.contains(one.target) ||
             isFutile(one, findObject(slice_.objects, one.target)) ||
             (one.verb == Change::Verb::Create && one.target.kind == Kind::Pod && !needsOtherPods);
    });
    std::ranges::stable_sort(changes_, {}, [&](const Change& one) { return rankOf(one); });

    std::vector<Remedy> candidates;
    for (const Representative& one : nearest) {
      addDeletions(*one.nodeProfile, candidates);
      extend({{}, one.nodeProfile->node->name.name}, slice_.objects, candidates);
    }
    for (const Change& change : changes_) {
      if (change.verb == Change::Verb::Create && change.target.kind == Kind::Node)
        addNewNode(Object(change.body), candidates);
    }
    std::ranges::stable_sort(candidates, {}, [&](const Remedy& one) {
      const int rank = std::ranges::max(
          mapToVector(one.changes, [&](const Change& change) { return rankOf(change); }));
      return std::tuple(lengthOf(one), one.preempts, rank);
    });
    return verified(candidates);
  }

 private:
  /// Orders the changes by how readily an operator would make them. The last are those that no one
  /// can simply make, such as more CPUs for a node.
  int rankOf(const Change& change) const {
    if (change.body.has("status") && change.verb == Change::Verb::Patch) return 4;
    // A toleration without a key tolerates everything.
    if (change.verb == Change::Verb::Create ||
        (change.edit && change.edit->add.has("operator") && !change.edit->add.has("key")))
      return 2;
    if (change.target.kind == Kind::Pod && change.target != context_.pod.name)
      return change.verb == Change::Verb::Delete ? 1 : 3;
    return change.verb == Change::Verb::Patch ? 0 : 3;
  }

  bool fitsAfter(const Remedy& remedy) const {
    const auto after = afterAll(slice_.objects, remedy.changes, setup_.release);
    return after &&
           distanceTo(remedy.node, context_.pod.name, *after, setup_) == Distance{0, false};
  }

  /// Adds the deletion of as few of the node's pods as make room. As in preemption, all are taken
  /// off and then put back one by one, those that are least fit to go first.
  void addDeletions(const NodeProfile& profile, std::vector<Remedy>& found) const {
    std::vector<const Object*> pods = profile.pods;
    std::erase_if(pods, [&](const Object* one) {
      return nominated_.contains(one->name) || findObject(slice_.objects, one->name) == nullptr;
    });
    std::ranges::stable_sort(pods, {}, [](const Object* one) {
      return std::tuple(one->terminating, !controllerOf(*one).starts_with("DaemonSet/"),
                        -one->priority);
    });
    Remedy remedy{mapToVector(pods, [](const Object* one) { return Change::remove(one->name); }),
                  profile.node->name.name};
    if (pods.empty() || !fitsAfter(remedy)) return;
    for (const Object* pod : pods) {
      Remedy fewer = remedy;
      std::erase_if(fewer.changes, [&](const Change& one) { return one.target == pod->name; });
      if (fitsAfter(fewer)) remedy = std::move(fewer);
    }
    if (!remedy.changes.empty() && remedy.changes.size() <= maxChangesInRemedy)
      found.push_back(std::move(remedy));
  }

  /// Adds the node, with the topology labels that the cluster's nodes have. Without them it would
  /// escape every anti-affinity. It gets a value that exists if that will do, and else a new one.
  void addNewNode(Object node, std::vector<Remedy>& found) const {
    const Symbol name = node.name.name;
    const Symbol hostname = "kubernetes.io/hostname";
    if (node.labels().has(hostname)) node = node.with({"metadata", "labels", hostname}, name);
    std::vector<Symbol> keys = topologyKeysOf(context_.pod);
    keys.insert(keys.end(), {hostname, "topology.kubernetes.io/zone"});
    for (const Symbol key : keys) {
      std::vector<Value> values;
      for (const Object& other : context_.objects) {
        if (other.is(Kind::Node) && other.labels().has(key) && values.size() < maxDomainsTried)
          appendUnique(values, key == hostname ? Value(name) : other.labels()[key]);
      }
      if (values.empty() || node.labels().has(key)) continue;
      values.emplace_back("a-new-one");
      const auto labelled = [&](const Value& value) {
        return node.with({"metadata", "labels", key}, value);
      };
      const auto fitting = std::ranges::find_if(values, [&](const Value& value) {
        return fitsAfter({{Change::create(labelled(value))}, name});
      });
      if (fitting == values.end()) return;
      node = labelled(*fitting);
    }
    if (Remedy remedy{{Change::create(node)}, name}; fitsAfter(remedy))
      found.push_back(std::move(remedy));
  }

  /// Adds each change that brings the pod nearer to the node. Only the first that leaves some way
  /// to go is followed up.
  void extend(const Remedy& begun, const Objects& objects, std::vector<Remedy>& found) const {
    const std::size_t distance = distanceTo(begun.node, context_.pod.name, objects, setup_).first;
    bool mayGoOn = lengthOf(begun) + 1 < maxChangesInRemedy;
    for (const Change& change : changes_) {
      const std::vector<Change> more = withFollowUp(change, objects);
      const auto after = afterAll(objects, more, setup_.release);
      if (!after || limits_.isExpired()) continue;
      const auto [left, preempts] = distanceTo(begun.node, context_.pod.name, *after, setup_);
      if (left >= distance) continue;
      Remedy longer = begun;
      longer.preempts = preempts;
      longer.changes.insert(longer.changes.end(), more.begin(), more.end());
      if (left == 0) {
        found.push_back(std::move(longer));
      } else if (std::exchange(mayGoOn, false)) {
        extend(longer, *after, found);
      }
    }
  }

  std::vector<Change> asSteps(const std::vector<Change>& changes) const {
    Objects objects = slice_.objects;
    return mapToVector(changes, [&](const Change& change) {
      Objects after = changed(objects, change, setup_.release).value();
      std::swap(objects, after);
      return change.edit ? Change::between(findObject(after, change.target),
                                           findObject(objects, change.target))
                         : change;
    });
  }

  /// The kinds of the remedy's changes, such as "Node relabelled".
  std::string kindOf(const Remedy& remedy) const {
    std::string kind;
    for (const Change& change : remedy.changes) {
      const Object* before = findObject(slice_.objects, change.target);
      const std::optional<Object> after = applyChange(setup_.release, change, before).after;
      kind += before == nullptr && !after ? change.text()
                                          : changeKind(before, after ? &*after : nullptr,
                                                       change.target == context_.pod.name);
    }
    return kind;
  }

  /// Keeps the first candidate of each kind that works on the whole input. Once there is one that
  /// works with what the cluster has, it keeps none that is longer.
  std::vector<Remedy> verified(std::vector<Remedy>& candidates) const {
    Objects whole = context_.objects;
    whole.push_back(context_.pod);
    std::vector<Remedy> remedies;
    std::set<std::string> kinds;
    std::size_t shortest = maxChangesInRemedy;
    for (Remedy& remedy : candidates) {
      if (remedies.size() == maxRemedies || lengthOf(remedy) > shortest || limits_.isExpired())
        break;
      if (kinds.contains(kindOf(remedy))) continue;
      const std::optional<Objects> after = afterAll(whole, remedy.changes, setup_.release);
      const auto [left, preempts] =
          after ? distanceTo(remedy.node, context_.pod.name, *after, setup_) : Distance{1, false};
      if (left > 0) continue;
      kinds.insert(kindOf(remedy));
      if (rankOf(remedy.changes[0]) < 2) shortest = lengthOf(remedy);
      remedy.preempts = preempts;
      remedy.steps = asSteps(remedy.changes);
      noteWakeup(remedy, whole);
      remedies.push_back(std::move(remedy));
    }
    return remedies;
  }

  /// The whole input may have more plugins that reject the pod than the slice has, and their hints
  /// may wake it. So only a lost wake-up has to be tried there.
  void noteWakeup(Remedy& remedy, const Objects& whole) const {
    const ObjectKey& pod = context_.pod.name;
    // A node joins a real cluster with the not-ready taint, which is removed later.
    const std::vector<Change> changes = withNewNodesNotReady(remedy.changes, slice_.objects);
    remedy.wakes = isWoken(pod, slice_.objects, changes, setup_, limits_);
    if (remedy.wakes.value_or(false)) return;
    remedy.wakes = isWoken(pod, whole, changes, setup_, limits_);
    if (remedy.wakes.value_or(true)) return;
    remedy.defects = responsibleDefects(setup_.release, [&](const Release& fixed) {
      const SchedulerSetup other(fixed, setup_.config, setup_.pluginFiles);
      return isWoken(pod, slice_.objects, changes, other, limits_).value_or(false);
    });
  }

  const SchedulerSetup& setup_;
  const search::Limits& limits_;
  std::set<ObjectKey> nominated_;
  PodContext context_;
  Slice slice_;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Remedy> remediesFor(const Object& pod, const World& world, const SchedulerSetup& setup,
                                const search::Limits& limits) {
  return RemedyFinder(pod, world, setup, limits).run();
}

}  // namespace schedcheck
