#include "checker/reduction/stubborn_sets.hpp"

#include <algorithm>
#include <bit>

#include "reference/actors.hpp"
#include "reference/scheduling_queue.hpp"

namespace schedcheck {
namespace {

enum class Role : std::uint8_t { Informer, Listener, Goroutine, Timer, Loop };

/// The FIFO of one object at an informer or a listener, a goroutine, a timer or the scheduling
/// loop.
struct Actor {
  Role role;
  Step step;
  /// Whether the scheduler cannot be idle until it has moved.
  bool isBusy = true;
  /// The object or pod that it is about.
  ObjectMask self = 0;
  /// Whether it is a listener with nothing but an idle echo. It is then never put in a set.
  bool isIdle = false;
  // What it has for the handlers, each as `self` or nothing: notifications about cluster objects,
  // new unscheduled pods, and updates or deletions of those.
  ObjectMask clusterObjects = 0;
  ObjectMask additions = 0;
  ObjectMask updates = 0;
  /// The objects that it may write to the API server, and the pods that it may bring to the queue.
  ObjectMask writes = 0;
  ObjectMask queues = 0;
  /// The pods that it may bind, and those whose status it may patch while they are pending.
  ObjectMask binds = 0;
  ObjectMask patches = 0;
  /// All that its own steps may touch from now on, apart from handlers that have yet to begin.
  Footprint future = {};
};

/// Some of the actors of a state, as bits, and the objects whose writes the environment may make.
struct ActorSet {
  std::uint64_t actors = 0;
  ObjectMask writes = 0;

  bool has(std::size_t actor) const { return (actors >> actor & 1U) != 0; }
  int size() const { return std::popcount(actors) + std::popcount(writes); }
  bool operator==(const ActorSet&) const = default;
};

constexpr std::size_t maxActors = 64;
constexpr ActorSet everyActor{~std::uint64_t{0}, allObjects};

}  // namespace

/// The actors of one state.
class StubbornSets::Actors {
 public:
  Actors(const StubbornSets& sets, const Outlook& outlook)
      : sets_(sets),
        facts_(sets.facts_),
        framework_(sets.scheduler_.framework()),
        revisions_(framework_.revisions()),
        outlook_(outlook),
        state_(outlook.state) {
    for (const ObjectId pod : state_.assumed) assumed_ |= facts_.of(pod);
    std::tie(absent_, unbound_) = sets.absentAndUnbound_.get(toIndex(state_.api), [&] {
      std::pair<ObjectMask, ObjectMask> pods{0, facts_.recreated};
      for (const RevisionId pod : facts_.writes.pendingPods) {
        const RevisionId stored = revisions_.lookUp(state_.api, revisions_.objectIdOf(pod));
        if (stored == RevisionId::None) pods.first |= facts_.of(pod);
        if (revisions_[stored].node.empty()) pods.second |= facts_.of(pod);
      }
      return pods;
    });
    addFifos(state_.informers, Role::Informer);
    addFifos(state_.listeners, Role::Listener);
    for (std::size_t i = 0; i < state_.cycles.size(); ++i) addBindingCycle(i);
    if (framework_.setup().release.has(Feature::SchedulerAsyncPreemption)) {
      for (std::size_t i = 0; i < state_.preemptions.size(); ++i) addPreemption(i);
    }
    if (facts_.controlled != 0) addControllers();
    addTimers();
    addLoop();
    hasBusyActor_ =
        std::ranges::any_of(all_, [&](const Actor& one) { return holdsOffTimers(one); });
  }

  const SmallVector<Actor, 12>& all() const { return all_; }

  /// Every cycle of the graph has a pod that is popped again, so all actors are tried there.
  bool isOnEveryCycle(const Actor& actor) const {
    if (actor.step.kind != StepKind::Pop) return false;
    const RevisionId pod =
        state_.queue.entries[PriorityQueue::head(state_.queue, framework_.setup().release).value()]
            .pod;
    const RevisionId stored = revisions_.lookUp(state_.api, revisions_.objectIdOf(pod));
    const auto isUntried = [&](RevisionId one) {
      return revisions_[one].isPending() &&
             revisions_.edit(one, Edit::ClearScheduledCondition) == one;
    };
    return !isUntried(pod) || !isUntried(stored);
  }

