#include "cli/known_failures.hpp"

#include "cli/report/text_format.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// The reason of a new entry: what failed, followed by the ids of the defects in brackets.
std::string reasonFor(const std::string& failure, const std::vector<std::string>& defects) {
  return failure + (defects.empty() ? "" : " (" + join(defects) + ")");
}

/// Whether the id starts with a property that exists but was not checked. An id with a misspelt
/// property does not count as unchecked, so that its entry is reported as stale.
bool isUnchecked(const std::string& id, PropertySet checked) {
  return std::ranges::any_of(properties(), [&](const PropertyInfo& row) {
    return id.substr(0, id.find('/')) == row.name && (checked & only(row.property)) == 0;
  });
}

/// An entry that covers the finding, if each of its workloads has one: with its id, or its defects.
const KnownFailure* entryFor(const KnownFailures& known, const Finding& finding) {
  const auto own = known.find(finding.violationId.id());
  const KnownFailure* found = own == known.end() ? nullptr : &own->second;
  for (const std::string& workload : finding.workloads) {
    if (covers(known, finding.violationId.id(), workload)) continue;
    const auto same = std::ranges::find_if(known, [&](const auto& entry) {
      return !finding.defects.empty() &&
             std::ranges::is_permutation(entry.second.defects, finding.defects) &&
             covers(known, entry.first, workload);
    });
    if (same == known.end()) return nullptr;
    found = &same->second;
  }
  return found;
}

std::set<std::string> idsIn(const Report& report) {
  std::set<std::string> ids;
  for (const Finding& finding : findingsAndNotes(report)) ids.insert(finding.violationId.id());
  return ids;
}

}  // namespace

KnownLists readKnownLists(const Arguments& arguments, const std::vector<Document>& byDefault) {
  KnownLists lists;
  lists.given =
      parseKnownFailures(arguments.known.empty() ? byDefault : readDocuments(arguments.known));
  const std::vector<Document> earlier = readListToUpdate(arguments.writeKnown);
  lists.earlier = earlier.empty() ? lists.given : parseKnownFailures(earlier);
  return lists;
}

void markIfKnown(const KnownFailures& known, conformance::CaseResult& result) {
  const auto entry = known.find(result.scenario.name);
  result.isKnown = entry != known.end() && result.outcome == Outcome::Fail &&
                   (!result.isCrash || entry->second.isCrash);
  if (result.isKnown) result.knownReason = entry->second.reason;
}

std::vector<std::string> staleEntries(const KnownFailures& known,
                                      const std::set<std::string>& names,
                                      const conformance::ConformReport& report) {
  std::vector<std::string> stale;
  for (const auto& [name, entry] : known) {
    if (!names.contains(name))
      stale.push_back(entry.location.text() + ": there is no case " + quote(name));
  }
  for (const conformance::CaseResult& result : report.results) {
    const auto entry = known.find(result.scenario.name);
    if (entry != known.end() && result.outcome == Outcome::Pass)
      stale.push_back(entry->second.location.text() + ": " + entry->first +
                      " is listed, but passes");
  }
  return stale;
}

KnownFailures updatedKnownFailures(const conformance::ConformReport& report,
                                   KnownFailures earlier) {
  for (const conformance::CaseResult& result : report.results) {
    if (result.outcome == Outcome::Pass) earlier.erase(result.scenario.name);
    if (result.outcome != Outcome::Fail) continue;
    const auto defects =
        mapToVector(result.scenario.tags.defects, [](const Document& id) { return id.text(); });
    earlier.try_emplace(result.scenario.name, reasonFor(result.reason, defects), SourceLocation());
    earlier[result.scenario.name].isCrash = result.isCrash;
  }
  return earlier;
}

bool noIdSearched(const std::string& /*id*/) {
  return false;
}

SearchedIds idsSearchedBy(const CheckReport& report) {
  if (report.isBlocked() || !report.shard.isWhole() || report.bound == 0) return noIdSearched;
  return [checked = report.checked](const std::string& id) { return !isUnchecked(id, checked); };
}

SearchedIds idsSearchedBy(const ProveReport& report) {
  // An id is "property/plugin/...". Only a plugin whose proof has no limitation was searched fully.
  std::set<std::string> plugins;
  for (const ProofResult& proof : report.proofs) {
    if (proof.limitations.empty()) plugins.insert(proof.name.substr(0, proof.name.find(' ')));
  }
  return [plugins, checked = report.obligations](const std::string& id) {
    const std::string rest = id.substr(id.find('/') + 1);
    return !isUnchecked(id, checked) && plugins.contains(rest.substr(0, rest.find('/')));
  };
}

SearchedIds idsSearchedBy(const FuzzReport& /*report*/) {
  return noIdSearched;
}

bool covers(const KnownFailures& known, const std::string& id, const std::string& workload) {
  const auto entry = known.find(id);
  return entry != known.end() &&
         (!entry->second.workloads || entry->second.workloads->contains(workload));
}

void applyKnownFailures(const KnownFailures& known, const SearchedIds& wasSearched,
                        Report& report) {
  if (known.empty()) return;
  std::vector<Finding> unlisted;
  for (Finding& finding : report.findings) {
    const KnownFailure* entry = entryFor(known, finding);
    if (entry != nullptr)
      finding.downgradeReason = {Limitation::Kind::Known, entry->location.text()};
    (entry != nullptr ? report.notes : unlisted).push_back(std::move(finding));
  }
  report.findings = std::move(unlisted);
  const std::set<std::string> found = idsIn(report);
  for (const auto& [id, entry] : known) {
    if (!found.contains(id) && wasSearched(id))
      report.stale.push_back(entry.location.text() + ": " + id + " is listed, but was not found");
  }
  report.verdict = report.computeVerdict();
}

KnownFailures updatedKnownFailures(const Report& report, KnownFailures earlier,
                                   const SearchedIds& wasSearched) {
  const std::set<std::string> found = idsIn(report);
  std::erase_if(earlier, [&](const auto& one) {
    return !found.contains(one.first) && wasSearched(one.first);
  });
  for (const Finding& finding : report.findings) {
    const std::string id = finding.violationId.id();
    const auto [at, fresh] =
        earlier.try_emplace(id, reasonFor(finding.summary, finding.defects), SourceLocation());
    std::optional<std::set<std::string>>& workloads = at->second.workloads;
    // A finding of `prove`, or one about a remote plugin that breaks its contract, has no workload.
    if (finding.workloads.empty()) continue;
    at->second.defects = finding.defects;
    // A complete search has seen every workload with this finding, so it replaces the earlier set.
    if (!workloads || wasSearched(id)) workloads.emplace();
    workloads->insert(finding.workloads.begin(), finding.workloads.end());
  }
  return earlier;
}

}  // namespace schedcheck
