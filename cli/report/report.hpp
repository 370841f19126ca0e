// The results of the commands in their four output formats: text, JSON, JUnit XML and an HTML page.
// Each format is one function that is overloaded for the report type of each command, so that
// publish() in cli/outputs.hpp can write any of them.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <ranges>
#include <span>
#include <string>

#include "checker/check.hpp"
#include "checker/fuzz.hpp"
#include "checker/hunt.hpp"
#include "checker/prove.hpp"
#include "checker/replay/replay.hpp"
#include "conformance/conform.hpp"
#include "conformance/differential/drift.hpp"

namespace schedcheck {

constexpr const char* programVersion = SCHEDCHECK_VERSION;

struct ReplayReport {
  std::vector<std::string> releases;
  std::string releaseReason;
  std::vector<ReplayResult> results;
  /// With --html, the timeline of each result, or null where there is none. Otherwise it is empty.
  std::vector<Value> timelines;
  double seconds = 0;

  Verdict verdict() const;
};

const char* nameOf(Verdict verdict);
const char* nameOf(Outcome outcome);
const char* nameOf(ProofResult::Outcome outcome);
const char* nameOf(Assessment::Severity severity);
int exitCodeOf(Verdict verdict);

/// A view of the report's findings, followed by its notes.
template <class CommandReport>
auto findingsAndNotes(CommandReport& report) {
  return std::array{std::span(report.findings), std::span(report.notes)} | std::views::join;
}

/// A view of the rows of properties() that are in the set.
inline auto propertyRowsIn(PropertySet set) {
  return properties() | std::views::filter([set](const PropertyInfo& row) {
           return (set & only(row.property)) != 0;
         });
}

/// Names a finding in one line, such as "no-lost-wakeup violated: InterPodAffinity (anti-affinity),
/// Pod deleted".
std::string headline(const Finding& finding);
/// The cause of a finding and what to do about it, as sentences that each follow a blank.
std::string adviceOf(const Finding& finding);

/// Says why `hunt` did not find the defect.
std::string whyMissed(const HuntResult& result);
/// The releases that have the defect, or "none".
std::string releasesOf(const Defect& defect);
/// The defect's id, upstream issue and title, such as "B13 (#139161): InterPodAffinity's hint ...".
std::string describe(const Defect& defect);

struct TextOptions {
  /// The folder to which the findings' scenarios are written, or empty if they are not written.
  std::string outDirectory;
  /// For each release name, the flags that make `replay` use that release.
  std::map<std::string, std::string> replayFlags;
  bool listChanges = false;
  /// Also prints the traces and the cases that are normally left out, such as those that pass.
  bool verbose = false;
  /// Prints the contents of a finding's objects. `prove` needs this, since the solver invented
  /// them and the user cannot look them up in an input file.
  bool showsObjects = false;
  /// False for the summary on the HTML page, which draws the findings itself.
  bool showsFindings = true;
  /// The paths that the command was given.
  std::vector<std::string> inputs = {};
};

// limitation_text.cpp
/// The id of the kind in the JSON report, such as "time-limit".
const char* nameOf(Limitation::Kind kind);
std::string toText(const Limitation& limitation);
/// The messages of the limitations that keep the plugin from being proved, in one line.
std::string reasonOf(const ProofResult& proof);
/// The messages of the limitations that have this effect.
std::vector<std::string> textsOf(const Limitations& limitations, Limitation::Effect effect);

// text.cpp
/// The line that says which shard was run. It is empty if the run was not sharded.
std::string toText(const Shard& shard);
std::string toText(const CheckReport& report, const TextOptions& options);
std::string toText(const ReplayReport& report, const TextOptions& options);
std::string toText(const FuzzReport& report, const TextOptions& options);
std::string toText(const HuntReport& report, const TextOptions& options);
std::string toText(const ProveReport& report, TextOptions options);
std::string toText(std::span<const TraceLine> steps);
/// The lines that follow a finding's trace and summary: the responsible defects, the suggested fix,
/// how to replay it, and its id. They have not been through printable() yet.
std::vector<std::string> annotationsOf(const Finding& finding, const TextOptions& options);

/// Lists the fields of the scenario's objects that its trace does not show, and its configuration.
std::string contentsOf(const Scenario& scenario);

// repair.cpp
/// The difference, the hints and their Go.
std::string repairText(const Repair& repair);
/// The labelled lines that say what could not be repaired, and whether the file was written.
std::string repairOutcomeOf(const ProveReport& report, const Repair& repair);
Value repairValue(const ProveReport& report, const Repair& repair);

// conform_text.cpp
/// The columns of the summary tables of `conform`. The first four are the values of Outcome, in
/// order. A known failure is counted under "known" and not under "fail".
constexpr std::array<const char*, 5> tallyColumns{"pass", "fail", "unsupported", "inconclusive",
                                                  "known"};
using Tallies = std::map<std::string, std::array<std::size_t, tallyColumns.size()>>;
/// The index in `tallyColumns` under which the case is counted.
std::size_t columnOf(const conformance::CaseResult& result);
/// The description, the steps and the cause of a case that failed or was inconclusive.
std::string explanationOf(const conformance::CaseResult& result);
/// The labelled lines with which the report ends.
std::string conclusionOf(const conformance::ConformReport& report);
/// Counts the outcomes of the cases for each level or, with `byCapability`, for each capability
/// that they need.
Tallies talliesOf(const conformance::ConformReport& report, bool byCapability);
std::string toText(const conformance::ConformReport& report, const TextOptions& options);
std::string toText(const conformance::DriftReport& report, const TextOptions& options);

// json.cpp
Value traceOf(const std::vector<TraceLine>& steps);
/// The result is null if there are no outcomes.
Value releaseOutcomesOf(const std::vector<ReleaseOutcome>& outcomes);
/// The numbers of the defect's upstream issues and pull requests.
Value upstreamOf(const Defect& defect);
/// The keys of a report that has neither findings nor bounds.
Value outlineOf(const Report& report);
Value toValue(const CheckReport& report);
Value toValue(const ReplayReport& report);
Value toValue(const FuzzReport& report);
Value toValue(const HuntReport& report);
Value toValue(const ProveReport& report);
Value toValue(const conformance::ConformReport& report);
Value toValue(const conformance::DriftReport& report);
/// The metadata of a conformance case: its name, level, label, capabilities and defects.
Value tagsOf(const Scenario& scenario);

// html.cpp
std::string toHtml(const CheckReport& report, const TextOptions& options);
std::string toHtml(const FuzzReport& report, const TextOptions& options);
std::string toHtml(const ProveReport& report, const TextOptions& options);
std::string toHtml(const HuntReport& report, const TextOptions& options);
std::string toHtml(const ReplayReport& report, const TextOptions& options);

// conform_html.cpp
std::string toHtml(const conformance::ConformReport& report, const TextOptions& options);

// sarif.cpp
std::string toSarif(const CheckReport& report);
/// The `file`, `line` and `column` of a place that SourceLocation::text has written, or null.
Value locationOf(const std::string& place);

// junit.cpp
std::string toJUnit(const CheckReport& report);
std::string toJUnit(const FuzzReport& report);
std::string toJUnit(const HuntReport& report);
std::string toJUnit(const ProveReport& report);
std::string toJUnit(const ReplayReport& report);
std::string toJUnit(const conformance::DriftReport& report);
std::string toJUnit(const conformance::ConformReport& report);

}  // namespace schedcheck
