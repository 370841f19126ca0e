// Results as people and programs read them.
#pragma once

#include <map>
#include <span>
#include <string>

#include "checker/check.hpp"
#include "checker/fuzz.hpp"
#include "checker/hunt.hpp"
#include "checker/prove.hpp"
#include "checker/replay.hpp"

namespace schedcheck {

struct ReplayReport {
  std::vector<std::string> releases;
  std::vector<ReplayResult> results;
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

struct TextOptions {
  /// Where the findings' scenarios are written, and by release, the flags that replay them.
  std::string outDirectory;
  std::map<std::string, std::string> replayFlags;
  bool listChanges = false;
  /// Also tell the story of a scenario that passes.
  bool verbose = false;
  /// For findings whose objects the solver made up.
  bool showsObjects = false;
};

// text_report.cpp
std::string toText(const CheckReport& report, const TextOptions& options);
std::string toText(const ReplayReport& report, const TextOptions& options);
std::string toText(const FuzzReport& report, const TextOptions& options);
std::string toText(const HuntReport& report, const TextOptions& options);
std::string toText(const ProveReport& report, TextOptions options);
std::string toText(std::span<const StoryLine> story);
/// Control characters from a user's files must not reach the terminal.
std::string printable(const std::string& text);

// json_report.cpp
Value strings(const std::vector<std::string>& texts);
Value upstreamOf(const Defect& defect);
Value toValue(const CheckReport& report);
Value toValue(const ReplayReport& report);
Value toValue(const FuzzReport& report);
Value toValue(const HuntReport& report);
Value toValue(const ProveReport& report);

// junit_report.cpp
std::string toJUnit(const CheckReport& report);
std::string toJUnit(const FuzzReport& report);
std::string toJUnit(const HuntReport& report);
std::string toJUnit(const ProveReport& report);
std::string toJUnit(const ReplayReport& report);

}  // namespace schedcheck
