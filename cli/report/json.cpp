// The JSON reports. Programs read them, so the keys are part of the interface; docs/commands.md
// lists them. Value::record leaves out the entries that are null, while Value::map keeps them.
#include <algorithm>

#include "cli/report/report.hpp"
#include "model/api_server/field_edit.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// The steps of a trace before its loop or, with `loop`, the steps that repeat for ever. Most
/// traces have no loop, and the latter is then null.
Value stepsOf(std::vector<TraceLine> steps, bool loop = false) {
  std::erase_if(steps, [&](const TraceLine& line) { return line.repeats != loop; });
  return loop && steps.empty() ? Value() : traceOf(steps);
}

Value registrationOf(ClusterEvent event) {
  return Value::map({{"resource", event.resource()}, {"actions", strings(event.actionNames())}});
}

Value fieldLocationOf(const Assessment::Location& location) {
  const Value place = locationOf(location.place);
  return place.isNull() || location.field.empty() ? place
                                                  : place.with({"field"}, pathText(location.field));
}

Value findingOf(const Finding& finding) {
  const ViolationId& violationId = finding.violationId;
  const Assessment assessment = finding.assessment.value_or(Assessment{});
  const std::vector<Value> places = mapToVector(assessment.locations, fieldLocationOf);
  return Value::record(
      {{"id", violationId.id()},
       {"property", info(violationId.property).name},
       {"plugin", violationId.plugin},
       {"rule", violationId.rule},
       {"change", violationId.change},
       {"summary", finding.summary},
       {"detail", finding.detail.empty() ? Value() : Value(finding.detail)},
       {"severity", finding.assessment ? Value(nameOf(assessment.severity)) : Value()},
       {"trigger", Value::textOrNull(assessment.trigger)},
       {"workaround", finding.assessment ? Value(assessment.workaround) : Value()},
       {"location", places.empty() ? Value() : places.front()},
       {"locations", Value::listOrNull(places)},
       {"mergedIds", finding.mergedIds.empty()
                         ? Value()
                         : strings(mapToVector(finding.mergedIds, &ViolationId::id))},
       {"race", finding.race},
       {"confirmable", finding.confirmable},
       {"confirmed", finding.confirmed ? Value(*finding.confirmed) : Value()},
       {"confirmation", finding.confirmed ? Value(finding.confirmation) : Value()},
       {"note", finding.downgradeReason ? Value(toText(*finding.downgradeReason)) : Value()},
       {"known", finding.isKnown() ? Value(true) : Value()},
       {"workloads",
        finding.workloads.empty() ? Value() : listOf(finding.workloads, std::identity{})},
       {"replayedFor", finding.replayedFor.empty() ? Value() : Value(finding.replayedFor)},
       {"alsoSeenFor", finding.alsoSeenFor.empty() ? Value() : strings(finding.alsoSeenFor)},
       {"remedy", finding.suggestion.empty() ? Value() : Value(finding.suggestion)},
       {"registration", finding.missing ? registrationOf(*finding.missing) : Value()},
       {"hiddenBy", finding.hidden.empty() ? Value() : strings(finding.hiddenBy)},
       {"release", finding.release},
       {"defects", strings(finding.defects)},
       {"releases", releaseOutcomesOf(finding.releaseOutcomes)},
       {"trace", stepsOf(finding.trace)},
       {"loop", stepsOf(finding.trace, true)},
       {"scenario", toValue(finding.scenario)}});
}

Value secondsOf(double seconds) {
  return Number{static_cast<std::int64_t>(seconds * 1000)};
}

Value shardOf(const Shard& shard) {
  if (shard.isWhole()) return {};
  return Value::map({{"index", Value::count(shard.index)}, {"count", Value::count(shard.count)}});
}

Value statisticsOf(const search::Statistics& statistics, double seconds, bool complete) {
  return Value::map({{"states", Value::count(statistics.states)},
                     {"transitions", Value::count(statistics.transitions)},
                     {"depth", Value::count(statistics.depth)},
                     {"seconds", secondsOf(seconds)},
                     {"complete", complete}});
}

