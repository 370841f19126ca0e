#include "checker/slicing/node_profiles.hpp"

#include <algorithm>

#include "checker/changes/plugin_reads.hpp"
#include "checker/changes/storage_objects.hpp"
#include "checker/workloads/pod_constraints.hpp"
#include "model/api/pod_requests.hpp"
#include "properties/node_verdicts.hpp"
#include "reference/framework/dry_run_preemption.hpp"

namespace schedcheck {
namespace {

/// Records in each profile how many of the relation's pods are in the node's domain, and which of
/// them are blocking pods.
void noteRelation(const PodRelation& relation, std::vector<NodeProfile>& nodeProfiles,
                  const std::map<Symbol, NodeProfile*>& byName) {
  const auto domainOf = [&](const NodeProfile& nodeProfile) {
    return relation.topologyKey.empty() ? Value(nodeProfile.node->name.name)
                                        : nodeProfile.node->labels()[relation.topologyKey];
  };
  using Pods = std::vector<const Object*>;
  std::map<Symbol, std::shared_ptr<Pods>> domains;
  for (const NodeProfile& nodeProfile : nodeProfiles)
    domains[domainOf(nodeProfile).symbol()] = std::make_shared<Pods>();
  for (const Object* pod : relation.pods) {
    const Value domain = domainOf(*byName.at(pod->node));
    if (!domain.isNull()) domains[domain.symbol()]->push_back(pod);
  }
  for (NodeProfile& nodeProfile : nodeProfiles) {
    const std::shared_ptr<Pods>& pods = domains[domainOf(nodeProfile).symbol()];
    const std::size_t count = domainOf(nodeProfile).isNull() ? 0 : pods->size();
    const bool isSpread = relation.type == PodRelation::Type::Spread;
    nodeProfile.group += " " + std::to_string(std::min(count, isSpread ? 1 : maxBlockingPods + 1));
    if (relation.type == PodRelation::Type::Affinity && relation.pods.size() <= maxBlockingPods) {
      // A pod that matches its own affinity term may go anywhere once the last matching pod is
      // gone, so these pods matter to every node.
      std::ranges::copy(relation.pods, std::back_inserter(nodeProfile.blockingPods));
    } else if (count > 0 && isSpread) {
      nodeProfile.spreadCount += count;
      const auto own = std::ranges::find(*pods, nodeProfile.node->name.name, &Object::node);
      nodeProfile.blockingPods.push_back(own != pods->end() ? *own : pods->front());
    } else if (count > maxBlockingPods) {
      nodeProfile.hasTooManyBlockers = true;
      nodeProfile.largePodSets.push_back(pods);
    } else if (count > 0) {
      std::ranges::copy(*pods, std::back_inserter(nodeProfile.blockingPods));
    }
  }
}

/// For each label or annotation that is read, the values that it is compared with.
using LabelValues = std::map<Path, std::set<Symbol>>;

/// Finds the labels of which changing one makes the pod feasible on a node. Of two nodes that the
/// same rule rejects, one may need a single label and the other several, so this tells them apart.
class ResolvingLabelFinder {
 public:
  ResolvingLabelFinder(const NodeVerdicts& nodeVerdicts, LabelValues labelValues)
      : nodeVerdicts_(nodeVerdicts), labelValues_(std::move(labelValues)) {}

  /// Returns the value for NodeProfile::resolvingLabels. It is computed once for all nodes that
  /// have the same verdicts and agree in the label values that are compared.
  std::string resolvingLabelsOf(const NodeProfile& nodeProfile) {
    std::string equivalence = nodeProfile.verdicts;
    for (const auto& [path, values] : labelValues_) {
      const Value& own = nodeProfile.node->manifest.at(path);
      equivalence += own.isNull() ? ";" : ";=" + (values.contains(own.symbol()) ? own.text() : "");
    }
    const auto [known, fresh] = cache_.try_emplace(equivalence);
    for (const auto& [path, values] : fresh ? labelValues_ : LabelValues()) {
      std::vector<Value> tried(values.begin(), values.end());
      tried.insert(tried.end(), {Value(), "other"});
      const auto resolves = [&, at = path](const Value& value) {
        return nodeVerdicts_.accepts(nodeProfile.node->manifest.with(at, value));
      };
      if (std::ranges::any_of(tried, resolves)) known->second += " " + path.back().text();
    }
    return known->second;
  }

