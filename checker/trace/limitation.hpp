// A limitation is a reason why a run proves less than it seems to. Its kind decides whether a run
// without findings can still have the verdict `holds`. The text for each kind is in
// cli/report/limitation_text.cpp.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "checker/search/limits.hpp"

namespace schedcheck {

struct Limitation {
  /// The kinds are grouped by their Effect, and effect() relies on their order. The comment beside
  /// a kind says what `subject` holds and, after a semicolon, what `details` holds.
  enum class Kind : std::uint8_t {
    // These kinds block the verdict `holds`. The subject of the first four is one of the constants
    // in the namespace `stage` below.
    TimeLimit,
    MemoryLimit,
    StateLimit,
    Interrupted,
    NoPendingPod,  // a constant of `contents` below
    NoAttempt,
    ReleaseNotModelled,    // the version that the nodes report
    PropertyNotExercised,  // the property; what has to happen
    PremiseNeverArose,     // the invariant
    PluginNeverRejected,   // the plugin
    RuleNotResolved,       // the plugin; the rules

    FieldNotChanged,  // the plugin; the fields
    SolverGaveUp,     // the plugin; the kind of the object
    NotModelled,      // the pod; the plugins
    NotUnderstood,    // the object; what of it can create or steer pods
    DumpLacksKinds,   // ; the kinds
    TooManyVictimOrders,
    DependentPodsApart,   // the plugin; the pods
    PartialAdmission,     // the pod
    FilterError,          // the pod
    NotReproduced,        // the id of the finding; the pods
    HiddenByCommonFault,  // the id of the finding
    UnstableAnswers,
    AdapterLost,
    NotFollowed,  // the plugin; what it does, as its adapter reports it
    NeverCalled,  // the plugin; the extension point or the hint
    // The remaining kinds of this group come from `prove`. Their scope is the plugin being proved.
    Undecided,          // the solver's error, if any; the obligations
    FailFast,           // ; the obligations
    ViolationNotShown,  // the obligation; the rule
    NeedsCheck,         // ; constants of `trait` below
    OrderDependent,
    MissingPreFilter,  // the plugin
    BoundTooSmall,     // the flag and its value; the collections
    TooManyItems,      // the collection; how many its text can ask for
    NothingResolves,
    RuleNeverApplies,    // ; the rules
    ThresholdUnreached,  // ; the thresholds
    VacuousProof,
    ConfirmationFailed,  // ; the error

    // These kinds are bounds on what was explored, which the report states.
    OtherAssignedPods,
    UncheckedPods,  // ; the pods
    PodsApart,
    PodsApartBeyondOneChange,
    Sliced,
    ExtraReplicas,          // the workload; how many of its pods are left out
    UnvariedFields,         // the plugin; the fields
    LeftToCheck,            // ; the plugins
    InvariantsLeftToCheck,  // the plugin; the invariants
    LaterRolloutSteps,      // ; the workloads

    // These kinds are assumptions: what was synthesized for the input, or what part of a plugin has
    // no effect.
    CreatedPods,      // ; the workloads
    SyntheticNodes,   // ; the nodes
    SuppliedStorage,  // ; the objects
    RolloutStarted,   // the workload; the controller's writes, in order
    RolloutHeld,      // the workload; why
    IdleWorkload,     // why no pod was created; the workloads
    OtherScheduler,   // the scheduler; the workloads
    GuessedWorkload,  // the workload
    IgnoredInput,     // the object; what of it is not known
    GuessedPriority,  // the workload; the class
    NoEligibleNode,   // the workload
    PodsTakenAsNew,
    UnverifiedRedaction,    // the scenario
    UnmatchedRegistration,  // the plugin; the registration, as its adapter reports it
    StatesCompared,         // the plugin; what the comparison of its states leaves out
    ExcludedChange,         // the plugin; the change that its author has excluded

    // These kinds say that an object of the input was ignored.
    UnreadObject,  // its kind
    ForeignPod,    // its scheduler

    // These kinds say why a finding is downgraded to a note.
    Advice,
    AlsoWithoutPlugins,
    ReleaseDefect,
    CommonFault,
    NoEventForNominatedPod,
    NoLostWakeup,
    Known,  // the location of its entry in the list of known findings
  };

  enum class Effect : std::uint8_t { Blocks, Bounds, Assumes, Ignores, Downgrades };

  Kind kind{};
  std::string subject = {};
  std::vector<std::string> details = {};
  /// The release, the slice or the proof that the limitation applies to. It is empty for the whole
  /// run.
  std::string scope = {};

  Effect effect() const {
    if (kind >= Kind::Advice) return Effect::Downgrades;
    if (kind >= Kind::UnreadObject) return Effect::Ignores;
    if (kind >= Kind::CreatedPods) return Effect::Assumes;
    return kind >= Kind::OtherAssignedPods ? Effect::Bounds : Effect::Blocks;
  }
  bool blocksVerdict() const { return effect() == Effect::Blocks; }

  auto operator<=>(const Limitation&) const = default;
};

using Limitations = std::vector<Limitation>;

/// The stages of a command that a limit can stop. The comments say what `details` holds.
namespace stage {
constexpr const char* reading = "reading";
constexpr const char* search = "search";  // the bound that was completed, if any
constexpr const char* pods = "pods";      // the pods that were not reached
constexpr const char* replay = "replay";  // the ids of the violations that were not replayed
constexpr const char* proof = "proof";    // the obligations that are left open
constexpr const char* runs = "runs";      // how many were made, and how many were wanted
}  // namespace stage

/// What an input contains if it has no pending pod.
namespace contents {
constexpr const char* foreignPods = "foreign-pods";
constexpr const char* assignedPods = "assigned-pods";
constexpr const char* plainPods = "assigned-pods-without-constraints";
constexpr const char* emptyWorkloads = "empty-workloads";
constexpr const char* configuration = "configuration";
constexpr const char* otherObjects = "other-objects";
}  // namespace contents

/// The traits of a plugin that `prove` cannot decide, because they depend on history or on races.
namespace trait {
constexpr const char* pluginCache = "copies";
constexpr const char* effects = "effects";
constexpr const char* waits = "waits";
constexpr const char* activates = "activates";
constexpr const char* readsPendingPods = "reads-pending-pods";
constexpr const char* recoversSilently = "recovers-silently";
constexpr const char* admitsByNode = "admits-by-node";
}  // namespace trait

/// The limitation for a stage that was stopped by a limit, or by an interrupt.
inline Limitation limitReached(search::Stop stop, const char* stage,
                               std::vector<std::string> details = {}) {
  using enum Limitation::Kind;
  const Limitation::Kind kind = stop == search::Stop::MemoryLimit  ? MemoryLimit
                                : stop == search::Stop::StateLimit ? StateLimit
                                                                   : TimeLimit;
  return {search::isInterrupted() ? Interrupted : kind, stage, std::move(details)};
}

}  // namespace schedcheck
