#include "conformance/differential/drift.hpp"

#include <algorithm>

#include "checker/findings/plugin_contract.hpp"
#include "checker/replay/trace_to_scenario.hpp"
#include "conformance/differential/drift_cases.hpp"
#include "reference/plugins/plugin_file.hpp"

namespace schedcheck::conformance {
namespace {

/// A plugin's answers in one case, as lines of text that can be compared and shown.
struct Answers {
  std::vector<std::string> lines;
  bool rejects = false;
  bool queues = false;
  bool skips = false;

  void add(const std::string& call, Code code) {
    lines.push_back(call + " is " + nameOf(code));
    rejects = rejects || isRejection(code);
  }
};

/// NodeResourcesFit registers for DeviceClass only for the extended resources of devices. Those are
/// not modelled, and a pod that requests one never gets the verdict `holds`.
bool isCompared(const Plugin& plugin, ClusterEvent event) {
  return event.kind != Kind::DeviceClass || plugin.name() != "NodeResourcesFit";
}

void addFiltering(const Plugin& plugin, const DriftCase& driftCase, Answers& answers) {
  const Snapshot cluster = snapshotOf(driftCase.objects);
  const auto cycle = plugin.beginCycle(driftCase.pod, cluster);
  if (plugin.implements(ExtensionPoint::PreEnqueue))
    answers.add("PreEnqueue", cycle->run(ExtensionPoint::PreEnqueue, {}).code);
  if (!plugin.implements(ExtensionPoint::Filter)) return;
  auto [status, nodes] =
      plugin.implements(ExtensionPoint::PreFilter) ? cycle->preFilter() : PreFilterResult{};
  answers.add("PreFilter", status.code);
  if (!status.ok()) return;
  const std::set<Symbol> allowed =
      nodes ? std::set(nodes->begin(), nodes->end()) : std::set<Symbol>();
  answers.lines.emplace_back(nodes ? "the node set is" : "there is no node set");
  for (const Symbol name : allowed) answers.lines.back() += " " + name.text();
  for (const Value& node : cluster.all(Kind::Node).items()) {
    const std::string call = "Filter on " + nameOf(node).text();
    if (nodes && !allowed.contains(nameOf(node))) continue;
    answers.add(call, cycle->run(ExtensionPoint::Filter, node).code);
    std::vector<const Object*> added;
    if (driftCase.nominatedPod && driftCase.nominatedPod->node == nameOf(node))
      added.push_back(&*driftCase.nominatedPod);
    const auto removed = objectsWhere(driftCase.objects, [&](const Object& other) {
      return other.name == driftCase.victim && other.node == nameOf(node);
    });
    if (added.empty() && removed.empty()) continue;
    const Snapshot altered = cluster.withPods(added, removed);
    answers.add(call + (added.empty() ? "" : " with " + added[0]->name.text()) +
                    (removed.empty() ? "" : " without " + removed[0]->name.text()),
                plugin.beginCycle(driftCase.pod, altered)->run(ExtensionPoint::Filter, node).code);
  }
}

Answers answersOf(const Plugin& plugin, const DriftCase& driftCase) {
  Answers answers;
  addFiltering(plugin, driftCase, answers);
  const auto& registrations = plugin.registrations();
  const auto listed = objectsWhere(driftCase.objects, [](const Object& object) {
    return !object.is(Kind::Pod) && !object.is(Kind::Node);
  });
  for (const ClusterEvent event : driftCase.events) {
    if (!isCompared(plugin, event)) continue;
    bool queues = false;
    for (std::size_t i = 0; i < registrations.size(); ++i) {
      if (!registrations[i].event.matches(event)) continue;
      const bool asked = registrations[i].hasFunction;
      const bool answer = !asked || plugin.hint(i, driftCase.pod, driftCase.before, driftCase.after,
                                                Snapshot(listed));
      (answer ? answers.queues : answers.skips) |= asked;
      queues = queues || answer;
    }
    answers.lines.push_back(event.text() +
                            (queues ? " queues the pod" : " does not queue the pod"));
  }
  return answers;
}

/// Says for each event that the scheduler can emit whether and how the plugin registers for it.
std::vector<std::string> registrationsOf(const Plugin& plugin) {
  std::vector<std::string> lines;
  for (const ClusterEvent event : deliverableEvents()) {
    if (!isCompared(plugin, event)) continue;
    const char* how = " is not registered";
    for (const Registration& registration : plugin.registrations()) {
      if (!registration.event.matches(event)) continue;
      how = registration.hasFunction ? " has a hint" : " is registered without a hint";
      if (!registration.hasFunction) break;
    }
    lines.push_back(event.text() + how);
  }
  return lines;
}

std::string differenceOf(const std::vector<std::string>& file,
                         const std::vector<std::string>& real) {
  const auto [ours, theirs] = std::ranges::mismatch(file, real);
  if (ours == file.end() && theirs == real.end()) return "";
  return "by the file " + (ours == file.end() ? "nothing more is called" : *ours) +
         "; by the real plugin " + (theirs == real.end() ? "nothing more is called" : *theirs);
}

/// A plugin file and the real plugin, loaded with the same arguments.
struct PluginPair {
  PluginPtr file;
  PluginPtr real;

  /// A file makes no claim about what it lists as unsupported, since no run with that can hold.
  std::string differenceIn(const DriftCase& driftCase) const {
    if (!file->unsupported(driftCase.pod, snapshotOf(driftCase.objects)).empty()) return "";
    return differenceOf(answersOf(*file, driftCase).lines, answersOf(*real, driftCase).lines);
  }

