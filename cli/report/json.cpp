#include "cli/report/report.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// The prefix of a story, or its loop. The loop is null if there is none.
Value storyOf(std::vector<TraceLine> story, bool loop = false) {
  std::erase_if(story, [&](const TraceLine& line) { return line.repeats != loop; });
  return loop && story.empty() ? Value() : traceOf(story);
}

Value standingsOf(const std::vector<ReleaseOutcome>& standings) {
  if (standings.empty()) return {};
  return listOf(standings, [](const ReleaseOutcome& one) {
    return Value::map({{"release", one.release},
                       {"outcome", nameOf(one.outcome)},
                       {"defects", strings(one.defects)}});
  });
}

Value registrationOf(ClusterEvent event) {
  return Value::map({{"resource", event.resource()}, {"actions", strings(event.actionNames())}});
}

Value findingOf(const Finding& finding) {
  const ViolationId& diagnosis = finding.diagnosis;
  return Value::record(
      {{"id", diagnosis.id()},
       {"property", info(diagnosis.property).name},
       {"plugin", diagnosis.plugin},
       {"rule", diagnosis.rule},
       {"change", diagnosis.change},
       {"summary", finding.summary},
       {"detail", finding.detail.empty() ? Value() : Value(finding.detail)},
       {"race", finding.race},
       {"confirmable", finding.confirmable},
       {"confirmed", finding.confirmed ? Value(*finding.confirmed) : Value()},
       {"confirmation", finding.confirmed ? Value(finding.confirmation) : Value()},
       {"note", finding.excuse ? Value(toText(*finding.excuse)) : Value()},
       {"known", finding.isKnown() ? Value(true) : Value()},
       {"workloads",
        finding.workloads.empty() ? Value() : listOf(finding.workloads, std::identity{})},
       {"replayedFor", finding.replayedFor.empty() ? Value() : Value(finding.replayedFor)},
       {"alsoSeenFor", finding.alsoSeenFor.empty() ? Value() : strings(finding.alsoSeenFor)},
       {"remedy", finding.remedy.empty() ? Value() : Value(finding.remedy)},
       {"registration", finding.missing ? registrationOf(*finding.missing) : Value()},
       {"hiddenBy", finding.hidden.empty() ? Value() : strings(finding.hiddenBy)},
       {"release", finding.release},
       {"defects", strings(finding.defects)},
       {"releases", standingsOf(finding.standings)},
       {"trace", storyOf(finding.story)},
       {"loop", storyOf(finding.story, true)},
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

Value limitationsOf(const Findings& report) {
  Limitations all;
  for (const Limitation& one : report.limitations) appendUnique(all, one);
  return listOf(all, [](const Limitation& one) {
    const bool isIgnored = one.effect() == Limitation::Effect::Ignores;
    return Value::map({{"kind", nameOf(one.kind)},
                       {"subject", one.subject},
                       {"details", strings(one.details)},
                       {"blocksVerdict", one.blocksVerdict()},
                       {"message", toText(one) + (isIgnored ? " plays no part" : "")}});
  });
}

Value reportOf(const Findings& report, const Value& bounds) {
  std::vector<Value> checked;
  for (const PropertyInfo& row : properties()) {
    if ((report.checked & only(row.property)) == 0) continue;
    checked.push_back(Value::map(
        {{"name", row.name}, {"exercised", (report.exercised & only(row.property)) != 0}}));
  }
  return Value::map(
      {{"verdict", nameOf(report.conclusion)},
       {"release", report.release},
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

Value partOf(const Part& part) {
  return Value::map(
      {{"pod", part.pod},
       {"anew", part.isAnew},
       {"alike", strings(part.alike)},
       {"placedBefore", Value::count(part.placedBefore)},
       {"watchedNodes", strings(part.nodes)},
       {"watchedPods", strings(part.placedPods)},
       {"fixedNodes", Value::count(part.fixedNodes)},
       {"absentNodes", Value::count(part.absentNodes)},
       {"possibleChanges", Value::count(part.changes)},
       {"completedChanges", part.completedBound ? Value::count(*part.completedBound) : Value()},
       {"states", Value::count(part.states)}});
}

Value resultOf(const HuntResult& result) {
  const std::optional<Finding>& finding = result.finding;
  return Value::record({{"name", result.defect.id},
                        {"outcome", finding ? "found" : "missed"},
                        {"upstream", upstreamOf(result.defect)},
                        {"releases", releasesOf(result.defect)},
                        {"reason", finding ? Value() : missOf(result)},
                        {"property", finding ? info(finding->diagnosis.property).name : Value()},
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
  const bool isAmiss = result.outcome == Outcome::Fail || result.outcome == Outcome::Inconclusive;
  return merged(
             tagsOf(result.scenario),
             Value::record({{"outcome", nameOf(result.outcome)},
                            {"reason", result.reason},
                            {"known", result.isKnown},
                            {"lostWakeup", result.lostWakeup ? Value(*result.lostWakeup) : Value()},
                            {"seconds", secondsOf(result.seconds)},
                            {"trace", isAmiss ? storyOf(result.story) : Value()},
                            {"log", isAmiss ? Value(result.log) : Value()}}))
      .with({"scenario"}, isAmiss && isRandom ? toValue(result.scenario) : Value());
}

}  // namespace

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
       {"upstream", upstream}});
}

Value toValue(const conformance::ConformReport& report) {
  const auto& random = report.random;
  const bool complete = !report.isInterrupted && report.count(Outcome::Inconclusive) == 0;
  return Value::record(
      {{"verdict", nameOf(report.conclusion())},
       {"target", report.target},
       {"shard", shardOf(report.shard)},
       {"findings", Value::list({})},
       {"results",
        listOf(report.results, [&](const auto& one) { return caseOf(one, random.has_value()); })},
       {"levels", summaryOf(talliesOf(report, false))},
       {"capabilities", summaryOf(talliesOf(report, true))},
       {"stale", strings(report.stale)},
       {"random", random ? Value::map({{"release", random->release},
                                       {"seed", std::to_string(random->seed)},
                                       {"changedVerdict", Value::count(random->freeing)},
                                       {"neededRace", Value::count(random->racing)}})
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
      {{"verdict", nameOf(report.conclusion())},
       {"release", report.release},
       {"seed", std::to_string(report.seed)},
       {"findings", Value::list({})},
       {"results", results},
       {"stats", statisticsOf({}, report.seconds, report.conclusion() == Conclusion::Holds)}});
}

Value traceOf(const std::vector<TraceLine>& story) {
  return listOf(story, [](const TraceLine& line) {
    return Value::map({{"step", line.step}, {"effects", strings(line.effects)}});
  });
}

Value upstreamOf(const Defect& defect) {
  return listOf(defect.upstream, Value::count<int>);
}

Value toValue(const CheckReport& report) {
  const Value bounds = Value::map(
      {{"changes", Value::count(report.bound)},
       {"completedChanges", report.completedBound ? Value::count(*report.completedBound) : Value()},
       {"lag", report.lagBound ? Value::count(*report.lagBound) : Value()},
       {"pendingPods", strings(report.pendingPods)},
       {"parts", listOf(report.parts, partOf)},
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
  // As text, since many readers of JSON would round a large seed.
  return reportOf(report, Value::map({{"seed", std::to_string(report.seed)},
                                      {"runs", Value::count(report.runs)},
                                      {"nodes", Value::count(report.mostNodes)},
                                      {"pods", Value::count(report.mostPods)}}));
}

Value toValue(const ProveReport& report) {
  Value bounds = Value::map({{"changes", Value::count(1)}});
  for (const prover::BoundInfo& bound : prover::boundInfos)
    bounds = bounds.with({bound.name}, Value::count(report.bounds.*bound.value));
  const Value results = listOf(report.proofs, [](const Proof& proof) {
    const Value idle = listOf(proof.idle, [](const Registration& one) {
      return registrationOf(one.event).with({"place"}, one.place.text());
    });
    return Value::map(
        {{"name", proof.name},
         {"outcome", nameOf(proof.outcome)},
         {"arguments", std::array{"none", "any", "fixed"}.at(number(proof.arguments))},
         {"met", strings(proof.met)},
         {"vacuous", strings(proof.vacuous)},
         {"reason", reasonOf(proof)},
         {"neverHelps", idle}});
  });
  return reportOf(report, bounds)
      .with({"results"}, results)
      .with({"properties"}, {})
      .with({"stats", "queries"}, Value::count(report.queries));
}

Value toValue(const HuntReport& report) {
  search::Statistics total;
  bool complete = true;
  for (const HuntResult& result : report.results) {
    total.add(result.statistics);
    complete = complete && result.statistics.stop == search::Stop::Complete;
  }
  return Value::map({{"verdict", nameOf(report.conclusion())},
                     {"findings", Value::list({})},
                     {"results", listOf(report.results, resultOf)},
                     {"stats", statisticsOf(total, report.seconds, complete)}});
}

Value toValue(const ReplayReport& report) {
  search::Statistics total;
  bool complete = true;
  for (const ReplayResult& result : report.results) {
    total.add(result.statistics);
    complete = complete && result.outcome != Outcome::Inconclusive;
  }
  const Value results = listOf(report.results, [](const ReplayResult& result) {
    return Value::record({{"name", result.name},
                          {"outcome", nameOf(result.outcome)},
                          {"reason", result.reason},
                          {"lostWakeup", result.lostWakeup},
                          {"release", result.release},
                          {"defects", strings(result.defects)},
                          {"releases", standingsOf(result.standings)},
                          {"trace", storyOf(result.story)},
                          {"loop", storyOf(result.story, true)}});
  });
  return Value::map({{"verdict", nameOf(report.conclusion())},
                     {"release", join(report.releases)},
                     {"findings", Value::list({})},
                     {"results", results},
                     {"stats", statisticsOf(total, report.seconds, complete)}});
}

}  // namespace schedcheck
