#include "checker/findings/assessment.hpp"

#include "checker/replay/replay.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// Unlike `race`, this is false if only a choice among nodes or victims has to go a certain way.
bool dictatesSteps(const Finding& finding) {
  return std::ranges::any_of(finding.scenario.steps, [](const ScenarioStep& step) {
    return std::holds_alternative<Run>(step);
  });
}

Assessment::Severity severityOf(const Finding& finding) {
  using enum Assessment::Severity;
  const Property property = finding.violationId.property;
  if (finding.delay == Delay::ForEver || property == Property::EventuallyScheduled ||
      property == Property::Invariant)
    return High;
  if (dependsOnHistory(property) && finding.delay != Delay::UntilPodsAreGone)
    return dictatesSteps(finding) ? Medium : High;
  return dictatesSteps(finding) ? Low : Medium;
}

/// Words of the change in a finding's id, and when that happens. The first row that matches counts.
constexpr std::array<std::pair<const char*, const char*>, 27> triggersByChange{
    {{"gate removed", "a controller such as Kueue admits the pod"},
     {"own Pod", "an edit of the pending pod"},
     {"nomination", "a preemption"},
     {"Pod terminating", "a rolling update, a scale-down or a node drain"},
     {"Pod deleted", "a rolling update, a scale-down or a node drain"},
     {"Pod finished", "a Job's pod finishes"},
     {"Pod added", "a rolling update or a scale-up"},
     {"Pod bound", "a rolling update or a scale-up"},
     {"Pod resized", "an in-place resize"},
     {"Pod relabelled", "a controller or a person changes a pod's labels"},
     {"Pod updated", "a controller or a person edits a pod"},
     {"Namespace", "a namespace is created or relabelled"},
     {"Service", "a Service is created, edited or deleted"},
     {"StatefulSet", "a StatefulSet is created or deleted"},
     {"ReplicaSet", "a rolling update"},
     {"Node updated", "a controller or a person edits a node"},
     {"CSI", "a storage driver is installed, upgraded or removed"},
     {"Node added", "the cluster scales up, or a node is replaced"},
     {"Node deleted", "the cluster scales down, or a node is replaced"},
     {"Node cordon", "a node drain, or its end"},
     {"Node taints", "a node becomes ready, or its taints are edited"},
     {"Node resized", "a device plugin starts, or a node's reserved resources change"},
     {"Node relabelled", "a controller or a person changes a node's labels"},
     {"Volume", "a volume is provisioned, bound, detached or released"},
     {"StorageClass", "a StorageClass is created or replaced"},
     {"ResourceClaim", "another pod's devices are allocated or released"},
     {"ResourceSlice", "a device driver starts or stops"}}};

std::string triggerOf(const Finding& finding) {
  std::string change =
      dependsOnHistory(finding.violationId.property) ? finding.violationId.change : "";
  // Without a change in its id, a finding is set off by the last one that its scenario makes.
  for (const ScenarioStep& step :
       change.empty() ? finding.scenario.steps : std::vector<ScenarioStep>()) {
    const auto* one = std::get_if<Change>(&step);
    if (one == nullptr) continue;
    const char* verb =
        std::array{" added", " updated", " terminating", " deleted"}.at(toIndex(one->verb));
    change = (one->target == finding.pod && one->verb == Change::Verb::Patch ? "own " : "") +
             info(one->target.kind).name + verb;
  }
  if (finding.violationId.property == Property::RoomAccounted &&
      finding.violationId.rule.ends_with("nomination"))
    change = "nomination";
  const auto* row = std::ranges::find_if(triggersByChange, [&](const auto& one) {
    return change.find(one.first) != std::string::npos;
  });
  const std::string event =
      row != triggersByChange.end() ? row->second : "the change " + quote(change);
  return event + (dictatesSteps(finding) ? ", while the scheduler is working on the pod" : "");
}

/// A field of a pod's spec that a plugin reads, and the edit that keeps it from filtering nodes.
struct Constraint {
  const char* plugin;
  Path field;
  const char* softening = "";
};

const std::vector<Constraint>& constraints() {
  const char* prefer = "make its required terms preferred ones";
  static const std::vector<Constraint> all{
      {"InterPodAffinity", {"affinity", "podAntiAffinity"}, prefer},
      {"InterPodAffinity", {"affinity", "podAffinity"}, prefer},
      {"PodTopologySpread",
       {"topologySpreadConstraints"},
       "set whenUnsatisfiable to ScheduleAnyway"},
      {"NodeAffinity", {"affinity", "nodeAffinity"}, prefer},
      {"NodeAffinity", {"nodeSelector"}},
      {"NodePorts", {"containers", "ports"}},
      {"NodeResourcesFit", {"containers", "resources"}},
      {"TaintToleration", {"tolerations"}},
      {"SchedulingGates", {"schedulingGates"}},
      {"Volume", {"volumes"}},
      {"DynamicResources", {"resourceClaims"}},
      {"", {"priority"}}};
  return all;
}

Value withoutField(const Value& pod, const Path& field) {
  if (field[0] != "containers") {
    Path path{"spec"};
    path.insert(path.end(), field.begin(), field.end());
    return pod.at(path).isNull() ? pod : pod.with(path, {});
  }
  return pod.with({"spec", "containers"},
                  listOf(pod["spec"]["containers"].items(),
                         [&](const Value& container) { return container.with({field[1]}, {}); }));
}

