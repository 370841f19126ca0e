#include "checker/changes/solving.hpp"

#include <algorithm>

#include "checker/changes/node_synthesis.hpp"
#include "checker/panel.hpp"
#include "checker/prover/change_synthesis.hpp"
#include "checker/transcript.hpp"
#include "model/lists.hpp"

namespace schedcheck {
namespace {

using Goal = prover::ChangeQuestion::Goal;

/// The objects of which something is read that can change, and a new one of each kind that is read.
std::vector<Name> targetsIn(const Stage& stage, const Object& pod, const ReadSet& reads) {
  const auto mayMatter = [](const FieldUses& uses) {
    return std::ranges::any_of(uses, [](const auto& use) { return use.second.isMutable; });
  };
  std::vector<Name> targets;
  for (const Object& object : stage.objects) {
    const bool isRead = object.name == pod.name
                            ? reads.ofPod.contains(pod.name) && mayMatter(reads.ofPod.at(pod.name))
                            : !object.isPending() && !object.finished && reads.reads(object.name) &&
                                  mayMatter(reads.of(object.name.kind));
    if (isRead && !stage.fixed.contains(object.name)) targets.push_back(object.name);
  }
  std::set<Kind> kinds = reads.listedKinds;
  for (const Name& name : reads.lookedUp) kinds.insert(name.kind);
  kinds.erase(Kind::Namespace);
  for (const Kind kind : kinds) targets.push_back({kind, {}, {}});
  return targets;
}

/// The nodes that the other plugins accept, or all nodes if there is none.
std::set<Symbol> openNodes(const Profile& profile, PluginId plugin, const Object& pod,
                           const Cluster& cluster) {
  const Panel panel(profile, pod, cluster);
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

/// The solver knows of one plugin, so a new node is given what the others ask for.
Change changeTo(Object after, const Stage& stage, const Object& pod) {
  const auto before = std::ranges::find(stage.objects, after.name, &Object::name);
  if (before != stage.objects.end()) return updateBetween(*before, after);
  if (after.is(Kind::Node))
    after = NodeSynthesis{stage.setup, pod, stage.objects, stage.limits}.repaired(after);
  after = submittable(after);
  return Change::create(after.name.name.text().starts_with("unnamed-") ? withWorkingName(after)
                                                                       : after);
}

}  // namespace

std::vector<Change> solveForChanges(const Stage& stage, const std::string& plugin,
                                    const ReadSet& reads, const std::set<Name>& resolving,
                                    bool mayBlock, Limitations& limitations) {
  const search::Limits& limits = stage.limits;
  const Cluster cluster = clusterOf(stage.objects);
  std::vector<Change> changes;
  for (const Object* pod : stage.pendingPods()) {
    const Profile& profile = *stage.setup.profileOf(*pod);
    const auto at = std::ranges::find(profile.plugins, plugin, &Plugin::name);
    if (at == profile.plugins.end()) continue;
    const auto id = static_cast<PluginId>(at - profile.plugins.begin());
    const prover::ChangeQuestion question{stage.setup, *pod, id, stage.objects,
                                          openNodes(profile, id, *pod, cluster)};
    const PluginAnswers answers(profile, id, *pod, cluster);
    const bool rejects =
        std::ranges::none_of(cluster.all(Kind::Node).items(), [&](const Value& node) {
          return question.nodes.contains(nameOf(node)) && answers.on(node).ok();
        });
    for (const Name& target :
         rejects || mayBlock ? targetsIn(stage, *pod, reads) : std::vector<Name>()) {
      const auto ask = [&](Goal goal) {
        const prover::ChangeAnswer answer = prover::synthesize(question, target, goal, limits);
        if (!answer.isSettled && !limits.isLate())
          addOnce(limitations, {Limitation::Kind::SolverGaveUp, plugin, {info(target.kind).name}});
        for (const Object& after : answer.objects) changes.push_back(changeTo(after, stage, *pod));
        return !answer.objects.empty();
      };
      if (limits.isLate()) return changes;
      if (!ask(rejects ? Goal::ResolvesSilently : Goal::BlocksSilently) &&
          !resolving.contains(target))
        ask(rejects ? Goal::Resolves : Goal::Blocks);
    }
  }
  return changes;
}

}  // namespace schedcheck
