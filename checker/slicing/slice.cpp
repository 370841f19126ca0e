#include "checker/slicing/slice.hpp"

#include <algorithm>

#include "checker/slicing/node_profiles.hpp"
#include "checker/slicing/referenced_objects.hpp"
#include "model/api/defaults.hpp"
#include "model/api/pod_requests.hpp"
#include "properties/node_verdicts.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// These limits keep a slice searchable. The number of changes grows with the mutable objects, and
/// the number of states with the square of the changes.
constexpr std::size_t mutableNodesPerSlice = 3;
constexpr std::size_t maxSlices = 4;
constexpr std::size_t maxMutablePods = 4;
constexpr std::size_t maxUnslicedOthers = 40;

using NodeList = std::vector<const NodeProfile*>;

/// Minimizes the list by delta debugging: it drops ever smaller chunks of the items, as long as the
/// remaining items satisfy `suffices`.
template <class Item, class Suffices>
std::vector<Item> minimize(std::vector<Item> items, const search::Limits& limits,
                           const Suffices& suffices) {
  for (std::size_t run = items.size(); run > 0 && !limits.isExpired();
       run = run == 1 ? 0 : (run + 1) / 2) {
    for (std::size_t at = 0; at < items.size() && !limits.isExpired();) {
      std::vector<Item> rest = items;
      const auto first = rest.begin() + static_cast<std::ptrdiff_t>(at);
      rest.erase(first, first + static_cast<std::ptrdiff_t>(std::min(run, items.size() - at)));
      if (suffices(rest)) {
        items = std::move(rest);
      } else {
        at += run;
      }
    }
  }
  return items;
}

/// Returns one pod that requests as much as all the pods together. They must be on one node.
Object aggregatePod(const std::vector<const Object*>& pods, const ObjectKey& name,
                    std::int64_t priority) {
  Value requests;
  for (const Object* pod : pods) requests = plusRequests(requests, pod->manifest);
  // An API server wants a limit beside the request for an extended resource.
  const Value container =
      Value::map({{"name", "all"},
                  {"image", "pause"},
                  {"resources", Value::record({{"requests", requests}, {"limits", requests}})}});
  return withDefaults(blankObject(name).with(
      {"spec"}, Value::record({{"nodeName", pods.front()->node},
                               {"priority", priority == 0 ? Value() : Value::count(priority)},
                               {"containers", Value::list({container})}})));
}

/// Builds one slice. An instance is used for a single call of `run` or `runAround`.
class Slicer {
 public:
  Slicer(const PodContext& context, const std::vector<NodeProfile>& nodeProfiles,
         const SchedulerSetup& setup, const search::Limits& limits)
      : context_(context), nodeProfiles_(nodeProfiles), setup_(setup), limits_(limits) {}

  /// Builds a slice in which these nodes are mutable, with as few separate pods as the verdicts
  /// allow.
  Slice run(const NodeList& mutableNodes) {
    keepNodesFor(mutableNodes);
    for (const NodeProfile* nodeProfile : mutableNodes) {
      for (const Object* victim : nodeProfile->victims) appendUnique(pinned_, victim);
    }
    std::vector<const Object*> spare;
    for (const NodeProfile* nodeProfile : kept_) {
      std::ranges::copy_if(nodeProfile->pods, std::back_inserter(spare), [&](const Object* pod) {
        return std::ranges::count(pinned_, pod) == 0;
      });
    }
    const auto needed = minimize(spare, limits_, [&](const std::vector<const Object*>& some) {
      const Slice slice = assemble(some);
      std::vector<const Object*> objects = others_;
      for (const Object& object : slice.objects) objects.push_back(&object);
      return mismatches(objects, kept_) == 0;
    });
    return finish(assemble(needed), mutableObjects(mutableNodes, needed));
  }

