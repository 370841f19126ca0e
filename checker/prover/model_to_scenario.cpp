#include "checker/prover/model_to_scenario.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checker/replay/replay.hpp"
#include "checker/replay/trace_to_scenario.hpp"
#include "model/api/pod_requests.hpp"
#include "model/data/json.hpp"

namespace schedcheck::prover {
namespace {

/// The name of the plugin that is generated for Isolation::Alone.
constexpr const char* nodeBlocker = "OtherNodesAreUnfit";

Value pluginEntry(const std::string& plugin) {
  return Value::map({{"name", plugin}});
}

/// Adds a limit for each request of an extended resource, because an API server requires one.
Object withLimits(Object pod) {
  for (const Symbol list : {"containers", "initContainers"}) {
    Value containers;
    for (Value container : pod.spec()[list].items()) {
      for (const auto& [name, amount] : container["resources"]["requests"].entries()) {
        const Path limit{"resources", "limits", name};
        if (isExtendedResource(name) && container.at(limit).isNull())
          container = container.with(limit, amount);
      }
      containers = containers.appended(container);
    }
    pod = pod.with({"spec", list}, containers);
  }
  return pod;
}

class ScenarioBuilder {
 public:
  ScenarioBuilder(Obligations& obligations, const ProofSubject& subject, const Claim& claim,
                  const z3::model& model)
      : cluster_(obligations.cluster),
        scheduler_(obligations.scheduler),
        subject_(subject),
        claim_(claim),
        model_(model),
        concretizer_(cluster_.values.strings, model,
                     cluster_.values.multiplicities.distinctCounts()) {}

  Scenario run(Isolation isolation) {
    const Phase rejectedAt = claim_.rejectedAt;
    // The violation id for an added node names the rule of the first rejection, so the node
    // `rejectedOn` is created first.
    std::vector<Item> nodes = cluster_.objects(rejectedAt, Kind::Node);
    std::swap(nodes.at(0), nodes.at(claim_.rejectedOn));
    createAll(cluster_.objects(rejectedAt, Kind::Namespace));
    createAll(nodes);
    for (const Kind kind : cluster_.kindsRead()) {
      if (kind > Kind::Namespace) createAll(cluster_.objects(rejectedAt, kind));
    }
    createAll(cluster_.objects(rejectedAt, Kind::Pod));
    for (const Item& nominated : cluster_.nominatedPods(rejectedAt)) {
      for (const Object& replica : replicasOf(nominated)) createNominated(keptPending(replica));
    }
    addCreation(objectOf(cluster_.pod(rejectedAt)), steps_);
    if (rejectedAt == Phase::BeforeFirstNode) createAll({cluster_.node(Phase::Before, 0)});
    addChange();

    Scenario scenario{"counterexample", "", config(isolation), subject_.setup->pluginFiles, steps_};
    if (isolation == Isolation::Alone) scenario.plugins.push_back(nodeBlockerFile());
    // The round trip checks that the scenario is still valid when a user reads it from a file.
    scenario = parseScenario(documentOf("counterexample.json", toValue(scenario)));
    validate(scenario);
    return scenario;
  }

 private:
  Object objectOf(const SymbolicPtr& symbolic) {
    const Value manifest = concretize(symbolic, model_, concretizer_);
    const Object object(withoutEmptyStructs(manifest));
    return object.is(Kind::Pod) ? withLimits(submittable(object)) : object;
  }

  /// A symbolic object of a built-in kind always has a spec and a status. This removes them if they
  /// are empty.
  Value withoutEmptyStructs(Value manifest) const {
    for (const Symbol part : {"spec", "status"}) {
      const bool builtIn = namedTypes().contains(manifest["kind"].text());
      if (builtIn && manifest[part].size() == 0) manifest = manifest.with({part}, {});
    }
    return manifest;
  }

  std::vector<Object> replicasOf(const Item& item) {
    if (!item.present.holdsIn(model_)) return {};
    const std::vector<Value> all =
        concretizer_.replicas(objectOf(item.value).manifest, item.multiplicity);
    return {all.begin(), all.end()};
  }

  void createAll(const std::vector<Item>& objects) {
    for (const Item& item : objects) {
      const std::vector<Object> replicas = replicasOf(item);
      for (const Object& object : replicas) {
        addCreation(object, steps_);
        if (object.is(Kind::Node)) nodeReplicas_[object.name.name] = replicas.size();
        if (object.is(Kind::Pod)) repeatOnReplicasOfNode(object);
      }
    }
  }

  void repeatOnReplicasOfNode(const Object& pod) {
    const Symbol node = pod.spec()["nodeName"].symbol();
    for (std::size_t i = 1; i < nodeReplicas_[node]; ++i) {
      const Symbol host = replicaName(node, i);
      Value manifest = pod.manifest.with({"spec", "nodeName"}, host);
      for (const Path& identity : {Path{"metadata", "name"}, Path{"metadata", "uid"}})
        manifest = manifest.with(identity, manifest.at(identity).text() + "-on-" + host.text());
      addCreation(Object(manifest), steps_);
    }
  }