/// An edit of a template reaches every pod of its workload.
Scenario withoutField(Scenario scenario, const std::string& workload, const Path& field) {
  for (ScenarioStep& step : scenario.steps) {
    auto* change = std::get_if<Change>(&step);
    if (change == nullptr || change->verb != Change::Verb::Create ||
        change->target.kind != Kind::Pod)
      continue;
    if (const Object pod(change->body); workloadOf(&pod) == workload)
      change->body = withoutField(pod.manifest, field);
  }
  return scenario;
}

/// Looks for a field of the finding's plugin without which the scenario has no such violation. It
/// tries the pod itself first, and then the others, whose anti-affinity may be what repels it. The
/// result is the constraint whose removal is a workaround, if there is one.
const Constraint* findFieldAtFault(const Finding& finding, const SchedulerSetup& setup,
                                   Assessment& result) {
  std::vector<std::size_t> pods;
  for (std::size_t i = 0; i < finding.scenario.steps.size(); ++i) {
    const auto* change = std::get_if<Change>(&finding.scenario.steps[i]);
    if (change != nullptr && change->verb == Change::Verb::Create &&
        change->target.kind == Kind::Pod)
      pods.insert(change->target == finding.pod ? pods.begin() : pods.end(), i);
  }
  for (const std::size_t step : pods) {
    const Object pod(std::get<Change>(finding.scenario.steps[step]).body);
    if (pod.name == finding.pod) result.owners = {pod.name.text(), workloadOf(&pod)};
    for (const Constraint& one : constraints()) {
      const std::string& plugin = finding.violationId.plugin;
      if ((!plugin.empty() && plugin.find(one.plugin) == std::string::npos) ||
          withoutField(pod.manifest, one.field) == pod.manifest ||
          (pod.name != finding.pod && one.field.back() != "podAntiAffinity"))
        continue;
      const Scenario edited = withoutField(finding.scenario, workloadOf(&pod), one.field);
      if (reproduces(setup, edited, finding.violationId)) continue;
      result.field = one.field;
      result.owners = {pod.name.text(), workloadOf(&pod)};
      // Another rule of the plugin may strand the pod in the same way.
      return reproduces(setup, edited, {finding.violationId.property, plugin, "", ""}) ? nullptr
                                                                                       : &one;
    }
  }
  return nullptr;
}

/// Whether the release has none of the finding's defects, and passes its scenario.
bool isFixedIn(const ReleaseRow& row, const Finding& finding) {
  const Release release = Release::named(row.name());
  const Scenario& scenario = finding.scenario;
  try {
    return std::ranges::none_of(finding.defects,
                                [&](const auto& id) { return release.hasDefect(id); }) &&
           replay(SchedulerSetup(release, scenario.config, scenario.plugins), scenario).outcome ==
               Outcome::Pass;
  } catch (const InputError&) {
    return false;  // That release does not accept the configuration.
  }
}

/// Returns the first later patch release from which on the finding stays fixed, or an empty string.
/// A defect can go away in one release and come back in the next, so this starts at the newest.
std::string releaseWithFix(const Finding& finding, const Release& release) {
  const auto isLater = [&](const ReleaseRow& row) {
    return Version{row.minor, row.patch} > Version{release.minor(), release.row().patch};
  };
  int minor = 0;
  for (const ReleaseRow& row : releaseRows() | std::views::reverse) {
    if (!isLater(row) || !isFixedIn(row, finding)) break;
    minor = row.minor;
  }
  for (const ReleaseRow& row : patchRows()) {
    if (row.minor == minor && isLater(row) && isFixedIn(row, finding)) return row.version();
  }
  return "";
}

}  // namespace

Assessment assess(const Finding& finding, bool mayReplay) {
  Assessment result{severityOf(finding), triggerOf(finding)};
  if (finding.pod) result.owners = {finding.pod->text(), finding.workload};
  // A code host needs a place even for a finding that is about no pod.
  for (const ScenarioStep& step : finding.scenario.steps) {
    const auto* change = std::get_if<Change>(&step);
    if (!result.owners.empty() || change == nullptr || change->verb != Change::Verb::Create)
      continue;
    if (const Object pod(change->body); pod.isPending())
      result.owners = {pod.name.text(), workloadOf(&pod)};
  }
  if (!mayReplay || !finding.tracedOn) return result;
  const SchedulerSetup setup(*finding.tracedOn, finding.scenario.config, finding.scenario.plugins);
  std::vector<std::string> ways;
  const std::string fixed = finding.defects.empty() ? "" : releaseWithFix(finding, setup.release);
  // Another workload may have the same symptom through another defect.
  const std::string scope = finding.workloads.size() > 1
                                ? " (verified for " + finding.workload +
                                      "; check the others with --release " + fixed + ")"
                                : "";
  if (!fixed.empty()) ways.push_back("upgrade kube-scheduler to " + fixed + scope);
  const Constraint* constraint = findFieldAtFault(finding, setup, result);
  if (constraint != nullptr && *constraint->softening != 0) {
    ways.push_back("in the " + constraint->field.back().text() + " of " + result.owners.back() +
                   ", " + constraint->softening);
  }
  result.workaround = join(ways, "; or, ");
  return result;
}

}  // namespace schedcheck
