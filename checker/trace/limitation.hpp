// Everything that makes a run prove less than it seems to. The kind decides whether a run with no
// finding can still hold. The words for each kind are in cli/report/limitation_text.cpp.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "checker/search/limits.hpp"

namespace schedcheck {

struct Limitation {
  /// A comment names the subject, and after a semicolon the details.
  enum class Kind : std::uint8_t {
    // These block the verdict. For the first four the subject is one of the stages below.
    TimeLimit,
    MemoryLimit,
    StateLimit,
    Interrupted,
    NoPendingPod,  // one of the contents below
    NoAttempt,
    PropertyNotExercised,  // the property; what has to happen
    PluginNeverRejected,   // the plugin
    RuleNotResolved,       // the plugin; the rules

    FieldNotChanged,  // the plugin; the fields
    SolverGaveUp,     // the plugin; the kind of the object
    NotModelled,      // the pod; the plugins
    NotUnderstood,    // the object; what of it can create or steer pods
    TooManyVictimOrders,
    DependentPodsApart,  // the plugin; the pods
    PartialAdmission,    // the pod
    FilterError,         // the pod
    NotReproduced,       // the id of the finding; the pods
    UnstableAnswers,
    AdapterLost,
    NotFollowed,  // the plugin; what it does, as its adapter reports it
    NeverCalled,  // the plugin; the extension point or the hint
    // The scope of these is the plugin that is being proved.
    Unsettled,       // the solver's error, if any; the obligations
    FailFast,        // ; the obligations
    BreachNotShown,  // the obligation; the rule
    NeedsCheck,      // ; some of the traits below
    OrderDependent,
    MissingPreFilter,  // the plugin
    BoundTooSmall,     // the flag and its value; the collections
    TooManyItems,      // the collection; how many its text can ask for
    NothingResolves,
    RuleNeverApplies,    // ; the rules
    ThresholdUnreached,  // ; the thresholds
    VacuousProof,
    ConfirmationFailed,  // ; the error

    // These are bounds that the report states.
    OtherAssignedPods,
    UncheckedPods,  // ; the pods
    PodsApart,
    PodsApartBeyondOneChange,
    Sliced,
    ExtraReplicas,      // the workload; how many of its pods are left out
    UnvariedFields,     // the plugin; the fields
    LaterRolloutSteps,  // ; the workloads

    // These say what was made up for the input, or what of a plugin has no effect.
    CreatedPods,      // ; the workloads
    MadeUpNodes,      // ; the nodes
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

    // An object plays no part.
    UnreadObject,  // its kind
    ForeignPod,    // its scheduler

    // These say why a finding is only a note.
    Advice,
    AlsoWithoutPlugins,
    ReleaseDefect,
    NoEventForNominatedPod,
    NoLostWakeup,
    Known,  // the place of the entry
  };

  enum class Effect : std::uint8_t { Blocks, Bounds, Assumes, Ignores, Excuses };

  Kind kind{};
  std::string subject = {};
  std::vector<std::string> details = {};
  /// The release, the part or the proof that it is about.
  std::string scope = {};

  Effect effect() const {
    if (kind >= Kind::Advice) return Effect::Excuses;
    if (kind >= Kind::UnreadObject) return Effect::Ignores;
    if (kind >= Kind::CreatedPods) return Effect::Assumes;
    return kind >= Kind::OtherAssignedPods ? Effect::Bounds : Effect::Blocks;
  }
  bool blocksVerdict() const { return effect() == Effect::Blocks; }

  auto operator<=>(const Limitation&) const = default;
};

using Limitations = std::vector<Limitation>;

/// What a limit can cut short. A comment names the details.
namespace stage {
constexpr const char* reading = "reading";
constexpr const char* search = "search";  // the bound that was completed, if any
constexpr const char* pods = "pods";      // the pods that were not reached
constexpr const char* replay = "replay";  // the ids of the violations that were not replayed
constexpr const char* proof = "proof";    // the obligations that are left open
constexpr const char* runs = "runs";      // how many were made, and how many were wanted
}  // namespace stage

/// What an input with no pending pod has instead.
namespace contents {
constexpr const char* foreignPods = "foreign-pods";
constexpr const char* assignedPods = "assigned-pods";
constexpr const char* plainPods = "assigned-pods-without-constraints";
constexpr const char* emptyWorkloads = "empty-workloads";
constexpr const char* configuration = "configuration";
constexpr const char* otherObjects = "other-objects";
}  // namespace contents

/// What about a plugin takes a history or a race to judge.
namespace trait {
constexpr const char* copies = "copies";
constexpr const char* waits = "waits";
constexpr const char* activates = "activates";
constexpr const char* readsPendingPods = "reads-pending-pods";
constexpr const char* recoversSilently = "recovers-silently";
}  // namespace trait

inline Limitation limitReached(search::Stop stop, const char* stage,
                               std::vector<std::string> details = {}) {
  using enum Limitation::Kind;
  const Limitation::Kind kind = stop == search::Stop::MemoryLimit  ? MemoryLimit
                                : stop == search::Stop::StateLimit ? StateLimit
                                                                   : TimeLimit;
  return {search::isInterrupted() ? Interrupted : kind, stage, std::move(details)};
}

}  // namespace schedcheck
