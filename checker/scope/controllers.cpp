#include "checker/scope/controllers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checker/environment.hpp"
#include "checker/scope/made_up_nodes.hpp"
#include "model/defaults.hpp"
#include "reference/plugin_file.hpp"

namespace schedcheck {
namespace {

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

  Preparation run(const search::Limits& limits) {
    const std::vector<Workload> workloads = std::exchange(world_.workloads, {});
    // The pods of a StatefulSet have to have their names, and others give way.
    for (const bool isSet : {true, false}) {
      for (const Workload& workload : workloads) {
        if ((workload.kind == "StatefulSet") == isSet && workload.kind != "DaemonSet")
          addReplicas(workload);
      }
    }
    std::vector<Object> daemons;
    for (const Workload& workload : workloads) {
      if (isDaemonSet(workload)) daemons.push_back(created(daemonOf(workload, {}), workload));
    }
    if (!world_.isWritten && nodes().empty()) {
      const std::string remark = makeUpNodes(world_, daemons, setup_, limits);
      if (!remark.empty()) result_.remarks.push_back(remark);
    }
    for (const Workload& workload : workloads) {
      if (isDaemonSet(workload)) addDaemons(workload);
    }
    if (!made_.empty())
      result_.remarks.insert(result_.remarks.begin(), "pods were created for " + few(made_));
    return std::move(result_);
  }

 private:
  static bool isDaemonSet(const Workload& one) {
    return one.kind == "DaemonSet" && one.replicas > 0;
  }

  void notePod(const Object& pod) {
    if (pod.spec().has("priority"))
      priorities_.emplace(pod.spec()["priorityClassName"].symbol(), pod.spec()["priority"]);
    if (pod.finished || pod.terminating) return;
    const Symbol node = pod.node.empty() ? untied(pod).first : pod.node;
    for (const std::string& owner : std::set{controllerOf(pod), controllerOf(pod, true)})
      owned_[owner].push_back(node);
  }

  std::vector<Object> nodes() const {
    std::vector<Object> all;
    std::ranges::copy_if(world_.objects, std::back_inserter(all),
                         [](const Object& one) { return one.is(Kind::Node); });
    return all;
  }

  /// A chart often names a PriorityClass that the cluster is expected to have.
  Object created(const Object& pod, const Workload& workload) {
    if (const auto ranked = withPriority(pod, classes_)) return asCreated(*ranked);
    const Symbol name = pod.spec()["priorityClassName"].symbol();
    const auto [known, isGuess] = priorities_.emplace(name, Value::count(0));
    if (isGuess) {
      result_.remarks.push_back(fmt::format(
          "{} names the PriorityClass {}, which the input lacks; its value is taken to be 0",
          workload.text(), quote(name.text())));
    }
    return asCreated(pod.with({"spec", "priority"}, known->second));
  }

  void add(const Object& object) {
    if (taken_.insert(object.name).second) world_.objects.push_back(object);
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
      const int first = isSet || workload.isIndexed ? workload.firstOrdinal : 1;
      const Object pod = podOf(workload, first + i);
      if (taken_.contains(pod.name)) continue;
      add(created(pod, workload));
      for (const Object& claim : claimsOf(workload, pod)) add(withDefaults(claim));
      ++count;
    }
    noteMade(workload, static_cast<std::size_t>(count));
    if (count > 0 && workload.kind == "Deployment" && areControllersRead())
      add(replicaSetOf(workload));
    if (missing > maxReplicas) {
      result_.leftOut.push_back(fmt::format("{} of the {} new pods of {}", missing - maxReplicas,
                                            missing, workload.text()));
    }
  }

  /// The controller asks what these two plugins ask, whatever the scheduler's profile.
  void addDaemons(const Workload& workload) {
    const Object any = created(daemonOf(workload, {}), workload);
    const Symbol named = any.node;
    const Cluster none;
    if (daemonRules_.empty()) {
      for (const char* name : {"NodeAffinity", "TaintToleration"})
        daemonRules_.push_back(loadInTreePlugin(name, {}, setup_.release));
    }
    const std::vector<Symbol>& served = owned_[workload.text()];
    const std::set<Symbol> done(served.begin(), served.end());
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
      add(created(daemonOf(workload, node.name.name), workload));
      ++count;
    }
    noteMade(workload, count);
    if (count == 0 && done.empty())
      result_.remarks.push_back(workload.text() + " has no pod, since no node is eligible for it");
  }

  World& world_;
  const Setup& setup_;
  std::set<Name> taken_;
  std::vector<Object> classes_;
  /// By the name of a class, what the pods of the input say its value is.
  std::map<Symbol, Value> priorities_;
  /// By controller, the node of each of its live pods.
  std::map<std::string, std::vector<Symbol>> owned_;
  /// Those whose ReplicaSet or Job is in the input, and creates the pods.
  std::set<std::string> delegating_;
  std::vector<PluginPtr> daemonRules_;
  std::vector<std::string> made_;
  Preparation result_;
};

}  // namespace

Preparation runControllers(World& world, const Setup& setup, const search::Limits& limits) {
  return Controllers(world, setup).run(limits);
}

}  // namespace schedcheck