  /// Makes a nominated pod fit on no node and unable to preempt, so that it keeps the nomination
  /// that the scenario gives it. A finalizer keeps it in the cluster while it terminates.
  Object keptPending(Object nominated) const {
    const bool needsFinalizer = nominated.terminating || cluster_.change().verb == Verb::Terminate;
    if (needsFinalizer)
      nominated = nominated.with({"metadata", "finalizers"}, Value::list({"example.com/lingers"}));
    return nominated.with({"spec", "nodeSelector", "fits"}, "nowhere")
        .with({"spec", "preemptionPolicy"}, "Never");
  }

  void createNominated(const Object& nominated) {
    const Path path{"status", "nominatedNodeName"};
    const Object bare = nominated.with(path, {}).with({"metadata", "deletionTimestamp"}, {});
    addCreation(bare.status().size() == 0 ? bare.with({"status"}, {}) : bare, steps_);
    if (!nominated.nominatedNode.empty())
      steps_.emplace_back(
          Change::patch(nominated.name, Value().with(path, nominated.nominatedNode)));
    if (nominated.terminating) steps_.emplace_back(Change::terminate(nominated.name));
  }

  void addChange() {
    const auto [verb, kind, role] = cluster_.change();
    const auto revision = [&](const SymbolicPtr& symbolic) {
      return role == Role::Nominated ? keptPending(objectOf(symbolic)) : objectOf(symbolic);
    };
    if (verb == Verb::None) return;
    if (verb == Verb::Add) return addCreation(objectOf(cluster_.after()), steps_);
    const Object before = revision(cluster_.before());
    if (verb == Verb::Delete) {
      steps_.emplace_back(Change::remove(before.name));
    } else if (verb == Verb::Terminate) {
      steps_.emplace_back(Change::terminate(before.name));
    } else {
      steps_.emplace_back(Change::patch(
          before.name, mergePatch(before.manifest, revision(cluster_.after()).manifest)));
    }
  }

  SchedulerConfig config(Isolation isolation) {
    const CompiledPlugin& program = subject_.compiled();
    if (isolation == Isolation::InProfile && subject_.hasFixedArguments)
      return subject_.setup->config;
    const Value arguments =
        concretize(scheduler_.subject().arguments(), model_, concretizer_, program.argumentType);
    Value profile = Value::map({{"schedulerName", subject_.profile->name}});
    if (arguments.size() > 0) {
      profile = profile.with({"pluginConfig"},
                             Value::list({pluginEntry(program.name).with({"args"}, arguments)}));
    }
    if (isolation == Isolation::Alone) {
      std::vector<std::string> names{"PrioritySort", "DefaultBinder", program.name, nodeBlocker};
      if (claim_.preempting) names.emplace_back("DefaultPreemption");
      for (const SymbolicPlugin* plugin : scheduler_.preCheckPlugins()) {
        if (plugin != &scheduler_.subject()) names.push_back(plugin->compiled().name);
      }
      const Value enabled = schedcheck::listOf(names, pluginEntry);
      profile = profile.with(
          {"plugins", "multiPoint"},
          Value::map({{"disabled", Value::list({pluginEntry("*")})}, {"enabled", enabled}}));
    }
    return profile.size() == 1 && subject_.profile->name == ProfileConfig().name
               ? SchedulerConfig()
               : configOf(Value::map({{"profiles", Value::list({profile})}}));
  }

  Document nodeBlockerFile() {
    const auto name = [&](const SymbolicPtr& object) {
      return compactJson(concretizer_.concretize(nameOf(object)));
    };
    const SymbolicPtr pod = cluster_.pod(Phase::Before);
    const std::string unfit =
        fmt::format("pod.metadata.name != {} || !(node.metadata.name in [{}, {}])", name(pod),
                    name(cluster_.node(Phase::After, claim_.node).value),
                    name(cluster_.node(Phase::After, claim_.rejectedOn).value));
    const Value rule = Value::map({{"reject", unfit}, {"code", nameOf(Code::Unresolvable)}});
    const Value file = Value::map({{"apiVersion", ownApiVersion},
                                   {"kind", "Plugin"},
                                   {"name", nodeBlocker},
                                   {"filter", Value::list({rule})},
                                   {"events", Value::list({})}});
    return documentOf("counterexample.json", file);
  }

  SymbolicCluster& cluster_;
  SymbolicScheduler& scheduler_;
  const ProofSubject& subject_;
  const Claim& claim_;
  const z3::model& model_;
  StringConcretizer concretizer_;
  std::map<Symbol, std::size_t> nodeReplicas_;
  std::vector<ScenarioStep> steps_;
};

}  // namespace

Scenario modelToScenario(Obligations& obligations, const ProofSubject& subject, const Claim& claim,
                         const z3::model& model, Isolation isolation) {
  return ScenarioBuilder(obligations, subject, claim, model).run(isolation);
}

bool isStillIsolated(const Scenario& scenario) {
  const auto& plugins = scenario.config.profiles.at(0).plugins;
  const auto everywhere = plugins.find("multiPoint");
  return (everywhere != plugins.end() &&
          std::ranges::count(everywhere->second.disabled, "*") > 0) ||
         std::ranges::any_of(scenario.plugins, [](const Document& file) {
           return file["name"].text() == nodeBlocker;
         });
}

}  // namespace schedcheck::prover
