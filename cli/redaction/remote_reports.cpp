#include "cli/redaction/remote_reports.hpp"

#include <algorithm>

#include "checker/findings/reproduce.hpp"
#include "conformance/cases/scripted_plugin.hpp"
#include "conformance/reference/replay_case.hpp"
#include "model/data/json.hpp"
#include "reference/plugins/remote_plugin.hpp"

namespace schedcheck::redaction {
namespace {

using conformance::RemotePlugins;
using Clock = search::Limits::Clock;

/// What becomes of a scenario, as a text that two runs share if they went the same way. It is empty
/// if the scenario does not show what it was made to show.
using Experiment = std::function<std::string(const Scenario&)>;

std::string idOf(const UnreadValue& unread) {
  return unread.place + "=" + compactJson(unread.value);
}

Value withTextReplaced(const Value& value, Symbol text) {
  if (value.shape() == Value::Shape::String && value.symbol() == text) return "redacted";
  if (value.isList())
    return listOf(value.items(), [&](const Value& item) { return withTextReplaced(item, text); });
  Value::Entries entries = value.entries();
  for (auto& [key, item] : entries) item = withTextReplaced(item, text);
  return value.isMap() ? Value::map(std::move(entries)) : value;
}

/// Finds by bisection the unread values without which an experiment has another result. It takes
/// about k log n runs for k of n values.
class ReadProbe {
 public:
  ReadProbe(const Scenario& scenario, std::span<const Release> releases, Experiment experiment,
            Clock::time_point deadline)
      : whole_(scenario),
        redactor_(scenario, releases),
        experiment_(std::move(experiment)),
        deadline_(deadline) {}

  /// Values that could not be tried are dropped too.
  Scenario run(const UnreadTexts& unread) {
    Scenario copy = whole_;
    redactor_.redact(copy, [&](const UnreadValue& one) {
      if (kept_.insert(idOf(one)).second) values_.push_back(one);
      return true;
    });
    if (!values_.empty() && Clock::now() < deadline_) wanted_ = resultOf(whole_);
    dropIfUnread(values_);
    Scenario scenario = candidate();
    replaceCopies(scenario, unread);
    return scenario;
  }

  /// The texts of the values that have stayed.
  const std::set<std::string>& readTexts() const { return read_; }
  /// False if a value was dropped on trust.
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
  Scenario candidate() {
    Scenario scenario = whole_;
    redactor_.redact(scenario, [&](const UnreadValue& one) { return kept_.contains(idOf(one)); });
    if (!scenario.config.body.isNull()) scenario.config = configOf(scenario.config.body);
    return scenario;
  }

  bool accepts(const Scenario& scenario) {
    if (!wanted_.empty() && Clock::now() < deadline_) return resultOf(scenario) == wanted_;
    isVerified_ = false;
    return true;
  }

  void dropIfUnread(std::span<const UnreadValue> some) {
    if (some.empty()) return;
    for (const UnreadValue& one : some) kept_.erase(idOf(one));
    if (accepts(candidate())) return;
    for (const UnreadValue& one : some) kept_.insert(idOf(one));
    if (some.size() == 1) return;
    dropIfUnread(some.first(some.size() / 2));
    dropIfUnread(some.subspan(some.size() / 2));
  }

  /// A derived change tries the texts of the input in other fields. Such a copy stays only if no
  /// other text would do.
  void replaceCopies(Scenario& scenario, const UnreadTexts& unread) {
    for (const UnreadValue& one : values_) {
      if (kept_.contains(idOf(one)) && unread.isOriginal(one))
        read_.insert(textOf(one.value).text());
    }
    std::set<Symbol> copies;
    for (const Change& change : worldOf(scenario).changes.value_or(std::vector<Change>()))
      collectCopies(change.body, unread, copies);
    for (const Symbol text : copies) {
      Scenario other = scenario;
      for (ScenarioStep& step : other.steps) {
        if (auto* change = std::get_if<Change>(&step))
          change->body = withTextReplaced(change->body, text);
      }
      if (accepts(other)) {
        scenario = std::move(other);
      } else {
        read_.insert(text.text());
      }
    }
  }