template <class Result>
search::Statistics totalOf(const std::vector<Result>& results) {
  search::Statistics total;
  for (const Result& result : results) total.add(result.statistics);
  return total;
}

Value limitationsOf(const Report& report) {
  Limitations all;
  for (const Limitation& one : report.limitations) appendUnique(all, one);
  return listOf(all, [](const Limitation& one) {
    const bool isIgnored = one.effect() == Limitation::Effect::Ignores;
    return Value::map({{"kind", nameOf(one.kind)},
                       {"subject", one.subject},
                       {"details", strings(one.details)},
                       {"blocksVerdict", one.blocksVerdict()},
                       {"message", toText(one) + (isIgnored ? " was ignored" : "")}});
  });
}

/// The keys that the reports of `check`, `fuzz` and `prove` have in common.
Value reportOf(const Report& report, const Value& bounds) {
  std::vector<Value> checked;
  for (const PropertyInfo& row : propertyRowsIn(report.checked)) {
    checked.push_back(Value::map(
        {{"name", row.name}, {"exercised", (report.exercised & only(row.property)) != 0}}));
  }
  return Value::map(
      {{"verdict", nameOf(report.verdict)},
       {"release", report.release},
       {"releaseReason", report.releaseReason},
       {"findings", listOf(report.findings, findingOf)},
       {"notes", listOf(report.notes, findingOf)},
       {"limitations", limitationsOf(report)},
       {"caveats", strings(textsOf(report.limitations, Limitation::Effect::Blocks))},
       {"remarks", strings(textsOf(report.limitations, Limitation::Effect::Assumes))},
       {"stale", strings(report.stale)},
       {"results", Value::list({})},
       {"properties", Value::list(checked)},
       {"bounds", bounds},
       {"stats", statisticsOf(report.statistics, report.seconds, report.isComplete)}});
}

Value sliceOf(const SliceSummary& slice) {
  return Value::map(
      {{"pod", slice.pod},
       {"anew", slice.isTreatedAsNew},
       {"alike", strings(slice.equivalentPods)},
       {"placedBefore", Value::count(slice.assignedBefore)},
       {"watchedNodes", strings(slice.nodes)},
       {"watchedPods", strings(slice.assignedPods)},
       {"fixedNodes", Value::count(slice.frozenNodes)},
       {"absentNodes", Value::count(slice.absentNodes)},
       {"possibleChanges", Value::count(slice.changes)},
       {"completedChanges", slice.completedBound ? Value::count(*slice.completedBound) : Value()},
       {"states", Value::count(slice.states)}});
}

Value resultOf(const HuntResult& result) {
  const std::optional<Finding>& finding = result.finding;
  return Value::record({{"name", result.defect.id},
                        {"outcome", finding ? "found" : "missed"},
                        {"upstream", upstreamOf(result.defect)},
                        {"releases", releasesOf(result.defect)},
                        {"reason", finding ? Value() : whyMissed(result)},
                        {"property", finding ? info(finding->violationId.property).name : Value()},
                        {"world", finding ? result.world : Value()},
                        {"steps", finding ? Value::count(finding->scenario.steps.size()) : Value()},
                        {"states", Value::count(result.statistics.states)},
                        {"finding", finding ? findingOf(*finding) : Value()}});
}

Value summaryOf(const Tallies& tallies) {
  Value summary = Value::map({});
  for (const auto& [name, counts] : tallies) {
    for (std::size_t i = 0; i < counts.size(); ++i)
      summary = summary.with({name, tallyColumns.at(i)}, Value::count(counts.at(i)));
  }
  return summary;
}

Value caseOf(const conformance::CaseResult& result, bool isRandom) {
  const bool needsDetails = result.isFailedOrUndecided();
  Value companionLogs;
  for (const auto& [name, log] : result.companionLogs)
    companionLogs = companionLogs.with({name}, log);
  return merged(
             tagsOf(result.scenario),
             Value::record({{"outcome", nameOf(result.outcome)},
                            {"reason", result.reason},
                            {"known", result.isKnown},
                            {"lostWakeup", result.lostWakeup ? Value(*result.lostWakeup) : Value()},
                            {"seconds", secondsOf(result.seconds)},
                            {"trace", needsDetails ? stepsOf(result.trace) : Value()},
                            {"log", needsDetails ? Value(result.log) : Value()},
                            {"companionLogs", companionLogs}}))
      .with({"scenario"}, needsDetails && isRandom ? toValue(result.scenario) : Value());
}

}  // namespace

