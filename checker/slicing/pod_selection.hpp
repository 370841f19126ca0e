// When an input is too large to explore with all its pending pods at once, the pods are checked one
// at a time. This file chooses which pods to check, and builds the cluster that each is checked in.
#pragma once

#include "checker/changes/objects.hpp"
#include "checker/search/limits.hpp"
#include "model/scenario/world.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

/// A set of equivalent pods, of which only one is checked.
struct PodClass {
  /// The pod that is checked. If it is assigned, it is checked as if it had just been created.
  const Object* pod = nullptr;
  /// The other pods of the class.
  std::vector<const Object*> equivalents;
};

/// Returns the pod that an argument of --pod names. Throws InputError if there is not exactly one.
const Object& podNamed(const World& world, const std::string& given);

/// Returns the assigned pods that are worth checking as if they were new: those that have
/// scheduling constraints, or all of them if there is a plugin under test. It leaves out the
/// workloads that have a new pending pod. If the input itself came with a pending pod, it returns
/// nothing, because that pod is what the user is asking about.
std::vector<const Object*> assignedPodsToCheck(const World& world, const SchedulerSetup& setup);

/// Returns the pods to check, as pointers into the world. If `names` (from --pod) is not empty,
/// each named pod is a class of its own. Otherwise there is a class for each set of equivalent
/// pending pods, and one for each workload among assignedPodsToCheck.
std::vector<PodClass> podClassesOf(const World& world, const SchedulerSetup& setup,
                                   const std::vector<std::string>& names);

/// One pod, and the whole input as that pod finds it.
struct PodContext {
  /// The pod as it is created, with no node and no status.
  Object pod;
  /// All other objects. No pod among them is pending.
  std::vector<Object> objects;
  /// How many of the input's pending pods were assigned to a node to build this context.
  std::size_t preassignedPods = 0;
  /// How long profileNodes took, which estimates the time of one scheduling attempt on all nodes.
  search::Limits::Clock::duration attemptTime{};
  /// The world's LimitRanges, which restrict the derived changes.
  decltype(World::limitRanges) limitRanges = {};

  /// Returns the objects that are neither nodes nor pods.
  std::vector<const Object*> otherObjects() const {
    return pointersTo(objects,
                      [](const Object& one) { return !one.is(Kind::Node) && !one.is(Kind::Pod); });
  }
};

/// Builds the context for the class's pod. The pending pods of its own workload, and those that it
/// is related to (see relationsOf), are first assigned to nodes where they fit, since they are what
/// makes it hard to place. All other pending pods are left out.
PodContext contextOf(const PodClass& podClass, const World& world, const SchedulerSetup& setup,
                     const search::Limits& limits);

}  // namespace schedcheck
