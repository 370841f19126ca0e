// no-wasted-wakeup: whether a change that a hint queued for could have mattered to the plugin.
#include <algorithm>

#include "model/expression/read_set.hpp"
#include "properties/monitor.hpp"

namespace schedcheck {

namespace {

/// Evaluates the plugin with each revision in turn among the other objects, and compares what it
/// read with what differs.
bool touches(const Plugin& plugin, const Object* pod, const std::vector<Object>& revisions,
             std::vector<const Object*> others) {
  Reads reads;
  reads.anyNode = true;
  others.push_back(nullptr);
  for (const Object& revision : revisions) {
    others.back() = &revision;
    plugin.noteReads(pod == nullptr ? revision : *pod, Snapshot(others), reads);
  }
  const ObjectKey& name = revisions[0].name;
  if (revisions.size() == 1)
    return reads.collections.contains(name.kind) || reads.names.contains(name);
  // Other pods' selectors can name any label of this one, and a hint cannot see those pods.
  const bool relabelled = pod == nullptr && !alike(revisions[0].labels(), revisions[1].labels());
  return (relabelled && reads.collections.contains(Kind::Pod)) ||
         reads.touchedBy(revisions[0].manifest, revisions[1].manifest);
}

}  // namespace

/// A hint cannot see the nodes. So any node may be one that counts, there may be one more, with a
/// taint, and another pod may be anywhere.
bool Monitor::mayMatter(PluginId id, const HintCall& call, ObjectSetId context) const {
  const RevisionId before = call.occurrence.before;
  const RevisionId after = call.occurrence.after;
  return matters_.get({id, number(call.pod), number(before), number(after), number(context)}, [&] {
    const Plugin& plugin = *scheduler_.framework().profileOf(call.pod).plugins[id];
    const Revision& subject = revisions_[latestOf(before, after)];
    const Object spare = blankObject({Kind::Node, {}, "?"})
                             .with({"spec", "taints"}, Value::list({Value::map({{"key", "?"}})}));
    auto others = revisions_.objects(revisions_.replace(context, subject.slot, RevisionId::None));
    others.push_back(&spare);
    std::vector<Object> revisions;
    for (const RevisionId one : {before, after}) {
      if (one != RevisionId::None) revisions.push_back(revisions_[one]);
    }
    const Object* pod =
        subject.slot == revisions_.objectIdOf(call.pod) ? nullptr : &revisions_[call.pod];
    if (pod == nullptr || !subject.is(Kind::Pod)) return touches(plugin, pod, revisions, others);
    return std::ranges::any_of(others, [&](const Object* node) {
      if (!node->is(Kind::Node)) return false;
      for (Object& revision : revisions)
        revision = revision.with({"spec", "nodeName"}, node->name.name);
      return touches(plugin, pod, revisions, others);
    });
  });
}

void Monitor::checkWaste(const HintCall& call, ObjectSetId api, Observations& seen) const {
  for (PluginId id = 0; id < noPlugin && call.answers.byFunction >= only(id); ++id) {
    if ((call.answers.byFunction & only(id)) == 0 ||
        scheduler_.framework().profileOf(call.pod).plugins[id]->isOutOfProcess())
      continue;
    seen.exercise(Property::NoWastedWakeup);
    // A hint cannot see the cluster, so objects that have gone or are yet to come count as well.
    // Most changes matter even in an empty cluster, where that is quickest to see.
    if (std::ranges::any_of(std::array{ObjectSetId::Empty, revisions_.everything(), api},
                            [&](ObjectSetId context) { return mayMatter(id, call, context); }))
      continue;
    seen.violate({Property::NoWastedWakeup, "unread",
                  "{plugin}'s hint queues {pod} for a change to nothing that the plugin reads.",
                  call.pod, scheduler_.framework().profileOf(call.pod).nameOf(id)});
  }
}

}  // namespace schedcheck
