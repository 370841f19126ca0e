#include "cli/redaction/model_reads.hpp"

#include <algorithm>

#include "model/api/defaults.hpp"
#include "model/api/topology_labels.hpp"
#include "support/algorithm.hpp"

namespace schedcheck::redaction {
namespace {

/// Whether kinds.yaml declares the type, either by name or nested inside a named type.
bool isBuiltIn(const Type& type) {
  return namedTypes().contains(type.name.substr(0, type.name.find_first_of(".[")));
}

/// What the model needs of a field that kinds.yaml declares. It reads all of them, with three
/// exceptions. Labels and annotations are kept one by one. The selectors of Services and
/// controllers matter only to a plugin with default spread constraints. Free text, such as an
/// image, only has to be present.
Need needOfModelled(const Type& owner, Symbol key) {
  if (owner.name == "Metadata" && (key == "labels" || key == "annotations")) return Need::Nothing;
  static const std::set<std::string> selecting{"Service", "ReplicationController", "ReplicaSet",
                                               "StatefulSet"};
  if (key == "spec" && selecting.contains(owner.name)) return Need::Nothing;
  const bool isFreeText = key == "image" || key == "iqn" || key == "finalizers" ||
                          (owner.name == "Condition" && key == "reason");
  return isFreeText ? Need::Presence : Need::Content;
}

/// Keeps the field, and whatever it must contain to stay valid and to mean the same: the fields
/// that the model reads, and those that a schema requires. `ofScalars` is the need of the field if
/// it is a scalar, or else of the scalars that it holds as a list or a map.
void completeField(FieldNode& node, Need ofScalars = Need::Presence) {
  if (node.isScalar()) return node.require(ofScalars);
  node.require(Need::Presence);
  if (node.items) completeField(*node.items, ofScalars);
  const bool isModelled = node.is(Type::Shape::Struct) && isBuiltIn(*node.type);
  for (const auto& [number, child] : node.fields) {
    const Symbol key = Symbol::fromNumber(number);
    Need need = node.is(Type::Shape::Map) && ofScalars == Need::Content ? ofScalars : Need::Nothing;
    if (isModelled && child->type) need = needOfModelled(*node.type, key);
    const bool isRequired = std::ranges::count(node.schema["required"].items(), Value(key)) > 0;
    if (need != Need::Nothing || child->need != Need::Nothing || isRequired)
      completeField(*child, std::max(need, Need::Presence));
  }
}

/// Keeps each label whose key occurs as a value of the field `keys`.
void requireNamedLabels(const FieldNode& keys, FieldNode& labels) {
  for (const std::uint32_t key : keys.texts)
    labels.field(Symbol::fromNumber(key)).require(Need::Content);
}

void requirePodLabels(FieldTree& tree) {
  FieldNode& pod = tree.objects(Kind::Pod);
  FieldNode& labels = pod.at({"metadata", "labels"});
  // Preemption matches the selectors of PodDisruptionBudgets against a pod's labels. No budget
  // covers a pod without labels, so with an expression such as DoesNotExist any label makes a
  // difference.
  FieldNode& selector = tree.objects(Kind::PodDisruptionBudget).at({"spec", "selector"});
  for (const auto& [key, value] : selector.field("matchLabels").fields)
    labels.field(Symbol::fromNumber(key)).require(Need::Content);
  requireNamedLabels(selector.field("matchExpressions").item().field("key"), labels);
  if (selector.field("matchExpressions").count > 0) labels.requireKeys();

  // An API server merges these labels into the selector of the term.
  for (const Symbol side : {"podAffinity", "podAntiAffinity"}) {
    FieldNode& terms =
        pod.at({"spec", "affinity", side, "requiredDuringSchedulingIgnoredDuringExecution"});
    for (const Symbol list : {"matchLabelKeys", "mismatchLabelKeys"})
      requireNamedLabels(terms.item().field(list).item(), labels);
  }

  // This label is needed to find the Deployment that a pod belongs to.
  labels.field("pod-template-hash").require(Need::Content);
}

/// Keeps what the controllers of volumes and devices read, the attributes that a device selector
/// may name, and what a volume needs to stay valid.
void requireControllerReads(FieldTree& tree) {
  FieldNode& volumes = tree.objects(Kind::Pod).at({"spec", "volumes"}).item();
  volumes.at({"ephemeral", "volumeClaimTemplate", "spec"}).require(Need::Content);
  for (const Symbol field : {"targetPortal", "lun"})
    volumes.at({"iscsi", field}).require(Need::Presence);
  for (const Kind kind : {Kind::PersistentVolume, Kind::PersistentVolumeClaim, Kind::ResourceClaim})
    tree.objects(kind).at({"metadata", "finalizers"}).require(Need::Content);
  for (const Symbol key : {"storageclass.kubernetes.io/is-default-class",
                           "storageclass.beta.kubernetes.io/is-default-class"})
    tree.objects(Kind::StorageClass).at({"metadata", "annotations", key}).require(Need::Content);
  tree.objects(Kind::ResourceSlice)
      .at({"spec", "devices"})
      .item()
      .field("attributes")
      .require(Need::Content);
  volumes
      .at({"ephemeral", "volumeClaimTemplate", "metadata", "annotations",
           "volume.beta.kubernetes.io/storage-class"})
      .require(Need::Content);
  FieldNode& volume = tree.objects(Kind::PersistentVolume);
  volume.at({"metadata", "annotations", "pv.kubernetes.io/provisioned-by"}).require(Need::Presence);
  volume.at({"spec", "persistentVolumeReclaimPolicy"}).require(Need::Content);
  for (const Symbol source : {"hostPath", "local"})
    volume.at({"spec", source, "path"}).require(Need::Presence);
  FieldNode& keys =
      tree.objects(Kind::CSINode).at({"spec", "drivers"}).item().field("topologyKeys");
  keys.require(Need::Content);
  requireNamedLabels(keys.item(), tree.objects(Kind::Node).at({"metadata", "labels"}));
}

/// Keeps the fields that the world's patches alter. Even if no plugin reads such a field, the patch
/// still has to emit an event, or to be refused by the API server.
void requirePatchedFields(const World& world, FieldTree& tree) {
  if (!world.changes) return;
  std::multimap<ObjectKey, Value> created;
  for (const Object& object : world.objects) created.emplace(object.name, object.manifest);
  for (const Change& change : *world.changes) {
    if (change.verb == Change::Verb::Create) created.emplace(change.target, change.body);
  }
  for (const Change& change : *world.changes) {
    if (change.verb != Change::Verb::Patch) continue;
    if (!created.contains(change.target))
      created.emplace(change.target, blankObject(change.target).manifest);
    for (auto [at, end] = created.equal_range(change.target); at != end; ++at) {
      tree.objects(change.target.kind)
          .requireDifferences(at->second, merged(at->second, change.body));
    }
  }
}

/// Records the values of the pods, claims and ReplicaSet that the workload's controller creates.
void addWorkload(const Workload& workload, FieldTree& tree) {
  FieldNode& pods = tree.objects(Kind::Pod);
  const Object pod = workload.kind == "DaemonSet" ? daemonOf(workload, {}) : podOf(workload, 0);
  pods.add(workload.pod.manifest);
  pods.add(withDefaults(pod).manifest);
  const std::string prefix = workload.pod.name.name.text() + "-";
  pods.at({"metadata", "name"}).generatedPrefixes.push_back(prefix);
  for (const auto& [key, pattern] : workload.podLabels.entries()) {
    std::vector<std::string>& prefixes = pods.at({"metadata", "labels", key}).generatedPrefixes;
    const std::string start = pattern.text().substr(0, pattern.text().find('{'));
    appendUnique(prefixes, start.empty() ? prefix : start);
    for (char digit = '0'; digit <= '9'; ++digit) appendUnique(prefixes, std::string(1, digit));
  }
  for (const Object& claim : workload.claims) tree.objects(claim.name.kind).add(claim.manifest);
  if (workload.selector.isNull()) return;
  const Object replicaSet = replicaSetOf(workload);
  tree.objects(replicaSet.name.kind).add(replicaSet.manifest);
}

/// Records names that can appear in a field only during a run. The checker generates nodes, pods
/// and namespaces, and the scheduler can assign or nominate a pod to any node.
void addGeneratedNames(FieldTree& tree) {
  FieldNode& pods = tree.objects(Kind::Pod);
  FieldNode& nodes = tree.objects(Kind::Node);
  const auto nodeNames = nodes.at({"metadata", "name"}).texts;
  const auto assigned = pods.at({"spec", "nodeName"}).texts;
  for (FieldNode* node :
       {&nodes.at({"metadata", "name"}),
        &nodes.at({"metadata", "labels", "kubernetes.io/hostname"}), &pods.at({"spec", "nodeName"}),
        &pods.at({"status", "nominatedNodeName"})}) {
    node->texts.insert(nodeNames.begin(), nodeNames.end());
    node->texts.insert(assigned.begin(), assigned.end());
    node->generatedPrefixes = {"node-", "new-"};
  }
  pods.at({"metadata", "name"}).generatedPrefixes.emplace_back("new-");
  for (const Symbol key : topologyLabels) {
    const auto& ofNodes = nodes.at({"metadata", "labels", key}).texts;
    pods.at({"metadata", "labels", key}).texts.insert(ofNodes.begin(), ofNodes.end());
  }
  const auto& namespaces = pods.at({"metadata", "namespace"}).texts;
  tree.objects(Kind::Namespace)
      .at({"metadata", "name"})
      .texts.insert(namespaces.begin(), namespaces.end());
}

}  // namespace

void addWorld(const World& world, FieldTree& tree) {
  for (const Object& object : world.objects) tree.objects(object.name.kind).add(object.manifest);
  for (const Change& change : world.changes.value_or(std::vector<Change>())) {
    FieldNode& root = tree.objects(change.target.kind);
    root.add(change.body);
    if (change.verb == Change::Verb::Create) root.add(withDefaults(Object(change.body)).manifest);
  }
  for (const Workload& workload : world.workloads) addWorkload(workload, tree);
  addGeneratedNames(tree);
}

void requireModelReads(const World& world, FieldTree& tree) {
  requirePodLabels(tree);
  requirePatchedFields(world, tree);
  requireControllerReads(tree);
  FieldNode& pod = tree.objects(Kind::Pod);
  pod.at({"metadata", "annotations", "kubernetes.io/config.mirror"}).require(Need::Presence);
  // A binding copies these labels from the node to the pod.
  for (const Symbol key : topologyLabels) {
    if (pod.at({"metadata", "labels", key}).need != Need::Nothing)
      tree.objects(Kind::Node).at({"metadata", "labels", key}).require(Need::Content);
  }
  tree.objects(Kind::Namespace)
      .at({"metadata", "labels", "kubernetes.io/metadata.name"})
      .require(Need::Content);

  for (auto& [kind, root] : tree.byKind) {
    for (const Symbol key : {"apiVersion", "kind"}) root.field(key).require(Need::Content);
    root.field("metadata").require(Need::Presence);
    completeField(root);
  }
  for (auto& [plugin, root] : tree.byPlugin) completeField(root);
}

bool isModelText(Symbol text) {
  static const std::set<Symbol> texts{
      "", "pause", "Unschedulable", "SchedulerError", "PreemptionByScheduler", "Infeasible"};
  return texts.contains(text);
}

}  // namespace schedcheck::redaction
