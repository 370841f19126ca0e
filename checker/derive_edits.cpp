#include <algorithm>
#include <ranges>

#include "checker/derive.hpp"
#include "model/requests.hpp"

namespace schedcheck {
namespace {

Value patchAt(const Path& path, const Value& value) {
  Value patch = value;
  for (const Symbol key : path | std::views::reverse) patch = Value::map({{key, patch}});
  return patch;
}

Value tolerationOf(const Value& taint) {
  return taint.with({"operator"}, taint.has("value") ? "Equal" : "Exists").with({"timeAdded"}, {});
}

/// The smallest cpu and memory that a resize can leave a container with.
Value shrunk(Value container) {
  for (const auto& [name, least] : {std::pair{"cpu", Number{1}}, {"memory", Number::of(1 << 20)}}) {
    const Value request = container["resources"]["requests"][name];
    if (request.number() <= least) continue;
    // A resize may not change the pod's QoS class.
    if (container["resources"]["limits"][name] == request) {
      container = container.with({"resources", "limits", name}, Value::quantity(least));
    }
    container = container.with({"resources", "requests", name}, Value::quantity(least));
  }
  return container;
}

class Editor {
 public:
  Editor(const World& world, const Setup& setup, const Survey& survey)
      : world_(world), survey_(survey) {
    for (const Object& object : world.objects) {
      if (awaitsScheduling(object, setup)) pending_.push_back(&object);
      for (const Value& taint : object.spec()["taints"].items()) {
        if (std::ranges::count(taints_, taint) == 0) taints_.push_back(taint);
      }
    }
    if (taints_.empty()) taints_.push_back(notReadyTaint());
  }

  std::vector<Change> run() {
    for (const Object& object : world_.objects) {
      if (std::ranges::count(pending_, &object) > 0) {
        editPendingPod(object);
      } else if (object.is(Kind::Pod)) {
        if (!object.finished && !object.node.empty()) editPlacedPod(object);
      } else if (object.is(Kind::Node)) {
        editNode(object);
      } else if (object.is(Kind::Namespace)) {
        relabel(object, survey_.ofNamespaces);
      } else if (survey_.reads(object.name) || object.is(Kind::PodDisruptionBudget)) {
        changes_.push_back(Change::remove(object.name));
        if (object.is(Kind::CSINode)) raiseLimits(object);
        if (object.is(Kind::PersistentVolumeClaim) && !object.spec().has("volumeName"))
          bindClaim(object);
      }
    }
    return std::move(changes_);
  }

 private:
  void set(const Object& object, const Path& path, const Value& value) {
    changes_.push_back(Change::patch(object.name, patchAt(path, value)));
  }

  void edit(const Object& object, Symbol list, const Value& remove, const Value& add) {
    changes_.push_back(Change::editList(object.name, {{"spec", list}, remove, add}));
  }

  /// Each label goes, takes each value that it is compared with, and takes one that it is not.
  void relabel(const Object& object, const Vocabulary& vocabulary) {
    for (const auto& [path, values] : vocabulary) {
      if (object.is(Kind::Namespace) && path.back() == "kubernetes.io/metadata.name") continue;
      const Value& current = object.manifest.at(path);
      if (!current.isNull()) set(object, path, {});
      for (const Symbol value : values) {
        if (Value(value) != current) set(object, path, value);
      }
      std::string other = "other";
      while (values.contains(other) || current.text() == other) other += "x";
      set(object, path, other);
    }
  }

  void scaleDown(const Object& pod) {
    const bool contested = std::ranges::any_of(pending_, [](const Object* one) {
      const Value requests = podRequests(one->manifest);
      return requests["cpu"].truth() || requests["memory"].truth();
    });
    if (!contested || pod.spec().has("resources")) return;
    Value manifest = pod.manifest;
    for (const auto& [list, statuses] : {std::pair{"containers", "containerStatuses"},
                                         {"initContainers", "initContainerStatuses"}}) {
      std::vector<Value> containers;
      for (const Value& container : pod.spec()[list].items()) {
        const bool runsOn = Symbol(list) == "containers" || container.has("restartPolicy");
        containers.push_back(runsOn ? shrunk(container) : container);
      }
      if (alike(pod.spec()[list], Value::list(containers))) continue;
      manifest =
          manifest.with({"spec", list}, Value::list(containers)).with({"status", statuses}, {});
    }
    if (manifest != pod.manifest)
      changes_.push_back(Change::patch(pod.name, mergePatch(pod.manifest, manifest)));
  }

  void editPlacedPod(const Object& pod) {
    changes_.push_back(Change::remove(pod.name));
    if (!pod.terminating) changes_.push_back(Change::terminate(pod.name));
    relabel(pod, survey_.ofPlacedPods);
    scaleDown(pod);
  }

