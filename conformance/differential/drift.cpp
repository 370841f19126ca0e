#include "conformance/differential/drift.hpp"

#include <algorithm>

#include "checker/findings/plugin_contract.hpp"
#include "checker/replay/trace_to_scenario.hpp"
#include "conformance/differential/drift_cases.hpp"
#include "reference/plugins/plugin_file.hpp"

namespace schedcheck::conformance {
namespace {

/// What a plugin says in one case, as sentences that can be compared and shown.
struct Testimony {
  std::vector<std::string> lines;
  bool rejects = false;
  bool queues = false;
  bool skips = false;

  void add(const std::string& call, Code code) {
    lines.push_back(call + " is " + nameOf(code));
    rejects = rejects || isRejection(code);
  }
};

void addFiltering(const Plugin& plugin, const DriftCase& one, Testimony& said) {
  const Snapshot cluster = snapshotOf(one.objects);
  const auto judge = plugin.beginCycle(one.pod, cluster);
  if (plugin.implements(ExtensionPoint::PreEnqueue))
    said.add("PreEnqueue", judge->run(ExtensionPoint::PreEnqueue, {}).code);
  if (!plugin.implements(ExtensionPoint::Filter)) return;
  auto [status, nodes] =
      plugin.implements(ExtensionPoint::PreFilter) ? judge->preFilter() : PreFilterResult{};
  said.add("PreFilter", status.code);
  if (!status.ok()) return;
  const std::set<Symbol> allowed =
      nodes ? std::set(nodes->begin(), nodes->end()) : std::set<Symbol>();
  said.lines.emplace_back(nodes ? "the node set is" : "there is no node set");
  for (const Symbol name : allowed) said.lines.back() += " " + name.text();
  for (const Value& node : cluster.all(Kind::Node).items()) {
    const std::string call = "Filter on " + nameOf(node).text();
    if (nodes && !allowed.contains(nameOf(node))) continue;
    said.add(call, judge->run(ExtensionPoint::Filter, node).code);
    std::vector<const Object*> added;
    std::vector<const Object*> removed;
    if (one.nominee && one.nominee->node == nameOf(node)) added.push_back(&*one.nominee);
    for (const Object& other : one.objects) {
      if (other.name == one.victim && other.node == nameOf(node)) removed.push_back(&other);
    }
    if (added.empty() && removed.empty()) continue;
    const Snapshot altered = cluster.altered(added, removed);
    said.add(call + (added.empty() ? "" : " with " + added[0]->name.text()) +
                 (removed.empty() ? "" : " without " + removed[0]->name.text()),
             plugin.beginCycle(one.pod, altered)->run(ExtensionPoint::Filter, node).code);
  }
}

Testimony testimonyOf(const Plugin& plugin, const DriftCase& one) {
  Testimony said;
  addFiltering(plugin, one, said);
  const auto& registrations = plugin.registrations();
  for (const ClusterEvent event : one.events) {
    std::vector<const Object*> listed;
    for (const Object& object : one.objects) {
      if (!object.is(Kind::Pod) && !object.is(Kind::Node)) listed.push_back(&object);
    }
    bool queues = false;
    for (std::size_t i = 0; i < registrations.size(); ++i) {
      if (!registrations[i].event.matches(event)) continue;
      const bool asked = registrations[i].hasFunction;
      const bool answer =
          !asked || plugin.hint(i, one.pod, one.before, one.after, Snapshot(listed));
      (answer ? said.queues : said.skips) |= asked;
      queues = queues || answer;
    }
    said.lines.push_back(event.text() + (queues ? " queues the pod" : " does not queue the pod"));
  }
  return said;
}

/// A line for each event that a scheduler can send.
std::vector<std::string> registrationsOf(const Plugin& plugin) {
  std::vector<std::string> lines;
  for (const ClusterEvent event : deliverableEvents()) {
    const char* how = " is not registered";
    for (const Registration& one : plugin.registrations()) {
      if (!one.event.matches(event)) continue;
      how = one.hasFunction ? " has a hint" : " is registered without a hint";
      if (!one.hasFunction) break;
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

/// A file and the real plugin, with the same arguments.
struct Pair {
  PluginPtr file;
  PluginPtr real;

  std::string differenceIn(const DriftCase& one) const {
    return differenceOf(testimonyOf(*file, one).lines, testimonyOf(*real, one).lines);
  }

  void compare(DriftCase one, const SchedulerConfig& config, Drift& result) const {
    const Testimony said = testimonyOf(*real, one);
    if (testimonyOf(*file, one).lines == said.lines) {
      ++result.cases;
      result.rejections += said.rejects ? 1U : 0U;
      result.queues += said.queues ? 1U : 0U;
      result.skips += said.skips ? 1U : 0U;
      return;
    }
    for (auto at = std::ssize(one.objects); at-- > 0;) {
      DriftCase smaller = one;
      smaller.objects.erase(smaller.objects.begin() + at);
      if (!differenceIn(smaller).empty()) one = std::move(smaller);
    }
    std::vector<Value> manifests{one.pod.manifest};
    for (const Object& object : one.objects) manifests.push_back(object.manifest);
    if (one.nominee) manifests.push_back(one.nominee->with({"spec", "nodeName"}, {}).manifest);
    result.outcome = Outcome::Fail;
    result.reason = "for " + one.pod.name.text() + ", " + differenceIn(one);
    Scenario& scenario = result.scenario.emplace(scenarioOf(manifests, one.before, one.after));
    scenario.name = "drift-" + result.plugin;
    scenario.description = result.reason;
    scenario.config = config;
  }
};

Pair pairOf(const Document& remote, const SchedulerConfig& config, const DriftOptions& options) {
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

/// A real plugin that panics or breaks down has not been compared.
void takeConduct(const Document& remote, Drift& result) {
  const PluginDiagnostics conduct = remoteOf(remote)->conduct();
  std::vector<std::string> troubles = conduct.unfollowed;
  for (const ContractViolation& incident : conduct.incidents) {
    if (incident.rule == "panic") troubles.push_back(incident.summary);
  }
  if (troubles.empty()) return;
  result.outcome = Outcome::Inconclusive;
  result.reason = troubles.front();
}

void run(const RemotePlugins& remote, const std::vector<Document>& plugins,
         const DriftOptions& options, std::vector<Drift>& results) {
  const auto isOpen = [](const Drift& result) { return result.outcome == Outcome::Pass; };
  for (std::size_t index = 0, done = 0;
       done < options.cases && std::ranges::any_of(results, isOpen); ++index) {
    remote.forget();
    auto [config, cases] = driftCases(options.release, options.seed, index);
    cases.resize(std::min(cases.size(), options.cases - done));
    for (std::size_t i = 0; i < plugins.size(); ++i) {
      if (!isOpen(results[i])) continue;
      const Pair pair = pairOf(plugins[i], config, options);
      results[i].reason = differenceOf(registrationsOf(*pair.file), registrationsOf(*pair.real));
      if (!results[i].reason.empty()) results[i].outcome = Outcome::Fail;
      for (const DriftCase& one : cases) {
        if (isOpen(results[i])) pair.compare(one, config, results[i]);
      }
      takeConduct(plugins[i], results[i]);
    }
    done += cases.size();
    if (options.onProgress) options.onProgress(done);
  }
}

}  // namespace

Conclusion DriftReport::conclusion() const {
  if (std::ranges::count(results, Outcome::Fail, &Drift::outcome) > 0) return Conclusion::Violated;
  return std::ranges::count(results, Outcome::Inconclusive, &Drift::outcome) > 0
             ? Conclusion::Inconclusive
             : Conclusion::Holds;
}

DriftReport drift(const RemotePlugins& remote, const DriftOptions& options) {
  const auto started = search::Limits::Clock::now();
  DriftReport report{options.release.name(), options.seed, {}};
  const std::vector<Document> plugins = remote.declare({});
  remote.repeatQuestions(false);
  bool isLost = false;
  try {
    remote.untilHabitsAreKnown([&] {
      report.results.clear();
      for (const Document& plugin : plugins) report.results.push_back({plugin["name"].text()});
      run(remote, plugins, options, report.results);
    });
  } catch (const RemoteLost&) {
    isLost = true;
  }
  for (std::size_t i = 0; i < plugins.size(); ++i) {
    Drift& result = report.results[i];
    const bool hasHints = std::ranges::any_of(pairOf(plugins[i], {}, options).real->registrations(),
                                              &Registration::hasFunction);
    if (result.outcome != Outcome::Pass ||
        (!isLost && (!hasHints || (result.rejections > 0 && result.queues + result.skips > 0))))
      continue;
    result.outcome = Outcome::Inconclusive;
    result.reason =
        isLost ? "the adapter has gone" : "no case had a rejection, or none called a hint";
    takeConduct(plugins[i], result);
  }
  report.seconds = search::secondsSince(started);
  return report;
}

}  // namespace schedcheck::conformance
