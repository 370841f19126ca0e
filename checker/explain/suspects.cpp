#include "checker/explain/suspects.hpp"

#include "checker/replay/replay.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// Words that occur in the reasons of one in-tree plugin.
constexpr std::array<std::pair<const char*, const char*>, 19> pluginsByWords{
    {{"were unschedulable", "NodeUnschedulable"},
     {"taint", "TaintToleration"},
     {"node affinity/selector", "NodeAffinity"},
     {"enforced node affinity", "NodeAffinity"},
     {"free ports", "NodePorts"},
     {"Insufficient", "NodeResourcesFit"},
     {"Too many pods", "NodeResourcesFit"},
     {"affinity rules", "InterPodAffinity"},
     {"topology spread", "PodTopologySpread"},
     {"PersistentVolume's node affinity", "VolumeBinding"},
     {"volume node affinity", "VolumeBinding"},
     {"persistent volumes to bind", "VolumeBinding"},
     {"unbound immediate", "VolumeBinding"},
     {"persistentvolumeclaim", "VolumeBinding"},
     {"volume zone", "VolumeZone"},
     {"max volume count", "NodeVolumeLimits"},
     {"ReadWriteOncePod", "VolumeRestrictions"},
     {"available disk", "VolumeRestrictions"},
     {"allocate all claims", "DynamicResources"}}};

}  // namespace

LastRejectors lastRejectorsIn(const World& world) {
  LastRejectors all;
  for (const Object& pod : world.objects) {
    if (!pod.isPending()) continue;
    const Value& scheduled = condition(pod.manifest, "PodScheduled");
    if (scheduled["status"].text() != "False" || scheduled["reason"].text() == "SchedulerError")
      continue;
    // What follows is about the dry run of preemption, whose rejectors the queue does not record.
    const std::string& whole = scheduled["message"].text();
    const std::string message = whole.substr(0, whole.find("preemption:"));
    std::vector<std::string>& plugins = all[pod.name];
    for (const auto& [words, plugin] : pluginsByWords) {
      if (message.find(words) != std::string::npos) appendUnique(plugins, plugin);
    }
  }
  return all;
}

Suspects::Suspects(const Release& release, const std::vector<Scenario>& cases) {
  const std::vector<std::string> present = release.defectIds();
  for (const Scenario& one : cases) {
    auto ids = mapToVector(one.tags.defects, [](const Document& id) { return id.text(); });
    std::erase_if(ids, [&](const std::string& id) { return std::ranges::count(present, id) == 0; });
    if (ids.empty() || one.level != Level::Cluster || !one.plugins.empty()) continue;
    std::set<std::string> rejectors;
    const auto observe = [&](const Testbed& testbed, const Trace& trace) {
      for (const QueuedPodInfo& entry : trace.end.queue.entries) {
        for (const std::string& name :
             testbed.scheduler.framework().profileOf(entry.pod).namesOf(entry.rejectors))
          rejectors.insert(name);
      }
    };
    if (!replay(SchedulerSetup(release, one.config, {}), one, {}, observe).lostWakeup) continue;
    // A case about volumes or devices may use another plugin only to steer its pods.
    const bool usesClaims = std::ranges::any_of(one.steps, [](const ScenarioStep& step) {
      const auto* change = std::get_if<Change>(&step);
      return change != nullptr && (change->target.kind == Kind::PersistentVolumeClaim ||
                                   change->target.kind == Kind::ResourceClaim);
    });
    if (usesClaims) {
      std::erase_if(rejectors, [](const std::string& plugin) {
        return plugin.find("Volume") == std::string::npos && plugin != "DynamicResources";
      });
    }
    if (!rejectors.empty()) byRejectors_[rejectors].insert(ids.begin(), ids.end());
  }
}

std::vector<std::string> Suspects::of(const std::vector<std::string>& plugins) const {
  const std::set<std::string> own(plugins.begin(), plugins.end());
  std::set<std::string> ids;
  for (const auto& [rejectors, defects] : byRejectors_) {
    if (std::ranges::includes(own, rejectors)) ids.insert(defects.begin(), defects.end());
  }
  return {ids.begin(), ids.end()};
}

}  // namespace schedcheck
