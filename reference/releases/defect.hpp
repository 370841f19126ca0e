// The known bugs of kube-scheduler. Each is either an overlay in the `defects` section of plugin
// files, or a switch, read where upstream goes wrong and by any reduction that it would break.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace schedcheck {

enum class Switch : std::uint8_t {
  // The queue.
  PopErasesMoves,
  NoPoolFlush,
  TimestampKept,
  FlushKeepsGauges,
  TwoHintsNeeded,
  UpdateIgnoresHints,
  StartingPointPruned,
  ErrorsPark,
  RejectorsCarried,
  GatedPodsDeaf,
  GatedPodsSkipBackoff,
  FlushMissesGated,
  UpdateBypassesBackoff,
  UpdateDuplicates,
  FlushSkipsPreEnqueue,
  InFlightUpdateDropped,
  SecondPopLeaks,
  DoneAfterInsertion,
  DeletedPodRequeued,
  ActivationMissesInFlight,
  GaugeIgnoresUngating,
  GaugeIgnoresGating,
  // The nominator.
  DeletedPodNominated,
  BoundPodNominated,
  NamesakeVouches,
  NominationEndsSilently,
  NomineeChangesSilently,
  // Events and their handlers.
  NoTaintFallback,
  PreCheckLosesEvents,
  PreCheckIgnoresArguments,
  PreCheckIgnoresPreemption,
  NodeDeleteSilent,
  OnlyAffinePodsHear,
  OnlyAffineOrSpreadPodsHear,
  FirstNodeEventOnly,
  TolerationsCounted,
  AssumedUpdateIgnored,
  AssumedPodChangesSilently,
  NodeDeleteMovesFirst,
  KindsWithoutHandler,
  StatedNominationEndsSilently,
  LostNominationNotRetried,
  // The framework.
  FilterDespiteSkip,
  SkipSetLost,
  SkipIgnoresNominees,
  PreFilterStopsEarly,
  PreFilterStatusLost,
  ExcludedNodesResolvable,
  NarrowerNotRecorded,
  AbsentNodeIsError,
  // The cycles.
  HandBackRaces,
  WaitRejectorLost,
  DirectRejectorLost,
  SkippedPodStaysInFlight,
  SkippedPodStaysNominated,
  ForgetSilent,
  FailedReserveStaysAssumed,
  DoneBeforeBinding,
  RecreatedPodConfused,
  StaleStatusPatch,
  // Preemption.
  UselessNominationKept,
  FailedDryRunKeepsNomination,
  UnresolvableNodeStillBars,
  AnyTerminatingPodBars,
  BarredPodMissesVictims,
  FirstVictimRanks,
  DryRunRejectorsLost,
  WaitingVictimParks,
  PreemptorStaysGated,
  FailedEvictionParks,
};

struct Defect {
  /// S and B entries are upstream's own reports; N entries were found by this checker.
  std::string id;
  std::string title;
  /// Issues and pull requests of kubernetes/kubernetes, the main one first.
  std::vector<int> upstream;
  /// Those that have it, in the notation of Release::isAmong. A minor release is the patch that
  /// its row names, so a bug that only earlier patches had is in none.
  std::string releases;
  /// None for an overlay.
  std::optional<Switch> toggle = {};
  /// What its baseline adds to `ideal`: features, as "Name=true", and other defects.
  std::string needs = {};
};

const std::vector<Defect>& defects();

/// Fails with the known ids if there is no such defect.
const Defect& findDefect(const std::string& id);

}  // namespace schedcheck
