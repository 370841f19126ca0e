// Late delivery. A write takes several steps to reach the queue: the write itself, the informer's
// step, the write to the cache, and the move. If none of the steps that a search is about to try
// conflicts with one of these, that one may as well wait until the next can follow at once. So the
// states in which a notification is merely on its way are never stored.
#pragma once

#include "checker/reduction/reductions.hpp"
#include "checker/reduction/step_footprints.hpp"

namespace schedcheck {

/// An input, and the steps that have to follow it at once.
struct Delivery {
  /// The footprint of all of them.
  Footprint footprint;
  /// The footprint of the last, unless that only brings the notification closer.
  Footprint effect;
  std::uint8_t steps = 0;
  /// Whether the input is not worth taking yet, because its object has an earlier notification that
  /// it would have to wait for.
  bool waits = false;
  /// Whether the handler of a cluster object has finished after these steps.
  bool isComplete = false;
};

class Deliveries {
 public:
  /// The first three arguments must outlive it.
  Deliveries(const Framework& framework, const WorldFacts& facts, const StepFootprints& footprints,
             Reductions reductions)
      : framework_(framework), facts_(facts), footprints_(footprints), reductions_(reductions) {}

  /// Follows the input's notification up to the first step that conflicts with `observers`.
  Delivery follow(const Outlook& outlook, const Input& input, const Footprint& observers) const;
  /// The next step of a delivery that began with this input in the state `from`.
  Step nextStep(const State& from, const Input& input, const State& state) const;
  /// Whether the listener's notification is an echo (see StepFootprints) that is alone in its FIFO,
  /// would do nothing now, and would still do nothing after any one step of the others. A state
  /// with it has every run of the state without it, so it stays until something needs it gone.
  bool isIdleEcho(const Outlook& outlook, const Notification& notification) const;

 private:
  void inform(const Outlook& outlook, Notification notification, const Footprint& observers,
              Delivery& delivery) const;
  void notify(const Outlook& outlook, Notification notification, const Footprint& observers,
              Delivery& delivery) const;
  void handle(const Outlook& outlook, Notification notification, const Footprint& observers,
              Delivery& delivery) const;
  Notification notificationOf(const State& state, const Input& input) const;
  std::optional<Channel> onlyListenerOf(const Notification& notification) const;
  const Notification* headOf(const State& state, const SmallVector<Notification>& fifos,
                             const Notification& notification) const;

  const Framework& framework_;
  const WorldFacts& facts_;
  const StepFootprints& footprints_;
  Reductions reductions_;
};

}  // namespace schedcheck
