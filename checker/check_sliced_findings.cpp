#include "checker/check_sliced_findings.hpp"

#include <algorithm>

namespace schedcheck {
namespace {

Limitation limitationOf(Recurrence recurrence, const ViolationId& diagnosis,
                        const std::vector<std::string>& pods) {
  if (recurrence == Recurrence::DoesNotRecur)
    return {Limitation::Kind::NotReproduced, diagnosis.id(), pods};
  const bool isExpired = recurrence == Recurrence::OutOfTime;
  return limitReached(isExpired ? search::Stop::TimeLimit : search::Stop::StateLimit, stage::replay,
                      {diagnosis.id()});
}

}  // namespace

bool PartFindings::isKnown(const ViolationId& diagnosis,
                           const std::set<std::string>& workloads) const {
  return std::ranges::all_of(
      workloads, [&](const std::string& one) { return options_.isKnown(diagnosis, one); });
}

bool PartFindings::isNews(const ViolationId& diagnosis, const IterativeDeepening::Run& run,
                          const std::string& pod, const std::set<std::string>& workloads) {
  const std::scoped_lock lock(mutex_);
  Kind& kind = kinds_[diagnosis];
  kind.seenFor[pod].insert(workloads.begin(), workloads.end());
  if (!kind.shown) return true;
  if (isAdvice(diagnosis.property)) return false;
  if (kind.shown->excuse ||
      (isKnown(diagnosis, kind.seenFor[kind.shownFor]) && !isKnown(diagnosis, workloads)))
    return true;
  return run.isCalm && kind.shown->race && !std::exchange(kind.wasRetried, true);
}

bool PartFindings::noteReplay(const ViolationId& diagnosis, const std::string& pod,
                              Recurrence recurrence) {
  const std::scoped_lock lock(mutex_);
  Recurrence& best = kinds_[diagnosis].replays.try_emplace(pod, recurrence).first->second;
  best = std::min(best, recurrence);
  return recurrence == Recurrence::Recurs;
}

void PartFindings::add(Finding finding, const std::string& pod) {
  Kind& kind = kinds_[finding.diagnosis];
  kind.replays[pod] = Recurrence::Recurs;
  const auto rank = [&](const Finding& one, const std::string& itsPod) {
    return std::tuple(one.excuse.has_value(), isKnown(one.diagnosis, kind.seenFor[itsPod]),
                      one.race);
  };
  if (kind.shown && rank(finding, pod) >= rank(*kind.shown, kind.shownFor)) return;
  kind.shown = std::move(finding);
  kind.shownFor = pod;
}

std::vector<Finding> PartFindings::finish(Findings& report) {
  std::vector<Finding> findings;
  for (auto& [diagnosis, kind] : kinds_) {
    // A run that did not recur may have stood in for one that would.
    std::map<Recurrence, std::vector<std::string>> open;
    for (const auto& [pod, workloads] : kind.seenFor) {
      const auto replay = kind.replays.find(pod);
      if (replay != kind.replays.end() && replay->second != Recurrence::Recurs) {
        const bool isCovered = kind.shown && (isKnown(diagnosis, workloads) ||
                                              !isKnown(diagnosis, kind.seenFor.at(kind.shownFor)));
        if (!isCovered && !isAdvice(diagnosis.property)) open[replay->second].push_back(pod);
      } else if (kind.shown) {
        kind.shown->workloads.insert(workloads.begin(), workloads.end());
        if (pod != kind.shownFor && !pod.empty()) kind.shown->alsoSeenFor.push_back(pod);
      }
    }
    for (const auto& [recurrence, pods] : open)
      report.limit({limitationOf(recurrence, diagnosis, pods)});
    if (kind.shown) findings.push_back(std::move(*kind.shown));
  }
  return findings;
}

}  // namespace schedcheck
