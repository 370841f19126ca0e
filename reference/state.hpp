// The whole state of a scheduler and of the API server that it talks to.
#pragma once

#include <boost/hana/adapt_struct.hpp>
#include <cstdint>

#include "model/framework/cluster_event.hpp"
#include "support/reflect.hpp"
#include "model/api_server/revision_store.hpp"
#include "reference/framework/profile.hpp"
#include "reference/step.hpp"

BOOST_HANA_ADAPT_STRUCT(schedcheck::Event, kind, scope, actions);

namespace schedcheck {

/// Backoff and Error are the two heaps of backoffQ; Pool is unschedulablePods.
enum class SubQueue : std::uint8_t { Active, Backoff, Error, Pool };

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
struct Entry {
  BOOST_HANA_DEFINE_STRUCT(Entry,
    (RevId, pod),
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
struct Record {
  BOOST_HANA_DEFINE_STRUCT(Record,
    (Mark, mark),
    (Event, event),
    (RevId, before),
    (RevId, after));

  bool isMarker() const { return mark != Mark::None; }
};

struct Nomination {
  BOOST_HANA_DEFINE_STRUCT(Nomination,
    (SlotId, pod),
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
    (Small<Entry>, entries),
    (Small<Record>, log),
    (Small<Nomination>, nominations),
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
    (RevId, before),
    (RevId, after));
};

/// A pod between Pop and the end of its binding or of its failure handler.
struct Cycle {
  BOOST_HANA_DEFINE_STRUCT(Cycle,
    (RevId, pod),
    (Action, next),
    // It has left the scheduling loop for a goroutine of its own.
    (bool, binding),
    (Backoff, backoff),
    (ViewId, snapshot),
    // The assumed pod, for as long as its room is held or its release is not announced.
    (RevId, assumed),
    (PluginSet, waitingFor),
    (std::uint16_t, waitLeft),
    // The rest is the failure: a rejection or an error, who rejected, and what to nominate.
    (bool, rejected),
    (PluginSet, rejectors),
    (PluginSet, pending),
    (bool, keepsNomination),
    (Symbol, nominate),
    // The lister's copy of the pod, which goes back to the queue.
    (RevId, requeued));
};

/// One preemption, from the choice of victims to the last eviction.
struct Eviction {
  BOOST_HANA_DEFINE_STRUCT(Eviction,
    (RevId, preemptor),
    (Action, next),
    (Symbol, node),
    // As the snapshot had them.
    (Small<RevId>, victims),
    // While this is set, DefaultPreemption's PreEnqueue gates the preemptor.
    (bool, marked),
    (bool, failed));
};

struct State {
  BOOST_HANA_DEFINE_STRUCT(State,
    (ViewId, api),
    // The pods that were created without a node; nothing reads the others from a lister.
    (ViewId, podLister),
    // All kinds but pods and nodes, the private copies, and the pending pods if a plugin reads them.
    (ViewId, listers),
    // Nodes, and assigned and assumed pods.
    (ViewId, cache),
    (Small<SlotId>, assumed),
    // One FIFO per channel, laid end to end.
    (Small<Notification>, informers),
    (Small<Notification>, listeners),
    (QueueState, queue),
    (Small<Cycle>, cycles),
    (Small<Eviction>, evictions),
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
