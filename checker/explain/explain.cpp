#include "checker/explain/explain.hpp"

#include <fmt/format.h>

#include <mutex>
#include <unordered_map>

#include "checker/changes/complete_world.hpp"
#include "checker/changes/settling.hpp"
#include "checker/explain/causes.hpp"
#include "checker/slicing/pod_selection.hpp"
#include "checker/workloads/controllers.hpp"
#include "checker/workloads/pod_constraints.hpp"
#include "model/api/dependents.hpp"
#include "properties/node_verdicts.hpp"
#include "reference/actors.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "support/algorithm.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

/// Groups the pending pods that differ in nothing that a plugin reads. An in-tree plugin reads a
/// pod's name only to find the claims that are made for it.
std::vector<Explanation> classesOf(const std::vector<const Object*>& pods,
                                   const SchedulerSetup& setup, const LastRejectors& rejectors) {
  std::vector<Explanation> classes;
  std::unordered_map<Value, std::size_t, ValueHash> positions;
  for (const Object* pod : pods) {
    Value key = withoutSchedulingStatus(*pod).manifest;
    if (setup.pluginFiles.empty() && pod->nominatedNode.empty() &&
        !pod->spec().has("resourceClaims") && dependentsOf(*pod).empty())
      key = key.with({"metadata", "name"}, {}).with({"metadata", "uid"}, {});
    if (const auto last = rejectors.find(pod->name); last != rejectors.end())
      key = key.with({"rejectors"}, strings(last->second));
    const auto [at, isNew] = positions.try_emplace(key, classes.size());
    (isNew ? classes.emplace_back() : classes[at->second]).pods.push_back(pod->name);
  }
  return classes;
}

/// Returns, for each node that the attempt rejects, the call that upstream counts for that node in
/// its FailedScheduling message.
std::map<Symbol, Call> decidingCalls(const Attempt& attempt, std::span<const Value> nodes) {
  std::map<Symbol, Call> deciding;
  const Call* beforeFilter = nullptr;
  std::set<Symbol> filtered;
  for (const Call& call : attempt.calls) {
    const bool rejects = call.code != Code::Success && call.code != Code::Skip;
    if (call.point == ExtensionPoint::Filter) {
      filtered.insert(call.node);
      if (rejects) deciding.try_emplace(call.node, call);
    } else if (rejects || (call.narrows && beforeFilter == nullptr)) {
      beforeFilter = &call;
    }
  }
  for (const Value& node : beforeFilter == nullptr ? std::span<const Value>() : nodes) {
    if (!filtered.contains(nameOf(node))) deciding.emplace(nameOf(node), *beforeFilter);
  }
  return deciding;
}

void addRejection(std::vector<NodeRejection>& all, const std::string& plugin, Symbol rule,
                  const Cause& cause, Symbol node) {
  auto same = std::ranges::find_if(all, [&](const NodeRejection& one) {
    return one.plugin == plugin && one.cause == cause.text;
  });
  if (same == all.end()) same = all.insert(all.end(), {plugin, rule.text(), cause.text, {}, {}});
  same->nodes.push_back(node.text());
  for (const Object* pod : cause.pods) same->pods.insert(pod->name);
}

/// Explains one pod. Several may run at once, on one testbed.
class PodExplainer {
 public:
  PodExplainer(const Testbed& testbed, ObjectSetId api, Explanation& result)
      : framework_(testbed.scheduler.framework()),
        revisions_(testbed.revisions),
        oracle_(framework_),
        api_(api),
        id_(revisions_.lookUp(api, result.pods.front())),
        pod_(revisions_[id_]),
        profile_(framework_.profileOf(id_)),
        key_(oracle_.keyFromApi(id_, api)),
        cluster_(revisions_.cluster(key_.snapshot, key_.listers)),
        causes_(profile_, pod_, cluster_, revisions_.objects(key_.snapshot),
                revisions_.objects(key_.nominatedPods)),
        result_(result) {}

