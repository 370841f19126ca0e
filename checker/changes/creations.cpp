// Proposes new objects from what a plugin reads: objects that it looks up and does not find,
// objects that would flip one of its conditions, and copies of existing objects.
#include <algorithm>

#include "checker/changes/candidates.hpp"
#include "checker/changes/provisional_names.hpp"
#include "model/api/defaults.hpp"
#include "model/api/namespaces.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

using Keep = CandidateGroup::Keep;

/// Whether `other` has all the labels and annotations of `pod`. The placeholder otherText, which
/// means that the key only has to be present, matches any value.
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
  CreationProposer(const ChangeContext& context, Depth depth)
      : context_(context),
        isTested_(depth == Depth::Everything),
        pod_(*context.pendingPods().front()) {}

  std::vector<CandidateGroup> run(const PluginReads& reads) {
    for (const ObjectKey& name : reads.lookedUp) {
      if (isCreatable(name) && !exists(name)) add(blankObject(name));
    }
    for (const FieldEdit& edit : reads.edits) {
      if (!context_.limits.isExpired() && !exists(edit.object)) addFlip(edit);
    }
    for (const Object& object : context_.objects) {
      if (!isTested_ || !reads.listedKinds.contains(object.name.kind) || object.isPending() ||
          object.finished || object.terminating || context_.frozen.contains(object.name))
        continue;
      if (object.is(Kind::Pod))
        appendUnique(pods_, withProvisionalName(object.with({"spec", "nodeName"}, {})).manifest);
      if (object.name.kind > Kind::Namespace) add(withProvisionalName(object));
    }
    std::vector<CandidateGroup> groups;
    for (auto& [name, group] : others_) groups.push_back(std::move(group));
    addPods(groups);
    return groups;
  }

 private:
  bool exists(const ObjectKey& name) const { return findObject(context_.objects, name) != nullptr; }

  /// Whether `add` may create the object. Nodes and pods are created elsewhere. A namespace is
  /// created only if a plugin under test looks it up by a name that not every cluster has.
  bool isCreatable(const ObjectKey& name) const {
    if (name.kind != Kind::Namespace) return name.kind > Kind::Namespace;
    return isTested_ && !name.name.empty() && !isImmortalNamespace(name.name);
  }

  /// Adds a candidate that is neither a node nor a pod. `isNamed` says that the plugin asks for
  /// this very name. All the unnamed objects of one kind compete in one group.
  void add(const Object& object, bool isNamed = true) {
    const ObjectKey key{object.name.kind, {}, isNamed ? object.name.name : Symbol()};
    others_[key].changes.push_back(Change::create(object));
    others_[key].keepsNoOps = isTested_ || isNamed;
  }

  /// Adds the new object that the flip describes, if its namespace exists.
  void addFlip(const FieldEdit& edit) {
    const Kind kind = edit.object.kind;
    if (kind != Kind::Pod && !isCreatable(edit.object)) return;
    ObjectKey name = edit.object;
    if (name.name.empty() && info(kind).namespaced) name.ns = pod_.name.ns;
    Object object = blankObject(name);
    if (kind == Kind::Pod) {
      // The new pod gets the pending pod's priority, so that it brings no preemption into a world
      // that has none.
      const Value container = Value::map({{"name", "app"}, {"image", "pause"}});
      object = object.with({"spec"}, Value::record({{"containers", Value::list({container})},
                                                    {"priority", pod_.spec()["priority"]}}));
    }
    object = edited(object, edit);
    const bool isNamed = !object.name.name.empty();
    if (kind == Kind::Pod) object = object.with({"spec", "nodeName"}, {});
    if (!isNamed) object = withProvisionalName(object);
    if (exists(object.name) ||
        (!object.name.ns.empty() && !exists({Kind::Namespace, {}, object.name.ns})))
      return;
    if (kind == Kind::Pod) {
      appendUnique(pods_, object.manifest);
    } else {
      add(object, isNamed);
    }
  }

  /// Whether the pod has labels or annotations, and no other new pod has a strict superset of them.
  /// Such a pod is the likeliest to match a whole selector.
  bool isMostSpecific(const Object& pod) const {
    const Value& metadata = pod.manifest["metadata"];
    return (metadata.has("labels") || metadata.has("annotations")) &&
           std::ranges::none_of(pods_, [&](const Value& manifest) {
             const Object other(manifest);
             return hasMetadataOf(other, pod) && !hasMetadataOf(pod, other);
           });
  }

  /// Proposes each new pod on each mutable node. A most specific pod is always kept, even if it
  /// takes a second change to alter an answer. Any other pod, and a copy in another namespace, is
  /// kept only if it alters an answer by itself.
  void addPods(std::vector<CandidateGroup>& groups) const {
    std::vector<Object> likely;
    std::vector<Object> others;
    for (const Value& manifest : pods_) {
      const Object pod(manifest);
      const bool isLikely = isMostSpecific(pod);
      if (isLikely || isTested_) (isLikely ? likely : others).push_back(pod);
      for (const Object& space : context_.objects) {
        if (isLikely && space.is(Kind::Namespace) && space.name.name != pod.name.ns)
          others.push_back(
              withProvisionalName(pod.with({"metadata", "namespace"}, space.name.name)));
      }
    }
    for (const Object* node : context_.mutableNodes()) {
      if (context_.limits.isExpired()) return;
      const auto onNode = [&](const std::vector<Object>& pods) {
        std::vector<Change> changes;
        changes.reserve(pods.size());
        for (const Object& pod : pods)
          changes.push_back(
              Change::create(withDefaults(pod.with({"spec", "nodeName"}, node->name.name))));
        return changes;
      };
      groups.push_back({onNode(likely), Keep::All});
      groups.push_back({onNode(others), Keep::OnePerEffect, false});
    }
  }

  const ChangeContext& context_;
  bool isTested_;
  const Object& pod_;
  /// The manifests of the new pods, without spec.nodeName.
  std::vector<Value> pods_;
  /// The new objects of other kinds, grouped by kind and, if the plugin asks for one, by name.
  std::map<ObjectKey, CandidateGroup> others_;
};

}  // namespace

std::vector<CandidateGroup> proposeCreations(const ChangeContext& context, const PluginReads& reads,
                                             Depth depth) {
  return CreationProposer(context, depth).run(reads);
}

}  // namespace schedcheck
