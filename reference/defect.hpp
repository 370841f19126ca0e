// The known bugs of kube-scheduler. Each is either a switch that the reference reads at one place,
// or an overlay in the `defects` section of plugin files.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace schedcheck {

enum class Switch : std::uint8_t {
  // The queue.
  ErrorsPark,
  UpdateBypassesBackoff,
  FlushSkipsPreEnqueue,
  InFlightUpdateDropped,
  DeletedPodRequeued,
  TolerationsCounted,
  GaugeIgnoresGating,
  NominationEndsSilently,
  NomineeChangesSilently,
  // The handlers.
  AssumedUpdateIgnored,
  AssumedPodChangesSilently,
  NodeDeleteMovesFirst,
  KindsWithoutHandler,
  LostNominationNotRetried,
  // The framework.
  FilterDespiteSkip,
  SkipIgnoresNominees,
  PreFilterStopsEarly,
  PreFilterStatusLost,
  NarrowerNotRecorded,
  AbsentNodeIsError,
  // The cycles.
  SkippedPodStaysInFlight,
  FailedReserveStaysAssumed,
  DoneBeforeBinding,
  RecreatedPodConfused,
  StaleStatusPatch,
  // Preemption.
  UnresolvableNodeStillBars,
  DryRunRejectorsLost,
  WaitingVictimParks,
  PreemptorStaysGated,
  FailedEvictionParks,
};

struct Defect {
  /// S and B entries are upstream's own reports; N entries were found by this checker.
  std::string id;
  std::string title;
  /// Issues and pull requests of kubernetes/kubernetes.
  std::vector<int> upstream;
  /// The minor releases of 1.x that are known to have it; 0 if it was never released.
  int firstMinor;
  int lastMinor;
  /// None for an overlay.
  std::optional<Switch> toggle = {};
  /// The feature gates that it needs in order to show.
  std::string baselineGates = {};
};

const std::vector<Defect>& defects();

/// Fails with the known ids if there is no such defect.
const Defect& findDefect(const std::string& id);

}  // namespace schedcheck
