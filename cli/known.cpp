#include "cli/known.hpp"

#include <filesystem>

#include "model/json.hpp"

namespace schedcheck {
namespace {

constexpr const char* kind = "KnownFailures";

std::string reasonFor(const conformance::CaseResult& result) {
  std::vector<std::string> defects;
  for (const Document& id : result.scenario.tags.defects) defects.push_back(id.text());
  return result.reason + (defects.empty() ? "" : " (" + join(defects) + ")");
}

KnownFailures readKnownFailures(const std::string& path) {
  KnownFailures known;
  for (const Document& file : readDocuments(path)) {
    requireOwnKind(file, kind);
    file.allowKeys({"apiVersion", "kind", "description", "failures"});
    for (const Document& entry : file["failures"].list()) {
      entry.allowKeys({"name", "reason"});
      const Document& name = entry.required("name");
      if (!known.try_emplace(name.text(), entry.textOr("reason"), name.place).second)
        name.fail(quote(name.text()) + " is listed twice");
    }
  }
  return known;
}

std::string textOf(const KnownFailures& known) {
  std::vector<Value> failures;
  for (const auto& [name, entry] : known)
    failures.push_back(Value::map({{"name", name}, {"reason", entry.reason}}));
  return indentedJson(Value::map({{"apiVersion", ownApiVersion},
                                  {"kind", kind},
                                  {"failures", Value::list(failures)}})) +
         "\n";
}

/// Its property is a real one that was left out. A misspelt one has to come to light.
bool isUnchecked(const std::string& id, PropertySet checked) {
  return std::ranges::any_of(properties(), [&](const PropertyInfo& row) {
    return id.substr(0, id.find('/')) == row.name && (checked & only(row.property)) == 0;
  });
}

std::set<std::string> idsIn(const Findings& report) {
  std::set<std::string> ids;
  for (const auto* some : {&report.findings, &report.notes}) {
    for (const Finding& finding : *some) ids.insert(finding.diagnosis.id());
  }
  return ids;
}

}  // namespace

KnownLists readKnownLists(const Arguments& arguments) {
  KnownLists lists;
  if (!arguments.known.empty()) lists.given = readKnownFailures(arguments.known);
  std::error_code ignored;
  const bool exists = std::filesystem::is_regular_file(arguments.writeKnown, ignored) &&
                      std::filesystem::file_size(arguments.writeKnown) > 0;
  lists.earlier = exists ? readKnownFailures(arguments.writeKnown) : lists.given;
  return lists;
}

void applyKnownFailures(const KnownFailures& known, const std::set<std::string>& names,
                        conformance::ConformReport& report) {
  for (const auto& [name, entry] : known) {
    if (!names.contains(name))
      report.stale.push_back(entry.place.text() + ": there is no case " + quote(name));
  }
  for (conformance::CaseResult& result : report.results) {
    const auto entry = known.find(result.scenario.name);
    if (entry == known.end()) continue;
    result.isKnown = result.outcome == Outcome::Fail;
    if (result.outcome == Outcome::Pass)
      report.stale.push_back(entry->second.place.text() + ": " + entry->first +
                             " is listed, but passes");
  }
}

std::string knownFailuresOf(const conformance::ConformReport& report, KnownFailures earlier,
                            const std::set<std::string>& names) {
  std::erase_if(earlier, [&](const auto& entry) { return !names.contains(entry.first); });
  for (const conformance::CaseResult& result : report.results) {
    if (result.outcome == Outcome::Pass) earlier.erase(result.scenario.name);
    if (result.outcome == Outcome::Fail)
      earlier.try_emplace(result.scenario.name, reasonFor(result), Place());
  }
  return textOf(earlier);
}

bool neverSought(const std::string& /*id*/) {
  return false;
}

Sought soughtBy(const CheckReport& report) {
  if (!report.caveats.empty() || !report.shard.isWhole() || report.bound == 0) return neverSought;
  return [checked = report.checked](const std::string& id) { return !isUnchecked(id, checked); };
}

Sought soughtBy(const ProveReport& report) {
  std::set<std::string> plugins;
  for (const Proof& proof : report.proofs) {
    if (proof.doubts.empty()) plugins.insert(proof.name.substr(0, proof.name.find(' ')));
  }
  return [plugins, checked = report.obligations](const std::string& id) {
    const std::string rest = id.substr(id.find('/') + 1);
    return !isUnchecked(id, checked) && plugins.contains(rest.substr(0, rest.find('/')));
  };
}

Sought soughtBy(const FuzzReport& /*report*/) {
  return neverSought;
}

void applyKnownFailures(const KnownFailures& known, const Sought& sought, Findings& report) {
  if (known.empty()) return;
  std::vector<Finding> unlisted;
  for (Finding& finding : report.findings) {
    const auto entry = known.find(finding.diagnosis.id());
    finding.isKnown = entry != known.end();
    if (finding.isKnown) finding.excuse = "it is listed at " + entry->second.place.text();
    (finding.isKnown ? report.notes : unlisted).push_back(std::move(finding));
  }
  report.findings = std::move(unlisted);
  const std::set<std::string> found = idsIn(report);
  for (const auto& [id, entry] : known) {
    if (!found.contains(id) && sought(id))
      report.stale.push_back(entry.place.text() + ": " + id + " is listed, but was not found");
  }
  report.conclusion = report.drawConclusion();
}

std::string knownFailuresOf(const Findings& report, KnownFailures earlier, const Sought& sought) {
  const std::set<std::string> found = idsIn(report);
  std::erase_if(earlier,
                [&](const auto& one) { return !found.contains(one.first) && sought(one.first); });
  for (const Finding& finding : report.findings) {
    earlier.try_emplace(
        finding.diagnosis.id(),
        finding.summary + (finding.defects.empty() ? "" : " (" + join(finding.defects) + ")"),
        Place());
  }
  return textOf(earlier);
}

}  // namespace schedcheck
