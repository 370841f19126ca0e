#include "cli/redaction/remote_reports.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checker/findings/reproduce.hpp"
#include "cli/report/text_format.hpp"
#include "conformance/cases/scripted_plugin.hpp"
#include "conformance/reference/replay_case.hpp"
#include "model/data/json.hpp"
#include "reference/plugins/remote_plugin.hpp"

namespace schedcheck::redaction {
namespace {

using conformance::RemotePlugins;
using Clock = search::Limits::Clock;

/// Runs a scenario and summarizes its result, so that two runs went the same way if their summaries
/// are equal. The summary is empty if the scenario no longer shows the failure that it was made
/// for.
using Experiment = std::function<std::string(const Scenario&)>;

std::string idOf(const UnreadValue& unread) {
  return unread.path + "=" + compactJson(unread.value);
}

/// The fields, as UnreadValue::field names them, that the user has asked to vary.
std::set<std::string> variedFields(const Scenario& scenario) {
  std::set<std::string> fields;
  for (const Document& plugin : scenario.plugins) {
    for (const Document& entry : plugin["vary"].list())
      fields.insert(entry["kind"].text() + " " + join(textsOf(entry["field"].value()), " "));
  }
  return fields;
}

/// Whether the value is that of a label or an annotation which a plugin's source looks up.
bool isLookedUp(const UnreadValue& unread, const Scenario& scenario) {
  for (const Document& plugin : scenario.plugins) {
    if (remoteOf(plugin) == nullptr) continue;
    for (const std::string map : {"labels", "annotations"}) {
      for (const std::string& key : textsOf(remoteOf(plugin)->constants()[map])) {
        if (unread.field.ends_with(fmt::format(" metadata {} {}", map, key))) return true;
      }
    }
  }
  return false;
}

/// Finds out by bisection which of a scenario's seemingly unread values change the result of an
/// experiment, and drops the others. That takes about k log n runs if k of n values matter.
class ReadProbe {
 public:
  ReadProbe(const Scenario& scenario, std::span<const Release> releases, Experiment experiment,
            Clock::time_point deadline)
      : whole_(scenario),
        redactor_(scenario, releases),
        experiment_(std::move(experiment)),
        deadline_(deadline) {}

  /// Returns the redacted scenario, and marks the values that it keeps as read. Values that could
  /// not be tested, as after the deadline, are dropped too, unless the plugin's source names them.
  Scenario run(UnreadTexts& unread) {
    Scenario copy = whole_;
    redactor_.redact(copy, [&](const UnreadValue& one) {
      if (kept_.insert(idOf(one)).second) values_.push_back(one);
      return true;
    });
    if (!values_.empty() && Clock::now() < deadline_) wanted_ = resultOf(whole_);
    std::vector<UnreadValue> suspects = values_;
    std::erase_if(suspects, [varied = variedFields(whole_)](const UnreadValue& one) {
      return varied.contains(one.field);
    });
    dropIfUnread(suspects);
    Scenario scenario = candidate();
    replaceCopies(scenario, unread);
    return scenario;
  }

  /// False if some value was dropped without an experiment to show that it does not matter.
  bool isVerified() const { return isVerified_; }

  std::string resultOf(const Scenario& scenario) const {
    try {
      return experiment_(scenario);
    } catch (const InputError&) {
      return "";
    } catch (const RemoteLost&) {
      return "";
    }
  }

 private:
  /// The scenario with only those unread values that are in `kept_`.
  Scenario candidate() {
    Scenario scenario = whole_;
    redactor_.redact(scenario, [&](const UnreadValue& one) { return kept_.contains(idOf(one)); });
    if (!scenario.config.body.isNull())
      scenario.config = configOf(scenario.config.body, scenario.config);
    return scenario;
  }

  bool canTest() const { return !wanted_.empty() && Clock::now() < deadline_; }

  /// Whether the scenario has the same result as the unredacted one. If that cannot be tested, it
  /// is accepted, since hiding a secret matters more than a scenario that replays.
  bool accepts(const Scenario& scenario) {
    if (canTest()) return resultOf(scenario) == wanted_;
    isVerified_ = false;
    return true;
  }

