// The id and the message of each kind of limitation. The checker reports a limitation only as data
// (checker/trace/limitation.hpp), and this file puts it into words.
#include <fmt/format.h>

#include "cli/report/report.hpp"
#include "cli/report/text_format.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

using LimitKind = Limitation::Kind;

struct Wording {
  LimitKind kind;
  const char* id;
  /// A format string, in which {0} is the limitation's subject and {1} its first few details.
  const char* text;
};

const Wording& wordingOf(LimitKind kind) {
  using enum Limitation::Kind;
  static const std::vector<Wording> table{
      {TimeLimit, "time-limit", "the time limit was reached"},
      {MemoryLimit, "memory-limit", "the memory limit was reached"},
      {StateLimit, "state-limit", "the limit on states was reached (--whole removes it)"},
      {Interrupted, "interrupted", "the run was interrupted"},
      {NoPendingPod, "no-pending-pod",
       "the input has no pending pod for this scheduler, so nothing was exercised"},
      {NoAttempt, "no-attempt", "no pod ever had a scheduling attempt"},
      {ReleaseNotModelled, "release-not-modelled",
       "the nodes run Kubernetes {0}, which is not modelled; name a release with --release"},
      {PropertyNotExercised, "property-not-exercised", "{0} was not exercised: in no run {1}"},
      {PremiseNeverArose, "premise-never-arose",
       "the invariant '{0}' was not exercised: it was tested in no state, because its premise is "
       "false, the input has already broken it, or it is for an idle scheduler and that never "
       "comes"},
      {InvariantsLeftToCheck, "invariants-left-to-check",
       "the invariants of {0}, which only `check` and `fuzz` test: {1}"},
      {PluginNeverRejected, "plugin-never-rejected",
       "{0} never made a pod unschedulable, so its hints were not exercised"},
      {RuleNotResolved, "rule-not-resolved", "no change resolved a rejection by {0}"},
      {FieldNotChanged, "field-not-changed",
       "{0} reads fields that no change touched: {1}; add an object that has them"},
      {SolverGaveUp, "solver-gave-up",
       "the solver gave up looking for changes to a {1} that {0} reads"},
      {NotModelled, "not-modelled", "{0} needs something that is not modelled: {1}"},
      {NotUnderstood, "not-understood",
       "{0} can create or steer pods in a way that is not modelled: {1}"},
      {DumpLacksKinds, "dump-lacks-kinds",
       "pending pods need objects of a kind that the dump has none of: {1}; add the output of "
       "`kubectl get "
       "pv,pvc,storageclasses,csinodes,csidrivers,csistoragecapacities,volumeattachments,"
       "deviceclasses,"
       "resourceslices,resourceclaims,resourceclaimtemplates -A -o json`"},
      {TooManyVictimOrders, "too-many-victim-orders", tooManyVictimOrders},
      {DependentPodsApart, "dependent-pods-apart",
       "{0} can make pending pods depend on each other, but they were not explored together: {1}; "
       "check a smaller input that has just one group of them, or use --whole"},
      {PartialAdmission, "partial-admission",
       "Reserve or Permit admits the unschedulable {0} on only some of its feasible nodes, so "
       "whether it has to be requeued depends on scores, which are not modelled"},
      {FilterError, "filter-error",
       "the unschedulable {0} fits one node while a Filter fails with an error on another, so "
       "whether it has to be requeued depends on the order of the nodes"},
      {NotReproduced, "not-reproduced",
       "{0} was found in the slice for {1}, but could not be reproduced on the whole input"},
      {HiddenByCommonFault, "hidden-by-common-fault",
       "{0} also occurs without the faults that any pod can meet, but that run could not be "
       "repeated on the release itself; see --all-findings"},
      {UnstableAnswers, "unstable-answers",
       "a violation could not be reproduced, so a plugin's answers depend on what it was asked "
       "before; it may need a Reset or a Settle hook"},
      {AdapterLost, "adapter-lost", "the adapter stopped answering, which ended the search"},
      {NotFollowed, "not-followed", "{0}: {1}"},
      {NeverCalled, "never-called", "{0}'s {1} was never called, though it can change an outcome"},
      {Undecided, "unsettled", "the solver gave up"},
      {FailFast, "fail-fast", "--fail-fast skipped the remaining obligations"},
      {ViolationNotShown, "breach-not-shown",
       "{0}: the solver found a counterexample, but no scenario was found that reproduces it"},
      {NeedsCheck, "needs-check", ""},
      {OrderDependent, "order-dependent",
       "its result depends on the order of a collection or a map, which is unspecified"},
      {MissingPreFilter, "missing-prefilter", "{0} without its PreFilter is not modelled"},
      {BoundTooSmall, "bound-too-small",
       "{0} is too small to tell 'all' from 'exists' in {1}; raise it"},
      {TooManyItems, "too-many-items",
       "its expressions can require {1} items of {0}, which is more than a proof supports"},
      {NothingResolves, "nothing-resolves",
       "no change within the bounds resolves a rejection by this plugin"},
      {RuleNeverApplies, "rule-never-applies",
       "within these bounds the rule {1} never applies; raise them"},
      {ThresholdUnreached, "threshold-unreached",
       "within these bounds a count never reaches {1}, with which it is compared; raise them"},
      {VacuousProof, "vacuous-proof",
       "every obligation holds only vacuously, so nothing was exercised"},
      {ConfirmationFailed, "confirmation-failed", "--confirm did not finish: {1}"},
      {OtherAssignedPods, "other-assigned-pods", "rescheduling the other assigned pods"},
      {UncheckedPods, "unchecked-pods", "the pending pods {1}"},
      {PodsApart, "pods-apart", "runs in which two of the pending pods wait at the same time"},
      {PodsApartBeyondOneChange, "pods-apart-beyond-one-change",
       "runs with more than one change in which two of the pending pods wait at the same time"},
      {Sliced, "sliced",
       "runs with more than one change, or with a race, that involve an object which is mutable in "
       "no slice"},
      {ExtraReplicas, "extra-replicas", "{1} of the new pods of {0}"},
      {UnvariedFields, "unvaried-fields",
       "changes to these fields, on which no answer of {0} was seen to depend (list them in Vary "
       "to try them): {1}"},
      {LeftToCheck, "left-to-check",
       "{1}, whose reservations and writes only check can follow; name them to prove what one "
       "change can show"},
      {LaterRolloutSteps, "later-rollout-steps", "the later steps of the rollout of {1}"},
      {CreatedPods, "created-pods", "pods were created for {1}"},
      {SyntheticNodes, "made-up-nodes",
       "the input has no Node, so nodes were generated that have the labels that the pods ask for "
       "and room for all of them: {1}"},
      {SuppliedStorage, "made-up-storage",
       "the pods need objects that the input lacks, so the usual ones were generated: {1}"},
      {RolloutStarted, "rollout-started",
       "{0} has pods of another template, so the next step of its rollout was taken: {1}"},
      {RolloutHeld, "rollout-held", "the template of {0} was not checked, since {1}"},
      {IdleWorkload, "idle-workload", "no pod was created for {1}, since {0}"},
      {OtherScheduler, "other-scheduler",
       "the pods of {1} were not checked, since no profile has their schedulerName '{0}'"},
      {GuessedWorkload, "guessed-workload",
       "the kind of {0} is not known, so its pods are assumed to be exactly as its templates say"},
      {IgnoredInput, "ignored-input", "{0} has content that is not known, and was ignored: {1}"},
      {GuessedPriority, "guessed-priority",
       "{0} names the PriorityClass '{1}', which is not in the input; its value is assumed to be "
       "0"},
      {NoEligibleNode, "no-eligible-node", "{0} has no pod, since no node is eligible for it"},
      {PodsTakenAsNew, "pods-taken-as-new",
       "the input has no pending pod, so one pod of each workload with scheduling constraints was "
       "checked as if newly created"},
      {UnverifiedRedaction, "unverified-redaction",
       "the scenario {0} may lack a field that the plugin reads: replaying it did not show which "
       "fields those are, so it keeps only the fields that the in-tree plugins read"},
      {UnmatchedRegistration, "unmatched-registration", "{0} registers for {1}"},
      {StatesCompared, "states-compared", "for {0}, {1}"},
      {ExcludedChange, "excluded-change", "{0}'s author has excluded {1}"},
      {UnreadObject, "unread-object", "{0}"},
      {ForeignPod, "foreign-pod", "pending Pod of {0}"},
      {Advice, "advice", "it is only advice"},
      {AlsoWithoutPlugins, "also-without-plugins", "it also occurs without your plugins"},
      {ReleaseDefect, "release-defect", "it goes away when the release's own defects are off"},
      {CommonFault, "common-fault", "any pod can meet this fault of the release"},
      {NoEventForNominatedPod, "no-event-for-nominated-pod",
       "in this release, such a change to a nominated pod emits no event"},
      {NoLostWakeup, "loses-no-wakeup", "it loses no wake-up"},
      {Known, "known", "it is listed at {0}"}};
  const auto row = std::ranges::find(table, kind, &Wording::kind);
  if (row == table.end()) throw std::logic_error("a kind of limitation has no message");
  return *row;
}