Value outlineOf(const Report& report) {
  return reportOf(report, {}).with({"bounds"}, {});
}

Value tagsOf(const Scenario& scenario) {
  const Tags& tags = scenario.tags;
  Value upstream = Value::list({});
  for (const Document& id : tags.defects) {
    for (const int issue : findDefect(id.text()).upstream)
      upstream = upstream.appended(Value::count(issue));
  }
  return Value::record(
      {{"name", scenario.name},
       {"description", scenario.description},
       {"level", nameOf(scenario.level)},
       {"label", tags.label.empty() ? Value() : Value(tags.label)},
       {"releases", tags.releases.isNull() ? Value() : Value(tags.releases.text())},
       {"needs", listOf(conformance::needsOf(scenario), std::identity{})},
       {"defects", listOf(tags.defects, [](const Document& id) { return id.text(); })},
       {"upstream", upstream},
       {"origin", listOf(tags.origin, [](const Document& bug) { return bug.text(); })}});
}

Value toValue(const conformance::ConformReport& report) {
  const auto& random = report.random;
  const bool complete = !report.isInterrupted && report.count(Outcome::Inconclusive) == 0;
  return Value::record(
      {{"verdict", nameOf(report.verdict())},
       {"target", report.target},
       {"shard", shardOf(report.shard)},
       {"findings", Value::list({})},
       {"results",
        listOf(report.results, [&](const auto& one) { return caseOf(one, random.has_value()); })},
       {"levels", summaryOf(talliesOf(report, false))},
       {"capabilities", summaryOf(talliesOf(report, true))},
       {"stale", strings(report.stale)},
       {"unexercised", strings(report.unexercised)},
       {"random", random ? Value::map({{"release", random->release},
                                       {"onlyPlacements", random->judgesOnlyPlacements},
                                       {"seed", std::to_string(random->seed)},
                                       {"changedVerdict", Value::count(random->changedVerdict)},
                                       {"neededRace", Value::count(random->racing)},
                                       {"endedEarly", Value::count(random->endedEarly)}})
                         : Value()},
       {"stats", statisticsOf({}, report.seconds, complete)}});
}

Value toValue(const conformance::DriftReport& report) {
  const Value results = listOf(report.results, [](const conformance::Drift& one) {
    return Value::record({{"name", one.plugin},
                          {"outcome", nameOf(one.outcome)},
                          {"reason", one.reason},
                          {"cases", Value::count(one.cases)},
                          {"rejections", Value::count(one.rejections)},
                          {"queues", Value::count(one.queues)},
                          {"skips", Value::count(one.skips)},
                          {"scenario", one.scenario ? toValue(*one.scenario) : Value()}});
  });
  return Value::map(
      {{"verdict", nameOf(report.verdict())},
       {"release", report.release},
       {"seed", std::to_string(report.seed)},
       {"findings", Value::list({})},
       {"results", results},
       {"stats", statisticsOf({}, report.seconds, report.verdict() == Verdict::Holds)}});
}

Value traceOf(const std::vector<TraceLine>& steps) {
  return listOf(steps, [](const TraceLine& line) {
    return Value::map({{"step", line.step}, {"effects", strings(line.effects)}});
  });
}

Value releaseOutcomesOf(const std::vector<ReleaseOutcome>& outcomes) {
  if (outcomes.empty()) return {};
  return listOf(outcomes, [](const ReleaseOutcome& one) {
    return Value::map({{"release", one.release},
                       {"outcome", nameOf(one.outcome)},
                       {"defects", strings(one.defects)}});
  });
}

Value upstreamOf(const Defect& defect) {
  return listOf(defect.upstream, Value::count<int>);
}

