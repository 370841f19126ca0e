#include "checker/findings/delay.hpp"

#include "checker/replay/replay.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {

void measureDelay(const Reproduction& run, Finding& finding, std::size_t stateLimit) {
  // The flush runs every 30 seconds, and takes the pods that have waited for five minutes.
  constexpr int pastTheFlush = 400;
  const SchedulerSetup& setup = run.testbed().scheduler.setup();
  const std::size_t ending = finding.summary.find(", but stays ");
  if (finding.violationId.property != Property::NoLostWakeup || setup.hasOutOfProcessPlugin ||
      ending == std::string::npos || !finding.pod)
    return;
  const auto runOn = [&, pod = *finding.pod](const std::vector<ScenarioStep>& more) {
    Scenario longer = finding.scenario;
    longer.steps.pop_back();
    longer.steps.insert(longer.steps.end(), more.begin(), more.end());
    longer.steps.emplace_back(Expectation{pod, Expectation::Is::Bound, {}, {}});
    return replay(setup, longer, {false, stateLimit});
  };
  std::vector<ScenarioStep> deletions;
  std::vector<std::string> terminating;
  for (const Object* pod : run.testbed().revisions.objects(run.trace().end.api)) {
    if (!pod->is(Kind::Pod) || !pod->terminating || pod->node.empty()) continue;
    deletions.emplace_back(Change::remove(pod->name));
    terminating.push_back(pod->name.text());
  }
  const bool isGated = finding.summary.find("stays gated") != std::string::npos;
  std::string words = isGated ? ", but stays gated" : ", but stays in unschedulablePods";
  if (!deletions.empty() && runOn(deletions).outcome == Outcome::Pass) {
    finding.delay = Delay::UntilPodsAreGone;
    words += " until the terminating " + join(terminating, " and ") +
             (terminating.size() == 1 ? " is gone" : " are gone");
  } else if (const ReplayResult later = runOn({Wait{pastTheFlush}});
             later.outcome == Outcome::Pass) {
    finding.delay = Delay::UntilFlush;
    words += " until the five-minute flush";
  } else if (later.lostWakeup && later.certain) {
    finding.delay = Delay::ForEver;
    words += ", where even the flush misses it";
  }
  finding.summary = finding.summary.substr(0, ending) + words + ".";
}

}  // namespace schedcheck
