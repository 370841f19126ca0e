#include "checker/workloads/controllers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checker/changes/objects.hpp"
#include "checker/trace/violation_id.hpp"
#include "checker/workloads/synthetic_nodes.hpp"
#include "checker/workloads/usual_storage.hpp"
#include "model/api/defaults.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

class WorkloadControllers {
  using enum Limitation::Kind;

 public:
  WorkloadControllers(World& world, const SchedulerSetup& setup)
      : world_(world), setup_(setup), workloads_(std::exchange(world.workloads, {})) {
    for (const Object& object : world.objects) {
      taken_.insert(object.name);
      if (object.is(Kind::PriorityClass)) classes_.push_back(object);
      if (object.is(Kind::Pod) && object.spec().has("priority"))
        priorities_.emplace(object.spec()["priorityClassName"].symbol(), object.spec()["priority"]);
    }
    for (const Workload& workload : workloads_)
      delegated_[workload.controller] += workload.replicas;
  }

  Limitations run(const search::Limits& limits) {
    for (Object& object : world_.objects) {
      if (!object.is(Kind::Pod)) continue;
      if (!withPriority(object, classes_)) object = created(object, object.name.text());
      if (!workloads_.empty()) pods_.emplace(object.name, object);
    }
    // StatefulSets go first, because their pods have fixed names and other pods can take any free
    // one. DaemonSets go last, because their pods depend on the nodes, which may be synthesized for
    // the other pods.
    for (const bool isStatefulSet : {true, false}) {
      for (const Workload& workload : workloads_) {
        if ((workload.kind == "StatefulSet") == isStatefulSet && workload.kind != "DaemonSet")
          takeStep(workload);
      }
    }
    commit();
    std::ranges::move(supplyClaimsAndClasses(world_, setup_), std::back_inserter(result_));
    if (!world_.isWritten && nodes().empty()) synthesizeNodes(limits);
    for (const Workload& workload : workloads_) {
      if (workload.kind == "DaemonSet") takeStep(workload);
    }
    commit();
    for (const auto supply : {supplyClaimsAndClasses, supplyDevicesAndSettle}) {
      for (const Limitation& one : supply(world_, setup_)) appendUnique(result_, one);
    }
    for (const auto& [why, names] : idle_) result_.push_back({IdleWorkload, why, names});
    noteOtherSchedulers();
    if (!rolling_.empty()) result_.push_back({LaterRolloutSteps, "", rolling_});
    if (!created_.empty()) result_.insert(result_.begin(), {CreatedPods, "", created_});
    return std::move(result_);
  }

 private:
  std::vector<const Object*> nodes() const {
    return pointersTo(world_.objects, [](const Object& one) { return one.is(Kind::Node); });
  }

  void synthesizeNodes(const search::Limits& limits) {
    std::vector<Object> daemons;
    for (const Workload& workload : workloads_) {
      if (workload.kind == "DaemonSet" && workload.replicas > 0)
        daemons.push_back(created(daemonOf(workload, {}), workload.text()));
    }
    const std::vector<std::string> names = addSyntheticNodes(world_, daemons, setup_, limits);
    if (!names.empty()) result_.push_back({SyntheticNodes, "", names});
  }

  /// Returns the pod as an API server would store it, with its priority resolved. A chart often
  /// names a PriorityClass that it expects the cluster to have. If the input lacks the class, the
  /// priority is taken from another pod of that class, or else guessed to be 0.
  Object created(const Object& pod, const std::string& owner) {
    if (const auto ranked = withPriority(pod, classes_)) return asCreated(*ranked);
    const Symbol name = pod.spec()["priorityClassName"].symbol();
    const auto [known, isGuess] = priorities_.emplace(name, Value::count(0));
    if (isGuess) result_.push_back({GuessedPriority, owner, {name.text()}});
    return asCreated(pod.with({"spec", "priority"}, known->second));
  }

  void add(const Object& object) {
    if (!taken_.insert(object.name).second) return;
    added_.push_back(object);
    world_.generated.insert(object.name);
  }