 private:
  const NodeVerdicts& nodeVerdicts_;
  LabelValues labelValues_;
  std::map<std::string, std::string> cache_;
};

/// Returns the node labels and annotations that the plugins read. The trace runs without nodes and
/// assigned pods, so the compared values are only those from the pod, the plugins and custom
/// resources, and do not grow with the cluster.
LabelValues labelsRead(const PodContext& context, const SchedulerSetup& setup,
                       const search::Limits& limits) {
  Objects objects{context.pod};
  std::ranges::copy_if(context.objects, std::back_inserter(objects),
                       [](const Object& one) { return isCustom(one.name.kind); });
  const PluginReads reads = readsOfAllPlugins(setup, objects, limits);
  LabelValues labelValues;
  for (const auto& [path, use] : reads.of(Kind::Node)) {
    if (path.size() != 3 || path[0] != "metadata" || path[2] == anyItem) continue;
    std::set<Symbol>& values = labelValues[path];
    for (const Value& value : use.comparedWith) values.insert(value.symbol());
  }
  return labelValues;
}

/// Records the resources that the node lacks for the pod. The blocking pod is one whose deletion
/// frees enough of them all. If there is none, the largest consumer of each lacking resource is
/// taken.
void noteLackingResources(const Object& pod, NodeProfile& nodeProfile) {
  const Value wanted = podRequests(pod.manifest).with({"pods"}, Value::count(1));
  std::map<const Object*, Value> held;
  for (const Object* other : nodeProfile.pods)
    held[other] = podRequests(other->manifest).with({"pods"}, Value::count(1));
  std::vector<const Object*> largest;
  std::vector<const Object*> sufficient = nodeProfile.pods;
  for (const auto& [name, amount] : wanted.entries()) {
    Number lacking = amount.number() - nodeProfile.node->status()["allocatable"][name].number();
    for (const auto& [other, requests] : held) lacking = lacking + requests[name].number();
    if (lacking <= Number{} || held.empty()) continue;
    const auto amountOf = [&, key = name](const Object* one) { return held.at(one)[key].number(); };
    std::erase_if(sufficient, [&](const Object* one) { return amountOf(one) < lacking; });
    const Object* most = std::ranges::max(nodeProfile.pods, {}, amountOf);
    if (amountOf(most) > Number{}) largest.push_back(most);
    nodeProfile.group += " " + name.text() + (amountOf(most) >= lacking ? "+" : "-");
    nodeProfile.hasTooManyBlockers |= sufficient.empty();
  }
  if (largest.empty()) return;
  if (!sufficient.empty() && std::ranges::find_first_of(largest, sufficient) == largest.end())
    largest = {sufficient.front()};
  nodeProfile.group += sufficient.empty() ? "-" : "+";
  nodeProfile.blockingPods.insert(nodeProfile.blockingPods.end(), largest.begin(), largest.end());
}

/// Whether both pods mount a volume from one of these sources.
bool bothMount(const Object& pod, const Object& other, std::initializer_list<Symbol> sources) {
  const auto mountsOne = [&](const Object* one) {
    return std::ranges::any_of(one->spec()["volumes"].items(), [&](const Value& volume) {
      return std::ranges::any_of(sources, [&](Symbol source) { return volume.has(source); });
    });
  };
  return mountsOne(&pod) && mountsOne(&other);
}

/// Records the pods whose volumes are in the way. The user of an exclusive claim blocks every node.
/// A pod with an inline disk, or with a volume that counts against the limit, blocks its own.
void noteVolumeUsers(const Object& pod, const Profile& profile,
                     const std::vector<const Object*>& assigned,
                     std::vector<NodeProfile>& nodeProfiles) {
  const std::vector<ObjectKey> claims = claimsNamedBy(pod);
  std::vector<const Object*> sharing;
  for (const Object* other : claims.empty() ? std::span<const Object* const>() : assigned) {
    if (sharing.size() < maxBlockingPods &&
        std::ranges::find_first_of(claims, claimsNamedBy(*other)) != claims.end())
      sharing.push_back(other);
  }
  for (NodeProfile& nodeProfile : nodeProfiles) {
    const std::vector<std::string> rejectors = profile.namesOf(nodeProfile.rejectors);
    const bool isRestricted = std::ranges::count(rejectors, "VolumeRestrictions") > 0;
    bool isAtLimit = std::ranges::count(rejectors, "NodeVolumeLimits") > 0;
    if (isRestricted) std::ranges::copy(sharing, std::back_inserter(nodeProfile.blockingPods));
    for (const Object* other : nodeProfile.pods) {
      if ((isRestricted &&
           bothMount(pod, *other, {"gcePersistentDisk", "awsElasticBlockStore", "rbd", "iscsi"})) ||
          (isAtLimit && bothMount(pod, *other, {"persistentVolumeClaim", "ephemeral"}) &&
           std::exchange(isAtLimit, false)))
        nodeProfile.blockingPods.push_back(other);
    }
  }
}

/// Runs the preemption dry run on the whole input, and records the victims on the node that it
/// chooses.
void noteVictims(const PodContext& context, const SchedulerSetup& setup,
                 const std::map<Symbol, NodeProfile*>& byName) {
  const Profile& profile = *setup.profileOf(context.pod);
  if (profile.preemption == noPlugin || context.pod.spec()["preemptionPolicy"].text() == "Never")
    return;
  RevisionStore revisions;
  std::vector<RevisionId> cached;
  std::vector<RevisionId> listed;
  for (const Object& object : context.objects) {
    if (object.finished) continue;
    (object.is(Kind::Node) || object.is(Kind::Pod) ? cached : listed)
        .push_back(revisions.introduce(object));
  }
  const AttemptKey key{revisions.introduce(context.pod), revisions.setOf(cached),
                       revisions.setOf(listed)};
  const DryRun run = dryRunPreemption(profile, setup.release, revisions,
                                      findNodesThatFitPod(profile, setup.release, revisions, key));
  if (run.choices.empty()) return;
  NodeProfile& nodeProfile = *byName.at(run.choices.front().node);
  nodeProfile.group += " chosen";
  for (const RevisionId victim : run.choices.front().victims)
    nodeProfile.victims.push_back(
        *std::ranges::find(nodeProfile.pods, revisions[victim].name, &Object::name));
}

}  // namespace

std::string rejectionsText(const std::vector<Status>& verdicts) {
  std::string text;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    if (!passes(verdicts[i])) text += std::to_string(i) + verdicts[i].rule.text() + ";";
  }
  return text;
}

