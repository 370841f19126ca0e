#include "properties/property.hpp"

#include <algorithm>

namespace schedcheck {

const std::vector<PropertyInfo>& properties() {
  using enum Property;
  static const std::vector<PropertyInfo> rows{
      {NoLostWakeup, "no-lost-wakeup",
       "When the scheduler is quiescent, no unschedulable or gated pod would pass PreEnqueue, fit "
       "a node, and pass Reserve and Permit.",
       "a pod is in unschedulablePods while the scheduler is quiescent"},
      {SkipBypassesFilter, "skip-bypasses-filter",
       "A plugin that skips at PreFilter is not called again in the attempt; all others filter the "
       "chosen node.",
       "a PreFilter answers Skip"},
      {NoPreemptionWhenUnresolvable, "no-preemption-when-unresolvable",
       "Preemption leaves alone a node that was unresolvable or outside the PreFilter set.",
       "a dry run follows an attempt that found such a node"},
      {PreFilterBeforeFilter, "prefilter-before-filter",
       "No Filter, AddPod or RemovePod runs unless its PreFilter ran.",
       "a plugin with a PreFilter filters a node"},
      {VerdictSound, "verdict-sound",
       "An attempt finds a node for a pod that fits its snapshot, ends in an error only if a "
       "call failed, and gets from each in-tree Filter the answer that the API documents.",
       "a pod is attempted"},
      {PreemptionHappens, "preemption-happens",
       "An eligible pod that evictions would make fit is nominated, to a node of least harm; its "
       "victims suffice, none could be spared, and no other pod is evicted.",
       "evictions would make an eligible pod fit"},
      {NoLostPreemption, "no-lost-preemption",
       "When the scheduler is quiescent, no unschedulable pod without a nomination would start a "
       "preemption if it were retried.",
       "such a pod is in unschedulablePods while the scheduler is quiescent and a pod of lower "
       "priority runs"},
      {GateRespected, "gate-respected",
       "PreEnqueue admits a pod each time it enters a sub-queue that Pop takes from.",
       "PreEnqueue refuses a pod"},
      {OnePlace, "one-place",
       "A pending pod is in exactly one sub-queue or cycle. When the scheduler is quiescent, a "
       "deleted or bound pod is in none.",
       "the Add of a pending pod has been handled"},
      {NoInFlightLeak, "no-in-flight-leak", "With no attempt running, no marker or event is kept.",
       "an attempt ends"},
      {RejectorsRecorded, "rejectors-recorded",
       "A pod's rejectors are the plugins that stood in the way of its latest attempt.",
       "a plugin rejects a pod"},
      {HintsRespected, "hints-respected",
       "A pod leaves unschedulablePods exactly for a rejector's Queue, an activation or the flush, "
       "and serves its backoff.",
       "a rejected pod is woken"},
      {NoWastedWakeup, "no-wasted-wakeup",
       "No hint function says Queue for a change to nothing that its plugin reads. This is advice.",
       "a hint function says Queue"},
      {ErrorsRetried, "errors-retried",
       "An attempt that ends in an error is retried after backoff, with no event.",
       "an attempt fails with no rejector"},
      {RoomAccounted, "room-accounted",
       "An assumed pod fits beside the nominated pods. When the scheduler is quiescent, no room is "
       "held for a pod that cannot use it.",
       "a pod is assumed"},
      {GaugesMatch, "gauges-match", "The pending-pod gauges equal the sizes of the sub-queues.",
       "a pod is queued"},
      {EventuallyScheduled, "eventually-scheduled",
       "With the flush on, a pod that fits from some point on is bound, unless a pod of higher "
       "priority is popped without end.",
       "a pending pod fits"},
      {SkipSound, "skip-sound",
       "A plugin's PreFilter answers Skip only where its Filter would pass.",
       "a pod is assumed after a Skip"},
      {UnresolvableSound, "unresolvable-sound",
       "A plugin answers UnschedulableAndUnresolvable only where no eviction from that node would "
       "make it accept the pod.",
       "an unresolvable node has a pod of lower priority"},
      {PluginBehaves, "plugin-behaves",
       "A remote plugin does not panic, gives one answer to one question, has no hint that always "
       "fails, allows the pods that wait for it, and decides as a new instance would.",
       "a remote plugin is asked"},
      {NoLeaks, "no-leaks",
       "The scheduler keeps no room for a pod whose deletion it has handled, no count in "
       "scheduler_unschedulable_pods for a pod that has left, and no empty nomination.",
       "a pod is queued"},
      {PreemptsOnce, "preempts-once",
       "A pod has one preemption under way at a time, and is not retried at once merely because a "
       "victim was gone already.",
       "a victim is evicted"},
      {Property::Invariant, "invariant",
       "The invariants that the World and the plugins state are true, always or whenever the "
       "scheduler is quiescent.",
       "the premise of an invariant is true"}};
  return rows;
}

const PropertyInfo& info(Property property) {
  return properties().at(static_cast<std::size_t>(property));
}

Property findProperty(const std::string& name) {
  const auto at = std::ranges::find(properties(), name, &PropertyInfo::name);
  if (at != properties().end()) return at->property;
  std::vector<std::string> known;
  for (const PropertyInfo& row : properties()) known.push_back(row.name);
  throw InputError(unknownNameMessage("property", name, known));
}

PropertySet findProperties(const std::vector<Document>& names) {
  PropertySet set = 0;
  for (const Document& name : names) {
    const std::string& text = name.text();
    set |= only(withLocation(name.place, [&] { return findProperty(text); }));
  }
  return names.empty() ? defaultProperties : set;
}

}  // namespace schedcheck
