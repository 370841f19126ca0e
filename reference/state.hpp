// The whole state of a scheduler and of the API server that it talks to. It is a plain value, which
// a search copies, compares and stores by the million. So it holds small numbers in place of
// objects: a RevisionId is one version of one object, an ObjectId is a UID, and an ObjectSetId is a
// set of revisions, such as the contents of a lister. The RevisionStore resolves all three.
#pragma once

#include <boost/hana/adapt_struct.hpp>
#include <cstdint>

#include "model/api_server/revision_store.hpp"
#include "model/framework/cluster_event.hpp"
#include "reference/framework/profile.hpp"
#include "reference/step.hpp"
#include "support/reflect.hpp"

BOOST_HANA_ADAPT_STRUCT(schedcheck::ClusterEvent, kind, scope, actions);

namespace schedcheck {

/// Where a queued pod is. Active is activeQ, and Unschedulable is unschedulablePods. Backoff and
/// Error are the two heaps of backoffQ, podBackoffQ and podErrorBackoffQ. In 1.37 these names say
/// "entity" for "pod".
enum class SubQueue : std::uint8_t { Active, Backoff, Error, Unschedulable };

/// What an item of inFlightEvents is: an event, or the marker of a pod in one of five conditions.
enum class Mark : std::uint8_t {
  /// The item is an event.
  None,
  InFlight,
  /// Some event has come since the pod was popped. Releases without hints know no more than that.
  Moved,
  /// The pod's deletion has been handled. Only the proposed fix of N16 sets this.
  Deleted,
  /// The pod cannot find the events after its marker. Only the mutant B07 sets this.
  Blind,
  /// Nothing refers to the marker, so it is never removed. Only the old bug B32 sets this.
  Leaked,
};

// clang-format off

struct Backoff {
  BOOST_HANA_DEFINE_STRUCT(Backoff,
    // Upstream's UnschedulableCount and ConsecutiveErrorsCount. They stop counting where the delay
    // stops growing, which keeps the number of states finite.
    (std::uint8_t, rejections),
    (std::uint8_t, errors),
    (std::uint16_t, secondsLeft));
};

/// A pod in one of the sub-queues (framework/types.go).
struct QueuedPodInfo {
  BOOST_HANA_DEFINE_STRUCT(QueuedPodInfo,
    (RevisionId, pod),
    (SubQueue, where),
    // The union of upstream's UnschedulablePlugins and PendingPlugins. Only their hints can requeue
    // the pod. It is empty after an error.
    (PluginSet, rejectors),
    // Upstream's PendingPlugins.
    (PluginSet, pending),
    // The plugin whose PreEnqueue gates the pod, or the empty set.
    (PluginSet, gatingPlugin),
    (Backoff, backoff),
    // The seconds since the pod's last attempt. They are counted only in scenarios that let the
    // flush of unschedulablePods run.
    (std::uint16_t, age),
    // While it is open which of several plugins gates the pod: all of them, and whether the one in
    // gatingPlugin was a rejector before it did.
    (PluginSet, possibleGates),
    (bool, gateWasRejector),
    // These two are set only if QueueState::keepsBooks is. The first is the number of rejectors that
    // were cleared as the pod entered activeQ. The second says that the nominator has the pod under
    // an empty node name.
    (std::uint8_t, clearedRejectors),
    (bool, nominatedNowhere));
};

/// An item of inFlightEvents: a cluster event with its old and new object, or the marker of a pod in
/// flight, which is then in `after`. Releases without hints have no such list. For them ours holds
/// only markers, one for each cycle.
struct InFlightItem {
  BOOST_HANA_DEFINE_STRUCT(InFlightItem,
    (Mark, mark),
    (ClusterEvent, event),
    (RevisionId, before),
    (RevisionId, after));

  bool isMarker() const { return mark != Mark::None; }
};

/// An entry of the nominator, which is in the scheduler's memory. It can differ from the pod's
/// status.nominatedNodeName.
struct Nomination {
  BOOST_HANA_DEFINE_STRUCT(Nomination,
    (ObjectId, pod),
    (Symbol, node));
};

/// The metric scheduler_pending_pods, and in `reasons` the sum of scheduler_unschedulable_pods over
/// all plugins.
struct Gauges {
  BOOST_HANA_DEFINE_STRUCT(Gauges,
    (std::int16_t, active),
    (std::int16_t, backoff),
    (std::int16_t, unschedulable),
    (std::int16_t, gated),
    (std::int16_t, reasons));
};

/// The fields of upstream's PriorityQueue.
struct QueueState {
  BOOST_HANA_DEFINE_STRUCT(QueueState,
    // The pods of all sub-queues in one list, by higher priority and then by older timestamp. That
    // order is all that PrioritySort needs of a timestamp, so none is kept.
    (SmallVector<QueuedPodInfo>, entries),
    // Upstream's inFlightEvents. Its markers also stand for inFlightPods.
    (SmallVector<InFlightItem>, inFlightEvents),
    (SmallVector<Nomination>, nominations),
    (Gauges, gauges),
    // True if the queue keeps what only the property no-leaks reads. A search that does not check
    // that property would only have more states for it.
    (bool, keepsBooks));
};

/// Names the informer or the listener that a notification waits for. A listener is client-go's
/// goroutine that calls one registered event handler. A channel is the number of a Kind, and that
/// of Pod stands for the pod informer and for the listener of assigned pods.
using Channel = std::uint8_t;
/// The channel of the listener that adds, updates and deletes pods in the queue.
constexpr Channel unscheduledPods = 127;

/// One add, update or delete on its way to an event handler. An absent object is None.
struct Notification {
  BOOST_HANA_DEFINE_STRUCT(Notification,
    (Channel, channel),
    // How far the handler has come with this notification. It starts at zero. At an informer, it is
    // 1 if a plugin has already relayed this version of the object, or a later one.
    (std::uint8_t, progress),
    (RevisionId, before),
    (RevisionId, after));