  /// Whether the actor keeps the flush of unschedulablePods from coming for free while it stands
  /// still. A Pop does not, since the flush is free as soon as all other actors are idle.
  bool holdsOffTimers(const Actor& actor) const {
    return actor.isBusy &&
           (actor.step.kind != StepKind::Pop || !(hasUnschedulable_ || sets_.gatesArrivals_));
  }

  /// Returns the set with the actors whose future conflicts with `touched`, or nothing if the
  /// scheduling loop's does and it is not in the set. `mayChange` says whether changes count.
  std::optional<ActorSet> withRivals(ActorSet set, Footprint touched, bool mayChange = true) const {
    const bool loopMayMove = all_.back().role == Role::Loop && !set.has(all_.size() - 1);
    // This is how most sets fail, and it is quick to see.
    if (loopMayMove && (sets_.scheduling_.conflicts(touched) & scheduled_) != 0)
      return std::nullopt;
    Conflicts conflicts = conflictsWith(set, touched);
    if ((conflicts.scheduling & scheduled_) != 0) {
      if (loopMayMove) return std::nullopt;
      // The loop stays idle as long as no one wakes a pod, or adds one.
      conflicts = conflictsWith(
          set, touched.write(Part::Wakeup, facts_.pending).read(Part::Global, queueOrder));
    }
    const ActorSet before = set;
    const ObjectMask changeable = mayChange && outlook_.budget.changes > 0 ? facts_.changed : 0;
    const ObjectMask writable = changeable | outlook_.budget.freeWrites;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      if (before.has(i) || !isRival(all_[i], conflicts, touched)) continue;
      // An idle echo can do something only after another step that is about its pod.
      set.actors |= all_[i].isIdle ? actorsOf(all_[i].self) : std::uint64_t{1} << i;
      if (all_[i].isIdle) set.writes |= all_[i].self & writable;
    }
    // An arrival that no change can follow is only ever added.
    const ObjectMask plain =
        writable & ~changeable & facts_.pending & absent_ &
        ~(facts_.shared | facts_.recreated | facts_.followedUp | facts_.inPluginCaches);
    set.writes |= writable & ((conflicts.writes & ~plain) | (conflicts.arrivals & plain));
    if (facts_.writes.topologyLabelsMatter && (touched.written(Part::Api) & facts_.nodes) != 0)
      set.writes |= writable & facts_.pods;
    return set;
  }

  /// Grows the set until it is stubborn, and sets the deliveries of its choices. The result is
  /// empty if that would take the scheduling loop, and the set lacks it.
  std::optional<ActorSet> close(ActorSet set, std::vector<Choice>& choices) const {
    Footprint observers;
    for (;;) {
      ActorSet grown = set;
      Footprint touched = footprintOfGoroutines(set, grown);
      const Footprint direct = observers |= touched;
      // The last change of a run needs no protection from other changes, since none can precede it.
      Footprint touchedByLastChange;
      for (Choice& choice : choices) {
        if (!startsDelivery(choice) || !isIn(set, choice)) continue;
        const auto delivery = deliver(choice, direct);
        if (!delivery) continue;
        (isLastChange(choice) ? touchedByLastChange : touched) |= delivery->footprint;
        observers |= delivery->effect;
        if (delivery->waits) grown.actors |= actorsOf(selfOf(choice), Role::Listener);
      }
      std::optional<ActorSet> rivals = grownByRivals(grown, touched, true);
      if (rivals) rivals = grownByRivals(*rivals, touchedByLastChange, false);
      if (!rivals) return rivals;
      grown = *rivals;
      if (grown == set && !affectsDeliveries(direct, observers)) return set;
      set = grown;
    }
  }

