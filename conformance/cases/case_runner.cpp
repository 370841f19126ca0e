#include "conformance/cases/case_runner.hpp"

#include <algorithm>

#include "checker/replay/scenario_runner.hpp"
#include "conformance/cases/assertions.hpp"
#include "conformance/process/interrupt.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

/// After so many changes that follow one action, the scheduler is taken never to come to rest.
constexpr std::size_t mostLateChanges = 32;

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

/// A line for each pod of the report.
std::vector<std::string> linesOf(const Observation& seen) {
  std::vector<std::string> lines;
  for (const auto& [name, pod] : seen["pods"].entries()) {
    std::string& line = lines.emplace_back(name.text() + " is " + pod["is"].text());
    if (!pod["node"].text().empty()) line += " on " + pod["node"].text();
    if (!pod["nominated"].text().empty()) line += ", nominated for " + pod["nominated"].text();
  }
  if (seen.has("pods")) return lines;
  for (const char* place : queuePlaces) {
    for (const Value& pod : seen["queue"][place].items())
      lines.push_back(pod.text() + " is " + place);
  }
  return lines;
}

bool expects(const ScenarioStep& step) {
  const auto* operation = std::get_if<Operation>(&step);
  if (operation != nullptr)
    return operation->verb == "pop" && operation->body["pop"].text() != "any";
  return std::holds_alternative<Expectation>(step) ||
         std::holds_alternative<StateAssertion>(step) ||
         std::holds_alternative<PropertyAssertion>(step);
}

/// Stray pods and a cluster that is simply full look like a lost wake-up, but for this control.
void addControl(Target& target, const ScenarioStep& step, const Observation& seen,
                CaseResult& result) {
  const auto* expectation = std::get_if<Expectation>(&step);
  if (expectation == nullptr || expectation->is != Expectation::Is::Bound ||
      !target.offer().capabilities.contains("restart")) {
    return;
  }
  const auto actual = stateOf(expectation->pod, seen);
  if (!actual || actual->is != Expectation::Is::Pending) return;
  const auto isMet = [&](const Observation& one) { return failureOf(step, one).empty(); };
  try {
    const Observation afresh = target.restart();
    result.lostWakeup = isMet(afresh) || isMet(target.lookAgain(afresh, isMet));
  } catch (const TargetError& setback) {
    result.reason += std::string("; the control broke off: ") + setback.what();
  }
}

/// One run of a case. An action and the expectations that follow it are judged together, since all
/// of them have to hold when the scheduler is at rest.
class CaseRun {
 public:
  CaseRun(Target& target, const Scenario& scenario)
      : target_(target),
        steps_(scenario.steps),
        trial_(target, scenario),
        result_{scenario, Outcome::Pass} {}

  CaseResult run() && {
    try {
      takeSteps();
    } catch (const TargetError& setback) {
      result_.outcome = setback.outcome;
      result_.reason = where_ + setback.what();
      if (result_.outcome != Outcome::Unsupported) result_.log = target_.log();
    }
    result_.story = trial_.story();
    return std::move(result_);
  }

 private:
  void moveTo(std::size_t step) { where_ = "step " + std::to_string(step + 1) + ": "; }

  void takeSteps() {
    trial_.start();
    for (std::size_t first = 0, end = 0; first < steps_.size(); first = end) {
      for (end = first + 1; end < steps_.size() && !isAction(steps_[end]);) ++end;
      moveTo(first);
      trial_.take(steps_[first]);
      do {
        if (!meetsAll(first, end)) return;
      } while (!isFinal(first, end));
    }
    where_.clear();
    if (std::ranges::none_of(steps_, expects)) throw TargetError("the scenario expects nothing");
    if (!unconfirmed_.empty()) throw TargetError(unconfirmed_);
  }

  /// While the target is given time for one step, an earlier one may cease to be met.
  bool meetsAll(std::size_t first, std::size_t end) {
    for (std::size_t last = first; last < end; ++last) {
      for (std::size_t i = last + 1; i-- > first;) {
        moveTo(i);
        if (i == last ? trial_.meets(steps_[i]) : failureOf(steps_[i], trial_.seen()).empty())
          continue;
        result_.outcome = Outcome::Fail;
        result_.reason = where_ + failureOf(steps_[i], trial_.seen());
        result_.log = target_.log();
        addControl(target_, steps_[i], trial_.seen(), result_);
        return false;
      }
    }
    return true;
  }

