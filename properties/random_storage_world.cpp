// Random worlds whose pods have volumes and devices. Every object is complete, so that a real API
// server accepts it. Names and amounts come from very short lists, so that pods compete.
#include <fmt/format.h>

#include <random>
#include <vector>

#include "model/data/document.hpp"
#include "properties/random_world.hpp"

namespace schedcheck {
namespace {

class StorageWorldWriter {
  using Choices = std::vector<std::string>;

 public:
  explicit StorageWorldWriter(std::uint64_t seed) : random_(seed) {}

  std::string run(int pods) {
    const std::size_t kinds = 1 + below(3);
    std::tie(hasVolumes_, hasDevices_) = std::pair((kinds & 1U) != 0, (kinds & 2U) != 0);
    addNodes();
    if (hasVolumes_) addClasses();
    if (hasVolumes_) addVolumes();
    if (hasDevices_) addDevices();
    for (int i = 0; i < pods; ++i) addPod(i);
    return fmt::format(
        "{{apiVersion: schedcheck/v1, kind: World, name: random-storage,\n"
        "objects: [\n{}],\nchanges: [\n{}]}}\n",
        join(objects_, ",\n"), join(changes_, ",\n"));
  }

 private:
  std::size_t below(std::size_t bound) { return random_() % bound; }
  std::string anyOf(const Choices& choices) { return choices[below(choices.size())]; }

  /// The object exists at the start, or is created by a change. A change may also delete it.
  void add(const std::string& kind, const std::string& name, const std::string& fields,
           const std::string& metadata = "") {
    const std::string manifest =
        fmt::format("{{kind: {}, metadata: {{name: {}, {}}}, {}}}", kind, name, metadata, fields);
    const bool isLate = kind != "Pod" && name != "n0" && below(5) == 0;
    (isLate ? changes_ : objects_).push_back(isLate ? "{create: " + manifest + "}" : manifest);
    if (kind == "Pod" || below(2) == 0)
      changes_.push_back(fmt::format("{{delete: {}/{}}}", kind, name));
  }

  void patch(const std::string& target, const std::string& merge) {
    changes_.push_back(fmt::format("{{patch: {}, merge: {{{}}}}}", target, merge));
  }

  std::string anyZone() { return anyOf({"a", "b"}); }
  std::string anySize() { return anyOf({"1Gi", "1Gi", "2Gi"}); }
  std::string zoneLabel() { return "labels: {topology.kubernetes.io/zone: " + anyZone() + "}"; }

  std::string zoneTerms() {
    return "{nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, "
           "operator: In, values: [" +
           anyZone() + "]}]}]}";
  }

  void addNodes() {
    for (const std::string name : {"n0", "n1"}) {
      add("Node", name, "status: {allocatable: {pods: " + anyOf({"1", "9", "9"}) + "}}",
          zoneLabel());
      patch("Node/" + name, "metadata: {" + zoneLabel() + "}");
    }
  }

  void addClasses() {
    const std::string late = "volumeBindingMode: WaitForFirstConsumer, provisioner: ";
    add("StorageClass", "static", late + "kubernetes.io/no-provisioner");
    add("StorageClass", "immediate", "provisioner: disk.example.com");
    const std::string zones =
        ", allowedTopologies: [{matchLabelExpressions: [{key: "
        "topology.kubernetes.io/zone, values: [" +
        anyZone() + "]}]}]";
    add("StorageClass", "dynamic", late + "disk.example.com" + anyOf({"", "", zones}));
    patch("StorageClass/dynamic", "allowedTopologies: null");
    if (below(2) == 0) return;
    add("CSIDriver", "disk.example.com", "spec: {storageCapacity: true}");
    patch("CSIDriver/disk.example.com", "spec: {storageCapacity: false}");
    const std::string room =
        anyOf({"capacity: 1Gi", "capacity: 1Mi", "capacity: 9Gi, maximumVolumeSize: 1Gi"});
    add("CSIStorageCapacity", "room",
        "storageClassName: dynamic, " + room +
            ", nodeTopology: {matchLabels: {topology.kubernetes.io/zone: " + anyZone() + "}}");
    patch("CSIStorageCapacity/room", "capacity: 9Gi, maximumVolumeSize: null");
  }