  void dropIfUnread(std::span<const UnreadValue> some) {
    if (some.empty()) return;
    for (const UnreadValue& one : some) {
      if (canTest() || !isLookedUp(one, whole_)) kept_.erase(idOf(one));
    }
    if (accepts(candidate())) return;
    for (const UnreadValue& one : some) kept_.insert(idOf(one));
    if (some.size() == 1) return;
    dropIfUnread(some.first(some.size() / 2));
    dropIfUnread(some.subspan(some.size() / 2));
  }

  /// A derived change may copy an unread value of the input into a field that is read, where it
  /// would survive redaction. This replaces each such copy with "redacted", unless that changes the
  /// result.
  void replaceCopies(Scenario& scenario, UnreadTexts& unread) {
    for (const UnreadValue& one : values_) {
      if (kept_.contains(idOf(one)) && unread.isOriginal(one))
        unread.markRead(textOf(one.value).text());
    }
    std::set<Symbol> copies;
    for (const Change& change : changesIn(scenario)) collectCopies(change.body, unread, copies);
    for (const Symbol text : copies) {
      const auto hide = [&](const std::string& one) {
        return one == text.text() ? "redacted" : one;
      };
      Scenario other = scenario;
      for (ScenarioStep& step : other.steps) {
        if (auto* change = std::get_if<Change>(&step))
          change->body = transformStrings(change->body, hide);
      }
      if (accepts(other)) {
        scenario = std::move(other);
      } else {
        unread.markRead(text.text());
      }
    }
  }

  /// Collects the unread strings in the object's labels and annotations, and in the values that
  /// were kept. A derived change puts a copy nowhere else, since other fields accept only certain
  /// strings.
  void collectCopies(const Value& body, const UnreadTexts& unread, std::set<Symbol>& copies) const {
    const std::function<void(const Value&)> collect = [&](const Value& value) {
      if (value.shape() == Value::Shape::String && unread.contains(value.text()))
        copies.insert(value.symbol());
      for (const Value& item : value.items()) collect(item);
    };
    for (const Symbol map : {"labels", "annotations"}) collect(body["metadata"][map]);
    for (const UnreadValue& one : values_) {
      if (kept_.contains(idOf(one))) collect(one.value);
    }
  }

