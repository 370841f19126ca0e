// What a change does to one plugin's answers. Far more changes are proposed than a search can take,
// and those with equal effects stand for each other.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/api_server/change.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

using Objects = std::vector<Object>;

/// One plugin's answer about one pod, from PreEnqueue to Permit.
class PluginAnswers {
 public:
  /// All three must outlive it.
  PluginAnswers(const Profile& profile, PluginId plugin, const Object& pod,
                const Snapshot& cluster);

  /// The first status that does not let the pod onto the node, or Success.
  Status on(const Value& node) const;

 private:
  const Profile& profile_;
  PluginId plugin_;
  std::unique_ptr<PluginCycle> judge_;
  Status gate_;
  PreFilterResult preFiltered_;
};

/// The events that the release makes of a write to an object, as a parked pod's hints get them.
std::vector<ClusterEvent> eventsOf(const SchedulerSetup& setup, const Object& pod,
                                   const Object* before, const Object* after);

/// Those events, and what each of the plugin's registrations answers, as a text to compare.
std::string hintAnswers(const SchedulerSetup& setup, PluginId plugin, const Object& pod,
                        const Object* before, const Object* after, const Snapshot& listers);

struct Effect {
  /// Equal for changes that the plugin cannot tell apart.
  std::string key;
  /// The plugin accepts a node that it did not, or rejects one that it accepted.
  bool resolves = false;
  bool blocks = false;
  /// It accepts some node afterwards.
  bool accepts = false;
  /// No answer changes.
  bool isIdle = true;
  /// The rules that reject a pod afterwards.
  std::set<Symbol> rules;
};

class Effects {
 public:
  /// Each change is tried in each of the clusters, which must have it in the first. For a plugin
  /// that `isTested`, the rules that reject and the answers of its hints count too.
  Effects(const SchedulerSetup& setup, std::string plugin, bool isTested,
          std::vector<Objects> clusters);

  const Objects& objects() const { return clusters_.front(); }
  /// Null if there is none of that name.
  const Object* find(const ObjectKey& name) const;
  /// That of no change.
  const Effect& present() const { return present_; }
  /// None if an API server refuses the change, or if it leaves every cluster as it is.
  std::optional<Effect> of(const Change& change) const;

 private:
  using Answers = std::map<std::pair<ObjectKey, Symbol>, Status>;
  void add(std::size_t cluster, const Object* before, const Object* after, Effect& effect) const;
  Answers answersIn(const std::vector<const Object*>& objects, const Object* before,
                    const Object* after, std::string& hints) const;

  const SchedulerSetup& setup_;
  std::string plugin_;
  bool isTested_;
  std::vector<Objects> clusters_;
  std::vector<Answers> unchanged_;
  Effect present_;
};

}  // namespace schedcheck
