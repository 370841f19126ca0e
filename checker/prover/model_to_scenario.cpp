#include "checker/prover/model_to_scenario.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checker/replay/replay.hpp"
#include "checker/replay/trace_to_scenario.hpp"
#include "model/api/pod_requests.hpp"
#include "model/data/json.hpp"

namespace schedcheck::prover {
namespace {

using Verb = ChangeKind::Verb;
using Role = ChangeKind::Role;

constexpr const char* bystander = "OtherNodesAreUnfit";

Value entryFor(const std::string& plugin) {
  return Value::map({{"name", plugin}});
}

/// An API server wants a limit to go with each request for an extended resource.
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

class Stager {
 public:
  Stager(Obligations& obligations, const Subject& subject, const Claim& claim,
         const z3::model& model)
      : scene_(obligations.scene),
        scheduler_(obligations.scheduler),
        subject_(subject),
        claim_(claim),
        model_(model),
        spelling_(scene_.values.strings, model, scene_.values.multiplicities.varieties()) {}

  Scenario run(Company company) {
    const Moment parked = claim_.rejectedAt;
    // The diagnosis of a new node goes by the first rejection, so that node comes first.
    std::vector<Item> nodes = scene_.objects(parked, Kind::Node);
    std::swap(nodes.at(0), nodes.at(claim_.rejectedOn));
    createAll(scene_.objects(parked, Kind::Namespace));
    createAll(nodes);
    for (const Kind kind : scene_.kindsRead()) {
      if (kind > Kind::Namespace) createAll(scene_.objects(parked, kind));
    }
    createAll(scene_.objects(parked, Kind::Pod));
    for (const Item& nominee : scene_.nominees(parked)) {
      for (const Object& replica : replicasOf(nominee)) createNominee(heldBack(replica));
    }
    addCreation(objectOf(scene_.pod(parked)), steps_);
    if (parked == Moment::Earlier) createAll({scene_.node(Moment::Before, 0)});
    addChange();

    Scenario scenario{"counterexample", "", config(company), subject_.setup->pluginFiles, steps_};
    if (company == Company::Alone) scenario.plugins.push_back(bystanderFile());
    // What a user will read back from a file has to be valid too.
    scenario = parseScenario(documentOf("counterexample.json", toValue(scenario)));
    validate(scenario);
    return scenario;
  }

 private:
  Object objectOf(const Sym& symbolic) {
    const Value manifest = concrete(symbolic, model_, spelling_);
    const Object object(withoutEmptyStructs(manifest));
    return object.is(Kind::Pod) ? withLimits(submittable(object)) : object;
  }

  /// A scene gives every object a UID, a spec and a status.
  Value withoutEmptyStructs(Value manifest) const {
    for (const Symbol part : {"spec", "status"}) {
      const bool builtIn = namedTypes().contains(manifest["kind"].text());
      if (builtIn && manifest[part].size() == 0) manifest = manifest.with({part}, {});
    }
    return manifest;
  }