  /// A copy goes into a label, an annotation or a custom resource, never into a field that takes
  /// only some texts.
  void collectCopies(const Value& body, const UnreadTexts& unread, std::set<Symbol>& copies) const {
    const std::function<void(const Value&)> collect = [&](const Value& value) {
      if (value.shape() == Value::Shape::String && unread.contains(value.text()) &&
          !read_.contains(value.text()))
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
  std::vector<UnreadValue> values_;
  std::set<std::string> kept_;
  std::set<std::string> read_;
  std::string wanted_;
  bool isVerified_ = true;
};

/// A panic may print an address or a whole object, which differ from one run to the next.
std::string openingOf(const std::string& summary) {
  return summary.substr(0, std::min(summary.find_first_of("{[&"), summary.find("0x")));
}

Experiment misconductOf(const Finding& finding, const Release& release,
                        const RemotePlugins& remote) {
  return [&](const Scenario& scenario) {
    remote.revive();
    conformance::replayCase(release, scenario, remote);
    for (const Document& plugin : scenario.plugins) {
      if (remoteOf(plugin) == nullptr || plugin["name"].text() != finding.diagnosis.plugin)
        continue;
      for (const ContractViolation& incident : remoteOf(plugin)->conduct().incidents) {
        if (incident.rule == finding.diagnosis.rule) return openingOf(incident.summary);
      }
    }
    return std::string();
  };
}

/// `story` receives that of each run that comes to the violation.
Experiment violationOf(const Finding& finding, const Release& release, const RemotePlugins& remote,
                       std::vector<TraceLine>& story) {
  return [&](const Scenario& scenario) {
    remote.revive();
    return remote.untilHabitsAreKnown([&]() -> std::string {
      const SchedulerSetup setup(release, scenario.config, scenario.plugins);
      const Reproduction run(setup, scenario, finding.diagnosis);
      if (!run.found()) return "";
      story = tell(run.testbed(), run.execution());
      const ReplayResult result = replay(setup, scenario);
      return summarize(run.testbed().revisions, run.violation()) + nameOf(result.outcome) +
             (result.certain ? " always" : "");
    });
  };
}

void redactStory(std::vector<TraceLine>& story, const UnreadTexts& unread) {
  for (TraceLine& line : story) line.step = unread.withoutQuoted(line.step);
}

/// Returns whether the scenario is known to show the finding still.
bool redactFinding(Finding& finding, UnreadTexts& unread, const Release& release,
                   const RemotePlugins& remote, Clock::time_point deadline) {
  const bool isMisconduct = finding.diagnosis.property == Property::PluginBehaves;
  std::vector<TraceLine> story;
  const Experiment experiment = isMisconduct ? misconductOf(finding, release, remote)
                                             : violationOf(finding, release, remote, story);
  const Scenario whole = finding.scenario;
  ReadProbe probe(whole, {&release, 1}, experiment, deadline);
  finding.scenario = probe.run(unread);
  for (const std::string& text : probe.readTexts()) unread.release(text);
  if (isMisconduct) {
    for (const Change& change : worldOf(finding.scenario).changes.value_or(std::vector<Change>()))
      finding.detail += compactJson(toValue(change)) + "\n";
  } else if (probe.isVerified() && toValue(finding.scenario) != toValue(whole)) {
    if (!probe.resultOf(finding.scenario).empty()) finding.story = story;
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
  for (auto* some : {&report.findings, &report.notes}) {
    for (Finding& finding : *some) {
      const Release release = finding.toldOn.value_or(releaseNamed(releases, finding.release));
      if (redactFinding(finding, unread, release, remote, deadline)) continue;
      report.limit({{Limitation::Kind::UnverifiedRedaction, finding.scenario.name}});
    }
  }
  for (auto* some : {&report.findings, &report.notes}) {
    for (Finding& finding : *some) {
      redactStory(finding.story, unread);
      for (std::string* text : {&finding.summary, &finding.scenario.description, &finding.detail})
        *text = unread.withoutAny(*text);
    }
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
    remote.revive();
    const ReplayResult run = conformance::replayCase(release, candidate, remote);
    std::string text = nameOf(run.outcome) + openingOf(run.reason);
    for (const TraceLine& line : run.story) text += "\n" + join(line.effects);
    return text;
  };
  const bool showsUnread = unread.withoutAny(result.reason) != result.reason ||
                           std::ranges::any_of(result.story, [&](const TraceLine& line) {
                             return unread.withoutQuoted(line.step) != line.step;
                           });
  if (!showsUnread) return;
  ReadProbe probe(scenario, releases, experiment, withGrace({Clock::now()}).deadline);
  probe.run(unread);
  for (const std::string& text : probe.readTexts()) unread.release(text);
  redactStory(result.story, unread);
  result.reason = unread.withoutAny(result.reason);
}

void redactReport(conformance::CaseResult& result) {
  const Release release = Release::named(defaultRelease);
  const UnreadTexts unread(worldOf(result.scenario), conformance::pluginFilesOf(result.scenario),
                           {&release, 1});
  redactStory(result.story, unread);
  result.reason = unread.withoutAny(result.reason);
  result.log = unread.withoutAny(result.log);
}

}  // namespace schedcheck::redaction
