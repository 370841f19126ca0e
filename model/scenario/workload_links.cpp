// Implements linkWorkloads: finds the pods of each workload in the input, and decides which of them
// are from an older template. This runs before unread fields are dropped, because a changed image
// or environment variable also starts a rollout.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <boost/crc.hpp>

#include "model/api/defaults.hpp"
#include "model/api/workload_kinds.hpp"
#include "model/scenario/pod_sources.hpp"
#include "support/algorithm.hpp"
#include "support/deadline.hpp"

namespace schedcheck {
namespace {

/// Returns whether the pod contains everything in `wanted`. An API server and its webhooks only add
/// to a template.
bool covers(const Value& pod, const Value& wanted) {
  if (wanted.isMap())
    return std::ranges::all_of(wanted.keys(),
                               [&](Symbol key) { return covers(pod[key], wanted[key]); });
  if (!wanted.isList()) return equalIgnoringEmpty(pod, wanted);
  return std::ranges::all_of(wanted.items(), [&](const Value& item) {
    return std::ranges::any_of(pod.items(), [&](const Value& one) { return covers(one, item); });
  });
}

Value podTermsOf(const Object& pod) {
  static const Symbol required = "requiredDuringSchedulingIgnoredDuringExecution";
  const Value& affinity = pod.spec()["affinity"];
  return affinity["podAffinity"][required]
      .concatenated(affinity["podAntiAffinity"][required].items())
      .concatenated(pod.spec()["topologySpreadConstraints"].items());
}

/// Returns the fields of a pod that a scheduler reads, without those that its controller or default
/// admission has added.
Value userWrittenFields(const Object& pod, const Workload& workload) {
  const auto keeping = [](const Value& list, const auto& test) {
    return Value::listOrNull(filterToVector(list.items(), test));
  };
  const auto isOwnToleration = [](const Value& one) {
    return !one["key"].text().starts_with("node.kubernetes.io/");
  };
  const auto isOwnVolume = [&](const Value& one) {
    return one.size() > 1 && std::ranges::none_of(workload.claims, [&](const Object& claim) {
             return one["name"] == claim.name.name;
           });
  };
  Value spec = knownPart(withDefaults(asSubmitted(pod)).manifest, *info(Kind::Pod).type)["spec"];
  for (const Symbol field : {"nodeName", "priority", "preemptionPolicy"})
    spec = spec.with({field}, {});
  if (workload.kind == "DaemonSet") spec = spec.with({"affinity", "nodeAffinity"}, {});
  Value labels;
  for (const auto& [key, label] : pod.labels().entries()) {
    if (!workload.podLabels.has(key) && !boost::contains(key.text(), "kubernetes.io/"))
      labels = labels.with({key}, label);
  }
  return spec.with({"tolerations"}, keeping(spec["tolerations"], isOwnToleration))
      .with({"volumes"}, keeping(spec["volumes"], isOwnVolume))
      .with({"labels"}, labels);
}

/// Returns whether the pod was made from the workload's current template.
///
/// For a manifest, each of the two must cover the other. So if a webhook has added to the pod, the
/// model starts a rollout that a real cluster would not, which only means that the template is
/// checked once more.
///
/// The controller of a stored workload has already acted on it, so there only a difference that a
/// scheduler can see counts. Any other difference more likely comes from a webhook.
bool isOfTemplate(const Object& pod, const Workload& workload) {
  const Object& wanted = workload.pod;
  Value spec = wanted.spec();
  if (workload.isStored) {
    spec = knownPart(wanted.manifest, *info(Kind::Pod).type)["spec"];
    for (const Symbol list : {"containers", "initContainers"}) {
      spec = spec.with({list}, listOf(spec[list].items(),
                                      [](const Value& one) { return one.with({"image"}, {}); }));
    }
  } else if ((workload.isBuiltIn() &&
              !covers(userWrittenFields(wanted, workload), userWrittenFields(pod, workload))) ||
             !covers(userWrittenFields(wanted, workload)["affinity"],
                     userWrittenFields(pod, workload)["affinity"]) ||
             !covers(pod.manifest["metadata"]["annotations"],
                     wanted.manifest["metadata"]["annotations"])) {
    return false;
  }
  if (workload.kind == "DaemonSet") spec = spec.with({"affinity", "nodeAffinity"}, {});
  return covers(pod.labels(), wanted.labels()) && covers(pod.spec(), spec);
}

bool isInPodGroup(const Object& pod) {
  return pod.spec().has("schedulingGroup") || pod.spec().has("workloadRef");
}

class WorkloadLinker {
 public:
  explicit WorkloadLinker(World& world) : world_(world) {}

