#include "conformance/cases/case_runner.hpp"

#include <algorithm>

#include "checker/replay/scenario_runner.hpp"
#include "conformance/cases/assertions.hpp"
#include "conformance/cases/eviction_check.hpp"
#include "conformance/process/interrupt.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

/// A scheduler that changes pods more often than this after one action counts as never quiescent.
constexpr std::size_t maxLateChanges = 32;

bool isAction(const ScenarioStep& step) {
  return !std::holds_alternative<Expectation>(step) &&
         !std::holds_alternative<StateAssertion>(step);
}

std::string textOf(const ScenarioStep& step) {
  if (const auto* change = std::get_if<Change>(&step)) return change->text();
  std::vector<std::string> words;
  for (const auto& [key, value] : toValue(step).entries()) {
    words.push_back(key.text() + " " +
                    (value.shape() == Value::Shape::String ? value.text() : compactJson(value)));
  }
  return join(words, " ");
}

/// Describes each pod of the observation in one line, for the trace.
std::vector<std::string> linesOf(const Observation& observed) {
  std::vector<std::string> lines;
  for (const auto& [name, pod] : observed["pods"].entries()) {
    std::string& line = lines.emplace_back(name.text() + " is " + pod["is"].text());
    if (!pod["node"].text().empty()) line += " on " + pod["node"].text();
    if (!pod["nominated"].text().empty()) line += ", nominated for " + pod["nominated"].text();
  }
  if (observed.has("pods")) return lines;
  for (const char* place : queuePlaces) {
    for (const Value& pod : observed["queue"][place].items())
      lines.push_back(pod.text() + " is " + place);
  }
  return lines;
}

bool assertsSomething(const ScenarioStep& step) {
  const auto* operation = std::get_if<Operation>(&step);
  if (operation != nullptr)
    return operation->verb == "pop" && operation->body["pop"].text() != "any";
  return std::holds_alternative<Expectation>(step) ||
         std::holds_alternative<StateAssertion>(step) ||
         std::holds_alternative<PropertyAssertion>(step);
}

/// A case's own plugins or configuration may evict pods for reasons that we do not know.
bool hasOnlyDefaultEvictions(const Scenario& scenario) {
  return scenario.level == Level::Cluster && scenario.plugins.empty() &&
         scenario.config.body.isNull();
}

/// If a pod should be bound and is pending, restarts the scheduler as a control experiment. A new
/// scheduler attempts every pod, so it binds the pod if a wake-up was lost, and leaves it pending
/// if it does not fit.
void runRestartControl(Target& target, const ScenarioStep& step, const Observation& observed,
                       CaseResult& result) {
  const auto* expectation = std::get_if<Expectation>(&step);
  if (expectation == nullptr || expectation->is != Expectation::Is::Bound ||
      !target.targetInfo().capabilities.contains("restart")) {
    return;
  }
  const auto actual = stateOf(expectation->pod, observed);
  if (!actual || actual->is != Expectation::Is::Pending) return;
  const auto isMet = [&](const Observation& one) { return failureOf(step, one).empty(); };
  try {
    const Observation restarted = target.restart();
    result.lostWakeup = isMet(restarted) || isMet(target.awaitObservation(restarted, isMet));
  } catch (const TargetError& error) {
    result.reason += std::string("; the restart failed: ") + error.what();
  }
}

/// One run of a case. Each action is checked together with the assertions that follow it, since all
/// of them have to hold at once when the scheduler is quiescent.
class CaseRun {
 public:
  CaseRun(Target& target, const Scenario& scenario, const BlameProbes& blameProbes)
      : target_(target),
        steps_(scenario.steps),
        runner_(target, scenario),
        result_{scenario, Outcome::Pass},
        blameProbes_(blameProbes) {}

  CaseResult run() {
    try {
      takeSteps();
    } catch (const TargetError& error) {
      result_.outcome = error.outcome;
      result_.isCrash = error.outcome == Outcome::Fail;
      result_.reason = where_ + error.what();
      if (result_.outcome != Outcome::Unsupported) result_.keepLogsOf(target_);
    }
    result_.trace = runner_.trace();
    return std::move(result_);
  }