  void run() {
    using enum Explanation::Outcome;
    for (const PluginId id : profile_.at(ExtensionPoint::PreEnqueue)) {
      const Status gate = framework_.runPlugin(ExtensionPoint::PreEnqueue, id, id_, {},
                                               ObjectSetId::Empty, key_.listers);
      if (!gate.ok())
        return conclude(Gated, "is kept out of the queue by {}: {}", profile_.nameOf(id),
                        causes_.of(id, gate.rule, {}).text);
    }
    const Attempt& attempt = framework_.attempt(key_);
    if (attempt.outcome == Attempt::Outcome::Error) {
      const Call& last = attempt.calls.back();
      return conclude(Unknown, "makes {} fail with an error ({}), so it is retried again and again",
                      profile_.nameOf(last.plugin), last.rule.text());
    }
    for (const auto& [node, call] : decidingCalls(attempt, nodes())) {
      const Symbol rule = call.code == Code::Success ? Symbol(outsideNodeSet) : call.rule;
      addRejection(result_.rejections, profile_.nameOf(call.plugin), rule,
                   causes_.of(call.plugin, rule, node), node);
    }
    for (const Symbol node : attempt.feasible) admit(node);
    std::ranges::stable_sort(result_.rejections, std::greater(),
                             [](const NodeRejection& one) { return one.nodes.size(); });
    if (!result_.nodes.empty())
      return conclude(Fits, "fits {} now", joinTruncated(result_.nodes, 3));
    if (preempts(attempt)) return;
    addUniversalCauses();
    const char* why = "preemption does not help";
    if (pod_.spec()["preemptionPolicy"].text() == "Never") why = "its preemptionPolicy is Never";
    if (!profile_.runs(profile_.preemption, ExtensionPoint::PostFilter))
      why = "its profile has DefaultPreemption switched off";
    conclude(Unschedulable, "fits no node, and {}", why);
  }

 private:
  std::span<const Value> nodes() const { return cluster_.all(Kind::Node).items(); }

  template <class... Values>
  void conclude(Explanation::Outcome outcome, fmt::format_string<Values...> format,
                Values&&... values) {
    result_.outcome = outcome;
    result_.summary = fmt::format(format, std::forward<Values>(values)...);
  }

  /// Runs Reserve and Permit. A wait counts as a rejection unless other pending pods could end it.
  void admit(Symbol node) {
    for (const ExtensionPoint point : {ExtensionPoint::Reserve, ExtensionPoint::Permit}) {
      for (const PluginId id : profile_.at(point)) {
        const Status status =
            framework_.runPlugin(point, id, id_, node, key_.snapshot, key_.listers);
        if (status.ok() || (status.code == Code::Wait && !oracle_.admittingNode(id_, api_).empty()))
          continue;
        return addRejection(result_.rejections, profile_.nameOf(id), status.rule,
                            causes_.of(id, status.rule, node), node);
      }
    }
    result_.nodes.push_back(node.text());
  }

  bool preempts(const Attempt& attempt) {
    State state;
    state.podLister = revisions_.setOf({id_});
    const DryRun* dryRun = dryRunFor(framework_, state, attempt);
    std::vector<RevisionId> victims;
    Symbol node = pod_.nominatedNode;
    if (dryRun != nullptr && !dryRun->choices.empty()) {
      std::tie(node, victims) = std::tie(dryRun->choices[0].node, dryRun->choices[0].victims);
    } else if (dryRun == nullptr && !node.empty()) {
      victims = oracle_.lowerPriorityPods(key_, node);
      std::erase_if(victims, [&](RevisionId one) { return !revisions_[one].terminating; });
      if (!oracle_.evaluate(key_, node, victims).ok()) return false;
    }
    if (victims.empty()) return false;
    result_.nodes = {node.text()};
    result_.victims =
        mapToVector(victims, [&](RevisionId id) { return revisions_[id].name.text(); });
    const bool hasChoice = dryRun != nullptr && (dryRun->choices.size() > 1 || dryRun->partial);
    const bool breaksBudget = dryRun != nullptr && dryRun->choices[0].numPdbViolations > 0;
    conclude(Explanation::Outcome::Preempts, "{} {} on {}{}{}",
             dryRun == nullptr ? "has preempted, and waits for the end of"
                               : "fits no node, but can preempt",
             joinTruncated(result_.victims), node.text(), hasChoice ? ", for example" : "",
             breaksBudget ? ", although that violates a PodDisruptionBudget" : "");
    return true;
  }