  void run() {
    leaveOutPodGroups();
    if (world_.workloads.empty()) return;
    for (const Object& pod : world_.objects) {
      if (!pod.is(Kind::Pod)) continue;
      ReadingDeadline::spend(10);
      for (const std::string& owner : std::set{controllerOf(pod), controllerOf(pod, true)})
        byController_[owner].push_back(&pod);
      byNamespace_[pod.name.ns].push_back(&pod);
      labelKeys_.insert(pod.labels().keys().begin(), pod.labels().keys().end());
    }
    for (Workload& workload : world_.workloads) link(workload);
    std::erase_if(world_.skippedKinds, [&](const std::string& kind) {
      return isScaled_ && (kind == "HorizontalPodAutoscaler" || kind == "ScaledObject");
    });
    for (const Workload& workload : world_.workloads) {
      if (!workload.isBuiltIn() && workload.replicas > 0) noteMissingLabels(workload);
    }
  }

 private:
  /// Drops the pending pods and the workloads that are in a pod group, and reports them. Such pods
  /// are scheduled together, which the model does not cover.
  void leaveOutPodGroups() {
    const auto note = [&](const std::string& what) {
      world_.unknown.push_back({what, "its pods are in a pod group", true});
    };
    std::erase_if(world_.objects, [&](const Object& pod) {
      if (!pod.is(Kind::Pod) || pod.finished || !isInPodGroup(pod)) return false;
      const std::string owner = controllerOf(pod, true);
      note(owner.empty() ? pod.name.text() : owner);
      return pod.isPending();
    });
    for (Workload& workload : world_.workloads) {
      if (workload.replicas == 0 || !isInPodGroup(workload.pod)) continue;
      note(workload.text());
      workload.replicas = 0;
    }
  }

  /// Fills in the placeholders of workloads.yaml that are the same for all pods of a template.
  static std::string filled(std::string pattern, const Workload& workload) {
    boost::crc_32_type hash;
    const std::string text = workload.text();
    hash.process_bytes(text.data(), text.size());
    boost::replace_all(pattern, "{name}", workload.pod.name.name.text());
    boost::replace_all(pattern, "{role}", workload.role);
    boost::replace_all(pattern, "{hash}", fmt::format("h{:08x}", hash.checksum()));
    return pattern;
  }

  /// Returns the workload's pods. Those of a custom resource are often owned by an intermediate
  /// ReplicaSet or Job that the input may lack, so they are recognized by their labels.
  std::vector<const Object*> podsOf(const Workload& workload) {
    if (workload.isBuiltIn()) return byController_[workload.text()];
    Value labels = workload.pod.labels();
    for (const auto& [key, pattern] : workload.podLabels.entries()) {
      if (!differsByPod(pattern.text()) && !boost::contains(pattern.text(), "{hash}"))
        labels = labels.with({key}, filled(pattern.text(), workload));
    }
    if (labels.size() == 0) return byController_[workload.text()];
    std::vector<const Object*> pods;
    for (const Object* pod : byNamespace_[workload.pod.name.ns]) {
      ReadingDeadline::spend();
      const auto hasKey = [&](Symbol key) { return pod->labels().has(key); };
      if (!controllerOf(*pod).empty() && covers(pod->labels(), labels) &&
          std::ranges::all_of(workload.podLabels.keys(), hasKey))
        pods.push_back(pod);
    }
    return pods;
  }