/// How many details a message lists before it says "and N more". Users need to see each workload
/// that was not checked, so those lists are shortened only at the size of a cluster dump.
std::size_t mostDetailsOf(LimitKind kind) {
  return kind == LimitKind::IdleWorkload || kind == LimitKind::OtherScheduler ? 50 : 8;
}

std::string inBrackets(const std::vector<std::string>& details) {
  return details.empty() ? "" : " (" + joinTruncated(details) + ")";
}

/// Says which traits of a plugin put it beyond `prove`.
std::string traitsOf(const Limitation& limitation) {
  static const std::map<std::string, std::string> words{
      {trait::pluginCache, "its plugin cache can lag behind an event"},
      {trait::effects, "it has effects, such as reserving or writing an object"},
      {trait::waits, "it makes pods wait at Permit"},
      {trait::activates, "it activates other pods"},
      {trait::readsPendingPods, "it reads other pending pods"},
      {trait::admitsByNode, "its Reserve or Permit depends on which node was chosen"},
      {trait::recoversSilently,
       "a rejection can turn into an error, and the error into a fit, without a requeue"}};
  return join(mapToVector(limitation.details, [](const auto& one) { return words.at(one); }),
              " and ");
}

/// Says how far the run had come when it reached a limit or was interrupted.
std::string progressOf(const Limitation& limit) {
  const std::vector<std::string>& details = limit.details;
  if (limit.subject == stage::reading) return " while the input was being read";
  if (limit.subject == stage::pods) return " before " + joinTruncated(details);
  if (limit.subject == stage::runs) return " after " + join(details, " of ") + " runs";
  if (limit.subject == stage::replay)
    return " before these violations could be replayed: " + joinTruncated(details);
  if (limit.subject == stage::proof) return inBrackets(details);
  if (limit.subject != stage::search) return "";
  return details.empty() ? "; no bound was completed"
                         : "; the search is complete up to --changes " + details[0];
}

/// The details or the advice that some kinds append to their message in the table.
std::string endingOf(const Limitation& limitation) {
  std::string details = inBrackets(limitation.details);
  switch (limitation.kind) {
    case LimitKind::RuleNotResolved:
      return details +
             "; give a sample that it accepts, allow more --changes, or vary a field that it reads";
    case LimitKind::NeedsCheck:
      return traitsOf(limitation) +
             "; a proof covers one change without races, so use check --plugin";
    case LimitKind::Undecided:
      return (limitation.subject.empty() ? "" : ": " + limitation.subject) + details;
    case LimitKind::FailFast:
    case LimitKind::ViolationNotShown: return details;
    default: break;
  }
  static const std::map<std::string, std::string> byContents{
      {contents::foreignPods,
       "; for the pods of another scheduler, give a configuration with its profile"},
      {contents::assignedPods, "; --pod NAME checks an assigned pod"},
      {contents::plainPods,
       "; no assigned pod has scheduling constraints, but --pod NAME checks any pod"},
      {contents::emptyWorkloads, "; its workloads would create no pod"},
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

std::string reasonOf(const ProofResult& proof) {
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