  /// The first rejection on a node hides the others, and the hidden one is often what matters. For
  /// example, a misspelt selector does not show on a node that has a taint too.
  void addUniversalCauses() {
    const NodeVerdicts verdicts(profile_, pod_, cluster_);
    for (std::size_t i = 0; i < verdicts.plugins().size(); ++i) {
      const PluginId id = verdicts.plugins()[i];
      std::vector<NodeRejection> causes;
      for (const Value& node : nodes()) {
        const Status status = verdicts.ask(i, node);
        if (passes(status) || causes.size() > 1) break;
        addRejection(causes, profile_.nameOf(id), status.rule,
                     causes_.of(id, status.rule, nameOf(node)), nameOf(node));
      }
      if (causes.size() == 1 && causes[0].nodes.size() == nodes().size())
        result_.everywhere.push_back(std::move(causes[0]));
    }
  }

  const Framework& framework_;
  const RevisionStore& revisions_;
  Oracle oracle_;
  ObjectSetId api_;
  RevisionId id_;
  const Object& pod_;
  const Profile& profile_;
  AttemptKey key_;
  Snapshot cluster_;
  Causes causes_;
  Explanation& result_;
};

std::vector<const Object*> podsToExplain(const World& world,
                                         const std::vector<std::string>& names) {
  if (names.empty())
    return pointersTo(world.objects,
                      [](const Object& one) { return one.isPending() && !one.terminating; });
  std::vector<const Object*> pods;
  for (const std::string& name : names) {
    const Object& pod = podNamed(world, name);
    if (!pod.isPending() || pod.terminating) {
      throw InputError("--pod: " + pod.name.text() +
                       (pod.node.empty() ? " has ended" : " is on the node " + pod.node.text()) +
                       ", so it does not wait for the scheduler");
    }
    appendUnique(pods, &pod);
  }
  return pods;
}

/// Whether the pod has such a term that selects namespaces by a label which only they can show.
bool readsNamespaceLabels(const Object& pod, Symbol side) {
  return std::ranges::any_of(requiredTerms(pod, side), [](const Value& term) {
    const Symbol name = "kubernetes.io/metadata.name";
    const Value& selector = term["namespaceSelector"];
    return selector["matchLabels"].with({name}, {}).size() > 0 ||
           std::ranges::any_of(selector["matchExpressions"].items(),
                               [&](const Value& one) { return one["key"].symbol() != name; });
  });
}

/// Returns why the model cannot answer for a pod, by pod.
std::map<ObjectKey, std::string> obstaclesOf(const World& world, const SchedulerSetup& setup,
                                             const Limitations& limitations) {
  std::map<ObjectKey, std::string> obstacles;
  for (const auto& [pod, needs] : unmodelledAmong(world.objects, setup))
    obstacles[pod] = "needs what is not modelled: " + join(needs);
  const auto lacking =
      std::ranges::find(limitations, Limitation::Kind::DumpLacksKinds, &Limitation::kind);
  std::map<std::string, std::string> notUnderstood;
  for (const Limitation& one : limitations) {
    if (one.kind == Limitation::Kind::NotUnderstood) notUnderstood[one.subject] = join(one.details);
  }
  const auto has = [&](const auto& test) { return std::ranges::any_of(world.objects, test); };
  const bool lacksNamespaces =
      world.isDump && !has([](const Object& one) { return one.is(Kind::Namespace); });
  const bool mayBeRepelled = has([](const Object& one) {
    return !one.node.empty() && !one.finished && readsNamespaceLabels(one, "podAntiAffinity");
  });
  for (const Object& pod : world.objects) {
    if (!pod.isPending()) continue;
    if (lacksNamespaces && (mayBeRepelled || readsNamespaceLabels(pod, "podAffinity") ||
                            readsNamespaceLabels(pod, "podAntiAffinity")))
      obstacles[pod.name] = "may depend on a namespaceSelector; add `namespaces` to the dump";
    if (const auto what = notUnderstood.find(pod.name.text()); what != notUnderstood.end())
      obstacles[pod.name] = "has what is not modelled: " + what->second;
    if (lacking != limitations.end() && hasClaims(pod))
      obstacles[pod.name] = "has volumes or devices, and the dump lacks their objects";
    if (setup.profileOf(pod) == nullptr)
      obstacles[pod.name] = "is for the scheduler " + quote(pod.scheduler.text()) +
                            "; if that is a kube-scheduler, add its configuration to the input";
  }
  return obstacles;
}

