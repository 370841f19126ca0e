// The JUnit XML reports, for CI systems. A report is one test suite, and each finding, property,
// plugin, defect or case is a test case in it. An inconclusive result is an "error".
#include <fmt/format.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "cli/report/report.hpp"
#include "cli/report/text_format.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

struct JUnitCase {
  std::string name;
  /// The name of the XML element inside the test case: "failure", "error" or "skipped". It is empty
  /// for a pass, and the remaining fields are then not written.
  std::string problem;
  std::string message;
  std::string detail;
  std::string log = {};
};

const char* problemOf(Outcome outcome) {
  return std::array{"", "failure", "skipped", "error"}.at(toIndex(outcome));
}

std::string suiteOf(const std::string& command, const Shard& shard) {
  return "schedcheck " + command + (shard.isWhole() ? "" : " --shard " + shard.text());
}

std::string render(const std::string& suiteName, const std::vector<JUnitCase>& cases,
                   double seconds) {
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
  suite.append_attribute("name") = suiteName.c_str();
  suite.append_attribute("tests") = cases.size();
  for (const auto& [attribute, problem] :
       {std::pair{"failures", "failure"}, {"errors", "error"}, {"skipped", "skipped"}}) {
    suite.append_attribute(attribute) =
        std::ranges::count(cases, std::string(problem), &JUnitCase::problem);
  }
  suite.append_attribute("time") = fmt::format("{:.3f}", seconds).c_str();
  for (const JUnitCase& one : cases) {
    pugi::xml_node node = suite.append_child("testcase");
    node.append_attribute("classname") = suiteName.c_str();
    node.append_attribute("name") = printable(one.name).c_str();
    if (one.problem.empty()) continue;
    pugi::xml_node problem = node.append_child(one.problem.c_str());
    problem.append_attribute("message") = printable(one.message).c_str();
    problem.text() = one.detail.c_str();
    std::string log;
    std::istringstream lines(one.log);
    for (std::string line; std::getline(lines, line);) log += printable(line) + "\n";
    if (!log.empty()) node.append_child("system-err").text() = log.c_str();
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

/// Adds a failing test case if the list of known failures has stale entries.
void addStaleCase(const std::vector<std::string>& stale, std::vector<JUnitCase>& cases) {
  if (!stale.empty()) cases.push_back({"known failures", "failure", join(stale, "; "), ""});
}

/// The test cases that come from the list of known failures. A known finding counts as skipped.
std::vector<JUnitCase> knownCasesOf(const Report& report) {
  std::vector<JUnitCase> cases;
  for (const Finding& note : report.notes) {
    if (note.isKnown())
      cases.push_back({headline(note), "skipped", "known failure: " + note.summary, ""});
  }
  addStaleCase(report.stale, cases);
  if (!report.stale.empty() && !report.isStaleAFailure) cases.back().problem = "skipped";
  return cases;
}

/// Makes a test case for each finding, and one for each checked property that has no finding.
std::string render(const std::string& suiteName, const Report& report) {
  std::vector<JUnitCase> cases = knownCasesOf(report);
  for (const PropertyInfo& row : propertyRowsIn(report.checked)) {
    const std::size_t before = cases.size();
    for (const Finding& finding : report.findings) {
      if (finding.violationId.property != row.property) continue;
      cases.push_back({headline(finding), "failure", finding.summary + adviceOf(finding),
                       toText(finding.trace), finding.detail});
    }
    const auto hasMergedOne = [&](const Finding& finding) {
      return std::ranges::count(finding.mergedIds, row.property, &ViolationId::property) > 0;
    };
    if (cases.size() > before || std::ranges::any_of(report.findings, hasMergedOne)) continue;
    const auto isKnownViolation = [&](const Finding& note) {
      return (note.isKnown() || note.isCommon()) && note.violationId.property == row.property;
    };
    if (report.isBlocked()) {
      cases.push_back(
          {row.name, "error",
           "inconclusive: " + join(textsOf(report.limitations, Limitation::Effect::Blocks), "; "),
           ""});
    } else if (std::ranges::none_of(report.notes, isKnownViolation)) {
      cases.push_back({row.name, (report.exercised & only(row.property)) != 0 ? "" : "skipped",
                       "not exercised", ""});
    }
  }
  return render(suiteName, cases, report.seconds);
}

}  // namespace

std::string toJUnit(const CheckReport& report) {
  return render(suiteOf("check", report.shard), report);
}

std::string toJUnit(const FuzzReport& report) {
  return render("schedcheck fuzz", report);
}

std::string toJUnit(const HuntReport& report) {
  const auto cases = mapToVector(report.results, [](const HuntResult& result) {
    const char* problem = result.statistics.stop == search::Stop::Complete ? "failure" : "error";
    return JUnitCase{result.defect.id, result.finding ? "" : problem,
                     "missed: " + whyMissed(result), ""};
  });
  return render("schedcheck hunt", cases, report.seconds);
}

std::string toJUnit(const ProveReport& report) {
  std::vector<JUnitCase> cases = knownCasesOf(report);
  for (const Finding& finding : report.findings) {
    cases.push_back({headline(finding), "failure", finding.summary,
                     toText(finding.trace) + printable(finding.suggestion)});
  }
  for (const ProofResult& proof : report.proofs) {
    if (proof.outcome == ProofResult::Outcome::Unknown) {
      cases.push_back({proof.name, "error", "unknown: " + reasonOf(proof), ""});
    } else if (proof.outcome == ProofResult::Outcome::Proved) {
      cases.push_back({proof.name, proof.met.empty() ? "skipped" : "", "vacuous", ""});
    }
  }
  return render("schedcheck prove", cases, report.seconds);
}

std::string toJUnit(const conformance::ConformReport& report) {
  auto cases = mapToVector(report.results, [](const conformance::CaseResult& result) {
    return JUnitCase{result.scenario.name, result.isKnown ? "skipped" : problemOf(result.outcome),
                     (result.isKnown ? "known failure: " : "") + result.reason,
                     toText(result.trace), result.log};
  });
  addStaleCase(report.stale, cases);
  if (report.verdict() == Verdict::Inconclusive && report.count(Outcome::Inconclusive) == 0)
    cases.push_back(
        {"the run", "error", report.isInterrupted ? "interrupted" : "no case passed", ""});
  return render(suiteOf("conform", report.shard), cases, report.seconds);
}

std::string toJUnit(const conformance::DriftReport& report) {
  const auto cases = mapToVector(report.results, [](const conformance::Drift& one) {
    return JUnitCase{one.plugin, problemOf(one.outcome), one.reason, ""};
  });
  return render("schedcheck drift", cases, report.seconds);
}

std::string toJUnit(const ReplayReport& report) {
  const auto cases = mapToVector(report.results, [](const ReplayResult& result) {
    return JUnitCase{result.name, problemOf(result.outcome), result.reason, toText(result.trace)};
  });
  return render("schedcheck replay", cases, report.seconds);
}

}  // namespace schedcheck
