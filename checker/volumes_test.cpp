// Checks inputs with volumes and devices, and a plugin file with effects.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "checker/slicing/dependence.hpp"
#include "checker/testing.hpp"
#include "checker/workloads/controllers.hpp"

namespace schedcheck {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

CheckReport checkOnIdeal(const World& world, int changes = 0) {
  CheckOptions options = optionsFor(Release::named(idealRelease));
  options.bound = changes;
  return check(world, options);
}

std::vector<std::string> detailsOf(const CheckReport& report, Limitation::Kind kind) {
  std::vector<std::string> details;
  for (const Limitation& one : report.limitations) {
    if (one.kind == kind) details.insert(details.end(), one.details.begin(), one.details.end());
  }
  return details;
}

std::string podWith(const std::string& spec) {
  return "{kind: Pod, metadata: {name: p}, spec: {" + spec + "}}\n---\n";
}

constexpr const char* mountsData = "volumes: [{name: v, persistentVolumeClaim: {claimName: data}}]";
constexpr const char* wantsGpu = "resourceClaims: [{name: g, resourceClaimTemplateName: gpu}]";

std::string gpuTemplate(const std::string& request, const std::string& more = "") {
  return "{kind: ResourceClaimTemplate, metadata: {name: gpu}, spec: {spec: {devices: {" + more +
         "requests: [{name: r, exactly: {deviceClassName: gpu.example.com, " + request + "}}]}}}}";
}

/// Only a pod that fits exercises the property that an assumed pod fits.
bool isPodAssumed(const CheckReport& report) {
  return (report.exercised & only(Property::RoomAccounted)) != 0;
}

TEST(Volumes, ManifestsGetTheUsualClassesAndDevices) {
  const CheckReport volumes = checkOnIdeal(sketchedWorld(podWith(mountsData)));
  EXPECT_THAT(detailsOf(volumes, Limitation::Kind::SuppliedStorage),
              ElementsAre("PersistentVolumeClaim/data", "StorageClass/cluster-default"));
  const CheckReport devices = checkOnIdeal(sketchedWorld(
      podWith(wantsGpu) +
      gpuTemplate(
          R"(count: 2, selectors: [{cel: {expression: "device.attributes['a.io'].b == 1"}}])")));
  EXPECT_THAT(detailsOf(devices, Limitation::Kind::SuppliedStorage),
              ElementsAre("DeviceClass/gpu.example.com", "ResourceSlice/node-1-devices-1"));
  for (const CheckReport* report : {&volumes, &devices}) {
    EXPECT_EQ(report->verdict, Verdict::Holds);
    EXPECT_TRUE(isPodAssumed(*report));
    EXPECT_NE(report->exercised & only(Property::EventuallyScheduled), 0);
  }
}

TEST(Volumes, AClaimThatAsksForNoClassDoesNotGetTheDefaultOne) {
  const CheckReport report = checkOnIdeal(sketchedWorld(
      podWith(mountsData) +
      "{kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: ''}}"));
  EXPECT_THAT(detailsOf(report, Limitation::Kind::SuppliedStorage), IsEmpty());
  EXPECT_FALSE(isPodAssumed(report));
}

TEST(Volumes, ManifestsWithoutNodesGetTheNodeOfALocalVolume) {
  const CheckReport report = checkOnIdeal(sketchedWorld(podWith(mountsData) + R"(
{kind: PersistentVolumeClaim, metadata: {name: data}, spec: {volumeName: local}}
---
kind: PersistentVolume
metadata: {name: local}
spec:
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [w1]}]}]
)"));
  EXPECT_THAT(detailsOf(report, Limitation::Kind::SyntheticNodes), ElementsAre("w1"));
  EXPECT_TRUE(isPodAssumed(report));
}

TEST(Volumes, ADumpWithoutTheKindsThatItsPodsNeedIsInconclusive) {
  World world = sketchedWorld(podWith(mountsData) + "{kind: Node, metadata: {name: n1}}");
  world.isDump = true;
  const CheckReport report = checkOnIdeal(world);
  EXPECT_THAT(detailsOf(report, Limitation::Kind::DumpLacksKinds),
              ElementsAre("PersistentVolumeClaim"));
  EXPECT_EQ(report.verdict, Verdict::Inconclusive);
}