  const Scenario& whole_;
  Redactor redactor_;
  Experiment experiment_;
  Clock::time_point deadline_;
  /// The values of the scenario that no plugin file reads.
  std::vector<UnreadValue> values_;
  /// The ids of the values that have not been dropped so far.
  std::set<std::string> kept_;
  /// The result of the experiment on the unredacted scenario, or empty if there is none.
  std::string wanted_;
  bool isVerified_ = true;
};

/// The start of a message, up to the first address or printed object. A panic may contain those,
/// and they differ from one run to the next.
std::string stablePrefixOf(const std::string& summary) {
  return summary.substr(0, std::min(summary.find_first_of("{[&"), summary.find("0x")));
}

/// An experiment whose result is the plugin's contract violation, such as a panic, if it recurs.
Experiment contractExperiment(const Finding& finding, const Release& release,
                              const RemotePlugins& remote) {
  return [&](const Scenario& scenario) {
    remote.restartIfLost();
    conformance::replayCase(release, scenario, remote);
    for (const Document& plugin : scenario.plugins) {
      if (remoteOf(plugin) == nullptr || plugin["name"].text() != finding.violationId.plugin)
        continue;
      for (const ContractViolation& breach : remoteOf(plugin)->diagnostics().violations) {
        if (breach.rule == finding.violationId.rule) return stablePrefixOf(breach.summary);
      }
    }
    return std::string();
  };
}

/// An experiment whose result is the finding's property violation, if it recurs. Each run that
/// reaches the violation stores its trace in `steps`.
Experiment propertyExperiment(const Finding& finding, const Release& release,
                              const RemotePlugins& remote, std::vector<TraceLine>& steps) {
  return [&](const Scenario& scenario) {
    remote.restartIfLost();
    return remote.untilTraitsAreKnown([&]() -> std::string {
      const SchedulerSetup setup(release, scenario.config, scenario.plugins);
      const Reproduction run(setup, scenario, finding.violationId);
      if (!run.found()) return "";
      steps = describeTrace(run.testbed(), run.trace());
      const ReplayResult result = replay(setup, scenario);
      return summarize(run.testbed().revisions, run.violation()) + nameOf(result.outcome) +
             (result.certain ? " always" : "");
    });
  };
}

void redactTrace(std::vector<TraceLine>& steps, const UnreadTexts& unread) {
  for (TraceLine& line : steps) line.step = unread.withoutQuoted(line.step);
}

/// Redacts the finding's scenario. Returns whether the result was verified to reproduce the
/// finding.
bool redactFinding(Finding& finding, UnreadTexts& unread, const Release& release,
                   const RemotePlugins& remote, Clock::time_point deadline) {
  const bool breaksContract =
      finding.violationId.property == Property::PluginBehaves && finding.trace.empty();
  std::vector<TraceLine> steps;
  const Experiment experiment = breaksContract
                                    ? contractExperiment(finding, release, remote)
                                    : propertyExperiment(finding, release, remote, steps);
  const Scenario whole = finding.scenario;
  ReadProbe probe(whole, {&release, 1}, experiment, deadline);
  finding.scenario = probe.run(unread);
  if (breaksContract) {
    for (const Change& change : changesIn(finding.scenario))
      finding.detail += compactJson(toValue(change)) + "\n";
  } else if (probe.isVerified() && toValue(finding.scenario) != toValue(whole)) {
    if (!probe.resultOf(finding.scenario).empty()) finding.trace = steps;
  }
  return probe.isVerified();
}

const Release& releaseNamed(std::span<const Release> releases, const std::string& name) {
  const auto release = std::ranges::find(releases, name, &Release::name);
  return release == releases.end() ? releases.back() : *release;
}

}  // namespace

void redactReport(CheckReport& report, UnreadTexts unread, std::span<const Release> releases,
                  const RemotePlugins& remote, const search::Limits& limits) {
  const Clock::time_point deadline = withGrace(limits).deadline;
  for (Finding& finding : findingsAndNotes(report)) {
    const Release release = finding.tracedOn.value_or(releaseNamed(releases, finding.release));
    if (!redactFinding(finding, unread, release, remote, deadline))
      report.limit({{Limitation::Kind::UnverifiedRedaction, finding.scenario.name}});
  }
  // The texts come second, since the probe of any finding can show that a value is read.
  for (Finding& finding : findingsAndNotes(report)) {
    redactTrace(finding.trace, unread);
    for (std::string* text : {&finding.summary, &finding.scenario.description, &finding.detail})
      *text = unread.withoutAny(*text);
  }
  for (std::string& change : report.changes) change = unread.withoutQuoted(change);
  for (Limitation& limitation : report.limitations) {
    for (std::string& detail : limitation.details) detail = unread.withoutAny(detail);
  }
}

void redactReport(ReplayResult& result, const Scenario& scenario, std::span<const Release> releases,
                  const RemotePlugins& remote) {
  UnreadTexts unread(worldOf(scenario), scenario.plugins, releases);
  const Release& release = releaseNamed(releases, result.release);
  const Experiment experiment = [&](const Scenario& candidate) {
    remote.restartIfLost();
    const ReplayResult run = conformance::replayCase(release, candidate, remote);
    std::string text = nameOf(run.outcome) + stablePrefixOf(run.reason);
    for (const TraceLine& line : run.trace) text += "\n" + join(line.effects);
    return text;
  };
  const bool showsUnread = unread.withoutAny(result.reason) != result.reason ||
                           std::ranges::any_of(result.trace, [&](const TraceLine& line) {
                             return unread.withoutQuoted(line.step) != line.step;
                           });
  if (!showsUnread) return;
  ReadProbe(scenario, releases, experiment, withGrace({Clock::now()}).deadline).run(unread);
  redactTrace(result.trace, unread);
  result.reason = unread.withoutAny(result.reason);
}

void redactReport(conformance::CaseResult& result) {
  const Release release = Release::named(defaultRelease());
  const UnreadTexts unread(worldOf(result.scenario), conformance::pluginFilesOf(result.scenario),
                           {&release, 1});
  redactTrace(result.trace, unread);
  result.reason = unread.withoutAny(result.reason);
  result.log = unread.withoutAny(result.log);
  for (auto& [companion, log] : result.companionLogs) log = unread.withoutAny(log);
}

}  // namespace schedcheck::redaction
