#include "checker/changes/solving.hpp"

#include <algorithm>

#include "checker/changes/node_synthesis.hpp"
#include "checker/prover/change_synthesis.hpp"
#include "checker/replay/trace_to_scenario.hpp"
#include "properties/node_verdicts.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

using Goal = prover::ChangeQuestion::Goal;

/// The objects of which something is read that can change, and a new one of each kind that is read.
std::vector<ObjectKey> targetsIn(const Stage& stage, const Object& pod, const ReadSet& reads) {
  const auto mayMatter = [](const FieldUses& uses) {
    return std::ranges::any_of(uses, [](const auto& use) { return use.second.isMutable; });
  };
  std::vector<ObjectKey> targets;
  for (const Object& object : stage.objects) {
    const bool isRead = object.name == pod.name
                            ? reads.ofPod.contains(pod.name) && mayMatter(reads.ofPod.at(pod.name))
                            : !object.isPending() && !object.finished && reads.reads(object.name) &&
                                  mayMatter(reads.of(object.name.kind));
    if (isRead && !stage.fixed.contains(object.name)) targets.push_back(object.name);
  }
  std::set<Kind> kinds = reads.listedKinds;
  for (const ObjectKey& name : reads.lookedUp) kinds.insert(name.kind);
  kinds.erase(Kind::Namespace);
  for (const Kind kind : kinds) targets.push_back({kind, {}, {}});
  return targets;
}

/// The nodes that the other plugins accept, or all nodes if there is none.
std::set<Symbol> openNodes(const Profile& profile, PluginId plugin, const Object& pod,
                           const Snapshot& cluster) {
  const NodeVerdicts panel(profile, pod, cluster);
  std::set<Symbol> all;
  std::set<Symbol> open;
  for (const Value& node : cluster.all(Kind::Node).items()) {
    const std::vector<Status> verdicts = panel.on(node);
    bool isOpen = true;
    for (std::size_t i = 0; i < verdicts.size(); ++i)
      isOpen &= panel.plugins()[i] == plugin || passes(verdicts[i]);
    all.insert(nameOf(node));
    if (isOpen) open.insert(nameOf(node));
  }
  return open.empty() ? all : open;
}

/// The solver knows of one plugin, so a new node is given what the others ask for. An object keeps
/// its name if a later step may need it.
Change changeOf(const prover::Write& write, const Stage& stage, const Object& pod, bool isAlone) {
  if (!write.after) return Change::remove(write.before.value().name);
  if (write.before) return updateBetween(*write.before, *write.after);
  Object after = *write.after;
  if (after.is(Kind::Node))
    after = NodeSynthesis{stage.setup, pod, stage.objects, stage.limits}.repaired(after);
  after = submittable(after);
  const bool isUnnamed = isAlone && after.name.name.text().starts_with("unnamed-");
  return Change::create(isUnnamed ? withWorkingName(after) : after);
}

/// One for each pending pod whose profile has the plugin.
std::vector<prover::ChangeQuestion> questionsFor(const Stage& stage, const std::string& plugin,
                                                 const Snapshot& cluster) {
  std::vector<prover::ChangeQuestion> questions;
  for (const Object* pod : stage.pendingPods()) {
    const Profile& profile = *stage.setup.profileOf(*pod);
    const auto at = std::ranges::find(profile.plugins, plugin, &Plugin::name);
    if (at == profile.plugins.end()) continue;
    const auto id = static_cast<PluginId>(at - profile.plugins.begin());
    questions.push_back(
        {stage.setup, *pod, id, stage.objects, openNodes(profile, id, *pod, cluster)});
  }
  return questions;
}

bool isRejected(const prover::ChangeQuestion& question, const Snapshot& cluster) {
  const PluginAnswers answers(*question.setup.profileOf(question.pod), question.plugin,
                              question.pod, cluster);
  return std::ranges::none_of(cluster.all(Kind::Node).items(), [&](const Value& node) {
    return question.nodes.contains(nameOf(node)) && answers.on(node).ok();
  });
}

}  // namespace

std::vector<Change> solveForChanges(const Stage& stage, const std::string& plugin,
                                    const ReadSet& reads, const std::set<ObjectKey>& resolving,
                                    bool mayBlock, Limitations& limitations) {
  const search::Limits& limits = stage.limits;
  const Snapshot cluster = snapshotOf(stage.objects);
  std::vector<Change> changes;
  for (const prover::ChangeQuestion& question : questionsFor(stage, plugin, cluster)) {
    const Object& pod = question.pod;
    const bool rejects = isRejected(question, cluster);
    for (const ObjectKey& target :
         rejects || mayBlock ? targetsIn(stage, pod, reads) : std::vector<ObjectKey>()) {
      const auto ask = [&](Goal goal) {
        const prover::ChangeAnswer answer = prover::synthesize(question, {target}, 1, goal, limits);
        if (!answer.isSettled && !limits.isExpired())
          appendUnique(limitations,
                       {Limitation::Kind::SolverGaveUp, plugin, {info(target.kind).name}});
        for (const prover::Route& route : answer.routes)
          changes.push_back(changeOf(route.front(), stage, pod, true));
        return !answer.routes.empty();
      };
      if (limits.isExpired()) return changes;
      if (!ask(rejects ? Goal::ResolvesSilently : Goal::BlocksSilently) &&
          !resolving.contains(target))
        ask(rejects ? Goal::Resolves : Goal::Blocks);
    }
  }
  return changes;
}

std::vector<Change> solveForPairs(const Stage& stage, const std::string& plugin,
                                  const ReadSet& reads, bool isResolved, Limitations& limitations) {
  // The solver can take minutes over a pair, while the search may need none to find a fault.
  constexpr int shares = 20;
  search::Limits limits = stage.limits;
  const auto now = search::Limits::Clock::now();
  limits.deadline = std::min(limits.deadline, now + ((limits.end - now) / shares));
  std::vector<Change> changes;
  for (const prover::ChangeQuestion& question :
       questionsFor(stage, plugin, snapshotOf(stage.objects))) {
    const std::vector<ObjectKey> targets = targetsIn(stage, question.pod, reads);
    if (targets.empty() || stage.limits.isExpired()) continue;
    prover::ChangeAnswer answer =
        prover::synthesize(question, targets, 2, Goal::ResolvesSilently, limits);
    if (answer.routes.empty() && !isResolved)
      answer.routes = prover::synthesize(question, targets, 2, Goal::Resolves, limits).routes;
    if (!answer.isSettled && !stage.limits.isExpired())
      appendUnique(limitations, {Limitation::Kind::SolverGaveUp, plugin, {"pair of objects"}});
    for (const prover::Route& route : answer.routes) {
      for (const prover::Write& write : route) {
        if (!write.before || !write.after || write.before->manifest != write.after->manifest)
          changes.push_back(changeOf(write, stage, question.pod, false));
      }
    }
  }
  return changes;
}

}  // namespace schedcheck