 private:
  void moveTo(std::size_t step) { where_ = "step " + std::to_string(step + 1) + ": "; }

  void takeSteps() {
    runner_.start();
    for (std::size_t first = 0, end = 0; first < steps_.size(); first = end) {
      for (end = first + 1; end < steps_.size() && !isAction(steps_[end]);) ++end;
      moveTo(first);
      runner_.take(steps_[first]);
      do {
        if (!meetsAll(first, end)) return;
      } while (!isFinal(first, end));
      if (const auto late = end == steps_.size() ? target_.finish() : std::nullopt) {
        runner_.record(*late);
        if (!meetsAll(first, end)) return;
      }
      moveTo(first);
      if (!hasOnlyDefaultEvictions(result_.scenario)) continue;
      if (const std::string why =
              needlessEviction(result_.scenario, end, runner_.before(), runner_.observed());
          !why.empty()) {
        std::tie(result_.outcome, result_.reason) = std::pair(Outcome::Fail, where_ + why);
        return result_.keepLogsOf(target_);
      }
    }
    where_.clear();
    if (std::ranges::none_of(steps_, assertsSomething))
      throw TargetError("the scenario expects nothing");
    if (!unconfirmed_.empty()) throw TargetError(unconfirmed_);
  }

  /// Checks the steps in [first, end). Waiting for one step can invalidate an earlier one, so the
  /// earlier ones are checked again after each wait. Records the failure if it returns false.
  bool meetsAll(std::size_t first, std::size_t end) {
    const auto group = std::span(steps_).subspan(first, end - first);
    for (std::size_t last = first; last < end; ++last) {
      for (std::size_t i = last + 1; i-- > first;) {
        moveTo(i);
        if (i == last ? runner_.meets(steps_[i], group)
                      : failureOf(steps_[i], runner_.observed()).empty())
          continue;
        // If a later step has cut the wait short, that step is the one that has failed.
        const auto isLost = [&](const ScenarioStep& step) {
          return canNeverBeMet(step, runner_.observed());
        };
        const auto lost = std::ranges::find_if(group, isLost);
        failAt(lost == group.end() ? i : first + static_cast<std::size_t>(lost - group.begin()));
        return false;
      }
    }
    return true;
  }

  void failAt(std::size_t step) {
    moveTo(step);
    result_.outcome = Outcome::Fail;
    result_.reason = where_ + failureOf(steps_[step], runner_.observed());
    if (!canNeverBeMet(steps_[step], runner_.observed()) && blameProbes_()) return;
    result_.keepLogsOf(target_);
    runRestartControl(target_, steps_[step], runner_.observed(), result_);
  }

  /// Returns false if the observation has changed, so that the steps have to be checked again. An
  /// assertion that nothing has happened needs evidence that the scheduler is quiescent. So does
  /// the next action while a pod is pending, or the scheduler could see two actions as one.
  bool isFinal(std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      moveTo(i);
      if (mayHoldByInaction(steps_[i], runner_.before(), runner_.observed()))
        return runner_.confirmQuiescence();
    }
    if (end == steps_.size() || !hasPendingPod(runner_.observed())) return true;
    try {
      return runner_.confirmQuiescence();
    } catch (const NoEvidence& error) {
      // The case goes on, because a scheduler that is stuck on a pending pod can still fail a later
      // step.
      if (unconfirmed_.empty()) unconfirmed_ = where_ + error.what();
      return true;
    }
  }

  Target& target_;
  const std::vector<ScenarioStep>& steps_;
  CaseRunner runner_;
  CaseResult result_;
  const BlameProbes& blameProbes_;
  /// The prefix of messages about the current step, such as "step 3: ".
  std::string where_;
  /// Why the case cannot pass, if an action was sent without evidence of quiescence.
  std::string unconfirmed_;
};

}  // namespace