  /// Applies the pending creations and deletions to the world.
  void commit() {
    std::vector<Object> objects;
    objects.reserve(world_.objects.size() + added_.size());
    for (Object& object : world_.objects) {
      const auto after = deleted_.find(object.name);
      if (after == deleted_.end()) {
        objects.push_back(std::move(object));
      } else if (const std::optional<Object>& terminating = after->second) {
        objects.push_back(*terminating);
      }
    }
    std::ranges::move(added_, std::back_inserter(objects));
    world_.objects = std::move(objects);
    added_.clear();
    deleted_.clear();
  }

  /// Whether a plugin may read ReplicaSets. Only PodTopologySpread's default constraints and the
  /// user's plugins can.
  bool areControllersRead() const {
    return !setup_.pluginFiles.empty() ||
           std::ranges::any_of(setup_.config.profiles, [](const ProfileConfig& profile) {
             return profile.arguments.contains("PodTopologySpread");
           });
  }

  /// Whether some profile has a default DoNotSchedule spread constraint that could apply to the
  /// pod.
  bool mayGetDefaultConstraints(const Object& pod) const {
    return !pod.spec().has("topologySpreadConstraints") &&
           std::ranges::any_of(setup_.config.profiles, [&](const ProfileConfig& profile) {
             const auto at = profile.arguments.find("PodTopologySpread");
             return at != profile.arguments.end() &&
                    std::ranges::any_of(at->second["defaultConstraints"].list(),
                                        [](const Document& one) {
                                          return one.textOr("whenUnsatisfiable") == "DoNotSchedule";
                                        });
           });
  }

  /// Returns the nodes on which a DaemonSet wants a pod. Its controller makes the same checks as
  /// NodeAffinity and TaintToleration, whatever plugins the scheduler's profile has.
  std::vector<Symbol> eligibleNodes(const Workload& workload) {
    const Object pod = withDaemonTolerations(workload.written);
    const Snapshot none;
    if (daemonPlugins_.empty()) {
      for (const char* name : {"NodeAffinity", "TaintToleration"})
        daemonPlugins_.push_back(loadInTreePlugin(name, {}, setup_.release));
    }
    std::vector<Symbol> eligible;
    for (const Object* node : nodes()) {
      const auto admits = [&](const PluginPtr& plugin) {
        return plugin->beginCycle(pod, none)->run(ExtensionPoint::Filter, node->manifest).ok();
      };
      if ((pod.node.empty() || pod.node == node->name.name) &&
          std::ranges::all_of(daemonPlugins_, admits))
        eligible.push_back(node->name.name);
    }
    return eligible;
  }

  /// Creates one pod of the workload, with its claims, and returns the pod's key.
  ObjectKey create(const Workload& workload, const ControllerWrite& write) {
    if (world_.objects.size() + added_.size() >= maxObjects) {
      throw InputError(
          fmt::format("{}: its pods pass the limit of {} objects", workload.text(), maxObjects));
    }
    const bool isStatefulSet = workload.kind == "StatefulSet";
    int ordinal = isStatefulSet ? write.ordinal : workload.firstOrdinal;
    Object pod = write.node.empty() ? podOf(workload, ordinal) : daemonOf(workload, write.node);
    while (!isStatefulSet && taken_.contains(pod.name)) {
      pod = write.node.empty() ? podOf(workload, ++ordinal)
                               : pod.with({"metadata", "name"}, pod.name.name.text() + "-new");
    }
    add(created(pod, workload.text()));
    for (const Object& claim : claimsOf(workload, pod)) add(withDefaults(claim));
    return pod.name;
  }

  /// Performs the write, and returns a description of it for the report.
  std::string apply(const Workload& workload, const ControllerWrite& write) {
    using enum ControllerWrite::Verb;
    if (write.verb == Create) return "create " + create(workload, write).text();
    deleted_[write.pod] = write.verb == Delete ? std::nullopt : terminated(pods_.at(write.pod));
    if (write.verb == Delete) taken_.erase(write.pod);
    return (write.verb == Delete ? "delete " : "terminate ") + write.pod.text();
  }

