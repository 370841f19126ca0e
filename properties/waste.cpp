// no-wasted-wakeup: whether a change that a hint queued for could have mattered to the plugin.
#include "model/expression/reads.hpp"
#include "properties/monitor.hpp"

namespace schedcheck {

/// Evaluates the plugin with each revision in turn among the objects of `context`, and compares
/// what it read with what differs.
bool Monitor::mayMatter(PluginId plugin, const HintCall& call, ViewId context) const {
  const RevId before = call.occurrence.before;
  const RevId after = call.occurrence.after;
  return matters_.get(
      {plugin, number(call.pod), number(before), number(after), number(context)}, [&] {
        const Revision& subject = catalog_[after == RevId::None ? before : after];
        const bool self = subject.slot == catalog_.slotOf(call.pod);
        Reads reads;
        std::vector<Object> revisions;
        for (const RevId id : {before, after}) {
          if (id == RevId::None) continue;
          const Object& revision = catalog_[id];
          const bool nominee = !self && revision.isPending();
          revisions.push_back(nominee ? revision.with({"spec", "nodeName"}, revision.nominatedNode)
                                      : revision);
        }
        // A hint cannot see the nodes, so there may always be one more, and it may have a taint.
        const Object node =
            blankObject({Kind::Node, {}, revisions[0].node.empty() ? "?" : revisions[0].node})
                .with({"spec", "taints"}, Value::list({Value::map({{"key", "?"}})}));
        for (const Object& revision : revisions) {
          auto objects = catalog_.objects(catalog_.replace(context, subject.slot, RevId::None));
          objects.push_back(&revision);
          if (catalog_.lookUp(context, node.name) == RevId::None) objects.push_back(&node);
          scheduler_.framework().profileOf(call.pod).plugins[plugin]->noteReads(
              self ? revision : catalog_[call.pod], Cluster(objects), reads);
        }
        if (revisions.size() == 1) {
          return reads.collections.contains(subject.name.kind) ||
                 reads.names.contains(subject.name);
        }
        // Other pods' selectors can name any label of this one, and a hint cannot see those pods.
        const bool relabelled = self && !alike(revisions[0].labels(), revisions[1].labels());
        return (relabelled && reads.collections.contains(Kind::Pod)) ||
               reads.touchedBy(revisions[0].manifest, revisions[1].manifest);
      });
}

void Monitor::checkWaste(const HintCall& call, ViewId api, Observations& seen) const {
  for (PluginId id = 0; id < noPlugin && call.answers.byFunction >= only(id); ++id) {
    if ((call.answers.byFunction & only(id)) == 0) continue;
    seen.exercise(Property::NoWastedWakeup);
    // A hint cannot see the cluster, so objects that have gone or are yet to come count as well.
    if (mayMatter(id, call, catalog_.everything()) || mayMatter(id, call, api)) continue;
    seen.violate({Property::NoWastedWakeup, "unread",
                  "{plugin}'s hint queues {pod} for a change to nothing that the plugin reads.",
                  call.pod, scheduler_.framework().profileOf(call.pod).nameOf(id)});
  }
}

}  // namespace schedcheck
