// What can happen in any run of one world. The reductions need to know what will never happen, and
// every set here errs towards having too many objects.
#pragma once

#include <bitset>
#include <functional>
#include <set>
#include <vector>

#include "checker/reduction/footprint.hpp"
#include "reference/framework/scheduler_setup.hpp"
#include "reference/state.hpp"

namespace schedcheck {

/// What the environment of a world may do.
struct PossibleWrites {
  /// The pending pods, each as it is created.
  std::vector<RevisionId> pendingPods;
  /// The objects that a change, and that a controller's follow-up, may write.
  std::vector<ObjectKey> changed;
  std::vector<ObjectKey> followedUp;
  /// True if some write may set a pod's nominatedNodeName.
  bool nominates = false;
  /// True if the fault `relist` may be injected.
  bool relists = false;
  /// True if some plugin may notice the labels that a binding copies from the node to the pod.
  bool topologyLabelsMatter = false;
  /// Returns what one change can make of a revision.
  std::function<std::vector<RevisionId>(RevisionId)> changesOf;
};

class WorldFacts {
 public:
  WorldFacts() = default;
  /// The store must have all objects of the world, and outlive the facts.
  WorldFacts(PossibleWrites possible, const SchedulerSetup& setup, const RevisionStore& revisions);

  ObjectMask of(ObjectId object) const {
    return objects_[toIndex(RevisionStore::originalObjectId(object))].self;
  }
  ObjectMask of(RevisionId revision) const { return of(revisions_->objectIdOf(revision)); }
  /// The pods of lower priority than this pending pod, and the pending pods of higher priority.
  ObjectMask below(RevisionId pod) const { return factsOf(pod).below; }
  ObjectMask above(RevisionId pod) const { return factsOf(pod).above; }

  /// Whether some plugin of `plugins` runs at this point.
  bool runsAt(ExtensionPoint point) const { return points_.test(toIndex(point)); }

  PossibleWrites writes;
  /// The plugins that may have something to do with a pending pod.
  std::vector<const Plugin*> plugins;
  /// True if one of them is hosted, or has effects on nodes or pods or a timer. No footprint
  /// describes those.
  bool hasOpaqueEffects = false;
  /// The bits that stand for objects of several names.
  ObjectMask shared = 0;
  ObjectMask nodes = 0;
  ObjectMask pods = 0;
  /// The objects of all other kinds, which plugins read from listers.
  ObjectMask listed = 0;
  /// The objects that some plugin cache may hold, and those of them whose change may make a plugin
  /// activate pods.
  ObjectMask inPluginCaches = 0;
  ObjectMask activating = 0;
  /// The objects that the effects of plugins may write or assume, and those that controllers may
  /// write.
  ObjectMask actedOn = 0;
  ObjectMask controlled = 0;
  /// The pods that are pending at some time, and those of them that have another pod's name.
  ObjectMask pending = 0;
  ObjectMask recreated = 0;
  /// The names that several pods have, pending or not.
  ObjectMask reused = 0;
  /// The pods whose deletion and creation a Relist may turn into one update.
  ObjectMask relisted = 0;
  /// The pending pods that can preempt, those that can be nominated, and the possible victims.
  ObjectMask preemptors = 0;
  ObjectMask nominable = 0;
  ObjectMask victims = 0;
  ObjectMask withHostPorts = 0;
  ObjectMask changed = 0;
  ObjectMask followedUp = 0;

 private:
  struct ObjectFacts {
    ObjectMask self = 0;
    ObjectMask below = 0;
    ObjectMask above = 0;
  };

  const ObjectFacts& factsOf(RevisionId revision) const {
    return objects_[toIndex(revisions_->objectIdOf(revision))];
  }
  void findPlugins(const SchedulerSetup& setup);
  static bool isControlled(const Object& object, const SchedulerSetup& setup);
  void assignBits(const SchedulerSetup& setup);
  void comparePriorities(RevisionId pod);

  const RevisionStore* revisions_ = nullptr;
  std::vector<ObjectFacts> objects_;
  std::bitset<pointNames.size()> points_;
  std::set<Kind> kindsActedOn_;
};

}  // namespace schedcheck
