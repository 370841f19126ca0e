#include "checker/scope/controllers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checker/scope/made_up_nodes.hpp"
#include "model/defaults.hpp"
#include "reference/plugin_file.hpp"

namespace schedcheck {
namespace {

/// Whether the pod has all that the template has. An API server and its webhooks only add.
bool covers(const Value& pod, const Value& wanted) {
  if (wanted.isMap())
    return std::ranges::all_of(wanted.keys(),
                               [&](Symbol key) { return covers(pod[key], wanted[key]); });
  if (!wanted.isList()) return alike(pod, wanted);
  return std::ranges::all_of(wanted.items(), [&](const Value& item) {
    return std::ranges::any_of(pod.items(), [&](const Value& one) { return covers(one, item); });
  });
}

/// As far as a scheduler can tell.
bool isOfRevision(const Object& pod, const Workload& workload) {
  Value spec = knownPart(workload.pod.manifest, *info(Kind::Pod).type)["spec"];
  for (const Symbol list : {"containers", "initContainers"}) {
    spec = spec.with({list}, listOf(spec[list].items(),
                                    [](const Value& one) { return one.with({"image"}, {}); }));
  }
  if (workload.kind == "DaemonSet") spec = spec.with({"affinity", "nodeAffinity"}, {});
  return covers(pod.labels(), workload.pod.labels()) && covers(pod.spec(), spec);
}

class Controllers {
 public:
  Controllers(World& world, const Setup& setup) : world_(world), setup_(setup) {
    for (const Object& object : world.objects) {
      taken_.insert(object.name);
      if (object.is(Kind::PriorityClass)) classes_.push_back(object);
      if (object.is(Kind::Pod)) notePod(object);
    }
    for (const Workload& workload : world.workloads) {
      if (workload.replicas > 0) delegating_.insert(workload.controller);
    }
  }

  Limitations run(const search::Limits& limits) {
    const std::vector<Workload> workloads = std::exchange(world_.workloads, {});
    for (Object& object : world_.objects) {
      if (object.is(Kind::Pod) && !withPriority(object, classes_))
        object = created(object, object.name.text());
    }
    for (const Workload& workload : workloads) startRollout(workload);
    std::erase_if(world_.objects, [&](const Object& one) { return replaced_.contains(one.name); });
    // The pods of a StatefulSet have to have their names, and others give way.
    for (const bool isSet : {true, false}) {
      for (const Workload& workload : workloads) {
        if ((workload.kind == "StatefulSet") == isSet && workload.kind != "DaemonSet")
          addReplicas(workload);
      }
    }
    std::vector<Object> daemons;
    for (const Workload& workload : workloads) {
      if (isDaemonSet(workload))
        daemons.push_back(created(daemonOf(workload, {}), workload.text()));
    }
    if (!world_.isWritten && nodes().empty()) {
      const std::vector<std::string> names = makeUpNodes(world_, daemons, setup_, limits);
      if (!names.empty()) result_.push_back({Limitation::Kind::MadeUpNodes, "", names});
    }
    for (const Workload& workload : workloads) {
      if (isDaemonSet(workload)) addDaemons(workload);
    }
    if (!rolling_.empty()) result_.push_back({Limitation::Kind::RolloutStarted, "", rolling_});
    if (!made_.empty()) result_.insert(result_.begin(), {Limitation::Kind::CreatedPods, "", made_});
    return std::move(result_);
  }

 private:
  static bool isDaemonSet(const Workload& one) {
    return one.kind == "DaemonSet" && one.replicas > 0;
  }

  void notePod(const Object& pod) {
    if (pod.spec().has("priority"))
      priorities_.emplace(pod.spec()["priorityClassName"].symbol(), pod.spec()["priority"]);
    if (pod.terminating) return;
    for (const std::string& owner : std::set{controllerOf(pod), controllerOf(pod, true)})
      (pod.finished ? finished_ : owned_)[owner].push_back(pod);
  }

  void replace(const Object& pod) {
    replaced_.insert(pod.name);
    taken_.erase(pod.name);
  }

  /// If no pod is of the template, a Deployment adds one, and the others replace their last. A
  /// StatefulSet also replaces a pod that has ended.
  void startRollout(const Workload& workload) {
    if (workload.kind == "StatefulSet") {
      for (const Object& pod : finished_[workload.text()]) replace(pod);
    }
    std::vector<Object>& pods = owned_[workload.text()];
    const bool rolls = workload.kind == "Deployment" || workload.kind == "StatefulSet" ||
                       workload.kind == "DaemonSet";
    if (!rolls || pods.empty() || workload.replicas == 0 ||
        std::ranges::any_of(pods, [&](const Object& pod) { return isOfRevision(pod, workload); }))
      return;
    rolling_.push_back(workload.text());
    delegating_.erase(workload.text());
    if (workload.kind != "Deployment") replace(pods.back());
    pods.resize(workload.kind == "Deployment"
                    ? std::min(pods.size(), static_cast<std::size_t>(workload.replicas) - 1)
                    : pods.size() - 1);
  }

