#include "reference/defect.hpp"

#include <algorithm>

#include "model/error.hpp"

namespace schedcheck {

const std::vector<Defect>& defects() {
  using enum Switch;
  // clang-format off
  static const std::vector<Defect> rows{
    {"S08", "PreFilter stops at a rejection, so preemption calls plugins that have no state",
     {119779, 119770, 114433}, 24, 29, PreFilterStopsEarly},
    {"S09", "Preemption runs after an unresolvable PreFilter",
     {119778, 119782, 119951, 119952, 119953}, 26, 28, PreFilterStatusLost},
    {"S12", "A plugin that narrows the node set is not a rejector",
     {122251, 122018}, 24, 30, NarrowerNotRecorded},
    {"S15", "PreEnqueue is skipped between backoffQ and activeQ",
     {115583, 117194}, 27, 27, FlushSkipsPreEnqueue, "SchedulerPopFromBackoffQ=false"},
    {"S16", "Filter runs although PreFilter answered Skip",
     {114125, 112637, 113779}, 0, 0, FilterDespiteSkip},
    {"B08", "A pod whose attempt ended in an error is parked",
     {119105, 104013}, 23, 28, ErrorsPark},
    {"B12", "InterPodAffinity's hint ignores the deleted pod's own anti-affinity",
     {135325, 134393}, 31, 35},
    {"B13", "InterPodAffinity's hint wants a match on all anti-affinity terms",
     {139161}, 31, 36},
    {"B14", "InterPodAffinity's hint ignores the pod's own labels",
     {135394}, 31, 35},
    {"B15", "InterPodAffinity's hint misses that a pod's last peer went",
     {141354, 142103}, 31, 37},
    {"B16", "InterPodAffinity's hint does not resolve namespaceSelector",
     {141953, 141954}, 31, 37},
    {"B19", "A PreFilter node set that names an absent node is an error",
     {123465, 124559, 124764, 124765}, 24, 29, AbsentNodeIsError},
    {"B26", "A pod's own update bypasses its backoff",
     {98829, 98828}, 14, 20, UpdateBypassesBackoff},
    {"B30a", "An update to a pod in flight is missing from the pod that is requeued",
     {141645}, 33, 37, InFlightUpdateDropped},
    {"B30b", "Done comes before binding, so an update queues the pod a second time",
     {141645, 129967}, 33, 37, DoneBeforeBinding},
    {"B31", "A pod that is popped and skipped stays in flight",
     {126962, 120622}, 28, 31, SkippedPodStaysInFlight},
    {"B33", "The failure handler takes a new pod of the same name for the old one",
     {138324, 138316, 138435}, 28, 35, RecreatedPodConfused},
    {"B38", "A pod that fails at Reserve or Permit stays assumed",
     {93831, 93830}, 19, 19, FailedReserveStaysAssumed},
    {"B41", "A victim that was waiting at Permit is parked",
     {135719, 100325}, 22, 35, WaitingVictimParks},
    {"B46b", "Hints pass over nominated pods",
     {135392}, 31, 35},
    {"B47", "A pod that is stripped of its nomination is not retried",
     {128067, 138132}, 32, 37, LostNominationNotRetried},
    {"B49", "A nominee may not preempt again although its node has become unresolvable",
     {92604, 92600}, 14, 18, UnresolvableNodeStillBars},
    {"B53", "A preemptor's only wake-up comes while its eviction gates it",
     {140054, 140082, 141694, 142294, 133167}, 33, 37, PreemptorStaysGated},
    {"B54b", "The gauges drift when a parked pod becomes gated",
     {135368, 133464}, 26, 35, GaugeIgnoresGating},
    {"N01", "NodeAffinity's hint misses a node that comes to meet addedAffinity", {}, 34, 34},
    {"N02", "NodeResourcesFit's node hint does not ignore the ignored resources", {}, 34, 34},
    {"N03", "NodeVolumeLimits does not hear of new nodes", {}, 34, 34},
    {"N04", "NodeVolumeLimits misses a limit that is removed", {}, 34, 34},
    {"N05", "NodeVolumeLimits does not hear of changes to claims, volumes and classes", {}, 34, 34},
    {"N06", "NodeVolumeLimits' attachment hint forgets ephemeral volumes", {}, 34, 34},
    {"N07", "PodTopologySpread does not hear that a counted pod starts terminating", {}, 34, 34},
    {"N08", "PodTopologySpread's hint misses a node that enters or leaves the pod's node affinity",
     {}, 34, 34},
    {"N09", "PodTopologySpread's hint misses that the pod's own labels changed its selector",
     {}, 34, 34},
    {"N10", "PodTopologySpread does not hear of the owners of its default selector", {}, 34, 34},
    {"N11", "PodTopologySpread's hint queues for taints that it ignores", {}, 34, 34},
    {"N12", "PodTopologySpread's AddPod and RemovePod count pods that PreFilter does not",
     {}, 34, 34},
    {"N13", "InterPodAffinity's hint skips a new node for a pod that has no terms", {}, 34, 34},
    {"N14", "InterPodAffinity's hint misses node labels that the pod's terms do not gain from",
     {}, 34, 34},
    {"N15", "InterPodAffinity does not hear of deleted nodes", {}, 34, 34},
    {"N16", "A pod deleted after the failure handler read it is queued anyway",
     {}, 34, 34, DeletedPodRequeued},
    {"N17", "A new toleration is no event unless the list grows",
     {}, 34, 34, TolerationsCounted},
    {"N18", "A nomination that ends in memory alone wakes nobody",
     {}, 34, 34, NominationEndsSilently},
    {"N19", "A change to a nominated pod wakes nobody else",
     {}, 34, 34, NomineeChangesSilently},
    {"N20", "An update to an assumed pod reaches no hint",
     {}, 34, 34, AssumedUpdateIgnored},
    {"N21", "A node's deletion is announced before the cache forgets the node",
     {}, 34, 34, NodeDeleteMovesFirst},
    {"N22", "Namespaces, Services and other built-in kinds have no event handler",
     {}, 34, 34, KindsWithoutHandler},
    {"N23", "PreFilter decides to Skip without looking at nominated pods",
     {}, 34, 34, SkipIgnoresNominees},
    {"N24", "NodeVolumeLimits does not hear of a placed pod that shares the pod's volumes",
     {}, 34, 34},
    {"N25", "The status patch is computed from a stale copy of the pod",
     {}, 34, 34, StaleStatusPatch},
    {"N26", "A plugin that rejects only in the preemption dry run is not a rejector",
     {}, 34, 34, DryRunRejectorsLost},
    {"N27", "A pod is parked when its synchronous eviction fails",
     {}, 34, 34, FailedEvictionParks, "SchedulerAsyncPreemption=false"},
    {"N28", "A change to a pod between its assumption and its binding wakes nobody",
     {}, 34, 34, AssumedPodChangesSilently},
  };
  // clang-format on
  return rows;
}

const Defect& findDefect(const std::string& id) {
  const auto at = std::ranges::find(defects(), id, &Defect::id);
  if (at != defects().end()) return *at;
  std::vector<std::string> known;
  for (const Defect& defect : defects()) known.push_back(defect.id);
  throw InputError(unknown("defect", id, known));
}

}  // namespace schedcheck
