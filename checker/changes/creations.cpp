// New objects from a read set: those that a plugin looks up in vain, those that flip one of its
// conditions, and copies of those that are there.
#include <algorithm>

#include "checker/changes/proposal.hpp"
#include "model/api/defaults.hpp"
#include "model/api/namespaces.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

using Keep = Proposal::Keep;

/// Whether the other pod has all the labels and annotations of this one. A value that only has to
/// be present is matched by any.
bool hasMetadataOf(const Object& other, const Object& pod) {
  return std::ranges::all_of(std::array<Symbol, 2>{"labels", "annotations"}, [&](Symbol map) {
    const Value& theirs = other.manifest["metadata"][map];
    return std::ranges::all_of(pod.manifest["metadata"][map].entries(), [&](const auto& entry) {
      return theirs[entry.first] == entry.second ||
             (entry.second == otherText && theirs.has(entry.first));
    });
  });
}

class CreationProposer {
 public:
  CreationProposer(const Stage& stage, Depth depth)
      : stage_(stage), isTested_(depth == Depth::Everything), pod_(*stage.pendingPods().front()) {}

  std::vector<Proposal> run(const ReadSet& reads) {
    for (const ObjectKey& name : reads.lookedUp) {
      if (isCreatable(name) && !exists(name)) add(blankObject(name));
    }
    for (const FieldEdit& edit : reads.edits) {
      if (!stage_.limits.isExpired() && !exists(edit.object)) addFlip(edit);
    }
    for (const Object& object : stage_.objects) {
      if (!isTested_ || !reads.listedKinds.contains(object.name.kind) || object.isPending() ||
          object.finished || object.terminating || stage_.fixed.contains(object.name))
        continue;
      if (object.is(Kind::Pod))
        appendUnique(pods_, withWorkingName(object.with({"spec", "nodeName"}, {})).manifest);
      if (object.name.kind > Kind::Namespace) add(withWorkingName(object));
    }
    std::vector<Proposal> proposals;
    for (auto& [name, proposal] : others_) proposals.push_back(std::move(proposal));
    addPods(proposals);
    return proposals;
  }

 private:
  bool exists(const ObjectKey& name) const {
    return std::ranges::count(stage_.objects, name, &Object::name) > 0;
  }

  /// Nodes and pods come in ways of their own. A namespace comes only if a tested plugin asks for
  /// it by a name that not every cluster has.
  bool isCreatable(const ObjectKey& name) const {
    if (name.kind != Kind::Namespace) return name.kind > Kind::Namespace;
    return isTested_ && !name.name.empty() && !isLastingNamespace(name.name);
  }

  void add(const Object& object, bool isNamed = true) {
    const ObjectKey key{object.name.kind, {}, isNamed ? object.name.name : Symbol()};
    others_[key].changes.push_back(Change::create(object));
    others_[key].keepsIdle = isTested_ || isNamed;
  }

  void addFlip(const FieldEdit& edit) {
    const Kind kind = edit.object.kind;
    if (kind != Kind::Pod && !isCreatable(edit.object)) return;
    ObjectKey name = edit.object;
    if (name.name.empty() && info(kind).namespaced) name.space = pod_.name.space;
    Object object = blankObject(name);
    if (kind == Kind::Pod) {
      // Its priority is the pending pod's, so that it brings no preemption into a world without
      // any.
      const Value container = Value::map({{"name", "app"}, {"image", "pause"}});
      object = object.with({"spec"}, Value::record({{"containers", Value::list({container})},
                                                    {"priority", pod_.spec()["priority"]}}));
    }
    object = edited(object, edit);
    const bool isNamed = !object.name.name.empty();
    if (kind == Kind::Pod) object = object.with({"spec", "nodeName"}, {});
    if (!isNamed) object = withWorkingName(object);
    if (exists(object.name) ||
        (!object.name.space.empty() && !exists({Kind::Namespace, {}, object.name.space})))
      return;
    if (kind == Kind::Pod) {
      appendUnique(pods_, object.manifest);
    } else {
      add(object, isNamed);
    }
  }

  /// It has labels or annotations, and no other new pod has those and more.
  bool isMostSpecific(const Object& pod) const {
    const Value& metadata = pod.manifest["metadata"];
    return (metadata.has("labels") || metadata.has("annotations")) &&
           std::ranges::none_of(pods_, [&](const Value& manifest) {
             const Object other(manifest);
             return hasMetadataOf(other, pod) && !hasMetadataOf(pod, other);
           });
  }

  /// A pod that a selector matches is worth a try on every node, even if it takes a second one to
  /// alter an answer. Any other pod, and any other namespace, has to alter one by itself.
  void addPods(std::vector<Proposal>& proposals) const {
    std::vector<Object> likely;
    std::vector<Object> others;
    for (const Value& manifest : pods_) {
      const Object pod(manifest);
      const bool isLikely = isMostSpecific(pod);
      if (isLikely || isTested_) (isLikely ? likely : others).push_back(pod);
      for (const Object& space : stage_.objects) {
        if (isLikely && space.is(Kind::Namespace) && space.name.name != pod.name.space)
          others.push_back(withWorkingName(pod.with({"metadata", "namespace"}, space.name.name)));
      }
    }
    for (const Object* node : stage_.mutableNodes()) {
      if (stage_.limits.isExpired()) return;
      const auto onNode = [&](const std::vector<Object>& pods) {
        std::vector<Change> changes;
        changes.reserve(pods.size());
        for (const Object& pod : pods)
          changes.push_back(
              Change::create(withDefaults(pod.with({"spec", "nodeName"}, node->name.name))));
        return changes;
      };
      proposals.push_back({onNode(likely), Keep::All});
      proposals.push_back({onNode(others), Keep::OnePerEffect, false});
    }
  }

  const Stage& stage_;
  bool isTested_;
  const Object& pod_;
  /// They have no node yet.
  std::vector<Value> pods_;
  /// By kind and, if a plugin asks for it, by name.
  std::map<ObjectKey, Proposal> others_;
};

}  // namespace

std::vector<Proposal> proposeCreations(const Stage& stage, const ReadSet& reads, Depth depth) {
  return CreationProposer(stage, depth).run(reads);
}

}  // namespace schedcheck
