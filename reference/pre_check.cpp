#include "reference/pre_check.hpp"

#include <algorithm>

namespace schedcheck {
namespace {

/// Whether any one term of the pod's required affinity matches the other pod, wherever that is.
bool wants(const Context& context, const Object& pod, const Object& other) {
  static const Path terms{"spec", "affinity", "podAffinity",
                          "requiredDuringSchedulingIgnoredDuringExecution"};
  const Symbol space = other.name.space;
  return std::ranges::any_of(pod.manifest.at(terms).items(), [&](const Value& term) {
    if (!selects(term["labelSelector"], other.labels())) return false;
    if (!term.has("namespaces") && !term.has("namespaceSelector")) return space == pod.name.space;
    const RevId listed =
        context.catalog.lookUp(context.state.listers, {Kind::Namespace, {}, space});
    return std::ranges::count(term["namespaces"].items(), Value(space)) > 0 ||
           selects(term["namespaceSelector"], context.catalog[listed].labels());
  });
}

bool isHeldBySpread(const Context& context, const Entry& entry, const Object& other) {
  return context.catalog[entry.pod].name.space == other.name.space &&
         std::ranges::count(context.framework.profileOf(entry.pod).namesOf(entry.rejectors),
                            "PodTopologySpread") > 0;
}

}  // namespace

PreCheck preCheckFor(const Context& context, const Occurrence& occurrence) {
  if (occurrence.after == RevId::None) return {};
  const Event event = occurrence.event;
  if (event.kind == Kind::Node && context.has(Feature::PreCheck)) {
    return [&](Entry& entry) {
      if (context.framework.passesPreCheck(entry.pod, occurrence.after, context.state.cache))
        return true;
      // Whatever lets the node pass later has to make up for this event, and any event wakes a pod
      // that has no rejectors.
      if (entry.gate == 0 && !context.has(Switch::PreCheckLosesEvents))
        entry.rejectors = entry.pending = 0;
      return false;
    };
  }
  const bool strictly = context.has(Switch::OnlyAffinePodsHear);
  if (event.kind != Kind::Pod || event.actions == action::podScaleDown ||
      (!strictly && !context.has(Switch::OnlyAffineOrSpreadPodsHear))) {
    return {};
  }
  return [&, strictly](const Entry& entry) {
    const Object& other = context.catalog[occurrence.after];
    return wants(context, context.catalog[entry.pod], other) ||
           (!strictly && isHeldBySpread(context, entry, other));
  };
}

}  // namespace schedcheck