  /// Builds the slice that sliceAround describes.
  Slice runAround(std::span<const Representative> representatives) {
    NodeList mutableNodes;
    std::set<ObjectKey> mutableKeys;
    for (const auto& [nodeProfile, itsPods] : representatives) {
      mutableNodes.push_back(nodeProfile);
      mutableKeys.insert(nodeProfile->node->name);
      for (const Object* pod : itsPods) mutableKeys.insert({pod->name, nodeKeyOf(*pod)});
    }
    keepNodesFor(mutableNodes);
    std::vector<const Object*> pods;
    for (const NodeProfile* nodeProfile : kept_)
      pods.insert(pods.end(), nodeProfile->pods.begin(), nodeProfile->pods.end());
    Slice slice = finish(assemble(pods), mutableKeys);
    // Screening can afford to change every referenced object.
    std::erase_if(slice.frozen, [](const ObjectKey& name) { return name.kind > Kind::Pod; });
    return slice;
  }

 private:
  static ObjectKey nodeKeyOf(const Object& pod) { return {Kind::Node, {}, pod.node}; }

  bool isKept(const NodeProfile& nodeProfile) const {
    return std::ranges::count(kept_, &nodeProfile) > 0;
  }

  /// Chooses the nodes of the slice: the mutable ones, and the others that they depend on.
  void keepNodesFor(const NodeList& mutableNodes) {
    kept_ = mutableNodes;
    for (const NodeProfile* nodeProfile : mutableNodes)
      keepBlockingPods(*nodeProfile, mutableNodes);
    keepAttemptOutcome();
    keepSupportingNodes();
  }

  /// Keeps the node's blocking pods, and the nodes that they run on. Of a set of related pods that
  /// is too large to remove, it keeps one pod on a frozen node, since in the whole input some pod
  /// of that set always remains.
  void keepBlockingPods(const NodeProfile& nodeProfile, const NodeList& mutableNodes) {
    const auto nodeOf = [&](const Object* pod) {
      return &*std::ranges::find(nodeProfiles_, pod->node,
                                 [](const NodeProfile& one) { return one.node->name.name; });
    };
    for (const Object* pod : nodeProfile.blockingPods) {
      appendUnique(blockingPods_, pod);
      appendUnique(pinned_, pod);
      appendUnique(kept_, nodeOf(pod));
    }
    for (const auto& podSet : nodeProfile.largePodSets) {
      const auto beyond = std::ranges::find_if(*podSet, [&](const Object* pod) {
        return std::ranges::count(mutableNodes, nodeOf(pod)) == 0;
      });
      if (beyond == podSet->end()) continue;
      appendUnique(pinned_, *beyond);
      appendUnique(kept_, nodeOf(*beyond));
    }
  }

  /// Keeps nodes so that a scheduling attempt ends as it does in the whole input. If the pod fits
  /// nowhere, the attempt must record the same plugins as rejectors. If it fits, one more feasible
  /// node is kept, which remains whatever happens to the mutable nodes.
  void keepAttemptOutcome() {
    const bool fits = std::ranges::count(nodeProfiles_, 0U, &NodeProfile::rejectionCount) > 0;
    bool hasSpare = false;
    for (const NodeProfile& nodeProfile : nodeProfiles_) {
      if (isKept(nodeProfile)) continue;
      const bool isNeeded = fits ? nodeProfile.rejectionCount == 0 && !std::exchange(hasSpare, true)
                                 : std::ranges::count(kept_, nodeProfile.firstRejector,
                                                      &NodeProfile::firstRejector) == 0;
      if (isNeeded) kept_.push_back(&nodeProfile);
    }
  }

  /// Returns on how many of the nodes the verdicts differ from those in the whole input, if the
  /// cluster consists of `objects`.
  std::size_t mismatches(const std::vector<const Object*>& objects,
                         const NodeList& nodeProfiles) const {
    const Snapshot cluster(objects);
    const NodeVerdicts nodeVerdicts(*setup_.profileOf(context_.pod), context_.pod, cluster);
    return static_cast<std::size_t>(
        std::ranges::count_if(nodeProfiles, [&](const NodeProfile* nodeProfile) {
          return rejectionsText(nodeVerdicts.on(nodeProfile->node->manifest)) !=
                 nodeProfile->verdicts;
        }));
  }

