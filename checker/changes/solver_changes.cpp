#include "checker/changes/solver_changes.hpp"

#include <algorithm>

#include "checker/changes/node_synthesis.hpp"
#include "checker/changes/provisional_names.hpp"
#include "checker/prover/change_synthesis.hpp"
#include "checker/replay/trace_to_scenario.hpp"
#include "properties/node_verdicts.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

using Goal = prover::SynthesisQuery::Goal;

/// Returns the objects that the solver may change: each one of which the plugin reads a mutable
/// field, and a key without a name, meaning a new object, for each kind that it reads.
std::vector<ObjectKey> targetsIn(const ChangeContext& context, const Object& pod,
                                 const PluginReads& reads) {
  const auto mayMatter = [](const FieldUses& uses) {
    return std::ranges::any_of(uses, [](const auto& use) { return use.second.isMutable; });
  };
  std::vector<ObjectKey> targets;
  for (const Object& object : context.objects) {
    const bool isRead = object.name == pod.name
                            ? reads.ofPod.contains(pod.name) && mayMatter(reads.ofPod.at(pod.name))
                            : !object.isPending() && !object.finished && reads.reads(object.name) &&
                                  mayMatter(reads.of(object.name.kind));
    if (isRead && !context.frozen.contains(object.name)) targets.push_back(object.name);
  }
  std::set<Kind> kinds = reads.listedKinds;
  for (const ObjectKey& name : reads.lookedUp) kinds.insert(name.kind);
  kinds.erase(Kind::Namespace);
  for (const Kind kind : kinds) targets.push_back({kind, {}, {}});
  return targets;
}

/// Returns the nodes on which all the other plugins accept the pod, or all nodes if there is no
/// such node.
std::set<Symbol> nodesAcceptedByOthers(const Profile& profile, PluginId plugin, const Object& pod,
                                       const Snapshot& cluster) {
  const NodeVerdicts nodeVerdicts(profile, pod, cluster);
  std::set<Symbol> all;
  std::set<Symbol> open;
  for (const Value& node : cluster.all(Kind::Node).items()) {
    const std::vector<Status> statuses = nodeVerdicts.on(node);
    bool isOpen = true;
    for (std::size_t i = 0; i < statuses.size(); ++i)
      isOpen &= nodeVerdicts.plugins()[i] == plugin || passes(statuses[i]);
    all.insert(nameOf(node));
    if (isOpen) open.insert(nameOf(node));
  }
  return open.empty() ? all : open;
}

/// Converts a write of the solver's to a change. The solver models only one plugin, so a new node
/// is then edited to suit the others. A new object gets a provisional name only if the write
/// `isAlone`, since the other write of a pair may refer to the solver's name for it.
Change changeOf(const prover::Write& write, const ChangeContext& context, const Object& pod,
                bool isAlone) {
  if (!write.after) return Change::remove(write.before.value().name);
  if (write.before) return updateBetween(*write.before, *write.after);
  Object after = *write.after;
  if (after.is(Kind::Node))
    after = NodeSynthesis{context.setup, pod, context.objects, context.limits}.fitted(after);
  after = submittable(after);
  const bool isUnnamed = isAlone && after.name.name.text().starts_with("unnamed-");
  return Change::create(isUnnamed ? withProvisionalName(after) : after);
}

/// Returns a question for each pending pod whose profile has the plugin.
std::vector<prover::SynthesisQuery> questionsFor(const ChangeContext& context,
                                                 const std::string& plugin,
                                                 const Snapshot& cluster) {
  std::vector<prover::SynthesisQuery> questions;
  for (const Object* pod : context.pendingPods()) {
    const Profile& profile = *context.setup.profileOf(*pod);
    const auto at = std::ranges::find(profile.plugins, plugin, &Plugin::name);
    if (at == profile.plugins.end()) continue;
    const auto id = static_cast<PluginId>(at - profile.plugins.begin());
    questions.push_back({context.setup, *pod, id, context.objects,
                         nodesAcceptedByOthers(profile, id, *pod, cluster)});
  }
  return questions;
}

/// Whether the plugin rejects the pod on all the nodes that the question is about.
bool isRejected(const prover::SynthesisQuery& question, const Snapshot& cluster) {
  const SinglePluginRunner answers(*question.setup.profileOf(question.pod), question.plugin,
                                   question.pod, cluster);
  return std::ranges::none_of(cluster.all(Kind::Node).items(), [&](const Value& node) {
    return question.nodes.contains(nameOf(node)) && answers.on(node).ok();
  });
}

}  // namespace

std::vector<Change> solveForChanges(const ChangeContext& context, const std::string& plugin,
                                    const PluginReads& reads, const std::set<ObjectKey>& covered,
                                    bool mayBlock, Limitations& limitations) {
  const search::Limits& limits = context.limits;
  const Snapshot cluster = snapshotOf(context.objects);
  std::vector<Change> changes;
  for (const prover::SynthesisQuery& question : questionsFor(context, plugin, cluster)) {
    const Object& pod = question.pod;
    const bool rejects = isRejected(question, cluster);
    for (const ObjectKey& target :
         rejects || mayBlock ? targetsIn(context, pod, reads) : std::vector<ObjectKey>()) {
      const auto ask = [&](Goal goal) {
        const prover::SynthesisResult answer =
            prover::synthesize(question, {target}, 1, goal, limits);
        if (!answer.isComplete && !limits.isExpired())
          appendUnique(limitations,
                       {Limitation::Kind::SolverGaveUp, plugin, {info(target.kind).name}});
        for (const prover::WriteSequence& route : answer.solutions)
          changes.push_back(changeOf(route.front(), context, pod, true));
        return !answer.solutions.empty();
      };
      if (limits.isExpired()) return changes;
      if (!ask(rejects ? Goal::ResolvesSilently : Goal::BlocksSilently) &&
          !covered.contains(target))
        ask(rejects ? Goal::Resolves : Goal::Blocks);
    }
  }
  return changes;
}

std::vector<Change> solveForPairs(const ChangeContext& context, const std::string& plugin,
                                  const PluginReads& reads, bool isResolved,
                                  Limitations& limitations) {
  // The solver can take minutes to find a pair, and the search may not need one to find a bug. So
  // the solver gets only a twentieth of the remaining time.
  constexpr int shares = 20;
  search::Limits limits = context.limits;
  const auto now = search::Limits::Clock::now();
  limits.deadline = std::min(limits.deadline, now + ((limits.end - now) / shares));
  std::vector<Change> changes;
  for (const prover::SynthesisQuery& question :
       questionsFor(context, plugin, snapshotOf(context.objects))) {
    const std::vector<ObjectKey> targets = targetsIn(context, question.pod, reads);
    if (targets.empty() || context.limits.isExpired()) continue;
    prover::SynthesisResult answer =
        prover::synthesize(question, targets, 2, Goal::ResolvesSilently, limits);
    if (answer.solutions.empty() && !isResolved)
      answer.solutions = prover::synthesize(question, targets, 2, Goal::Resolves, limits).solutions;
    if (!answer.isComplete && !context.limits.isExpired())
      appendUnique(limitations, {Limitation::Kind::SolverGaveUp, plugin, {"pair of objects"}});
    for (const prover::WriteSequence& route : answer.solutions) {
      for (const prover::Write& write : route) {
        if (!write.before || !write.after || write.before->manifest != write.after->manifest)
          changes.push_back(changeOf(write, context, question.pod, false));
      }
    }
  }
  return changes;
}

}  // namespace schedcheck