  /// Counts the case if both agree. Otherwise it drops each object that the difference does not
  /// need, and records the failure.
  void compare(DriftCase driftCase, const SchedulerConfig& config, Drift& result) const {
    const Answers answers = answersOf(*real, driftCase);
    if (answersOf(*file, driftCase).lines == answers.lines) {
      ++result.cases;
      result.rejections += answers.rejects ? 1U : 0U;
      result.queues += answers.queues ? 1U : 0U;
      result.skips += answers.skips ? 1U : 0U;
      return;
    }
    if (differenceIn(driftCase).empty()) return;
    for (auto at = std::ssize(driftCase.objects); at-- > 0;) {
      DriftCase smaller = driftCase;
      smaller.objects.erase(smaller.objects.begin() + at);
      if (!differenceIn(smaller).empty()) driftCase = std::move(smaller);
    }
    std::vector<Value> manifests{driftCase.pod.manifest};
    for (const Object& object : driftCase.objects) manifests.push_back(object.manifest);
    if (driftCase.nominatedPod)
      manifests.push_back(driftCase.nominatedPod->with({"spec", "nodeName"}, {}).manifest);
    result.outcome = Outcome::Fail;
    result.reason = "for " + driftCase.pod.name.text() + ", " + differenceIn(driftCase);
    Scenario& scenario =
        result.scenario.emplace(scenarioOf(manifests, driftCase.before, driftCase.after));
    scenario.name = "drift-" + result.plugin;
    scenario.description = result.reason;
    scenario.config = config;
  }
};

PluginPair pairOf(const Document& remote, const SchedulerConfig& config,
                  const DriftOptions& options) {
  const std::string& name = remote["name"].text();
  auto arguments = config.profiles.front().arguments;
  PluginPtr file = loadInTreePlugin(name, arguments[name], options.release);
  for (const Document& own : options.files) {
    if (own.textOr("name") == name) file = loadPlugin(own, arguments[name], options.release);
  }
  if (!file)
    throw InputError("there is no file to compare " + name + " with; give one by --plugin");
  return {file, loadPlugin(remote, arguments[name], options.release)};
}

/// Makes the result inconclusive if the real plugin has panicked or done something that the search
/// cannot follow, since its answers then prove nothing.
void applyDiagnostics(const Document& remote, Drift& result) {
  const PluginDiagnostics diagnostics = remoteOf(remote)->diagnostics();
  std::vector<std::string> problems = diagnostics.unmodelled;
  for (const ContractViolation& violation : diagnostics.violations) {
    if (violation.rule == "panic") problems.push_back(violation.summary);
  }
  if (problems.empty()) return;
  result.outcome = Outcome::Inconclusive;
  result.reason = problems.front();
}

void run(const RemotePlugins& remote, const std::vector<Document>& plugins,
         const DriftOptions& options, std::vector<Drift>& results) {
  // A difference in the registrations has no scenario, so the cases go on until one shows it.
  const auto isOpen = [](const Drift& result) {
    return result.outcome != Outcome::Inconclusive && !result.scenario;
  };
  for (std::size_t index = 0, done = 0;
       done < options.cases && std::ranges::any_of(results, isOpen); ++index) {
    remote.clearCache();
    auto [config, cases] = driftCases(options.release, options.seed, index);
    cases.resize(std::min(cases.size(), options.cases - done));
    for (std::size_t i = 0; i < plugins.size(); ++i) {
      if (!isOpen(results[i])) continue;
      const PluginPair pair = pairOf(plugins[i], config, options);
      for (const DriftCase& driftCase : cases) {
        if (isOpen(results[i])) pair.compare(driftCase, config, results[i]);
      }
      if (std::string reason =
              differenceOf(registrationsOf(*pair.file), registrationsOf(*pair.real));
          !reason.empty()) {
        results[i].outcome = Outcome::Fail;
        results[i].reason = std::move(reason);
      }
      applyDiagnostics(plugins[i], results[i]);
    }
    done += cases.size();
    if (options.onProgress) options.onProgress(done);
  }
}

}  // namespace

Verdict DriftReport::verdict() const {
  if (std::ranges::count(results, Outcome::Fail, &Drift::outcome) > 0) return Verdict::Violated;
  return std::ranges::count(results, Outcome::Inconclusive, &Drift::outcome) > 0
             ? Verdict::Inconclusive
             : Verdict::Holds;
}

DriftReport drift(const RemotePlugins& remote, const DriftOptions& options) {
  const auto started = search::Limits::Clock::now();
  DriftReport report{options.release.name(), options.seed, {}};
  const std::vector<Document> plugins = remote.declare({});
  remote.setRepeatRequests(false);
  bool isLost = false;
  try {
    remote.untilTraitsAreKnown([&] {
      report.results.clear();
      for (const Document& plugin : plugins) report.results.push_back({plugin["name"].text()});
      run(remote, plugins, options, report.results);
    });
  } catch (const RemoteLost&) {
    isLost = true;
  }
  // Agreement is vacuous for a plugin with hints unless some case had a rejection and some case
  // called a hint.
  for (std::size_t i = 0; i < plugins.size(); ++i) {
    Drift& result = report.results[i];
    const bool hasHints = std::ranges::any_of(pairOf(plugins[i], {}, options).real->registrations(),
                                              &Registration::hasFunction);
    if (result.outcome != Outcome::Pass ||
        (!isLost && (!hasHints || (result.rejections > 0 && result.queues + result.skips > 0))))
      continue;
    result.outcome = Outcome::Inconclusive;
    result.reason = isLost ? "the adapter is no longer running"
                           : "no case had a rejection, or none called a hint";
    applyDiagnostics(plugins[i], result);
  }
  report.seconds = search::secondsSince(started);
  return report;
}

}  // namespace schedcheck::conformance
