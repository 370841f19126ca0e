#include "reference/pre_check.hpp"

#include <algorithm>

namespace schedcheck {
namespace {

bool isHeldBySpread(const Context& context, const QueuedPodInfo& entry, const Object& other) {
  return context.revisions[entry.pod].name.space == other.name.space &&
         std::ranges::count(context.framework.profileOf(entry.pod).namesOf(entry.rejectors),
                            spreadPlugin) > 0;
}

}  // namespace

PreCheck preCheckFor(const Context& context, const EventInstance& occurrence) {
  const EventFilter audience = context.delivery().audienceOf(occurrence.event);
  if (audience == EventFilter::All) return {};
  if (audience == EventFilter::PassingPreCheck) {
    return [&](QueuedPodInfo& entry) {
      if (context.framework.passesPreCheck(entry.pod, occurrence.after, context.state.cache))
        return true;
      // Whatever lets the node pass later has to make up for this event, and any event wakes a pod
      // that has no rejectors.
      if (entry.gate == 0 && !context.delivery().preCheckLosesEvents)
        entry.rejectors = entry.pending = 0;
      return false;
    };
  }
  return [&, audience](const QueuedPodInfo& entry) {
    return context.framework.isAffine(entry.pod, occurrence.after, context.state.listers) ||
           (audience == EventFilter::AffineOrSpread &&
            isHeldBySpread(context, entry, context.revisions[occurrence.after]));
  };
}

}  // namespace schedcheck