/// Adds what the controllers would create for the input's manifests, and returns the limitations of
/// the input. A dump stays as it is, because a controller that does not act may be why a pod waits.
Limitations prepare(World& world, const SchedulerSetup& setup, const search::Limits& limits) {
  if (std::ranges::none_of(world.objects, [](const Object& one) { return one.is(Kind::Node); }))
    throw InputError(
        "explain needs the cluster's nodes, as in `kubectl get nodes,pods,namespaces -A -o json`");
  Limitations limitations = unmodelledInputOf(world);
  std::erase_if(world.workloads, std::mem_fn(&Workload::isStored));
  const bool hasManifests = !world.isDump || !world.workloads.empty();
  const Objects given = world.isDump ? world.objects : Objects();
  std::ranges::move(runControllers(world, setup, limits), std::back_inserter(limitations));
  world.objects = hasManifests ? withGeneratedClaims(std::move(world.objects), setup) : given;
  std::map<ObjectKey, const Object*> stored;
  for (const Object& object :
       hasManifests ? std::span<const Object>(given) : std::span<const Object>()) {
    if (!object.is(Kind::Pod)) stored[object.name] = &object;
  }
  for (Object& object : world.objects) {
    if (stored.contains(object.name)) object = *stored.at(object.name);
  }
  std::erase_if(limitations, [](const Limitation& one) {
    return one.effect() == Limitation::Effect::Bounds ||
           one.effect() == Limitation::Effect::Ignores;
  });
  return limitations;
}

}  // namespace

ExplainReport explain(World world, const ExplainOptions& options) {
  using enum Explanation::Outcome;
  const SchedulerSetup setup(options.release, world.config,
                             combinePlugins(options.plugins, world.plugins));
  const search::Limits& limits = options.search.limits;
  ExplainReport report;
  report.release = options.release.name();
  report.limit(prepare(world, setup, limits));
  const auto obstacles = obstaclesOf(world, setup, report.limitations);
  addImpliedObjects(world, setup);
  report.results = classesOf(podsToExplain(world, options.pods), setup, options.lastRejectors);

  Testbed testbed(setup);
  std::vector<RevisionId> stored;
  for (const Object& object : world.objects) {
    if (object.is(Kind::Node)) report.nodes.push_back(object.name.name.text());
    if (!object.finished) stored.push_back(testbed.revisions.introduce(object));
  }
  const ObjectSetId api = testbed.revisions.setOf(std::move(stored));
  std::once_flag once;
  std::optional<Suspects> suspects;
  search::forEachInParallel(report.results.size(), options.search.threads, [&](std::size_t i) {
    Explanation& result = report.results[i];
    const ObjectKey& name = result.pods.front();
    if (obstacles.contains(name) || limits.isExpired()) {
      result.summary = obstacles.contains(name) ? obstacles.at(name) : "was not reached in time";
      return;
    }
    PodExplainer(testbed, api, result).run();
    const Object& pod = testbed.revisions[testbed.revisions.lookUp(api, name)];
    if (result.outcome == Unschedulable || result.outcome == Gated)
      result.remedies = remediesFor(pod, world, setup, limits);
    const auto last = options.lastRejectors.find(name);
    result.hasFailedBefore = last != options.lastRejectors.end();
    if (result.outcome != Fits || !result.hasFailedBefore) return;
    std::call_once(once, [&] { suspects.emplace(options.release, options.cases()); });
    result.suspects = suspects->of(last->second);
  });

  if (limits.isExpired()) report.limit({limitReached(search::Stop::TimeLimit, stage::search)});
  if (std::ranges::none_of(world.objects, [](const Object& one) { return one.is(Kind::Pod); }))
    report.limit({{Limitation::Kind::NoPendingPod, contents::otherObjects}});
  report.isComplete = std::ranges::count(report.results, Unknown, &Explanation::outcome) == 0;
  report.verdict = report.isComplete ? report.computeVerdict() : Verdict::Inconclusive;
  return report;
}

}  // namespace schedcheck