  void link(Workload& workload) {
    if (const auto least = world_.leastReplicas.find(workload.text());
        least != world_.leastReplicas.end()) {
      workload.replicas = std::max(workload.replicas, least->second);
      isScaled_ = true;
    }
    // A job may have ended, and the pods of an unknown kind cannot be identified for certain, so
    // the replicas of neither can be counted against the dump.
    const bool isCounted = workload.isKnown && !boost::contains(workload.kind, "Job");
    if (!workload.isBuiltIn() && workload.isStored && !isCounted && !byNamespace_.empty()) {
      workload.replicas = 0;
      workload.whyIdle = "it is from a dump, and the pods of the dump stand for it";
    }
    const Object* current = nullptr;
    for (const Object* pod :
         workload.replicas > 0 ? podsOf(workload) : std::vector<const Object*>()) {
      ReadingDeadline::spend(100);
      workload.pods.insert(pod->name);
      if (workload.strategy.type == UpdateStrategy::Type::None || isOfTemplate(*pod, workload)) {
        current = pod;
      } else {
        workload.outdated.insert(pod->name);
      }
    }
    if (workload.isStored && (current != nullptr || !workload.isBuiltIn()))
      workload.outdated.clear();
    workload.written = blankObject(workload.pod.name);
    for (const Symbol field :
         {"nodeName", "nodeSelector", "affinity", "tolerations", "hostNetwork"})
      workload.written = workload.written.with({"spec", field}, workload.pod.spec()[field]);
    applyLabels(workload, current);
  }

  /// Moves the labels that all of the workload's pods share into the template. If `current` is an
  /// existing pod of this template, its values are used, or `matchLabelKeys` would treat new pods
  /// as another revision.
  void applyLabels(Workload& workload, const Object* current) {
    workload.podName = filled(workload.podName, workload);
    Value perPod;
    for (const auto& [key, pattern] : workload.podLabels.entries()) {
      Value label = filled(pattern.text(), workload);
      if (differsByPod(label.text())) {
        perPod = perPod.with({key}, label);
        continue;
      }
      if (workload.isStored && workload.pod.labels().has(key)) continue;
      if (current != nullptr && current->labels().has(key)) label = current->labels()[key];
      workload.pod = workload.pod.with({"metadata", "labels", key}, label);
    }
    workload.podLabels = perPod;
    const Value labels = podOf(workload, 0).labels();
    labelKeys_.insert(labels.keys().begin(), labels.keys().end());
  }

  /// Reports constraints that use a label which the controller of a custom resource may add, but
  /// the model does not.
  void noteMissingLabels(const Workload& workload) {
    const Object pod = podOf(workload, 0);
    const auto note = [&](Symbol key) {
      world_.unknown.push_back(
          {workload.text(), "its controller may add the label " + quote(key.text()), true});
    };
    const Value terms = podTermsOf(pod);
    for (const Value& term : terms.items()) {
      for (const Symbol list : {"matchLabelKeys", "mismatchLabelKeys"}) {
        for (const Value& key : term[list].items()) {
          if (!pod.labels().has(key.symbol())) note(key.symbol());
        }
      }
      const Value& selector = term["labelSelector"];
      std::vector<Symbol> keys(selector["matchLabels"].keys().begin(),
                               selector["matchLabels"].keys().end());
      for (const Value& one : selector["matchExpressions"].items())
        keys.push_back(one["key"].symbol());
      for (const Symbol key : keys) {
        if (!workload.isKnown && !labelKeys_.contains(key)) note(key);
      }
    }
  }

  World& world_;
  std::map<std::string, std::vector<const Object*>> byController_;
  std::map<Symbol, std::vector<const Object*>> byNamespace_;
  /// The label keys of all pods and templates.
  std::set<Symbol> labelKeys_;
  bool isScaled_ = false;
};

}  // namespace

void linkWorkloads(World& world) {
  WorkloadLinker(world).run();
}

}  // namespace schedcheck