Value toValue(const CheckReport& report) {
  const Value bounds = Value::map(
      {{"changes", Value::count(report.bound)},
       {"completedChanges", report.completedBound ? Value::count(*report.completedBound) : Value()},
       {"completedDelays",
        report.completedDelays ? Value::count(*report.completedDelays) : Value()},
       {"delays", report.delayBound ? Value::count(*report.delayBound) : Value()},
       {"lag", report.lagBound ? Value::count(*report.lagBound) : Value()},
       {"pendingPods", strings(report.pendingPods)},
       {"parts", listOf(report.slices, sliceOf)},
       {"leftOut", strings(textsOf(report.limitations, Limitation::Effect::Bounds))},
       {"faults", strings(report.faults)},
       {"derived", report.derived},
       {"possibleChanges", strings(report.changes)}});
  const Value verdicts = listOf(report.verdicts, [](const auto& one) {
    return Value::map({{"release", one.first}, {"verdict", nameOf(one.second)}});
  });
  return reportOf(report, bounds)
      .with({"shard"}, shardOf(report.shard))
      .with({"releases"}, report.verdicts.empty() ? Value() : verdicts);
}

Value toValue(const FuzzReport& report) {
  // The seed is a string, since many JSON parsers would round a large number.
  return reportOf(report, Value::map({{"seed", std::to_string(report.seed)},
                                      {"runs", Value::count(report.runs)},
                                      {"nodes", Value::count(report.mostNodes)},
                                      {"pods", Value::count(report.mostPods)}}));
}

Value toValue(const ProveReport& report) {
  Value bounds = Value::map({{"changes", Value::count(1)}});
  for (const prover::BoundInfo& bound : prover::boundInfos)
    bounds = bounds.with({bound.name}, Value::count(report.bounds.*bound.value));
  const Value results = listOf(report.proofs, [](const ProofResult& proof) {
    const Value unneeded = listOf(proof.neverHelps, [](const Registration& one) {
      return registrationOf(one.event).with({"place"}, one.place.text());
    });
    return Value::map(
        {{"name", proof.name},
         {"outcome", nameOf(proof.outcome)},
         {"arguments", std::array{"none", "any", "fixed"}.at(toIndex(proof.arguments))},
         {"met", strings(proof.met)},
         {"vacuous", strings(proof.vacuous)},
         {"reason", reasonOf(proof)},
         {"neverHelps", unneeded}});
  });
  return reportOf(report, bounds)
      .with({"results"}, results)
      .with({"properties"}, {})
      .with({"fix"}, report.repair ? repairValue(report, *report.repair) : Value())
      .with({"stats", "queries"}, Value::count(report.queries));
}

Value toValue(const HuntReport& report) {
  const bool complete = std::ranges::all_of(report.results, [](const HuntResult& result) {
    return result.statistics.stop == search::Stop::Complete;
  });
  return Value::map({{"verdict", nameOf(report.verdict())},
                     {"findings", Value::list({})},
                     {"results", listOf(report.results, resultOf)},
                     {"stats", statisticsOf(totalOf(report.results), report.seconds, complete)}});
}

Value toValue(const ReplayReport& report) {
  const bool complete =
      std::ranges::count(report.results, Outcome::Inconclusive, &ReplayResult::outcome) == 0;
  const Value results = listOf(report.results, [](const ReplayResult& result) {
    return Value::record({{"name", result.name},
                          {"outcome", nameOf(result.outcome)},
                          {"reason", result.reason},
                          {"lostWakeup", result.lostWakeup},
                          {"release", result.release},
                          {"defects", strings(result.defects)},
                          {"releases", releaseOutcomesOf(result.releaseOutcomes)},
                          {"trace", stepsOf(result.trace)},
                          {"loop", stepsOf(result.trace, true)}});
  });
  return Value::map({{"verdict", nameOf(report.verdict())},
                     {"release", join(report.releases)},
                     {"releaseReason", report.releaseReason},
                     {"findings", Value::list({})},
                     {"results", results},
                     {"stats", statisticsOf(totalOf(report.results), report.seconds, complete)}});
}

}  // namespace schedcheck
