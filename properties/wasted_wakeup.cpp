// The property no-wasted-wakeup: a QueueingHintFn should answer Queue only for a change to
// something that its plugin reads. The check computes the plugin's read set and compares it with
// the change.
#include <algorithm>

#include "model/expression/read_set.hpp"
#include "properties/monitor.hpp"

namespace schedcheck {

namespace {

/// The check takes time quadratic in the cluster. Among more objects than this, any change is taken
/// to matter. A large input is searched in slices, which are small enough.
constexpr std::size_t largestContext = 1000;

/// Whether the change touches the plugin's read set. `revisions` are the changed object before and
/// after, or just one of them for a creation or deletion. The plugin is evaluated with each in turn
/// among `others`. `pod` is null if the changed object is the pending pod itself.
bool touches(const Plugin& plugin, const Object* pod, const std::vector<Object>& revisions,
             std::vector<const Object*> others) {
  DynamicReadSet reads;
  reads.anyNode = true;
  others.push_back(nullptr);
  for (const Object& revision : revisions) {
    others.back() = &revision;
    plugin.noteReads(pod == nullptr ? revision : *pod, Snapshot(others), reads);
  }
  const ObjectKey& name = revisions[0].name;
  if (revisions.size() == 1)
    return reads.collections.contains(name.kind) || reads.names.contains(name);
  // The selectors of other pods can name any label of this pod, and a hint cannot see those pods.
  const bool relabelled =
      pod == nullptr && !equalIgnoringEmpty(revisions[0].labels(), revisions[1].labels());
  return (relabelled && reads.collections.contains(Kind::Pod)) ||
         reads.touchedBy(revisions[0].manifest, revisions[1].manifest);
}

}  // namespace

/// Whether the event could matter to the plugin, among the objects of `context`. A hint cannot see
/// the nodes, so it has to allow for any of them. The check therefore adds a spare node with a
/// taint, and tries another pod that has changed on every node.
bool Monitor::mayMatter(PluginId id, const HintCall& call, ObjectSetId context) const {
  const RevisionId before = call.event.before;
  const RevisionId after = call.event.after;
  return matters_.get(
      {id, toIndex(call.pod), toIndex(before), toIndex(after), toIndex(context)}, [&] {
        const Plugin& plugin = *scheduler_.framework().profileOf(call.pod).plugins[id];
        const Revision& subject = revisions_[latestOf(before, after)];
        const Object spare =
            blankObject({Kind::Node, {}, "?"})
                .with({"spec", "taints"}, Value::list({Value::map({{"key", "?"}})}));
        auto others =
            revisions_.objects(revisions_.replace(context, subject.objectId, RevisionId::None));
        others.push_back(&spare);
        std::vector<Object> revisions;
        for (const RevisionId one : {before, after}) {
          if (one != RevisionId::None) revisions.push_back(revisions_[one]);
        }
        const Object* pod =
            subject.objectId == revisions_.objectIdOf(call.pod) ? nullptr : &revisions_[call.pod];
        if (pod == nullptr || !subject.is(Kind::Pod))
          return touches(plugin, pod, revisions, others);
        return std::ranges::any_of(others, [&](const Object* node) {
          if (!node->is(Kind::Node)) return false;
          for (Object& revision : revisions)
            revision = revision.with({"spec", "nodeName"}, node->name.name);
          return touches(plugin, pod, revisions, others);
        });
      });
}

void Monitor::checkWastedWakeup(const HintCall& call, ObjectSetId api, Observations& seen) const {
  const Profile& profile = scheduler_.framework().profileOf(call.pod);
  for (PluginId id = 0; id < noPlugin && call.answers.byFunction >= only(id); ++id) {
    if ((call.answers.byFunction & only(id)) == 0 || profile.plugins[id]->isOutOfProcess())
      continue;
    seen.exercise(Property::NoWastedWakeup);
    // A hint cannot see the cluster, so objects that have gone or are yet to come count as well.
    // Most changes matter even in an empty cluster, which is the cheapest to evaluate.
    if (std::ranges::any_of(std::array{ObjectSetId::Empty, revisions_.everything(), api},
                            [&](ObjectSetId context) {
                              return revisions_.contents(context).size() > largestContext ||
                                     mayMatter(id, call, context);
                            }))
      continue;
    seen.violate({Property::NoWastedWakeup, "unread",
                  "{plugin}'s hint queues {pod} for a change to nothing that the plugin reads.",
                  call.pod, profile.nameOf(id)});
  }
}

}  // namespace schedcheck
