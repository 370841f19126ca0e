#include "cli/known.hpp"

#include "model/json.hpp"

namespace schedcheck {
namespace {

constexpr const char* kind = "KnownFailures";

std::string reasonFor(const conformance::CaseResult& result) {
  std::vector<std::string> defects;
  for (const Document& id : result.scenario.tags.defects) defects.push_back(id.text());
  return result.reason + (defects.empty() ? "" : " (" + join(defects) + ")");
}

}  // namespace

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
  std::vector<Value> failures;
  for (const auto& [name, entry] : earlier)
    failures.push_back(Value::map({{"name", name}, {"reason", entry.reason}}));
  return indentedJson(Value::map({{"apiVersion", ownApiVersion},
                                  {"kind", kind},
                                  {"failures", Value::list(failures)}})) +
         "\n";
}

}  // namespace schedcheck