  /// The new object or, for a delete, the old one.
  RevisionId latest() const { return latestOf(before, after); }
  bool isEmpty() const { return latest() == RevisionId::None; }
};

/// The local variables and the program counter of one pod's attempt, from Pop to the end of its
/// binding cycle or of handleSchedulingFailure.
struct Cycle {
  BOOST_HANA_DEFINE_STRUCT(Cycle,
    (RevisionId, pod),
    (StepKind, next),
    // True once the cycle runs in a goroutine of its own, so that the next pod can be popped.
    (bool, binding),
    // True while that goroutine has yet to take the step Announce, which comes before `next`.
    (bool, announces),
    (Backoff, backoff),
    (ObjectSetId, snapshot),
    // The assumed pod. It stays set until the other pods have been told that it is forgotten.
    (RevisionId, assumed),
    // Upstream's CycleState: the entries of the plugin caches that belong to this cycle alone.
    (ObjectSetId, cycleState),
    // The plugins whose PreBind is a step of its own, and has yet to start.
    (PluginSet, preBinders),
    // The Permit or PreBind plugins that the pod waits for, and the seconds until the first times
    // out.
    (PluginSet, waitingFor),
    (std::uint16_t, waitLeft),
    // The remaining fields are the arguments of handleSchedulingFailure. The status is a rejection
    // if `rejected` is set, and an error otherwise.
    (bool, rejected),
    (PluginSet, rejectors),
    (PluginSet, pending),
    // Upstream's NominatingInfo: ModeNoop, or else ModeOverride with this node.
    (bool, keepsNomination),
    (Symbol, nominate),
    // The lister's copy of the pod, which goes back to the queue. It is None if there is none.
    (RevisionId, requeued),
    // True if the failure handler has returned early, so that only its deferred Done is left.
    (bool, abandoned));

  StepKind nextStep() const { return announces ? StepKind::Announce : next; }
};

/// How the evictions of a preemption have gone.
enum class Evictions : std::uint8_t {
  /// None has failed, and the last victim was deleted, if its turn has come.
  Normal,
  Failed,
  /// The last victim was only assumed, and was rejected or cancelled in the scheduler's memory.
  InMemory,
  /// The last victim was gone already.
  Absent,
  /// No victim so far was still there. Only the mutant B64 keeps track of this.
  AllAbsent,
};

/// The local variables and the program counter of one preemption, from the choice of victims to the
/// last eviction.
struct Preemption {
  BOOST_HANA_DEFINE_STRUCT(Preemption,
    (RevisionId, preemptor),
    (StepKind, next),
    (Symbol, node),
    // The victims that are still to be evicted, as the snapshot had them.
    (SmallVector<RevisionId>, victims),
    // The last of all its victims, or None in a release that does not watch that pod.
    (RevisionId, lastVictim),
    // True while the preemptor is in upstream's `preempting` set, which makes DefaultPreemption's
    // PreEnqueue gate it.
    (bool, preempting),
    (Evictions, evictions));
};

/// The timer of a host has no pod, and noPlugin plus the host's position as its plugin.
struct PluginTimer {
  BOOST_HANA_DEFINE_STRUCT(PluginTimer,
    (RevisionId, pod),
    (PluginId, plugin),
    (std::uint16_t, secondsLeft));
};

using PluginTimers = SmallVector<PluginTimer, 1>;

struct State {
  BOOST_HANA_DEFINE_STRUCT(State,
    // The objects in the API server.
    (ObjectSetId, api),
    // The pod lister, with only the pods that were created without a node. Nothing reads the others
    // from a lister.
    (ObjectSetId, podLister),
    // What plugins can read beside the snapshot: all kinds but pods and nodes, the plugin caches,
    // and the pending pods if some plugin reads them.
    (ObjectSetId, listers),
    // The scheduler's cache of nodes, assigned pods and assumed pods.
    (ObjectSetId, cache),
    (SmallVector<ObjectId>, assumed),
    // The notifications that wait for an informer, and those that wait for a listener. Each list is
    // one FIFO for each channel, laid end to end.
    (SmallVector<Notification>, informers),
    (SmallVector<Notification>, listeners),
    (QueueState, queue),
    (SmallVector<Cycle>, cycles),
    (SmallVector<Preemption>, preemptions),
    (PluginTimers, timers),
    // True once a hosted plugin's Unreserve has run for a pod that is bound after all.
    (bool, unreservedBoundPod),
    // True if backoff and Permit waits count real seconds, as in a scenario. In a search each wait
    // only has or has not run out.
    (bool, timed),
    // True if an informer takes a step even for an object that no lister holds. That changes the
    // number of states and nothing else, and serves to test that claim.
    (bool, informsOfAll),
    // True if each object has FIFOs of its own, so that notifications about different objects can
    // overtake each other. No scheduler is like that. A search explores it because it has every
    // real run, in far fewer states.
    (bool, ordersPerObject));
};

// clang-format on

/// Inserts the item after all those whose key is not greater, and returns it. A list that is built
/// this way has one order however it came about, apart from items with equal keys.
template <class List, class Key>
auto& insertInOrder(List& list, typename List::value_type item, const Key& key) {
  auto at = list.begin();
  while (at != list.end() && !(key(item) < key(*at))) ++at;
  return *list.insert(at, std::move(item));
}

}  // namespace schedcheck