  bool isIn(const ActorSet& set, const Choice& choice) const {
    if (set == everyActor) return true;
    if (!choice.input.step) return (set.writes & selfOf(choice)) != 0;
    const Step step = *choice.input.step;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      const Step own = all_[i].step;
      if (own.actor == step.actor && own.kind == mainKindOf(step.kind)) return set.has(i);
    }
    return false;
  }

  void postponeIdleEchoes(const std::function<bool()>& isEchoInTheWay,
                          std::vector<Choice>& choices) const {
    for (const Actor& actor : all_) {
      if (!actor.isIdle) continue;
      const auto echo = std::ranges::find_if(choices, [&](const Choice& one) {
        return one.input.step && one.input.step->kind == StepKind::Handle &&
               one.input.step->actor == actor.step.actor;
      });
      // The echo has to go for the scheduler to be idle, for a timer to be free, for a loop to be
      // fair, and for the lag to get within its bound.
      if (isEchoInTheWay()) continue;
      if (std::ranges::any_of(all_, &Actor::isBusy)) {
        choices.erase(echo);
      } else {
        echo->endsChanges = state_.cycles.empty();
      }
    }
  }

  /// The value of Choice::deliveries for a choice that has to wait.
  static constexpr std::uint8_t waiting = 255;

 private:
  /// The objects for which something that an actor may cause conflicts with a footprint.
  struct Conflicts {
    ObjectMask informing, clusterObjects, additions, updates;
    /// The scheduling loop, if it gets the pod.
    ObjectMask scheduling;
    /// The objects whose FIFO at the informer, and at each listener, can move.
    ObjectMask openInformers, openClusterListeners, openPodListeners;
    /// A write to the API server with all its consequences, and the same for a pod's arrival and
    /// for its binding.
    ObjectMask writes, arrivals, bindings, patches;
  };

  /// What the next steps of the set's goroutines touch, leaving out informers and listeners. If one
  /// of its steps is on every cycle, `grown` becomes all actors.
  Footprint footprintOfGoroutines(const ActorSet& set, ActorSet& grown) const {
    Footprint touched;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      if (!set.has(i)) continue;
      if (isOnEveryCycle(all_[i])) grown = everyActor;
      // A pod that waits at Permit may have no step now, and its footprint says what it waits for.
      if (all_[i].role > Role::Listener) touched |= sets_.footprints_.of(outlook_, {all_[i].step});
    }
    return touched;
  }

  static bool startsDelivery(const Choice& choice) {
    return !choice.input.step || choice.input.step->kind <= StepKind::Relist;
  }

  bool isLastChange(const Choice& choice) const {
    return choice.spends && outlook_.budget.changes == 1;
  }

  /// Sets the deliveries of the choice. The result is empty if the choice can just as well be made
  /// later.
  std::optional<Delivery> deliver(Choice& choice, const Footprint& observers) const {
    const Delivery delivery = sets_.deliveries_.follow(outlook_, choice.input, observers);
    const bool isPutOff = isLastChange(choice) && mayComeLater(choice, delivery, observers);
    choice.deliveries = delivery.waits || isPutOff ? waiting : delivery.steps;
    return isPutOff ? std::nullopt : std::optional(delivery);
  }

  std::optional<ActorSet> grownByRivals(const ActorSet& set, const Footprint& touched,
                                        bool mayChange) const {
    if (set == everyActor || touched == Footprint()) return set;
    return withRivals(set, touched, mayChange);
  }

  static StepKind mainKindOf(StepKind kind) {
    if (kind == StepKind::Relist) return StepKind::Handle;
    return kind == StepKind::Timeout ? StepKind::Permit : kind;
  }

  /// Whether a last change is delivered to the end with no effect but on what an attempt reads. It
  /// can then wait for the next attempt, or until the scheduler is idle.
  bool mayComeLater(const Choice& choice, const Delivery& delivery,
                    const Footprint& observers) const {
    return hasBusyActor_ && delivery.isComplete && delivery.effect == Footprint() &&
           (delivery.footprint.written(Part::Cache) |
            delivery.footprint.written(Part::PluginView)) != 0 &&
           (selfOf(choice) & (facts_.followedUp | facts_.pending | facts_.victims)) == 0 &&
           !delivery.footprint.conflictsWith(observers);
  }

  /// Whether a delivery may stop earlier, now that there are more observers.
  static bool affectsDeliveries(const Footprint& before, const Footprint& after) {
    return std::ranges::any_of(
        std::array{Part::Api, Part::Lister, Part::PluginView, Part::Cache, Part::Assumed,
                   Part::Nominator},
        [&](Part part) { return before.touched(part) != after.touched(part); });
  }

  ObjectMask selfOf(const Choice& choice) const {
    const Input& input = choice.input;
    if (!input.step) return facts_.of(latestOf(input.write.before, input.write.after));
    const auto& fifos = input.step->kind == StepKind::Inform ? state_.informers : state_.listeners;
    return facts_.of(fifos[input.step->actor].latest());
  }

  /// The informers and listeners of the object and, up to `last`, the actors in the other roles.
  std::uint64_t actorsOf(ObjectMask object, Role last = Role::Goroutine) const {
    std::uint64_t actors = 0;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      if (all_[i].role <= last && all_[i].self == object && !all_[i].isIdle)
        actors |= std::uint64_t{1} << i;
    }
    return actors;
  }

  Conflicts conflictsWith(const ActorSet& set, const Footprint& touched) const {
    Conflicts found{};
    found.openInformers = found.openClusterListeners = found.openPodListeners = allObjects;
    const bool hasOneListener = framework_.setup().release.has(Feature::OnePodListener);
    bool hasLoop = false;
    for (std::size_t i = 0; i < all_.size(); ++i) {
      const Actor& actor = all_[i];
      if (!set.has(i)) continue;
      // Nothing gets past a FIFO whose head stands still.
      const ObjectMask blocked = actor.self & ~(facts_.shared | facts_.inPluginCaches);
      hasLoop |= actor.role == Role::Loop;
      if (actor.role == Role::Informer) found.openInformers &= ~blocked;
      if (actor.role != Role::Listener) continue;
      const bool isOfPods = state_.listeners[actor.step.actor].channel == unscheduledPods;
      if (isOfPods || hasOneListener) found.openPodListeners &= ~blocked;
      if (!isOfPods || hasOneListener) found.openClusterListeners &= ~blocked;
    }
    found.informing = sets_.informing_.conflicts(touched);
    found.clusterObjects = sets_.clusterObjects_.conflicts(touched);
    found.additions = sets_.queueing_.conflicts(touched);
    found.updates = sets_.unscheduledPods_.conflicts(touched);
    if (const ObjectMask pods = assumed_ | (facts_.relisted & facts_.pending); pods != 0)
      found.updates |= sets_.deletingAssumed_.conflicts(touched) & pods;
    if (facts_.relisted != 0) {
      const ObjectMask relisted =
          ((found.updates & facts_.pending) | found.clusterObjects) & facts_.relisted;
      found.updates |= relisted;
      found.clusterObjects |= relisted;
    }
    // A pod that is gated on arrival lets the flush come as a fault, which is for all pods.
    if (sets_.gatesArrivals_ && outlook_.budget.changes > 0 && touched.touched(Part::Wakeup) != 0)
      found.additions = allObjects;

    const auto delivered = [&](ObjectMask cluster, ObjectMask pods) {
      return touched.touched(Part::Api) |
             (found.openInformers & (found.informing | (cluster & found.openClusterListeners) |
                                     (pods & found.openPodListeners)));
    };
    // Any write may give a controller something to do, and so may the scheduling loop's plugins.
    const ObjectMask consequences =
        (facts_.controlled | facts_.actedOn) == 0
            ? 0
            : delivered(found.clusterObjects,
                        found.updates | sets_.scheduling_.conflicts(touched) | found.additions);
    const bool controllersConflict =
        facts_.controlled != 0 &&
        (touched.written(Part::Api) | (consequences & facts_.controlled)) != 0;
    if (!hasLoop) {
      const ObjectMask own = sets_.scheduling_.conflicts(touched) |
                             delivered(found.clusterObjects, found.updates & facts_.pending);
      found.scheduling =
          (own & facts_.pending) | ((own & facts_.victims) != 0 ? facts_.preemptors : 0);
      if (controllersConflict || (consequences & facts_.actedOn) != 0)
        found.scheduling = facts_.pending;
    }
    found.bindings = delivered(found.clusterObjects, found.updates & unbound_);
    found.writes = delivered(found.clusterObjects, (found.updates | found.scheduling) & unbound_);
    found.patches =
        delivered(found.clusterObjects & facts_.inPluginCaches, found.updates | found.scheduling);
    found.arrivals = delivered(0, found.additions | found.scheduling);
    if (controllersConflict) found.writes = found.arrivals = allObjects;
    return found;
  }

  static bool isRival(const Actor& actor, const Conflicts& found, const Footprint& touched) {
    const ObjectMask cluster = actor.clusterObjects & found.clusterObjects;
    const ObjectMask pods = (actor.additions & found.additions) | (actor.updates & found.updates) |
                            (actor.queues & found.scheduling);
    switch (actor.role) {
      case Role::Informer:
        return ((actor.self & found.informing) | (cluster & found.openClusterListeners) |
                (pods & found.openPodListeners)) != 0;
      case Role::Listener: return (cluster | pods) != 0 || actor.future.conflictsWith(touched);
      case Role::Loop: return false;
      default:
        return pods != 0 || actor.future.conflictsWith(touched) ||
               (actor.writes & found.writes) != 0 || (actor.binds & found.bindings) != 0 ||
               (actor.patches & found.patches) != 0;
    }
  }

  void addFifos(const SmallVector<Notification>& fifos, Role role) {
    for (std::size_t i = 0; i < fifos.size(); ++i) {
      const auto& [channel, progress, before, after] = fifos[i];
      const ObjectMask self = facts_.of(fifos[i].latest());
      if (i == 0 ||
          fifoOf(framework_, state_, fifos[i]) != fifoOf(framework_, state_, fifos[i - 1])) {
        const StepKind kind = role == Role::Informer ? StepKind::Inform : StepKind::Handle;
        all_.emplace_back(role, Step{kind, static_cast<std::uint16_t>(i)}, true, self);
      }
      Actor& actor = all_.back();
      actor.isIdle = role == Role::Listener && sets_.deliveries_.isIdleEcho(outlook_, fifos[i]);
      actor.isBusy = !actor.isIdle;
      // All that is left of a handler that has begun is usually one move.
      if (progress > 0 && (self & (facts_.inPluginCaches | facts_.relisted)) == 0 &&
          (channel == unscheduledPods ||
           (progress + 1U == countHandlerSteps(framework_, fifos[i]) &&
            nextMove(framework_, fifos[i])))) {
        actor.future = sets_.footprints_.ofHandler(outlook_, fifos[i]);
        continue;
      }
      const bool mayBePods = role == Role::Informer || channel == unscheduledPods;
      const bool wasPending = mayBePods && (revisions_[before].isPending() || progress > 0);
      const bool isPending = mayBePods && revisions_[after].isPending() && progress == 0;
      if (role == Role::Informer
              ? !revisions_[fifos[i].latest()].isPending() || (self & facts_.inPluginCaches) != 0
              : channel != unscheduledPods)
        actor.clusterObjects = self;
      if (wasPending) actor.updates = self;
      if (isPending) actor.additions = actor.queues = self;
      if ((self & facts_.relisted) != 0) {
        actor.clusterObjects = self;
        actor.updates = actor.queues = self & facts_.pending;
      }
    }
  }

  void addBindingCycle(std::size_t position) {
    const Cycle& cycle = state_.cycles[position];
    if (!cycle.binding) return;
    const StepFootprints& footprints = sets_.footprints_;
    const ObjectMask self = facts_.of(cycle.pod);
    const StepKind next = cycle.nextStep();
    Actor& actor =
        all_.emplace_back(Role::Goroutine, Step{next, static_cast<std::uint16_t>(position)},
                          next != StepKind::Permit && next != StepKind::AwaitPreBind, self);
    const bool mayFail = !isSureToBind(cycle);
    actor.future = footprints.restOf(outlook_, cycle, mayFail);
    if (cycle.next <= StepKind::Bind) actor.binds = self;
    actor.writes = actor.future.written(Part::Api) & facts_.actedOn;
    if (mayFail) actor.patches = actor.future.written(Part::Api) & ~actor.writes;
    if (mayFail && cycle.next <= StepKind::Requeue) actor.queues = self;
  }

  bool isSureToBind(const Cycle& cycle) const {
    const StepKind next = cycle.nextStep();
    const ObjectMask self = facts_.of(cycle.pod);
    if ((next != StepKind::Done && next != StepKind::Bind) || outlook_.budget.changes > 0 ||
        sets_.footprints_.hasBindPlugins() ||
        (self & (outlook_.writable() | facts_.victims | facts_.recreated | facts_.followedUp)) != 0)
      return false;
    const Revision& stored =
        revisions_[revisions_.lookUp(state_.api, revisions_.objectIdOf(cycle.pod))];
    return stored.isPending() && !stored.terminating;
  }

  void addPreemption(std::size_t position) {
    const Preemption& preemption = state_.preemptions[position];
    Actor& actor = all_.emplace_back(Role::Goroutine,
                                     Step{preemption.next, static_cast<std::uint16_t>(position)},
                                     true, facts_.of(preemption.preemptor));
    for (const RevisionId victim : preemption.victims) actor.writes |= facts_.of(victim);
    if (preemption.next == StepKind::ClearNominations)
      actor.writes |= facts_.below(preemption.preemptor) & facts_.nominable;
    actor.future = sets_.footprints_.preempting(actor.self, actor.writes);
  }

  /// A controller with nothing to do needs no actor, since a write has to give it something first.
  void addControllers() {
    const std::vector<ControllerStep>& due = sets_.scheduler_.controllerSteps(state_.api);
    for (std::size_t i = 0; i < due.size(); ++i) {
      Actor& actor =
          all_.emplace_back(Role::Goroutine, Step{StepKind::Control, static_cast<std::uint16_t>(i)},
                            true, facts_.of(latestOf(due[i].write.before, due[i].write.after)));
      actor.writes = facts_.controlled;
      actor.future = sets_.footprints_.controlling(actor.writes);
    }
  }

  /// A timer that is not running yet needs no actor. Whoever starts it touches all that it does.
  void addTimers() {
    const auto add = [&](Step step) {
      all_.emplace_back(Role::Timer, step, false).future = sets_.footprints_.of(outlook_, {step});
    };
    for (std::size_t i = 0; i < state_.queue.entries.size(); ++i) {
      const QueuedPodInfo& entry = state_.queue.entries[i];
      scheduled_ |= facts_.of(entry.pod);
      hasUnschedulable_ |= entry.where == SubQueue::Unschedulable;
      if (isBackingOff(entry)) add({StepKind::BackoffFlush, static_cast<std::uint16_t>(i)});
    }
    // While an actor is busy, this flush is an injected fault.
    if (hasUnschedulable_ && outlook_.budget.changes > 0) add({StepKind::UnschedulableFlush});
  }

  /// The loop is an actor only while it has a step. A synchronous preemption is a part of it.
  void addLoop() {
    if (!state_.cycles.empty() && !state_.cycles.front().binding) {
      const Cycle& cycle = state_.cycles.front();
      const bool evicts = cycle.next == StepKind::AwaitEviction;
      scheduled_ |= facts_.of(cycle.pod);
      all_.emplace_back(Role::Loop, Step{evicts ? state_.preemptions.front().next : cycle.next});
    } else if (const auto head = PriorityQueue::head(state_.queue, framework_.setup().release)) {
      all_.emplace_back(Role::Loop, Step{StepKind::Pop},
                        state_.queue.entries[*head].where == SubQueue::Active);
    }
  }

  const StubbornSets& sets_;
  const WorldFacts& facts_;
  const Framework& framework_;
  const RevisionStore& revisions_;
  const Outlook& outlook_;
  const State& state_;
  SmallVector<Actor, 12> all_;
  ObjectMask assumed_ = 0;
  /// The pods that the scheduling loop has or may get from the queue.
  ObjectMask scheduled_ = 0;
  /// The pending pods that the API server does not have, and those that it does not have as bound.
  ObjectMask absent_ = 0;
  ObjectMask unbound_ = 0;
  bool hasUnschedulable_ = false;
  bool hasBusyActor_ = false;
};