  /// Counts those mismatches in a cluster of the kept nodes and `more`, with all their pods.
  std::size_t mismatchesWith(NodeList more) const {
    more.insert(more.end(), kept_.begin(), kept_.end());
    std::vector<const Object*> objects = others_;
    for (const NodeProfile* nodeProfile : more) {
      objects.push_back(nodeProfile->node);
      objects.insert(objects.end(), nodeProfile->pods.begin(), nodeProfile->pods.end());
    }
    return mismatches(objects, more);
  }

  /// Keeps the nodes that the verdicts on the kept nodes depend on, such as a node of the emptiest
  /// zone for a spread constraint. It adds one node at a time while that reduces the mismatches. If
  /// no single node helps, it starts from all nodes, which have no mismatch, and minimizes them.
  void keepSupportingNodes() {
    for (std::size_t left = mismatchesWith({}); left > 0;) {
      const NodeList rest = pointersTo(
          nodeProfiles_, [&](const NodeProfile& nodeProfile) { return !isKept(nodeProfile); });
      const auto helper = std::ranges::find_if(rest, [&](const NodeProfile* nodeProfile) {
        return !limits_.isExpired() && mismatchesWith({nodeProfile}) < left;
      });
      const NodeList added = helper != rest.end()
                                 ? NodeList{*helper}
                                 : minimize(rest, limits_, [&](const NodeList& some) {
                                     return mismatchesWith(some) == 0;
                                   });
      kept_.insert(kept_.end(), added.begin(), added.end());
      left = added.empty() ? 0 : mismatchesWith({});
    }
  }

  /// Returns the kept nodes with the pinned pods and `pods`. Their other pods become aggregate
  /// pods.
  Slice assemble(const std::vector<const Object*>& pods) const {
    Slice slice;
    for (const NodeProfile* nodeProfile : kept_) {
      slice.objects.push_back(*nodeProfile->node);
      // Pods of lower priority get an aggregate of their own, which the pod can preempt. If its
      // real victims are known, there is no such aggregate, so that it has no other victim to
      // choose.
      std::array<std::vector<const Object*>, 2> merged;
      for (const Object* pod : nodeProfile->pods) {
        if (std::ranges::count(pinned_, pod) + std::ranges::count(pods, pod) > 0) {
          slice.objects.push_back(*pod);
        } else {
          merged.at(pod->priority < context_.pod.priority && !preempts_ ? 1 : 0).push_back(pod);
        }
      }
      for (std::size_t i = 0; i < merged.size(); ++i) {
        if (merged.at(i).empty()) continue;
        const ObjectKey name{
            Kind::Pod, "default",
            (i == 0 ? "other-pods-on-" : "lesser-pods-on-") + nodeProfile->node->name.name.text()};
        slice.objects.push_back(
            aggregatePod(merged.at(i), name, context_.pod.priority - static_cast<std::int64_t>(i)));
        for (const Object* pod : merged.at(i)) slice.aggregates[name].push_back(pod->name);
      }
    }
    return slice;
  }

  /// Returns the keys of the nodes and pods that changes may touch. `needed` are the pods that a
  /// verdict turned out to depend on.
  std::set<ObjectKey> mutableObjects(const NodeList& mutableNodes,
                                     const std::vector<const Object*>& needed) const {
    std::vector<const Object*> changing = blockingPods_;
    // A plugin under test can depend on pods for reasons that no PodRelation shows. So on a mutable
    // node with no known blocking pods, the needed pods are mutable.
    for (const Object* pod : needed) {
      const auto isThere = [&](const NodeProfile* nodeProfile) {
        return nodeProfile->node->name.name == pod->node && !nodeProfile->hasTooManyBlockers &&
               nodeProfile->blockingPods.empty();
      };
      if (std::ranges::any_of(mutableNodes, isThere)) changing.push_back(pod);
    }
    changing.resize(std::min(changing.size(), maxMutablePods));
    std::set<ObjectKey> keys;
    for (const NodeProfile* nodeProfile : mutableNodes) keys.insert(nodeProfile->node->name);
    for (const Object* pod : changing) keys.insert(pod->name);
    // A pod on another node also leaves the domain if that node is deleted or relabelled, so one
    // such node is mutable too.
    for (const Object* pod : changing) {
      if (keys.insert(nodeKeyOf(*pod)).second) break;
    }
    return keys;
  }

