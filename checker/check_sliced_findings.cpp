#include "checker/check_sliced_findings.hpp"

#include <algorithm>

namespace schedcheck {
namespace {

Limitation limitationOf(WholeInputResult result, const ViolationId& violationId,
                        const std::vector<std::string>& pods) {
  if (result == WholeInputResult::Spurious)
    return {Limitation::Kind::NotReproduced, violationId.id(), pods};
  const bool isExpired = result == WholeInputResult::OutOfTime;
  return limitReached(isExpired ? search::Stop::TimeLimit : search::Stop::StateLimit, stage::replay,
                      {violationId.id()});
}

}  // namespace

bool SliceFindings::isKnown(const ViolationId& violationId,
                            const std::set<std::string>& workloads) const {
  return std::ranges::all_of(
      workloads, [&](const std::string& one) { return options_.isKnown(violationId, one); });
}

bool SliceFindings::mayImproveFinding(const ViolationId& violationId,
                                      const IterativeDeepening::Run& run, const std::string& pod,
                                      const std::set<std::string>& workloads) {
  const std::scoped_lock lock(mutex_);
  Record& record = records_[violationId];
  record.seenFor[pod].insert(workloads.begin(), workloads.end());
  if (!record.shown) return true;
  if (isAdvice(violationId.property)) return false;
  if (record.shown->downgradeReason ||
      (isKnown(violationId, record.seenFor[record.shownFor]) && !isKnown(violationId, workloads)))
    return true;
  return run.isSequential && record.shown->race && !std::exchange(record.wasRetried, true);
}

bool SliceFindings::noteReplay(const ViolationId& violationId, const std::string& pod,
                               WholeInputResult result) {
  const std::scoped_lock lock(mutex_);
  WholeInputResult& best = records_[violationId].replays.try_emplace(pod, result).first->second;
  best = std::min(best, result);
  return result == WholeInputResult::Reproduced;
}

void SliceFindings::add(Finding finding, const std::string& pod) {
  Record& record = records_[finding.violationId];
  record.replays[pod] = WholeInputResult::Reproduced;
  const auto rank = [&](const Finding& one, const std::string& itsPod) {
    return std::tuple(one.downgradeReason.has_value(),
                      isKnown(one.violationId, record.seenFor[itsPod]), one.race);
  };
  if (record.shown && rank(finding, pod) >= rank(*record.shown, record.shownFor)) return;
  record.shown = std::move(finding);
  record.shownFor = pod;
}

std::vector<Finding> SliceFindings::finish(Report& report) {
  std::vector<Finding> findings;
  for (auto& [violationId, record] : records_) {
    // A counterexample that was not reproduced may have hidden another that would be. That is a
    // limitation, unless the finding that is shown already fails the run for this pod's workloads.
    std::map<WholeInputResult, std::vector<std::string>> open;
    for (const auto& [pod, workloads] : record.seenFor) {
      const auto replay = record.replays.find(pod);
      if (replay != record.replays.end() && replay->second != WholeInputResult::Reproduced) {
        const bool isCovered =
            record.shown && (isKnown(violationId, workloads) ||
                             !isKnown(violationId, record.seenFor.at(record.shownFor)));
        if (!isCovered) open[replay->second].push_back(pod);
      } else if (record.shown) {
        record.shown->workloads.insert(workloads.begin(), workloads.end());
        if (pod != record.shownFor && !pod.empty()) record.shown->alsoSeenFor.push_back(pod);
      }
    }
    for (const auto& [result, pods] : open) report.limit({limitationOf(result, violationId, pods)});
    if (record.shown) findings.push_back(std::move(*record.shown));
  }
  return findings;
}

}  // namespace schedcheck