  /// An expectation that nothing has happened needs evidence that the scheduler is at rest. So does
  /// the next action while a pod is pending, or the scheduler would see two steps as one.
  bool isFinal(std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      moveTo(i);
      if (restsOnInaction(steps_[i], trial_.before(), trial_.seen())) return trial_.confirmRest();
    }
    if (end == steps_.size() || !hasPendingPod(trial_.seen())) return true;
    try {
      return trial_.confirmRest();
    } catch (const NoEvidence& lack) {
      // A scheduler that is stuck behind a pending pod can still fail a later step.
      if (unconfirmed_.empty()) unconfirmed_ = where_ + lack.what();
      return true;
    }
  }

  Target& target_;
  const std::vector<ScenarioStep>& steps_;
  CaseRunner trial_;
  CaseResult result_;
  std::string where_;
  /// Why the case cannot pass, if an action was taken with no evidence of rest.
  std::string unconfirmed_;
};

}  // namespace

void CaseRunner::start() {
  const TargetInfo& offer = target_.offer();
  if (!offer.levels.contains(scenario_.level))
    throw TargetError("the target has no " + nameOf(scenario_.level) + " level",
                      Outcome::Unsupported);
  if (scenario_.config.hasExtenders)
    throw TargetError("no target runs a case's extenders", Outcome::Unsupported);
  Scenario header{scenario_.name,   "", scenario_.config, scenario_.plugins, {}, scenario_.level,
                  scenario_.scripts};
  std::vector<std::string> lacking;
  for (const std::string& need : needsOf(scenario_)) {
    if (!offer.capabilities.contains(need)) lacking.push_back(need);
    header.tags.needs.push_back(parseDocuments("needs", need).at(0));
  }
  if (!lacking.empty())
    throw TargetError("the target lacks " + join(lacking), Outcome::Unsupported);
  target_.start(header);
  if (scenario_.level == Level::Queue) return;
  RevisionStore revisions;
  for (const Object* space : revisions.objects(impliedObjects(scenario_, revisions)))
    seen_ = target_.take(Change::create(blankObject(space->name)));
}

ScenarioStep CaseRunner::actionOf(const Operation& operation) const {
  if (operation.verb == "pop") return Operation{{"pop", Value::map({{"pop", "any"}})}};
  if (operation.verb == "await") {
    const TargetInfo& offer = target_.offer();
    return Wait{operation.body["await"].text() == "backoff" ? offer.backoffSeconds
                                                            : offer.flushSeconds};
  }
  return operation;
}

void CaseRunner::take(const ScenarioStep& step) {
  checkInterrupt();
  if (!isAction(step)) return;
  const auto* operation = std::get_if<Operation>(&step);
  const ScenarioStep action = operation == nullptr ? step : actionOf(*operation);
  story_.push_back({textOf(action), {}});
  before_ = seen_;
  lateChanges_ = 0;
  see(target_.take(action));
}

void CaseRunner::see(Observation next) {
  const std::vector<std::string> known = linesOf(std::exchange(seen_, std::move(next)));
  if (story_.empty()) return;
  for (const std::string& line : linesOf(seen_)) {
    if (std::ranges::count(known, line) == 0) story_.back().effects.push_back(line);
  }
}

bool CaseRunner::meets(const ScenarioStep& step) {
  const auto isDecided = [&](const Observation& one) {
    return failureOf(step, one).empty() || isBeyondReach(step, one);
  };
  if (!isDecided(seen_)) see(target_.lookAgain(seen_, isDecided));
  return failureOf(step, seen_).empty();
}

bool CaseRunner::confirmRest() {
  std::optional<Observation> next = target_.confirmRest();
  if (!next) return true;
  see(std::move(*next));
  if (++lateChanges_ > mostLateChanges) throw TargetError("pods went on changing");
  return false;
}

void noteRepeat(CaseResult& result) {
  if (result.outcome != Outcome::Pass) result.reason += " (in a second run, with no probe pods)";
}

CaseResult runCase(Target& target, const Scenario& scenario) {
  const auto started = search::Limits::Clock::now();
  CaseResult result = CaseRun(target, scenario).run();
  if (result.outcome == Outcome::Pass && target.repeatWithoutProbes()) {
    result = CaseRun(target, scenario).run();
    noteRepeat(result);
  }
  result.seconds = search::secondsSince(started);
  return result;
}

}  // namespace schedcheck::conformance
