#include "cli/report.hpp"

namespace schedcheck {
namespace {

template <class Items, class Convert>
Value listOf(const Items& items, const Convert& convert) {
  std::vector<Value> values;
  values.reserve(items.size());
  for (const auto& item : items) values.emplace_back(convert(item));
  return Value::list(std::move(values));
}

Value storyOf(const std::vector<StoryLine>& story) {
  return listOf(story, [](const StoryLine& line) {
    return Value::map({{"step", line.step}, {"effects", strings(line.effects)}});
  });
}

Value findingOf(const Finding& finding) {
  const Diagnosis& diagnosis = finding.diagnosis;
  return Value::record({{"property", info(diagnosis.property).name},
                        {"plugin", diagnosis.plugin},
                        {"rule", diagnosis.rule},
                        {"change", diagnosis.change},
                        {"summary", finding.summary},
                        {"race", finding.race},
                        {"confirmable", finding.confirmable},
                        {"note", finding.excuse.empty() ? Value() : Value(finding.excuse)},
                        {"trace", storyOf(finding.story)},
                        {"scenario", toValue(finding.scenario)}});
}

Value statisticsOf(const search::Statistics& statistics, double seconds, bool complete) {
  return Value::map({{"states", Value::count(statistics.states)},
                     {"transitions", Value::count(statistics.transitions)},
                     {"depth", Value::count(statistics.depth)},
                     {"seconds", Number{static_cast<std::int64_t>(seconds * 1000)}},
                     {"complete", complete}});
}

}  // namespace

Value strings(const std::vector<std::string>& texts) {
  return listOf(texts, std::identity{});
}

Value upstreamOf(const Defect& defect) {
  return listOf(defect.upstream, Value::count<int>);
}

Value toValue(const CheckReport& report) {
  std::vector<Value> checked;
  for (const PropertyInfo& row : properties()) {
    if ((report.checked & only(row.property)) == 0) continue;
    checked.push_back(Value::map(
        {{"name", row.name}, {"exercised", (report.exercised & only(row.property)) != 0}}));
  }
  const Value bounds = Value::map(
      {{"changes", Value::count(report.bound)},
       {"completedChanges", report.completedBound ? Value::count(*report.completedBound) : Value()},
       {"lag", report.lagBound ? Value::count(*report.lagBound) : Value()},
       {"pendingPods", strings(report.pendingPods)},
       {"faults", strings(report.faults)},
       {"derived", report.derived},
       {"possibleChanges", strings(report.changes)}});
  return Value::map(
      {{"verdict", nameOf(report.conclusion)},
       {"release", report.release},
       {"findings", listOf(report.findings, findingOf)},
       {"notes", listOf(report.notes, findingOf)},
       {"caveats", strings(report.caveats)},
       {"results", Value::list({})},
       {"properties", Value::list(checked)},
       {"bounds", bounds},
       {"stats", statisticsOf(report.statistics, report.seconds, report.isComplete)}});
}

Value toValue(const ReplayReport& report) {
  search::Statistics total;
  bool complete = true;
  for (const ReplayResult& result : report.results) {
    total.states += result.statistics.states;
    total.transitions += result.statistics.transitions;
    total.depth = std::max(total.depth, result.statistics.depth);
    complete = complete && result.outcome != Outcome::Inconclusive;
  }
  const Value results = listOf(report.results, [](const ReplayResult& result) {
    return Value::map({{"name", result.name},
                       {"outcome", nameOf(result.outcome)},
                       {"reason", result.reason},
                       {"lostWakeup", result.lostWakeup},
                       {"trace", storyOf(result.story)}});
  });
  return Value::map({{"verdict", nameOf(report.conclusion())},
                     {"release", report.release},
                     {"findings", Value::list({})},
                     {"results", results},
                     {"stats", statisticsOf(total, report.seconds, complete)}});
}

}  // namespace schedcheck