StubbornSets::StubbornSets(const Scheduler& scheduler, const WorldFacts& facts,
                           const StepFootprints& footprints, Reductions reductions,
                           bool gatesArrivals)
    : scheduler_(scheduler),
      facts_(facts),
      footprints_(footprints),
      reductions_(reductions),
      gatesArrivals_(gatesArrivals),
      deliveries_(scheduler.framework(), facts, footprints, reductions),
      informing_(footprints, &StepFootprints::informing),
      clusterObjects_(footprints, &StepFootprints::handlingClusterObjects),
      unscheduledPods_(footprints, &StepFootprints::handlingUnscheduledPods),
      queueing_(footprints, &StepFootprints::queueing),
      deletingAssumed_(footprints, &StepFootprints::deletingAssumed),
      scheduling_(footprints, &StepFootprints::scheduling) {}

/// Pop takes a pod from backoffQ as it does from activeQ. Only another pod, or an activation that
/// runs PreEnqueue again, can tell where the pod was.
std::optional<Step> StubbornSets::needlessBackoff(const Outlook& outlook) const {
  const State& state = outlook.state;
  const SchedulerSetup& setup = scheduler_.setup();
  if (state.queue.entries.size() != 1 || state.queue.entries.front().where != SubQueue::Backoff ||
      !setup.release.has(Feature::SchedulerPopFromBackoffQ) ||
      facts_.writes.pendingPods.size() != 1 || !state.preemptions.empty() ||
      facts_.runsAt(ExtensionPoint::Permit) || facts_.activating != 0 ||
      setup.release.couplesQueuedPods() || (gatesArrivals_ && facts_.nominable != 0) ||
      std::ranges::any_of(state.cycles,
                          [](const Cycle& one) { return one.next <= StepKind::Attempt; }))
    return std::nullopt;
  return Step{StepKind::BackoffFlush};
}