  /// Freezes all but the mutable objects, and adds the pod and the objects that its plugins read.
  Slice finish(Slice slice, const std::set<ObjectKey>& mutableKeys) const {
    for (const Object& object : slice.objects) {
      if (!mutableKeys.contains(object.name)) slice.frozen.insert(object.name);
    }
    slice.objects.push_back(context_.pod);
    addReferencedObjects(slice, others_, setup_, limits_);
    return slice;
  }

  const PodContext& context_;
  const std::vector<NodeProfile>& nodeProfiles_;
  const SchedulerSetup& setup_;
  const search::Limits& limits_;
  bool preempts_ = std::ranges::any_of(nodeProfiles_,
                                       [](const NodeProfile& one) { return !one.victims.empty(); });
  std::vector<const Object*> others_ = context_.otherObjects();
  /// The nodes of the slice, with the mutable ones first.
  NodeList kept_;
  std::vector<const Object*> blockingPods_;
  /// The pods that are never aggregated: the blocking pods, the victims, and one pod of each large
  /// set of related pods.
  std::vector<const Object*> pinned_;
};

}  // namespace

bool hasAtMost(std::span<const Object> objects, std::size_t maxNodes, std::size_t maxPods) {
  std::size_t nodes = 0;
  std::size_t pods = 0;
  std::size_t others = 0;
  for (const Object& object : objects) {
    nodes += object.is(Kind::Node) ? 1 : 0;
    pods += !object.node.empty() && !object.finished ? 1 : 0;
    // Each of these can bring changes of its own, and the states grow with their square.
    others += object.is(Kind::Namespace) || object.is(Kind::PodDisruptionBudget) ||
                      isCustom(object.name.kind)
                  ? 1
                  : 0;
  }
  return nodes <= maxNodes && pods <= maxPods && others <= std::max(maxPods, maxUnslicedOthers);
}

bool isSmall(std::span<const Object> objects) {
  return hasAtMost(objects, maxUnslicedNodes, maxUnslicedPods);
}

Slice wholeInput(const PodContext& context) {
  Slice all{context.objects, {}, {}};
  all.objects.push_back(context.pod);
  return all;
}

Slice sliceAround(const PodContext& context, const std::vector<NodeProfile>& nodeProfiles,
                  std::span<const Representative> representatives, const SchedulerSetup& setup,
                  const search::Limits& limits) {
  return Slicer(context, nodeProfiles, setup, limits).runAround(representatives);
}

std::vector<Slice> slicesFor(const PodContext& context,
                             const std::vector<NodeProfile>& nodeProfiles,
                             const SchedulerSetup& setup, const search::Limits& limits) {
  const NodeList groups = oneNodePerGroup(nodeProfiles, context.pod);
  const bool fits = !groups.empty() && groups.front()->rejectionCount == 0;
  std::vector<Slice> slices;
  std::set<std::string> coveredVerdicts;
  for (auto next = groups.begin(); slices.size() < maxSlices && !limits.isExpired();) {
    const auto end = next + std::min<std::ptrdiff_t>(mutableNodesPerSlice, groups.end() - next);
    for (const NodeProfile* nodeProfile : std::span(next, end))
      coveredVerdicts.insert(nodeProfile->verdicts + nodeProfile->resolvingLabels);
    slices.push_back(Slicer(context, nodeProfiles, setup, limits).run({next, end}));
    next = end;
    // Another slice is worth its time only if it shows a new way in which one change makes the pod
    // feasible.
    if (fits || next == groups.end() || changesToFeasible(**next) > 1 ||
        coveredVerdicts.contains((*next)->verdicts + (*next)->resolvingLabels))
      break;
  }
  return slices;
}

}  // namespace schedcheck