  /// Performs the next step of the workload's controller, and records the limitations that follow.
  void takeStep(const Workload& workload) {
    const std::string name = workload.text();
    if (workload.replicas == 0) {
      // An idle workload that has an owner is not reported. It is usually an old ReplicaSet of a
      // Deployment, or a past Job of a CronJob.
      if (!workload.whyIdle.empty() && workload.controller.empty())
        appendUnique(idle_[workload.whyIdle], name);
      return;
    }
    ControllerView view{workload, {}, delegated_[name], {}, setup_.release.minor()};
    for (const ObjectKey& pod : workload.pods) view.pods.push_back(&pods_.at(pod));
    if (workload.kind == "DaemonSet") view.nodes = eligibleNodes(workload);
    const RolloutStep step = nextStep(view);
    std::vector<std::string> writes;
    writes.reserve(step.writes.size());
    for (const ControllerWrite& write : step.writes) writes.push_back(apply(workload, write));
    const auto count =
        std::ranges::count(step.writes, ControllerWrite::Verb::Create, &ControllerWrite::verb);
    if (count > 0 && !workload.selector.isNull() && areControllersRead())
      add(replicaSetOf(workload));

    if (count > 0) created_.push_back(fmt::format("{} ({})", name, count));
    if (step.leftOut > 0) result_.push_back({ExtraReplicas, name, {std::to_string(step.leftOut)}});
    if (count > 0 && !workload.isBuiltIn() && mayGetDefaultConstraints(workload.pod))
      appendUnique(
          result_,
          {NotUnderstood, name, {"default spread constraints go by the owner of its pods"}});
    if (!workload.isKnown) appendUnique(result_, {GuessedWorkload, name});
    if (!workload.outdated.empty()) noteRollout(workload, step, writes);
    if (!writes.empty() || !workload.outdated.empty()) return;
    if (!step.whyHeld.empty()) {
      appendUnique(idle_[step.whyHeld], name);
    } else if (workload.kind == "DaemonSet" && workload.pods.empty()) {
      result_.push_back({NoEligibleNode, name});
    } else if (!workload.isStored && workload.controller.empty()) {
      appendUnique(idle_["its pods exist already"], name);
    }
  }

  void noteRollout(const Workload& workload, const RolloutStep& step,
                   const std::vector<std::string>& writes) {
    const std::string name = workload.text();
    if (!writes.empty()) result_.push_back({RolloutStarted, name, writes});
    if (workload.strategy.type == UpdateStrategy::Type::Unknown) {
      appendUnique(result_,
                   {NotUnderstood, name, {"its controller replaces the pods of another template"}});
    } else if (!step.whyHeld.empty()) {
      result_.push_back({RolloutHeld, name, {step.whyHeld}});
    } else if (workload.strategy.type != UpdateStrategy::Type::Recreate) {
      appendUnique(rolling_, name);
    }
  }

  void noteOtherSchedulers() {
    std::map<std::string, std::set<std::string>> workloads;
    for (const Object& pod : world_.objects) {
      if (pod.isPending() && setup_.profileOf(pod) == nullptr)
        workloads[pod.scheduler.text()].insert(workloadOf(&pod));
    }
    for (const auto& [scheduler, names] : workloads)
      result_.push_back({OtherScheduler, scheduler, {names.begin(), names.end()}});
  }

  World& world_;
  const SchedulerSetup& setup_;
  std::vector<Workload> workloads_;
  /// The pods of the input. They are collected only if there are workloads.
  std::map<ObjectKey, Object> pods_;
  /// The keys of all existing objects, which a new object must not use.
  std::set<ObjectKey> taken_;
  std::vector<Object> classes_;
  /// For each PriorityClass name, the priority that the input's pods of that class have.
  std::map<Symbol, Value> priorities_;
  /// For each workload, how many pods are wanted by the ReplicaSets or Jobs that it owns.
  std::map<std::string, std::int64_t> delegated_;
  /// The plugins that eligibleNodes runs. They are loaded on first use.
  std::vector<PluginPtr> daemonPlugins_;
  /// The writes since the last commit. A deleted pod maps to its terminating form, or to nothing if
  /// it is gone.
  std::vector<Object> added_;
  std::map<ObjectKey, std::optional<Object>> deleted_;
  /// For the report: the workloads that got new pods, and those whose rollout has further steps.
  std::vector<std::string> created_;
  std::vector<std::string> rolling_;
  /// The workloads for which no pod was created, grouped by the reason.
  std::map<std::string, std::vector<std::string>> idle_;
  Limitations result_;
};

}  // namespace

Limitations runControllers(World& world, const SchedulerSetup& setup,
                           const search::Limits& limits) {
  return WorkloadControllers(world, setup).run(limits);
}

}  // namespace schedcheck
