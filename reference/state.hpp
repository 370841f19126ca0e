// The whole state of a scheduler and of the API server that it talks to.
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

/// Backoff and Error are the two heaps of backoffQ; Pool is unschedulablePods.
enum class SubQueue : std::uint8_t { Active, Backoff, Error, Unschedulable };

enum class Mark : std::uint8_t {
  None,  // the record is an event
  InFlight,
  Moved,    // and some move has come since, where that is all that counts
  Deleted,  // and its deletion has been handled
  Blind,    // and it will not find the events behind it
  Leaked,   // nothing refers to it any more
};

// clang-format off

struct Backoff {
  BOOST_HANA_DEFINE_STRUCT(Backoff,
    // Upstream's UnschedulableCount and ConsecutiveErrorsCount, up to where the delay stops growing.
    (std::uint8_t, rejections),
    (std::uint8_t, errors),
    (std::uint16_t, secondsLeft));
};

/// Upstream's QueuedPodInfo.
struct QueuedPodInfo {
  BOOST_HANA_DEFINE_STRUCT(QueuedPodInfo,
    (RevisionId, pod),
    (SubQueue, where),
    (PluginSet, rejectors),
    // The rejectors that answered Pending.
    (PluginSet, pending),
    // The plugin that gates the pod, if one does.
    (PluginSet, gate),
    (Backoff, backoff),
    // Seconds since its last attempt, while the pool flush is on.
    (std::uint16_t, age));
};

/// An item of the in-flight log: an event, or the marker of the pod in `after`. Without hints
/// upstream keeps no log, and ours has only markers, one for each cycle.
struct InFlightItem {
  BOOST_HANA_DEFINE_STRUCT(InFlightItem,
    (Mark, mark),
    (ClusterEvent, event),
    (RevisionId, before),
    (RevisionId, after));

  bool isMarker() const { return mark != Mark::None; }
};

struct Nomination {
  BOOST_HANA_DEFINE_STRUCT(Nomination,
    (ObjectId, pod),
    (Symbol, node));
};

/// The scheduler_pending_pods metric.
struct Gauges {
  BOOST_HANA_DEFINE_STRUCT(Gauges,
    (std::int16_t, active),
    (std::int16_t, backoff),
    (std::int16_t, unschedulable),
    (std::int16_t, gated));
};

struct QueueState {
  BOOST_HANA_DEFINE_STRUCT(QueueState,
    // The pods of all sub-queues, by higher priority and then by older timestamp. That order is all
    // that PrioritySort needs of a timestamp, so none is kept.
    (SmallVector<QueuedPodInfo>, entries),
    (SmallVector<InFlightItem>, log),
    (SmallVector<Nomination>, nominations),
    (Gauges, gauges));
};

/// Which informer or which listener a notification waits for. It is the number of a Kind; that of
/// Pod stands for the pod informer, or for the listener of assigned pods.
using Channel = std::uint8_t;
constexpr Channel unscheduledPods = 127;

struct Notification {
  BOOST_HANA_DEFINE_STRUCT(Notification,
    (Channel, channel),
    // How many steps its handler has taken.
    (std::uint8_t, progress),
    (RevisionId, before),
    (RevisionId, after));
};

/// A pod between Pop and the end of its binding or of its failure handler.
struct Cycle {
  BOOST_HANA_DEFINE_STRUCT(Cycle,
    (RevisionId, pod),
    (StepKind, next),
    // It has left the scheduling loop for a goroutine of its own.
    (bool, binding),
    (Backoff, backoff),
    (ObjectSetId, snapshot),
    // The assumed pod, for as long as its room is held or its release is not announced.
    (RevisionId, assumed),
    (PluginSet, waitingFor),
    (std::uint16_t, waitLeft),
    // The rest is the failure: a rejection or an error, who rejected, and what to nominate.
    (bool, rejected),
    (PluginSet, rejectors),
    (PluginSet, pending),
    (bool, keepsNomination),
    (Symbol, nominate),
    // The lister's copy of the pod, which goes back to the queue.
    (RevisionId, requeued));
};

/// One preemption, from the choice of victims to the last eviction.
struct Preemption {
  BOOST_HANA_DEFINE_STRUCT(Preemption,
    (RevisionId, preemptor),
    (StepKind, next),
    (Symbol, node),
    // As the snapshot had them.
    (SmallVector<RevisionId>, victims),
    // While this is set, DefaultPreemption's PreEnqueue gates the preemptor.
    (bool, marked),
    (bool, failed));
};

struct State {
  BOOST_HANA_DEFINE_STRUCT(State,
    (ObjectSetId, api),
    // The pods that were created without a node; nothing reads the others from a lister.
    (ObjectSetId, podLister),
    // All kinds but pods and nodes, the private copies, and the pending pods if a plugin reads them.
    (ObjectSetId, listers),
    // Nodes, and assigned and assumed pods.
    (ObjectSetId, cache),
    (SmallVector<ObjectId>, assumed),
    // One FIFO per channel, laid end to end.
    (SmallVector<Notification>, informers),
    (SmallVector<Notification>, listeners),
    (QueueState, queue),
    (SmallVector<Cycle>, cycles),
    (SmallVector<Preemption>, evictions),
    // Backoff and Permit waits count real seconds. If not, each simply has not run out yet.
    (bool, timed),
    // An informer takes a step even for what no lister shows. It changes nothing but the count.
    (bool, informsOfAll));
};

// clang-format on

/// Inserts after all items that are not greater, so that a list has one order however it came
/// about.
template <class List, class Key>
auto& insertInOrder(List& list, typename List::value_type item, const Key& key) {
  auto at = list.begin();
  while (at != list.end() && !(key(item) < key(*at))) ++at;
  return *list.insert(at, std::move(item));
}

}  // namespace schedcheck