  void addVolumes() {
    for (const std::string number : {"0", "1", "2"}) {
      const std::string mode =
          "accessModes: [" + anyOf({"ReadWriteOnce", "ReadWriteOnce", "ReadWriteOncePod"}) + "], ";
      const std::string storageClass =
          anyOf({"static", "static", "dynamic", "dynamic", "immediate"});
      add("PersistentVolumeClaim", "c" + number,
          "spec: {" + mode + "storageClassName: " + storageClass +
              ", resources: {requests: {storage: " + anySize() + "}}}");
      if (below(3) == 0) continue;
      // Sizes differ, since upstream takes any of several equal volumes.
      std::string spec =
          mode + "storageClassName: static, capacity: {storage: " + std::to_string(below(2) + 1) +
          "10" + number +
          "Mi}, csi: {driver: "
          "disk.example.com, volumeHandle: v" +
          number + "}";
      if (below(2) == 0) spec += ", nodeAffinity: {required: " + zoneTerms() + "}";
      if (below(6) == 0) spec += ", claimRef: {namespace: default, name: c" + number + "}";
      add("PersistentVolume", "v" + number, "spec: {" + spec + "}",
          below(3) == 0 ? zoneLabel() : "");
      patch("PersistentVolume/v" + number,
            "metadata: {labels: {topology.kubernetes.io/zone: a__b}}");
    }
  }

  std::string devices() {
    Choices all;
    for (std::size_t i = below(3); i > 0; --i)
      all.push_back(fmt::format("{{name: d{}, attributes: {{model: {{string: {}}}}}}}", i,
                                anyOf({"x", "x", "z"})));
    return fmt::format("devices: [{}]", join(all));
  }

  std::string requests() {
    Choices all;
    for (std::size_t i = below(5) == 0 ? 2 : 1; i > 0; --i) {
      const std::string selector =
          R"(, selectors: [{cel: {expression: "device.attributes['gpu.example.com'].model == ')" +
          anyOf({"x", "z"}) + R"('"}}])";
      const std::string amount = anyOf({"", "", "", ", count: 2", ", allocationMode: All"});
      all.push_back(fmt::format("{{name: r{}, exactly: {{deviceClassName: gpu{}{}}}}}", i, amount,
                                anyOf({"", "", selector})));
    }
    return fmt::format("spec: {{devices: {{requests: [{}]}}}}", join(all));
  }

  void addDevices() {
    add("DeviceClass", "gpu",
        R"(spec: {selectors: [{cel: {expression: "device.driver == 'gpu.example.com'"}}]})");
    for (const std::string number : {"0", "1"}) {
      const std::string local = "nodeName: n" + number;
      const std::string where =
          anyOf({local, local, local, "allNodes: true", "nodeSelector: " + zoneTerms()});
      add("ResourceSlice", "s" + number,
          "spec: {driver: gpu.example.com, pool: {name: pool" + number +
              ", generation: 1, resourceSliceCount: 1}, " + where + ", " + devices() + "}");
      patch("ResourceSlice/s" + number, "spec: {" + devices() + "}");
      add("ResourceClaim", "g" + number, requests());
    }
    add("ResourceClaimTemplate", "gpu", "spec: {" + requests() + "}");
  }

  void addPod(int number) {
    Choices spec{"containers: [{name: app, image: pause}]"};
    const std::string claim =
        "{name: data, persistentVolumeClaim: {claimName: c" + std::to_string(below(3)) + "}}";
    const std::string scratch =
        "{name: scratch, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], "
        "storageClassName: dynamic, resources: {requests: {storage: 1Gi}}}}}}";
    const std::string disk =
        "{name: disk, iscsi: {targetPortal: '10.0.0.1', iqn: 'iqn.2020-01.com.example:a', "
        "lun: 0, readOnly: " +
        anyOf({"true", "false"}) + "}}";
    if (hasVolumes_)
      spec.push_back("volumes: [" +
                     anyOf({claim, claim, claim, scratch, disk, claim + ", " + scratch}) + "]");
    if (hasDevices_) {
      spec.push_back("resourceClaims: [{name: gpu, " +
                     anyOf({"resourceClaimName: g0", "resourceClaimName: g1",
                            "resourceClaimTemplateName: gpu"}) +
                     "}]");
    }
    if (below(4) == 0) spec.emplace_back("priority: 10");
    add("Pod", "p" + std::to_string(number), fmt::format("spec: {{{}}}", join(spec)));
  }

  std::mt19937_64 random_;
  bool hasVolumes_ = false;
  bool hasDevices_ = false;
  Choices objects_;
  Choices changes_;
};

}  // namespace

std::string randomStorageWorld(std::uint64_t seed, int pods) {
  return StorageWorldWriter(seed).run(pods);
}

}  // namespace schedcheck