std::vector<NodeProfile> profileNodes(const PodContext& context, const SchedulerSetup& setup,
                                      const search::Limits& limits) {
  std::vector<NodeProfile> nodeProfiles;
  for (const Object& object : context.objects) {
    if (object.is(Kind::Node)) nodeProfiles.emplace_back().node = &object;
  }
  std::map<Symbol, NodeProfile*> byName;
  for (NodeProfile& nodeProfile : nodeProfiles) byName[nodeProfile.node->name.name] = &nodeProfile;
  std::vector<const Object*> assigned;
  for (const Object& object : context.objects) {
    const auto nodeProfile = byName.find(object.node);
    if (nodeProfile == byName.end() || object.finished) continue;
    nodeProfile->second->pods.push_back(&object);
    assigned.push_back(&object);
  }

  const Snapshot cluster = snapshotOf(context.objects);
  const NodeVerdicts nodeVerdicts(*setup.profileOf(context.pod), context.pod, cluster);
  ResolvingLabelFinder labelFinder(nodeVerdicts, labelsRead(context, setup, limits));
  for (NodeProfile& nodeProfile : nodeProfiles) {
    if (limits.isExpired()) return {};
    const std::vector<Status> statuses = nodeVerdicts.on(nodeProfile.node->manifest);
    nodeProfile.rejectors = rejectorsOutsideFilter(*setup.profileOf(context.pod), context.pod,
                                                   cluster, nodeProfile.node->manifest);
    for (std::size_t i = 0; i < statuses.size(); ++i) {
      if (passes(statuses[i])) continue;
      nodeProfile.rejectors |= only(nodeVerdicts.plugins()[i]);
      if (nodeProfile.rejectionCount++ == 0) nodeProfile.firstRejector = nodeVerdicts.plugins()[i];
    }
    nodeProfile.verdicts = rejectionsText(statuses);
    if (nodeProfile.rejectionCount > 0)
      nodeProfile.resolvingLabels = labelFinder.resolvingLabelsOf(nodeProfile);
    nodeProfile.group = nodeProfile.verdicts + nodeProfile.resolvingLabels;
    noteLackingResources(context.pod, nodeProfile);
  }
  const auto hasLowerPriority = [&](const Object* other) {
    return other->priority < context.pod.priority;
  };
  if (std::ranges::count(nodeProfiles, 0U, &NodeProfile::rejectionCount) == 0 &&
      std::ranges::any_of(assigned, hasLowerPriority))
    noteVictims(context, setup, byName);
  for (const PodRelation& relation : relationsOf(context.pod, assigned))
    noteRelation(relation, nodeProfiles, byName);
  if (context.pod.spec().has("volumes"))
    noteVolumeUsers(context.pod, *setup.profileOf(context.pod), assigned, nodeProfiles);
  return nodeProfiles;
}

}  // namespace schedcheck
