// The id and the words of each kind of limitation.
#include <fmt/format.h>

#include "cli/report/report.hpp"

namespace schedcheck {
namespace {

using LimitKind = Limitation::Kind;

struct Wording {
  LimitKind kind;
  const char* id;
  /// {0} is the subject, and {1} the first few details.
  const char* text;
};

const Wording& wordingOf(LimitKind kind) {
  using enum Limitation::Kind;
  static const std::vector<Wording> table{
      {TimeLimit, "time-limit", "the time limit was reached"},
      {MemoryLimit, "memory-limit", "the memory limit was reached"},
      {StateLimit, "state-limit", "the limit on states was reached, which --whole lifts"},
      {Interrupted, "interrupted", "the run was interrupted"},
      {NoPendingPod, "no-pending-pod",
       "the input has no pending pod for this scheduler, so nothing was exercised"},
      {NoAttempt, "no-attempt", "no pod was ever attempted"},
      {PropertyNotExercised, "property-not-exercised", "{0} was not exercised: in no run {1}"},
      {PluginNeverRejected, "plugin-never-rejected",
       "{0} never parked a pod, so its hints were not exercised"},
      {RuleNotResolved, "rule-not-resolved", "no change resolved a rejection by {0}"},
      {FieldNotChanged, "field-not-changed",
       "{0} reads fields that no change touched: {1}; add an object that has them"},
      {SolverGaveUp, "solver-gave-up", "the solver gave up on the changes to a {1} that {0} reads"},
      {NotModelled, "not-modelled", "{0} needs what is not modelled: {1}"},
      {NotUnderstood, "not-understood",
       "{0} can create or steer pods in a way that is not modelled: {1}"},
      {TooManyVictimOrders, "too-many-victim-orders", tooManyVictimOrders},
      {DependentPodsApart, "dependent-pods-apart",
       "{0} can make pending pods depend on each other, but they were not explored together: {1}; "
       "check a smaller input that has just one group of them, or use --whole"},
      {PartialAdmission, "partial-admission",
       "Reserve or Permit admits the parked {0} on only some of its feasible nodes, so whether it "
       "is owed a wake-up depends on scores, which are not modelled"},
      {FilterError, "filter-error",
       "the parked {0} fits one node while a Filter fails with an error on another, so whether it "
       "is owed a wake-up depends on the order of the nodes"},
      {NotReproduced, "not-reproduced",
       "{0} was found in the part for {1}, but did not recur on the whole input"},
      {UnstableAnswers, "unstable-answers",
       "a violation did not come up again, so a plugin's answers depend on what it was asked "
       "before; it may need a Reset or a Settle hook"},
      {AdapterLost, "adapter-lost", "the search ended with the adapter"},
      {NotFollowed, "not-followed", "{0}: {1}"},
      {NeverCalled, "never-called", "{0}'s {1} was never called, though it can change an outcome"},
      {Unsettled, "unsettled", "the solver gave up"},
      {FailFast, "fail-fast", "--fail-fast left the rest open"},
      {BreachNotShown, "breach-not-shown",
       "{0}: the solver sees a breach, but no scenario was found to show it"},
      {NeedsCheck, "needs-check", ""},
      {OrderDependent, "order-dependent",
       "it depends on the order of a collection or of a map, which have none"},
      {MissingPreFilter, "missing-prefilter", "{0} without its PreFilter is not modelled"},
      {BoundTooSmall, "bound-too-small", "{0} is too small to tell all from some in {1}; raise it"},
      {TooManyItems, "too-many-items",
       "its text can ask for {1} items of {0}, which is more than a proof can have"},
      {NothingResolves, "nothing-resolves",
       "no change within the bounds resolves a rejection of its own"},
      {RuleNeverApplies, "rule-never-applies",
       "within these bounds the rule {1} never applies; raise them"},
      {ThresholdUnreached, "threshold-unreached",
       "within these bounds a count is compared with {1} and stays short; raise them"},
      {VacuousProof, "vacuous-proof",
       "every obligation holds only vacuously, so nothing was exercised"},
      {ConfirmationFailed, "confirmation-failed", "--confirm broke off: {1}"},
      {OtherAssignedPods, "other-assigned-pods", "the other placed pods, as pods to be scheduled"},
      {UncheckedPods, "unchecked-pods", "the pending pods {1}"},
      {PodsApart, "pods-apart", "runs in which two of the pending pods wait at the same time"},
      {PodsApartBeyondOneChange, "pods-apart-beyond-one-change",
       "runs with more than one change in which two of the pending pods wait at the same time"},
      {Sliced, "sliced",
       "runs with more than one change, or with a race, that involve an object which no part "
       "names"},
      {ExtraReplicas, "extra-replicas", "{1} of the new pods of {0}"},
      {UnvariedFields, "unvaried-fields",
       "changes to fields that no answer of {0} depends on, unless Vary names them: {1}"},
      {LaterRolloutSteps, "later-rollout-steps", "the later steps of the rollout of {1}"},
      {CreatedPods, "created-pods", "pods were created for {1}"},
      {MadeUpNodes, "made-up-nodes",
       "the input has no Node, so a cluster was made up, with the labels that the pods ask for and "
       "room for all of them: {1}"},
      {RolloutStarted, "rollout-started",
       "{0} has pods of another template, so the next step of its rollout was taken: {1}"},
      {RolloutHeld, "rollout-held", "the template of {0} was not checked, since {1}"},
      {IdleWorkload, "idle-workload", "no pod was created for {1}, since {0}"},
      {OtherScheduler, "other-scheduler",
       "the pods of {1} were not checked, since no profile has their schedulerName '{0}'"},
      {GuessedWorkload, "guessed-workload",
       "the kind of {0} is not known, so its pods were taken to be just as its templates say"},
      {IgnoredInput, "ignored-input", "{0} has what is not known, and was left out: {1}"},
      {GuessedPriority, "guessed-priority",
       "{0} names the PriorityClass '{1}', which the input lacks; its value is taken to be 0"},
      {NoEligibleNode, "no-eligible-node", "{0} has no pod, since no node is eligible for it"},
      {PodsTakenAsNew, "pods-taken-as-new",
       "the input has no pending pod, so one pod of each workload with constraints was taken as "
       "new"},
      {UnverifiedRedaction, "unverified-redaction",
       "the scenario {0} may lack a field that the plugin reads: replay did not tell which those "
       "are, so it has only those that the in-tree plugins read"},
      {UnmatchedRegistration, "unmatched-registration", "{0} registers {1}"},
      {UnreadObject, "unread-object", "{0}"},
      {ForeignPod, "foreign-pod", "pending Pod of {0}"},
      {Advice, "advice", "it is advice"},
      {AlsoWithoutPlugins, "also-without-plugins", "it also occurs without your plugins"},
      {ReleaseDefect, "release-defect", "it goes away when the release's own defects are off"},
      {NoEventForNominatedPod, "no-event-for-nominated-pod",
       "the release tells no plugin of such a change to a nominated pod"},
      {NoLostWakeup, "loses-no-wakeup", "it loses no wake-up"},
      {Known, "known", "it is listed at {0}"}};
  const auto row = std::ranges::find(table, kind, &Wording::kind);
  if (row == table.end()) throw std::logic_error("a limitation has no words");
  return *row;
}

/// A report names every workload that was not checked, unless there are as many as in a dump.
std::size_t mostDetailsOf(LimitKind kind) {
  return kind == LimitKind::IdleWorkload || kind == LimitKind::OtherScheduler ? 50 : 8;
}

std::string inBrackets(const std::vector<std::string>& details) {
  return details.empty() ? "" : " (" + joinTruncated(details) + ")";
}

std::string traitsOf(const Limitation& limitation) {
  static const std::map<std::string, std::string> words{
      {trait::copies, "its private copy can lag behind an event"},
      {trait::waits, "it makes pods wait at Permit"},
      {trait::activates, "it activates other pods"},
      {trait::readsPendingPods, "it reads other pending pods"},
      {trait::recoversSilently,
       "a rejection can turn into an error, and that into a fit, in silence"}};
  std::vector<std::string> texts;
  texts.reserve(limitation.details.size());
  for (const std::string& one : limitation.details) texts.push_back(words.at(one));
  return join(texts, " and ");
}

/// How far the run had come.
std::string progressOf(const Limitation& limit) {
  const std::vector<std::string>& details = limit.details;
  if (limit.subject == stage::reading) return " while the input was being read";
  if (limit.subject == stage::pods) return " before " + joinTruncated(details);
  if (limit.subject == stage::runs) return " after " + join(details, " of ") + " runs";
  if (limit.subject == stage::replay)
    return " before what was found could be replayed: " + joinTruncated(details);
  if (limit.subject == stage::proof) return inBrackets(details);
  if (limit.subject != stage::search) return "";
  return details.empty() ? "; no bound was completed"
                         : "; the search is complete up to --changes " + details[0];
}

/// What follows the words of the table.
std::string endingOf(const Limitation& limitation) {
  std::string details = inBrackets(limitation.details);
  switch (limitation.kind) {
    case LimitKind::RuleNotResolved:
      return details +
             "; give a sample that it accepts, allow more --changes, or vary a field that it reads";
    case LimitKind::NeedsCheck:
      return traitsOf(limitation) + ", which takes a history or a race: use check --plugin";
    case LimitKind::Unsettled:
      return (limitation.subject.empty() ? "" : ": " + limitation.subject) + details;
    case LimitKind::FailFast:
    case LimitKind::BreachNotShown: return details;
    default: break;
  }
  static const std::map<std::string, std::string> byContents{
      {contents::foreignPods,
       "; for the pods of another scheduler, give a configuration with its profile"},
      {contents::assignedPods, "; --pod NAME checks a placed pod"},
      {contents::plainPods, "; no placed pod has constraints, but --pod NAME checks any"},
      {contents::emptyWorkloads, "; its workloads want no pod"},
      {contents::configuration,
       "; give pods or workloads too, or run `prove --config` on the configuration"},
      {contents::otherObjects, "; give pods or workloads too"}};
  const auto advice = byContents.find(limitation.subject);
  return limitation.kind == LimitKind::NoPendingPod && advice != byContents.end() ? advice->second
                                                                                  : "";
}

}  // namespace

const char* nameOf(Limitation::Kind kind) {
  return wordingOf(kind).id;
}

std::string toText(const Limitation& limitation) {
  const std::string text =
      fmt::format(fmt::runtime(wordingOf(limitation.kind).text), limitation.subject,
                  joinTruncated(limitation.details, mostDetailsOf(limitation.kind)));
  return (limitation.scope.empty() ? "" : limitation.scope + ": ") + text +
         (limitation.kind <= LimitKind::Interrupted ? progressOf(limitation)
                                                    : endingOf(limitation));
}

std::string reasonOf(const Proof& proof) {
  return join(textsOf(proof.limitations, Limitation::Effect::Blocks), "; ");
}

std::vector<std::string> textsOf(const Limitations& limitations, Limitation::Effect effect) {
  std::vector<std::string> texts;
  for (const Limitation& limitation : limitations) {
    if (limitation.effect() == effect) texts.push_back(toText(limitation));
  }
  return texts;
}

}  // namespace schedcheck