  std::vector<Object> replicasOf(const Item& item) {
    if (!item.present.holdsIn(model_)) return {};
    std::vector<Object> all;
    for (const Value& one : spelling_.replicas(objectOf(item.value).manifest, item.multiplicity))
      all.emplace_back(one);
    return all;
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

  /// A pod that fits nowhere and may not preempt keeps whatever nomination it is given.
  Object heldBack(Object nominee) const {
    const bool lingers = nominee.terminating || scene_.change().verb == Verb::Terminate;
    if (lingers)
      nominee = nominee.with({"metadata", "finalizers"}, Value::list({"example.com/lingers"}));
    return nominee.with({"spec", "nodeSelector", "fits"}, "nowhere")
        .with({"spec", "preemptionPolicy"}, "Never");
  }

  void createNominee(const Object& nominee) {
    const Path path{"status", "nominatedNodeName"};
    const Object bare = nominee.with(path, {}).with({"metadata", "deletionTimestamp"}, {});
    addCreation(bare.status().size() == 0 ? bare.with({"status"}, {}) : bare, steps_);
    if (!nominee.nominatedNode.empty())
      steps_.emplace_back(Change::patch(nominee.name, Value().with(path, nominee.nominatedNode)));
    if (nominee.terminating) steps_.emplace_back(Change::terminate(nominee.name));
  }

  void addChange() {
    const auto [verb, kind, role] = scene_.change();
    const auto revision = [&](const Sym& symbolic) {
      return role == Role::Nominee ? heldBack(objectOf(symbolic)) : objectOf(symbolic);
    };
    if (verb == Verb::None) return;
    if (verb == Verb::Add) return addCreation(objectOf(scene_.after()), steps_);
    const Object before = revision(scene_.before());
    if (verb == Verb::Delete) {
      steps_.emplace_back(Change::remove(before.name));
    } else if (verb == Verb::Terminate) {
      steps_.emplace_back(Change::terminate(before.name));
    } else {
      steps_.emplace_back(Change::patch(
          before.name, mergePatch(before.manifest, revision(scene_.after()).manifest)));
    }
  }

  SchedulerConfig config(Company company) {
    const CompiledPlugin& program = subject_.program();
    if (company == Company::Profile && subject_.hasFixedArguments) return subject_.setup->config;
    const Value arguments =
        concrete(scheduler_.subject().arguments(), model_, spelling_, program.argumentType);
    Value profile = Value::map({{"schedulerName", subject_.profile->name}});
    if (arguments.size() > 0) {
      profile = profile.with({"pluginConfig"},
                             Value::list({entryFor(program.name).with({"args"}, arguments)}));
    }
    if (company == Company::Alone) {
      std::vector<std::string> names{"PrioritySort", "DefaultBinder", program.name, bystander};
      if (claim_.evicting) names.emplace_back("DefaultPreemption");
      for (const SymbolicPlugin* plugin : scheduler_.behindPreCheck()) {
        if (plugin != &scheduler_.subject()) names.push_back(plugin->program().name);
      }
      Value enabled;
      for (const std::string& name : names) enabled = enabled.appended(entryFor(name));
      profile = profile.with(
          {"plugins", "multiPoint"},
          Value::map({{"disabled", Value::list({entryFor("*")})}, {"enabled", enabled}}));
    }
    return profile.size() == 1 && subject_.profile->name == ProfileConfig().name
               ? SchedulerConfig()
               : configOf(Value::map({{"profiles", Value::list({profile})}}));
  }

  Document bystanderFile() {
    const auto name = [&](const Sym& object) { return compactJson(spelling_.of(nameOf(object))); };
    const Sym pod = scene_.pod(Moment::Before);
    const std::string unfit =
        fmt::format("pod.metadata.name != {} || !(node.metadata.name in [{}, {}])", name(pod),
                    name(scene_.node(Moment::After, claim_.node).value),
                    name(scene_.node(Moment::After, claim_.rejectedOn).value));
    const Value rule = Value::map({{"reject", unfit}, {"code", nameOf(Code::Unresolvable)}});
    const Value file = Value::map({{"apiVersion", ownApiVersion},
                                   {"kind", "Plugin"},
                                   {"name", bystander},
                                   {"filter", Value::list({rule})},
                                   {"events", Value::list({})}});
    return documentOf("counterexample.json", file);
  }

  SymbolicCluster& scene_;
  SymbolicScheduler& scheduler_;
  const Subject& subject_;
  const Claim& claim_;
  const z3::model& model_;
  Spelling spelling_;
  std::map<Symbol, std::size_t> nodeReplicas_;
  std::vector<ScenarioStep> steps_;
};

}  // namespace

Scenario stage(Obligations& obligations, const Subject& subject, const Claim& claim,
               const z3::model& model, Company company) {
  return Stager(obligations, subject, claim, model).run(company);
}

bool isStillAlone(const Scenario& scenario) {
  const auto& plugins = scenario.config.profiles.at(0).plugins;
  const auto everywhere = plugins.find("multiPoint");
  return (everywhere != plugins.end() &&
          std::ranges::count(everywhere->second.disabled, "*") > 0) ||
         std::ranges::any_of(scenario.plugins,
                             [](const Document& file) { return file["name"].text() == bystander; });
}

}  // namespace schedcheck::prover