  std::vector<Object> nodes() const {
    std::vector<Object> all;
    std::ranges::copy_if(world_.objects, std::back_inserter(all),
                         [](const Object& one) { return one.is(Kind::Node); });
    return all;
  }

  /// A chart often names a PriorityClass that the cluster is expected to have.
  Object created(const Object& pod, const std::string& owner) {
    if (const auto ranked = withPriority(pod, classes_)) return asCreated(*ranked);
    const Symbol name = pod.spec()["priorityClassName"].symbol();
    const auto [known, isGuess] = priorities_.emplace(name, Value::count(0));
    if (isGuess) result_.push_back({Limitation::Kind::GuessedPriority, owner, {name.text()}});
    return asCreated(pod.with({"spec", "priority"}, known->second));
  }

  void add(const Object& object) {
    if (!taken_.insert(object.name).second) return;
    world_.objects.push_back(object);
    world_.made.insert(object.name);
  }

  void noteMade(const Workload& workload, std::size_t count) {
    if (count > 0) made_.push_back(fmt::format("{} ({})", workload.text(), count));
  }

  /// Only default spread constraints, and plugins of the user's, can read a ReplicaSet.
  bool areControllersRead() const {
    return !setup_.pluginFiles.empty() ||
           std::ranges::any_of(setup_.config.profiles, [](const ProfileConfig& profile) {
             return profile.arguments.contains("PodTopologySpread");
           });
  }

  void addReplicas(const Workload& workload) {
    if (delegating_.contains(workload.text())) return;
    const bool isSet = workload.kind == "StatefulSet";
    const int missing = workload.replicas - static_cast<int>(owned_[workload.text()].size());
    int count = 0;
    for (int i = 0; count < std::min(missing, maxReplicas); ++i) {
      if (isSet && i == workload.replicas) break;
      const int first = workload.firstOrdinal;
      const Object pod = podOf(workload, first + i);
      if (taken_.contains(pod.name)) continue;
      add(created(pod, workload.text()));
      for (const Object& claim : claimsOf(workload, pod)) add(withDefaults(claim));
      ++count;
    }
    noteMade(workload, static_cast<std::size_t>(count));
    if (count > 0 && workload.kind == "Deployment" && areControllersRead())
      add(replicaSetOf(workload));
    if (missing > maxReplicas) {
      result_.push_back({Limitation::Kind::ExtraReplicas,
                         workload.text(),
                         {std::to_string(missing - maxReplicas)}});
    }
  }

  /// The controller asks what these two plugins ask, whatever the scheduler's profile.
  void addDaemons(const Workload& workload) {
    const Object any = created(daemonOf(workload, {}), workload.text());
    const Symbol named = any.node;
    const Cluster none;
    if (daemonRules_.empty()) {
      for (const char* name : {"NodeAffinity", "TaintToleration"})
        daemonRules_.push_back(loadInTreePlugin(name, {}, setup_.release));
    }
    std::set<Symbol> done;
    for (const Object& pod : owned_[workload.text()])
      done.insert(pod.node.empty() ? untied(pod).first : pod.node);
    std::size_t count = 0;
    for (const Object& node : nodes()) {
      const auto admits = [&](const PluginPtr& plugin) {
        return plugin->judge(any, none)->answer(Point::Filter, node.manifest).ok();
      };
      if (done.contains(node.name.name) || (!named.empty() && named != node.name.name) ||
          !std::ranges::all_of(daemonRules_, admits))
        continue;
      if (world_.objects.size() >= maxObjects) {
        throw InputError(
            fmt::format("{}: its pods pass the limit of {} objects", workload.text(), maxObjects));
      }
      add(created(daemonOf(workload, node.name.name), workload.text()));
      ++count;
    }
    noteMade(workload, count);
    if (count == 0 && done.empty())
      result_.push_back({Limitation::Kind::NoEligibleNode, workload.text()});
  }

  World& world_;
  const Setup& setup_;
  std::set<Name> taken_;
  std::vector<Object> classes_;
  /// By the name of a class, what the pods of the input say its value is.
  std::map<Symbol, Value> priorities_;
  /// By controller, its live pods, and those that have ended.
  std::map<std::string, std::vector<Object>> owned_;
  std::map<std::string, std::vector<Object>> finished_;
  std::set<Name> replaced_;
  std::vector<std::string> rolling_;
  /// Those whose ReplicaSet or Job is in the input, and creates the pods.
  std::set<std::string> delegating_;
  std::vector<PluginPtr> daemonRules_;
  std::vector<std::string> made_;
  Limitations result_;
};

}  // namespace

Limitations runControllers(World& world, const Setup& setup, const search::Limits& limits) {
  return Controllers(world, setup).run(limits);
}

}  // namespace schedcheck
