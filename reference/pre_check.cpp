#include "reference/pre_check.hpp"

#include <algorithm>

namespace schedcheck {
namespace {

bool isHeldBySpread(const Context& context, const Entry& entry, const Object& other) {
  return context.catalog[entry.pod].name.space == other.name.space &&
         std::ranges::count(context.framework.profileOf(entry.pod).namesOf(entry.rejectors),
                            spreadPlugin) > 0;
}

}  // namespace

PreCheck preCheckFor(const Context& context, const Occurrence& occurrence) {
  const Audience audience = context.delivery().audienceOf(occurrence.event);
  if (audience == Audience::All) return {};
  if (audience == Audience::PassingPreCheck) {
    return [&](Entry& entry) {
      if (context.framework.passesPreCheck(entry.pod, occurrence.after, context.state.cache))
        return true;
      // Whatever lets the node pass later has to make up for this event, and any event wakes a pod
      // that has no rejectors.
      if (entry.gate == 0 && !context.delivery().preCheckLosesEvents)
        entry.rejectors = entry.pending = 0;
      return false;
    };
  }
  return [&, audience](const Entry& entry) {
    return context.framework.isAffine(entry.pod, occurrence.after, context.state.listers) ||
           (audience == Audience::AffineOrSpread &&
            isHeldBySpread(context, entry, context.catalog[occurrence.after]));
  };
}

}  // namespace schedcheck
