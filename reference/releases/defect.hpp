// The known defects of kube-scheduler. defects.yaml describes each one, and the files in data/ say
// which releases have it.
//
// A defect in a plugin is an overlay in that plugin's file. Any other defect is a condition in the
// reference, of one of the three kinds below. An enumerator starts with the id of its defect.
#pragma once

#include <string>
#include <vector>

#include "support/named_enum.hpp"

namespace schedcheck {

// clang-format off

/// History: a bug that some modelled release has, and that upstream has fixed since. The name says
/// what goes wrong. `release.oldBug(...)` is true in the releases that have the bug.
SCHEDCHECK_NAMED_ENUM(OldBug,
  S02_PopClearsMoveRequest,
  S08_PreFilterStopsAtRejection,
  S08b_ExcludedNodesAreCandidates,
  S10_WaitLosesRejector,
  S12_NodeSetHasNoRejector,
  S18_UpdateIgnoresHints,
  B01_NoTaintFallback,
  B02_NodeDeleteEmitsNothing,
  B03_OnlyAffinePodsMove,
  B03b_OnlyAffineOrSpreadPodsMove,
  B06_OneEventPerNodeUpdate,
  B08_ErrorIsTreatedAsRejection,
  B09_RejectorsOutliveAttempt,
  B11_PermitLosesRejector,
  B19_AbsentNodeIsError,
  B23_NoEventReachesGatedPods,
  B24_GatedPodsSkipBackoff,
  B25_FlushMissesGatedPods,
  B29_UpdateQueuesPodTwice,
  B31_SkippedPodStaysInFlight,
  B32_SecondPopLeaks,
  B33_FailureHandlerIgnoresUid,
  B41_WaitingVictimGetsRejector,
  B44_BoundPodIsNominated,
  B46_EndOfNominationEmitsNothing,
  B49b_AnyTerminatingPodBlocksPreemption,
  B51_FirstVictimRanksNode,
  B54b_GaugesIgnoreGating,
  B60_DeletedPodStaysAssumed,
  B61_AbsentVictimIsError,
  B62_UnmarksBeforeLastEviction,
  B65_GatedPodIsNotNominated,
  B66_EmptyNominationIsKept,
  B67_UpdateIgnoresUid,
  B68_ReasonsLeakWhileUnschedulable,
  B69_ReasonsLeakOnDelete,
  B73_ResizeIsSummedByContainer,
  N32_ActivateMissesPodInFlight)

/// A planted fault: a bug that no modelled release has. Upstream once had each of these, and they
/// are kept to show that the checker finds them. `release.mutant(...)` is true only on request.
SCHEDCHECK_NAMED_ENUM(Mutant,
  S01_FailureHandlerIsAsync,
  S03_NoUnschedulableFlush,
  S04_FailedPodKeepsTimestamp,
  S05_BackoffFlushIgnoresGauges,
  S07_RejectionLosesSkipSet,
  S09_UnresolvablePreFilterPreempts,
  S15_BackoffFlushSkipsPreEnqueue,
  S16_FilterRunsDespiteSkip,
  S17_TwoHintsNeeded,
  B07_DoneHidesLaterEvents,
  B26_UpdateBypassesBackoff,
  B36_ForgetEmitsNothing,
  B38_FailedReserveStaysAssumed,
  B43_DeletedPodIsNominated,
  B45_UselessNominationIsKept,
  B49_UnresolvableNodeBlocksPreemption,
  B54_GaugesIgnoreUngating,
  B64_AbsentVictimsActivate)

/// A fix that upstream has not made: the newest release that has the mechanism still has the
/// defect. The name says what the fix does. `release.proposedFix(...)` is true wherever the defect
/// is absent, which is in `ideal`, and in any release from before the defect.
SCHEDCHECK_NAMED_ENUM(ProposedFix,
  B30_RequeueLatestUpdate,
  B30b_DoneAfterBinding,
  B34_DoneBeforeNextPop,
  B47_RetryOnLostNomination,
  B53_ActivateAfterPreemption,
  B63_ActivateIfVictimIsAbsent,
  B72_EmptyBudgetSelectsAll,
  N16_DropPodDeletedInFlight,
  N17_CompareTolerations,
  N18_EmitEndOfNomination,
  N19_EmitNominatedPodUpdates,
  N20_RecordAssumedPodUpdates,
  N21_CacheNodeDeleteFirst,
  N22_HandleEveryKind,
  N23_SkipConsidersNominatedPods,
  N25_PatchAgainstStoredPod,
  N26_RecordDryRunRejectors,
  N27_RetryFailedPreemption,
  N28_EmitAssumedPodChanges,
  N29_MakeUpForWithheldEvents,
  N35_UnnominateSkippedPod,
  N36_WakeWhenVictimsGo,
  N37_PreCheckFollowsProfile,
  N38_PreCheckIgnoresVictims,
  N39_UnnominateAfterFailedDryRun,
  N40_NominatorComparesUids,
  N43_EvictionComparesUids,
  N44_CountHostPorts)

// clang-format on

using enum OldBug;
using enum Mutant;
using enum ProposedFix;

/// One entry of defects.yaml.
struct Defect {
  std::string id;
  std::string title;
  /// Issues and pull requests of kubernetes/kubernetes, the main one first.
  std::vector<int> upstream;
  /// The releases that have it, for display, such as "1.31.. hints on". The text is empty if only
  /// patches that are not modelled had it.
  std::string releases;
  /// What its baseline has beside the features of that release: other features, as "Name=true",
  /// and other defects.
  std::string needs = {};
  /// The release whose form without defects its baseline starts from.
  std::string baseline = "1.34";
  /// True if it changes which nodes a Filter accepts.
  bool altersFilter = false;
};

const std::vector<Defect>& defects();

/// Fails with the known ids if there is no such defect.
const Defect& findDefect(const std::string& id);

/// For each enumerator of OldBug, Mutant or ProposedFix, the id of its defect.
template <class Kind>
const std::vector<std::string>& defectIdsOf() {
  static const std::vector<std::string> ids = [] {
    std::vector<std::string> names = enumeratorNames(Kind{});
    for (std::string& name : names) name.erase(name.find('_'));
    return names;
  }();
  return ids;
}

}  // namespace schedcheck