std::optional<Step> StubbornSets::localStep(const Outlook& outlook,
                                            const std::function<bool(Step)>& isOnlyChoice) const {
  if (const std::optional<Step> flush = needlessBackoff(outlook)) return flush;
  const Actors actors(*this, outlook);
  const bool isAlone =
      outlook.writable() == 0 && std::ranges::count(actors.all(), false, &Actor::isIdle) == 1;
  for (std::size_t i = 0; i < actors.all().size() && actors.all().size() <= maxActors; ++i) {
    const Actor& actor = actors.all()[i];
    if (!actors.holdsOffTimers(actor) || actors.isOnEveryCycle(actor)) continue;
    const ActorSet alone{std::uint64_t{1} << i};
    if ((isAlone || actors.withRivals(alone, footprints_.of(outlook, {actor.step})) == alone) &&
        isOnlyChoice(actor.step))
      return actor.step;
  }
  return std::nullopt;
}

void StubbornSets::reduce(const Outlook& outlook, const std::function<bool()>& isEchoInTheWay,
                          std::vector<Choice>& choices) const {
  const Actors actors(*this, outlook);
  const auto& all = actors.all();
  if (all.size() > maxActors) return;
  const auto* firstBusy =
      std::ranges::find_if(all, [&](const Actor& one) { return actors.holdsOffTimers(one); });
  ActorSet best = everyActor;
  std::optional<ActorSet> closed;
  for (std::size_t i = 0; i < all.size() && reductions_.has(Reduction::CycleFirst); ++i) {
    ActorSet seed{std::uint64_t{1} << i};
    if (all[i].role == Role::Loop) {
      // The bound on lag may have left out its Pop.
      const auto isOwn = [&](const Choice& one) { return actors.isIn(seed, one); };
      if (firstBusy == all.end() || std::ranges::none_of(choices, isOwn)) continue;
      if (!actors.holdsOffTimers(all[i]))
        seed.actors |= std::uint64_t{1} << (firstBusy - all.begin());
    } else if (!all[i].isBusy) {
      continue;
    }
    // A set has at least the rivals of its first step, and so these are tried without deliveries.
    if (all[i].role != Role::Loop) {
      const auto rivals = actors.withRivals(seed, footprints_.of(outlook, {all[i].step}));
      if (!rivals || rivals->size() >= best.size()) continue;
    }
    closed = actors.close(seed, choices);
    if (closed && closed->size() < best.size()) best = *closed;
    if (best.size() <= 2) break;
  }
  if (closed != best) actors.close(best, choices);
  std::erase_if(choices, [&](const Choice& choice) {
    return !actors.isIn(best, choice) || choice.deliveries == Actors::waiting;
  });
  if (best == everyActor) actors.postponeIdleEchoes(isEchoInTheWay, choices);
}

}  // namespace schedcheck