  void editPendingPod(const Object& pod) {
    // To the other pending pods it is a placed pod, once it is bound or nominated.
    if (pending_.size() > 1) {
      editPlacedPod(pod);
    } else {
      changes_.push_back(Change::remove(pod.name));
      scaleDown(pod);
    }
    relabel(pod, survey_.ofOwn.at(pod.name));
    const auto isRead = [&](const Value& owner) {
      const auto kind = findKind(owner["kind"].text());
      return kind && survey_.reads({*kind, pod.name.space, owner["name"].symbol()});
    };
    if (std::ranges::any_of(pod.manifest["metadata"]["ownerReferences"].items(), isRead))
      set(pod, {"metadata", "ownerReferences"}, {});
    const auto gates = pod.spec()["schedulingGates"].items();
    for (const Value& gate : gates) edit(pod, "schedulingGates", gate, {});
    if (gates.size() > 1) set(pod, {"spec", "schedulingGates"}, {});

    std::vector<Value> wanted{Value::map({{"operator", "Exists"}})};
    for (const Value& taint : taints_) wanted.push_back(tolerationOf(taint));
    wanted.push_back(tolerationOf(
        Value::map({{"key", "node.kubernetes.io/unschedulable"}, {"effect", "NoSchedule"}})));
    const auto held = pod.spec()["tolerations"].items();
    for (const Value& toleration : wanted) {
      edit(pod, "tolerations", {}, toleration);
      // An API server asks only that each old toleration is still there, so a repeat can give way.
      for (const Value& old : held) {
        const auto isLike = [&](const Value& other) {
          return old.with({"tolerationSeconds"}, {}) == other.with({"tolerationSeconds"}, {});
        };
        if (std::ranges::count_if(held, isLike) > 1) edit(pod, "tolerations", old, toleration);
      }
    }
  }

  void editNode(const Object& node) {
    changes_.push_back(Change::remove(node.name));
    relabel(node, survey_.ofNodes);
    set(node, {"spec", "unschedulable"}, true);
    set(node, {"spec", "unschedulable"}, {});
    const auto own = node.spec()["taints"].items();
    for (const Value& taint : own) {
      edit(node, "taints", taint, {});
      const bool soft = taint["effect"].text() == "PreferNoSchedule";
      edit(node, "taints", taint, taint.with({"effect"}, soft ? "NoSchedule" : "PreferNoSchedule"));
    }
    if (own.size() > 1) set(node, {"spec", "taints"}, {});
    for (const Value& taint : taints_) {
      changes_.push_back(Change::editList(node.name, {{"spec", "taints"}, {}, taint, "key"}));
    }
    for (const Object* pod : pending_) grow(node, *pod);
    if (survey_.readsNodeConditions) flipConditions(node);
  }

  /// To just hold the pod on its own, and beside the pods that are there; if it does already, to
  /// twice its size.
  void grow(const Object& node, const Object& pod) {
    const Value alone = podRequests(pod.manifest).with({"pods"}, Value::count(1));
    Value beside = alone;
    for (const Object& other : world_.objects) {
      if (other.node != node.name.name || other.finished) continue;
      const Value more = podRequests(other.manifest).with({"pods"}, Value::count(1));
      for (const Symbol name : alone.keys())
        beside = beside.with({name}, beside[name].number() + more[name].number());
    }
    const Value& allocatable = node.status()["allocatable"];
    const auto raiseTo = [&](const Value& needed, bool oneByOne) {
      Value patch;
      for (const auto& [name, amount] : needed.entries()) {
        if (amount.number() > allocatable[name].number())
          patch = patch.with({name}, Value::quantity(amount.number()));
      }
      if (!patch.isNull()) set(node, {"status", "allocatable"}, patch);
      for (const auto& [name, amount] : patch.entries()) {
        if (oneByOne) set(node, {"status", "allocatable", name}, amount);
      }
      return !patch.isNull();
    };
    raiseTo(alone, true);
    if (raiseTo(beside, true)) return;
    Value doubled;
    for (const Symbol name : alone.keys()) {
      doubled = doubled.with({name}, allocatable[name].number() + allocatable[name].number());
    }
    raiseTo(doubled, false);
  }

  void flipConditions(const Object& node) {
    std::set<Symbol> types{"Ready"};
    for (const Value& entry : node.status()["conditions"].items())
      types.insert(entry["type"].symbol());
    for (const Symbol type : types) {
      for (const Symbol status : {"True", "False"}) {
        if (condition(node.manifest, type)["status"].symbol() == status) continue;
        set(node, {"status", "conditions"},
            withCondition(node, type, status, {}).status()["conditions"]);
      }
    }
  }

  /// A limit cannot change in place: the driver leaves, and registers again.
  void raiseLimits(const Object& csiNode) {
    std::size_t volumes = 1;
    for (const Object* pod : pending_) volumes = std::max(volumes, pod->spec()["volumes"].size());
    for (const Value& driver : csiNode.spec()["drivers"].items()) {
      const Value& count = driver["allocatable"]["count"];
      if (count.isNull()) continue;
      edit(csiNode, "drivers", driver, {});
      const Value raised =
          driver.with({"allocatable", "count"}, count.number() + Value::count(volumes).number());
      changes_.push_back(Change::editList(csiNode.name, {{"spec", "drivers"}, {}, raised, "name"}));
    }
  }

  void bindClaim(const Object& claim) {
    for (const Object& volume : world_.objects) {
      if (volume.is(Kind::PersistentVolume)) set(claim, {"spec", "volumeName"}, volume.name.name);
    }
  }

  const World& world_;
  const Survey& survey_;
  std::vector<const Object*> pending_;
  std::vector<Value> taints_;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> deriveEdits(const World& world, const Setup& setup, const Survey& survey) {
  return Editor(world, setup, survey).run();
}

}  // namespace schedcheck