TEST(Volumes, AFeatureOutsideTheAllocatorBlocksTheVerdict) {
  for (const auto& [request, more, feature] : std::vector<std::array<std::string, 3>>{
           {"adminAccess: true", "", "adminAccess"},
           {"", "constraints: [{matchAttribute: a.io/b}], ", "constraints"},
           {R"(selectors: [{cel: {expression: "device.attributes['a.io'].b > 1"}}])", "",
            "a CEL selector that is not a conjunction of equalities"}}) {
    const CheckReport report =
        checkOnIdeal(sketchedWorld(podWith(wantsGpu) + gpuTemplate(request, more)));
    EXPECT_THAT(detailsOf(report, Limitation::Kind::NotModelled),
                Contains("DynamicResources with " + feature));
    EXPECT_EQ(report.verdict, Verdict::Inconclusive);
  }
}

TEST(Volumes, TheDerivedChangesFindALossFromTheStartingObjectsAlone) {
  for (const auto& [name, defect] : {std::pair{"volumes-capacity", "N48"},
                                     {"volumes-reserved", "N50"},
                                     {"volumes-migrated", "N51"},
                                     {"devices-taken", "N55"}}) {
    World world = shippedWorld(name);
    world.changes.reset();
    CheckOptions options = optionsFor(withDefect(defect));
    options.lag = 0;
    EXPECT_THAT(check(world, options).findings,
                Contains(testing::Field(&Finding::defects, Contains(defect))))
        << name;
  }
}

TEST(Volumes, PodsThatCompeteForTheLastVolumeOrDeviceDependOnEachOther) {
  for (const auto& [name, plugin] : {std::pair{"volumes-contended", "VolumeBinding"},
                                     {"devices-contended", "DynamicResources"},
                                     {"volumes-reserved", ""}}) {
    const World world = shippedWorld(name);
    const SchedulerSetup setup(Release::named("1.37"), world.config, {});
    EXPECT_EQ(pluginThatPodsCompeteIn(world, setup), plugin) << name;
  }
}

TEST(Volumes, ReplicasWithGeneratedClaimsCompeteOnlyIfTheDevicesAreTooFew) {
  World world = sketchedWorld(podWith(wantsGpu) + "{kind: Pod, metadata: {name: q}, spec: {" +
                              wantsGpu + "}}\n---\n" + gpuTemplate(""));
  const SchedulerSetup setup(Release::named("1.37"), world.config, {});
  runControllers(world, setup, {});
  EXPECT_EQ(pluginThatPodsCompeteIn(world, setup), "");
  bool hasDevice = false;
  for (Object& slice : world.objects) {
    if (!slice.is(Kind::ResourceSlice)) continue;
    const Value one = Value::list({slice.spec()["devices"].items()[0]});
    slice = slice.with({"spec", "devices"}, std::exchange(hasDevice, true) ? Value() : one);
  }
  EXPECT_EQ(pluginThatPodsCompeteIn(world, setup), "DynamicResources");
}

/// The defects that one change shows in a cluster that is too large to be screened whole.
std::vector<std::string> defectsInLargeCluster(std::string objects) {
  for (int i = 0; i < 41; ++i) {
    objects += fmt::format(
        "\n---\n{{kind: Node, metadata: {{name: n{0}, labels: {{kubernetes.io/hostname: n{0}}}}}, "
        "status: {{allocatable: {{pods: 9}}}}}}\n---\n"
        "{{kind: Pod, metadata: {{name: f{0}}}, spec: {{nodeName: n{0}}}}}",
        i);
  }
  CheckOptions options = optionsFor(Release::named("1.37"));
  options.bound = 1;
  options.lag = 0;
  options.properties = only(Property::NoLostWakeup);
  std::vector<std::string> defects;
  for (const Finding& finding : check(sketchedWorld(objects), options).findings)
    std::ranges::copy(finding.defects, std::back_inserter(defects));
  return defects;
}

TEST(Volumes, ALargeInputChangesTheNodeOfThePodThatHoldsAnExclusiveClaim) {
  EXPECT_THAT(defectsInLargeCluster(podWith(mountsData) + R"(
{kind: PersistentVolumeClaim, metadata: {name: data}, spec: {volumeName: v, accessModes: [ReadWriteOncePod]}}
---
{kind: Pod, metadata: {name: holder}, spec: {nodeName: n20, )" +
                                    mountsData + "}}"),
              Contains("N56"));
}

TEST(Volumes, InALargeInputTheNodeOfALocalVolumeIsAClassOfItsOwn) {
  const auto volume = [](const std::string& node, const std::string& more) {
    return "\n---\n{kind: PersistentVolume, metadata: {name: " + node + "}, spec: {" + more +
           "storageClassName: local, nodeAffinity: {required: {nodeSelectorTerms: "
           "[{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [" +
           node + "]}]}]}}}, status: {phase: Available}}";
  };
  EXPECT_THAT(defectsInLargeCluster(podWith(mountsData) + R"(
{kind: StorageClass, metadata: {name: local}, provisioner: kubernetes.io/no-provisioner, volumeBindingMode: WaitForFirstConsumer}
---
{kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: local}})" +
                                    volume("n7", "") +
                                    volume("gone", "claimRef: {name: data, namespace: default}, ")),
              Contains("N50"));
}

