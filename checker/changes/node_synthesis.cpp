#include "checker/changes/node_synthesis.hpp"

#include <algorithm>

#include "checker/changes/effect.hpp"
#include "checker/changes/plugin_reads.hpp"
#include "checker/prover/mutability.hpp"

namespace schedcheck {
namespace {

Snapshot snapshotWith(const Object& node, std::span<const Object> objects) {
  std::vector<const Object*> all{&node};
  for (const Object& object : objects) all.push_back(&object);
  return Snapshot(all);
}

/// Returns each plugin's status for the pod on the node, by PluginId. Only plugin files have flips,
/// so any other plugin is not run and counts as accepting.
std::vector<Status> answersOn(const NodeSynthesis& synthesis, const Object& node) {
  const Profile& profile = *synthesis.setup.profileOf(synthesis.pod);
  const Snapshot cluster = snapshotWith(node, synthesis.objects);
  std::vector<Status> answers(profile.plugins.size());
  for (std::size_t id = 0; id < answers.size(); ++id) {
    if (profile.plugins[id]->compiled() != nullptr)
      answers[id] = SinglePluginRunner(profile, static_cast<PluginId>(id), synthesis.pod, cluster)
                        .on(node.manifest);
  }
  return answers;
}

std::ptrdiff_t acceptances(const std::vector<Status>& answers) {
  return std::ranges::count_if(answers, &Status::ok);
}

/// Applies the edit. A label that only has to be present gets the node's name as its value, which
/// puts the node in a topology domain of its own.
Object withEdit(const Object& node, FieldEdit edit) {
  for (auto& [path, value] : edit.fields) {
    if (value == otherText && path[0] == "metadata") value = node.name.name;
  }
  return edited(node, edit);
}

}  // namespace

std::ptrdiff_t NodeSynthesis::acceptingPlugins(const Object& node) const {
  return acceptances(answersOn(*this, node));
}

/// An edit is taken if more plugins accept the pod afterwards, or if as many do and the plugin now
/// rejects by a rule that it has not used before. Rules and plugins are finite, so the loop ends.
Object NodeSynthesis::fitted(Object node) const {
  const Profile& profile = *setup.profileOf(pod);
  std::vector<Status> answers = answersOn(*this, node);
  std::set<std::pair<std::size_t, Symbol>> seenRules;
  const auto improves = [&](std::size_t id) {
    seenRules.emplace(id, answers[id].rule);
    for (const FieldEdit& edit :
         editsToFit(*profile.plugins[id], pod, snapshotWith(node, objects), node.name, limits)) {
      const auto next = admitted(setup.release, updateBetween(node, withEdit(node, edit)), &node);
      if (!next || limits.isExpired()) continue;
      std::vector<Status> now = answersOn(*this, *next);
      if (acceptances(now) < acceptances(answers) ||
          (acceptances(now) == acceptances(answers) &&
           (now[id].ok() || seenRules.contains({id, now[id].rule}))))
        continue;
      std::tie(node, answers) = std::pair(*next, std::move(now));
      return true;
    }
    return false;
  };
  for (std::size_t id = 0; id < answers.size() && !limits.isExpired();)
    id = !answers[id].ok() && improves(id) ? 0 : id + 1;
  return node;
}

std::set<Symbol> NodeSynthesis::wantedNames() const {
  PluginReads reads;
  const Snapshot cluster = snapshotOf(objects);
  for (const PluginPtr& plugin : setup.profileOf(pod)->plugins)
    addReads(*plugin, pod, cluster, Depth::Rules, reads, limits);
  return nodeNamesIn(reads);
}

}  // namespace schedcheck