std::string whyUnsupported(const TargetInfo& targetInfo, const Scenario& scenario) {
  if (!targetInfo.levels.contains(scenario.level))
    return "the target has no " + nameOf(scenario.level) + " level";
  if (scenario.config.hasExtenders) return "no target runs a case's extenders";
  std::vector<std::string> lacking;
  std::ranges::set_difference(needsOf(scenario), targetInfo.capabilities,
                              std::back_inserter(lacking));
  return lacking.empty() ? "" : "the target lacks " + join(lacking);
}

void CaseRunner::start() {
  if (const std::string why = whyUnsupported(target_.targetInfo(), scenario_); !why.empty())
    throw TargetError(why, Outcome::Unsupported);
  Scenario header{scenario_.name,   "", scenario_.config, scenario_.plugins, {}, scenario_.level,
                  scenario_.scripts};
  header.gangs = scenario_.gangs;
  for (const std::string& need : needsOf(scenario_))
    header.tags.needs.push_back(parseDocuments("needs", need).at(0));
  target_.start(header);
  if (scenario_.level == Level::Queue) return;
  RevisionStore revisions;
  for (const Object* ns : revisions.objects(impliedObjects(scenario_, revisions)))
    observed_ = target_.take(Change::create(blankObject(ns->name)));
}

ScenarioStep CaseRunner::actionOf(const Operation& operation) const {
  if (operation.verb == "pop") return Operation{{"pop", Value::map({{"pop", "any"}})}};
  if (operation.verb != "await") return operation;
  return Wait{operation.body["await"].text() == "backoff" ? target_.targetInfo().backoffSeconds
                                                          : target_.targetInfo().flushSeconds};
}

void CaseRunner::take(const ScenarioStep& step) {
  checkInterrupt();
  if (!isAction(step)) return;
  const auto* operation = std::get_if<Operation>(&step);
  const ScenarioStep action = operation == nullptr ? step : actionOf(*operation);
  trace_.push_back({textOf(action), {}});
  before_ = observed_;
  lateChanges_ = 0;
  record(target_.take(action));
}

void CaseRunner::record(Observation next) {
  const std::vector<std::string> known = linesOf(std::exchange(observed_, std::move(next)));
  if (trace_.empty()) return;
  for (const std::string& line : linesOf(observed_)) {
    if (std::ranges::count(known, line) == 0) trace_.back().effects.push_back(line);
  }
}

bool CaseRunner::meets(const ScenarioStep& step, std::span<const ScenarioStep> group) {
  const auto isDecided = [&](const Observation& one) {
    return failureOf(step, one).empty() ||
           std::ranges::any_of(
               group, [&](const ScenarioStep& other) { return canNeverBeMet(other, one); });
  };
  if (!isDecided(observed_)) record(target_.awaitObservation(observed_, isDecided));
  return failureOf(step, observed_).empty();
}

bool CaseRunner::confirmQuiescence() {
  std::optional<Observation> next = target_.confirmQuiescence();
  if (!next) return true;
  record(std::move(*next));
  if (++lateChanges_ > maxLateChanges) throw TargetError("pods went on changing");
  return false;
}

CaseResult runUntilProbesCannotMatter(
    Target& target, const std::function<CaseResult(const BlameProbes&)>& runOnce) {
  // A repeat probes at the steps that no earlier run has reached, so it can call for another.
  for (bool isFirst = true, owesPass = false;; isFirst = false) {
    bool isBlamed = false;
    CaseResult result = runOnce([&] { return isBlamed = target.repeatWithoutProbes(isFirst); });
    if (isBlamed) {
      owesPass = true;
    } else if (result.outcome != Outcome::Pass) {
      if (!isFirst) result.reason += " (in a second run, with no probe pods)";
      return result;
    } else if (!target.repeatWithoutProbes(std::exchange(owesPass, false))) {
      return result;
    }
  }
}

CaseResult runCase(Target& target, const Scenario& scenario) {
  const auto started = search::Limits::Clock::now();
  CaseResult result = runUntilProbesCannotMatter(target, [&](const BlameProbes& blameProbes) {
    return CaseRun(target, scenario, blameProbes).run();
  });
  result.seconds = search::secondsSince(started);
  return result;
}

}  // namespace schedcheck::conformance
