// Results as people and programs read them.
#pragma once

#include <map>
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
  std::vector<ReplayResult> results;
  /// For a page, that of each result, or null.
  std::vector<Value> timelines;
  double seconds = 0;

  Conclusion conclusion() const;
};

const char* nameOf(Conclusion conclusion);
const char* nameOf(Outcome outcome);
const char* nameOf(Proof::Outcome outcome);
int exitCodeOf(Conclusion conclusion);

/// "no-lost-wakeup violated: InterPodAffinity (anti-affinity), Pod deleted"
std::string headline(const Finding& finding);

/// Why the hunt came to nothing.
std::string missOf(const HuntResult& result);
std::string releasesOf(const Defect& defect);
/// "B13 (#139161): InterPodAffinity's hint ..."
std::string describe(const Defect& defect);

struct TextOptions {
  /// Where the findings' scenarios are written, and by release, the flags that replay them.
  std::string outDirectory;
  std::map<std::string, std::string> replayFlags;
  bool listChanges = false;
  /// Also tell the story of a scenario that passes.
  bool verbose = false;
  /// For findings whose objects the solver made up.
  bool showsObjects = false;
  /// A page shows them in its own way.
  bool showsFindings = true;
};

// limitation_text.cpp
/// Its id, such as "time-limit".
const char* nameOf(Limitation::Kind kind);
std::string toText(const Limitation& limitation);
/// Why the plugin is not proved, apart from findings.
std::string reasonOf(const Proof& proof);
/// The words for those that have this effect.
std::vector<std::string> textsOf(const Limitations& limitations, Limitation::Effect effect);

// text_report.cpp
/// Nothing for the whole.
std::string toText(const Shard& shard);
std::string toText(const CheckReport& report, const TextOptions& options);
std::string toText(const ReplayReport& report, const TextOptions& options);
std::string toText(const FuzzReport& report, const TextOptions& options);
std::string toText(const HuntReport& report, const TextOptions& options);
std::string toText(const ProveReport& report, TextOptions options);
std::string toText(std::span<const TraceLine> story);
/// The lines that follow its story and its summary.
std::string remarksOn(const Finding& finding, const TextOptions& options);

// conform_report.cpp
/// The outcomes in their order, and then the failures that are known, which `fail` leaves out.
constexpr std::array<const char*, 5> tallyColumns{"pass", "fail", "unsupported", "inconclusive",
                                                  "known"};
using Tallies = std::map<std::string, std::array<std::size_t, tallyColumns.size()>>;
/// By level, or by capability.
Tallies talliesOf(const conformance::ConformReport& report, bool byCapability);
std::string toText(const conformance::ConformReport& report, const TextOptions& options);

// drift_command.cpp
std::string toText(const conformance::DriftReport& report, const TextOptions& options);

// json_report.cpp
Value traceOf(const std::vector<TraceLine>& story);
Value upstreamOf(const Defect& defect);
Value toValue(const CheckReport& report);
Value toValue(const ReplayReport& report);
Value toValue(const FuzzReport& report);
Value toValue(const HuntReport& report);
Value toValue(const ProveReport& report);
Value toValue(const conformance::ConformReport& report);
Value toValue(const conformance::DriftReport& report);
/// What a case says of itself.
Value tagsOf(const Scenario& scenario);

// html_report.cpp
std::string toHtml(const CheckReport& report, TextOptions options);
std::string toHtml(const FuzzReport& report, TextOptions options);
std::string toHtml(const ProveReport& report, TextOptions options);
std::string toHtml(const HuntReport& report, TextOptions options);
std::string toHtml(const ReplayReport& report, TextOptions options);

// junit_report.cpp
std::string toJUnit(const CheckReport& report);
std::string toJUnit(const FuzzReport& report);
std::string toJUnit(const HuntReport& report);
std::string toJUnit(const ProveReport& report);
std::string toJUnit(const ReplayReport& report);
std::string toJUnit(const conformance::DriftReport& report);
std::string toJUnit(const conformance::ConformReport& report);

}  // namespace schedcheck