TEST(Volumes, AnUnboundClaimInADumpNeedsItsClassAndASourceOfVolumes) {
  const std::string storageClass = "\n---\n{kind: StorageClass, metadata: {name: s}, provisioner: ";
  for (const auto& [objects, kind] : std::vector<std::pair<std::string, std::string>>{
           {"\n---\n{kind: PersistentVolume, metadata: {name: v}, spec: {storageClassName: s}}",
            "StorageClass"},
           {storageClass + "kubernetes.io/no-provisioner}", "PersistentVolume"},
           {storageClass + "a.io}\n---\n{kind: CSIDriver, metadata: {name: a.io}, spec: "
                           "{storageCapacity: true}}",
            "CSIStorageCapacity"}}) {
    World world = sketchedWorld(
        podWith(mountsData) + "{kind: Node, metadata: {name: n1}}\n---\n" +
        "{kind: PersistentVolumeClaim, metadata: {name: data}, spec: {storageClassName: s}}" +
        objects);
    world.isDump = true;
    EXPECT_THAT(detailsOf(checkOnIdeal(world), Limitation::Kind::DumpLacksKinds),
                ElementsAre(kind));
  }
}

TEST(Volumes, ADeviceTaintRuleBlocksTheVerdict) {
  World world = sketchedWorld(podWith(wantsGpu) + gpuTemplate(""));
  world.skippedKinds.emplace_back("DeviceTaintRule");
  EXPECT_EQ(checkOnIdeal(world).verdict, Verdict::Inconclusive);
}

/// Two pods compete for a slot, which a plugin reserves in memory and then writes.
World worldWithSlot(const std::string& moreEvents) {
  return parseWorld(parseDocuments("world", R"yaml(
apiVersion: schedcheck/v1
kind: World
name: slot
bound: 1
faults: []
plugins:
  - apiVersion: schedcheck/v1
    kind: Plugin
    name: Slots
    kinds: {Slot: {apiVersion: example.com/v1, collection: slots, fields: {spec: {holder: string}}}}
    copies: {taken: {of: Slot, source: plugin}}
    functions:
      slotOf(n): slots.named(n.metadata.name)
    filter:
      - reject: >
          taken.named(node.metadata.name) != null ||
          !(slotOf(node).spec.holder in ['', pod.metadata.name])
    preBind: [{reject: podIsGone, code: Error}]
    effects:
      reserve: [{assume: slotOf(node), in: taken}]
      postBind:
        - {write: slotOf(node), set: {spec: {holder: pod.metadata.name}}}
      unreserve: [{restore: slotOf(node), in: taken}]
    events: [{resource: Slot, actions: [Update]}, )yaml" +
                                                moreEvents + R"yaml(]
objects:
  - {kind: Node, metadata: {name: n1}, status: {allocatable: {pods: 9}}}
  - {apiVersion: example.com/v1, kind: Slot, metadata: {name: n1}}
  - {kind: Pod, metadata: {name: e}}
  - {kind: Pod, metadata: {name: p}}
changes: [{delete: Pod/e}]
)yaml"));
}

TEST(Effects, AnUnreserveThatNoRegisteredEventFollowsLosesAWakeup) {
  const auto lostWakeups = [](const World& world) {
    CheckOptions options = optionsFor(Release::named(idealRelease));
    options.lag = 0;
    options.properties = only(Property::NoLostWakeup);
    return kindsOf(check(world, options).findings);
  };
  EXPECT_THAT(lostWakeups(worldWithSlot("")),
              Contains(testing::StartsWith("no-lost-wakeup/Slots")));
  EXPECT_THAT(lostWakeups(worldWithSlot("{resource: Pod, actions: [Delete]}")), IsEmpty());
}

}  // namespace
}  // namespace schedcheck
