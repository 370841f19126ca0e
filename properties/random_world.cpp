// This is swarm testing (Groce and others, 2012): each world uses only a random few of the traits
// below, so that one plugin's rejection is not always hidden behind another's. Names, labels and
// amounts come from very short lists, so that the objects of a world affect each other.
#include "properties/random_world.hpp"

#include <fmt/format.h>
#include <rapidcheck.h>

#include <bitset>
#include <mutex>
#include <vector>

#include "model/data/document.hpp"
#include "model/data/json.hpp"

namespace schedcheck {
namespace {

using Texts = std::vector<std::string>;

enum Trait : std::uint8_t {
  Cpu,
  Priorities,
  Taints,
  Cordons,
  NodeSelectors,
  Pins,
  Ports,
  Affinity,
  AntiAffinity,
  Spread,
  Gates,
  Namespaces,
  Arguments,
  Volumes,
  Recreation,
  Quota,
  Approval,
  TraitCount,
};

int below(int bound) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, bound));
}

bool oneIn(int chances) {
  return below(chances) == 0;
}

std::string anyOf(const Texts& texts) {
  return texts[static_cast<std::size_t>(below(static_cast<int>(texts.size())))];
}

/// A mapping or a list in YAML's flow style, of the parts that are not empty.
std::string flow(Texts parts, const char* brackets = "{}") {
  std::erase(parts, "");
  return brackets[0] + join(parts) + brackets[1];
}

std::string when(bool condition, const std::string& text) {
  return condition ? text : "";
}

/// The first plugin of a shipped world, as JSON.
std::string pluginOf(const std::string& world) {
  return compactJson(
      embeddedDocument("corpus/worlds/" + world + ".yaml")["plugins"].list().front().value());
}

// C++ fixes the order of evaluation in a braced list, but not among a function's arguments. No call
// may therefore take two random arguments, or a seed's world would depend on the compiler.
class WorldWriter {
 public:
  explicit WorldWriter(int size)
      : nodes_(1 + below(2) + (size * 18 / largestWorldSize)),
        pods_(2 + below(3) + (size * 46 / largestWorldSize)) {
    if (size == largestWorldSize) std::tie(nodes_, pods_) = std::pair(20, 50);
    for (int count = 1 + below(3) + (size / 20); count > 0; --count)
      traits_.set(static_cast<std::size_t>(below(TraitCount)));
    // Most queueing needs a shortage of CPU, and preemption needs priorities, so both are frequent.
    if (oneIn(3)) traits_.set(Cpu);
    if (oneIn(3)) traits_.set(Priorities);
    // Affinity, anti-affinity and topology spread have the most intricate queueing hints.
    if (oneIn(3)) traits_.set(Affinity + static_cast<std::size_t>(below(3)));
  }

  std::string run() {
    for (int i = 0; i < nodes_; ++i) addNode(fmt::format("n{}", i), i > 0 && oneIn(3));
    for (int i = 0; i < pods_; ++i) addPod(fmt::format("p{}", i), i == 0 || oneIn(2));
    if (has(Namespaces)) addNamespaces();
    if (has(Volumes)) addClaims();
    if (has(Quota)) addQuota();
    if (has(Priorities) && oneIn(3)) {
      objects_.push_back(
          "{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: b}, spec: "
          "{selector: " +
          selector() + "}}");
    }
    static const std::string quota = pluginOf("quota");
    static const std::string approval = pluginOf("permit");
    return flow({"apiVersion: schedcheck/v1, kind: World, name: random", config(),
                 "plugins: " + flow({when(has(Quota), quota), when(has(Approval), approval)}, "[]"),
                 "objects: " + flow(objects_, "[]"), "changes: " + flow(changes_, "[]")});
  }

 private:
  bool has(Trait trait) const { return traits_[trait]; }
  /// Decides whether one object uses a trait of the world. Half of all objects do, and three
  /// quarters of the pending pods, because a pending pod that fits at once tests little.
  bool uses(Trait trait, bool pending = false) const {
    return has(trait) && (oneIn(2) || (pending && oneIn(2)));
  }
  bool readsPodLabels() const { return has(Affinity) || has(AntiAffinity) || has(Spread); }
  bool readsNodeLabels() const { return readsPodLabels() || has(NodeSelectors) || has(Arguments); }
  std::string anyNode() const { return fmt::format("n{}", below(nodes_)); }

  /// Adds the change to the world with a probability of one half.
  void maybe(const std::string& change) {
    if (oneIn(2)) changes_.push_back(change);
  }

  void patch(const std::string& target, const std::string& merge) {
    maybe("{patch: " + target + ", merge: {" + merge + "}}");
  }
  void relabel(const std::string& target, const std::string& label) {
    patch(target, "metadata: {labels: {" + label + "}}");
  }

  static std::string taint() {
    return flow({"key: " + anyOf({"a", "b"}),
                 "effect: " + anyOf({"NoSchedule", "NoSchedule", "NoExecute"})});
  }
  static std::string toleration() {
    return anyOf({"{key: a, operator: Exists}", "{key: b, operator: Exists}",
                  "{key: node.kubernetes.io/unschedulable, operator: Exists}"});
  }
  static std::string selector() {
    return anyOf({"{matchLabels: {app: x}}", "{matchLabels: {app: x}}", "{matchLabels: {app: w}}",
                  "{matchExpressions: [{key: app, operator: Exists}]}",
                  "{matchExpressions: [{key: app, operator: NotIn, values: [x]}]}"});
  }
  static std::string topologyKey() { return "topologyKey: " + anyOf({"zone", "host"}); }

  /// A node that is `late` is created by a change, and does not exist at the start.
  void addNode(const std::string& name, bool late) {
    const std::string labels = flow({"host: " + name, when(!oneIn(4), "zone: " + anyOf({"a", "b"})),
                                     when(oneIn(2), "gen: '" + anyOf({"1", "3"}) + "'")});
    const std::string spec = flow({when(uses(Taints), "taints: [" + taint() + "]"),
                                   when(uses(Cordons), "unschedulable: true")});
    const std::string allocatable =
        flow({fmt::format("cpu: {}", 1 + below(3)), "pods: " + anyOf({"1", "2", "4", "4"})});
    const std::string node =
        flow({"kind: Node",
              "metadata: " + flow({"name: " + name, when(readsNodeLabels(), "labels: " + labels)}),
              "spec: " + spec, "status: {allocatable: " + allocatable + "}"});
    (late ? changes_ : objects_).push_back(late ? "{create: " + node + "}" : node);
    const std::string target = "Node/" + name;
    if (oneIn(2)) maybe("{delete: " + target + "}");
    if (oneIn(2)) patch(target, "status: {allocatable: {cpu: 4, pods: 5}}");
    if (has(Taints)) changes_.push_back("{patch: " + target + ", merge: {spec: {taints: null}}}");
    if (has(Taints)) patch(target, "spec: {taints: [" + taint() + "]}");
    if (has(Cordons)) patch(target, "spec: {unschedulable: " + anyOf({"true", "null"}) + "}");
    if (readsNodeLabels()) {
      relabel(target, "zone: " + anyOf({"a", "b", "null"}));
      patch(target, "metadata: {labels: {gen: '" + anyOf({"1", "3"}) + "'}}" +
                        when(oneIn(3), ", status: {allocatable: {pods: 6}}"));
    }
    if (has(Volumes)) addLimits(name);
  }

  void addLimits(const std::string& node) {
    const auto drivers = [](int count) {
      return fmt::format("spec: {{drivers: [{{name: d, allocatable: {{count: {}}}}}]}}", count);
    };
    objects_.push_back("{apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: " + node +
                       "}, " + drivers(below(2)) + "}");
    patch("CSINode/" + node, oneIn(3) ? "spec: {drivers: null}" : drivers(2));
    if (!oneIn(2)) return;
    objects_.push_back(
        "{apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, metadata: {name: " + node +
        "}, spec: {attacher: d, nodeName: " + node + ", source: {persistentVolumeName: c2}}}");
    maybe("{delete: VolumeAttachment/" + node + "}");
  }

  void addClaims() {
    for (const std::string name : {"c0", "c1", "c2"}) {
      objects_.push_back("{kind: PersistentVolume, metadata: {name: " + name +
                         "}, spec: {csi: {driver: d, volumeHandle: " + name + "}}}");
      const std::string claim = "{kind: PersistentVolumeClaim, metadata: {name: " + name +
                                "}, spec: {volumeName: " + name + "}}";
      if (oneIn(3)) {
        changes_.push_back("{create: " + claim + "}");
      } else {
        objects_.push_back(claim);
      }
      if (oneIn(3)) maybe("{delete: PersistentVolume/" + name + "}");
    }
  }

  void addNamespaces() {
    objects_.push_back(
        "{kind: Namespace, metadata: {name: other, labels: {team: " + anyOf({"a", "b"}) + "}}}");
    relabel("Namespace/other", "team: " + anyOf({"a", "b"}));
  }

  void addQuota() {
    const Texts states{"open", "frozen", "closed", "tight", "slow", "broken"};
    objects_.push_back(
        "{kind: Namespace, metadata: {name: default, labels: {quota: " + anyOf(states) + "}}}");
    for (const std::string& state : states) relabel("Namespace/default", "quota: " + state);
  }

  std::string terms() const {
    const auto term = [&] {
      return flow({topologyKey(), "labelSelector: " + selector(),
                   when(uses(Namespaces), anyOf({"namespaces: [other]", "namespaceSelector: {}",
                                                 "namespaceSelector: {matchLabels: {team: a}}"}))});
    };
    return "{requiredDuringSchedulingIgnoredDuringExecution: " +
           flow({term(), when(oneIn(3), term())}, "[]") + "}";
  }

  static std::string nodeTerms(const Texts& terms) {
    return "{requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: " +
           flow(terms, "[]") + "}}";
  }

  std::string nodeAffinity() const {
    const auto pin = [&] {
      return "{matchFields: [{key: metadata.name, operator: In, values: [" + anyNode() + "]}]}";
    };
    if (uses(Pins)) return "nodeAffinity: " + nodeTerms({pin(), when(oneIn(2), pin())});
    if (!uses(NodeSelectors)) return "";
    return "nodeAffinity: " + nodeTerms({"{matchExpressions: [" +
                                         anyOf({"{key: gen, operator: Gt, values: ['2']}",
                                                "{key: zone, operator: NotIn, values: [a]}"}) +
                                         "]}"});
  }

  static std::string constraint(bool selects) {
    return flow({"maxSkew: 1, whenUnsatisfiable: DoNotSchedule", topologyKey(),
                 when(selects, "labelSelector: " + selector()), when(oneIn(4), "minDomains: 2"),
                 when(oneIn(3), "nodeTaintsPolicy: Honor"),
                 when(oneIn(4), "nodeAffinityPolicy: Ignore"),
                 when(selects && oneIn(4), "matchLabelKeys: [rev]")});
  }

  std::string container() const {
    const std::string requests = flow({when(has(Cpu), "cpu: " + anyOf({"1", "1", "2"})),
                                       when(uses(Arguments), "example.com/gpu: 1")});
    return flow({"name: app, image: pause", "resources: {limits: " + requests + "}",
                 when(uses(Ports), "ports: [{containerPort: 80, hostPort: 80}]")});
  }

  void addPod(const std::string& name, bool pending) {
    const std::string ns = uses(Namespaces) ? "other" : "default";
    const std::string target = "Pod/" + ns + "/" + name;
    const std::string tolerations = when(uses(Taints) && oneIn(2), toleration());
    const bool gated = pending && uses(Gates);
    const std::string labels =
        flow({when(readsPodLabels() && !oneIn(4), "app: " + anyOf({"x", "x", "w"})),
              when(uses(Spread), "rev: a"),
              when(pending && uses(Approval),
                   "approval: " + anyOf({"asked", "asked", "held", "denied"}))});
    const std::string affinity =
        flow({nodeAffinity(), when(uses(Affinity, pending), "podAffinity: " + terms()),
              when(uses(AntiAffinity, pending), "podAntiAffinity: " + terms())});
    const std::string spec =
        flow({"containers: [" + container() + "]", when(!pending, "nodeName: " + anyNode()),
              when(has(Priorities), "priority: " + anyOf(pending ? Texts{"0", "1", "2", "2"}
                                                                 : Texts{"0", "0", "1"})),
              when(uses(NodeSelectors, pending), "nodeSelector: {zone: " + anyOf({"a", "b"}) + "}"),
              "tolerations: [" + tolerations + "]", "affinity: " + affinity,
              when(uses(Spread, pending), "topologySpreadConstraints: [" + constraint(true) + "]"),
              when(gated, "schedulingGates: [{name: g}]"),
              when(uses(Volumes), "volumes: [{name: v, persistentVolumeClaim: {claimName: " +
                                      anyOf({"c0", "c1"}) + "}}]")});
    const std::string metadata = flow({"name: " + name, "namespace: " + ns, "labels: " + labels,
                                       when(uses(Recreation), "finalizers: [example.com/keep]")});
    const std::string pod = "{kind: Pod, metadata: " + metadata + ", spec: " + spec + "}";
    const bool late = !pending && oneIn(4);
    (late ? changes_ : objects_).push_back(late ? "{create: " + pod + "}" : pod);

    if (!pending || oneIn(2)) changes_.push_back("{delete: " + target + "}");
    if (oneIn(2)) maybe("{terminate: " + target + "}");
    if (readsPodLabels()) relabel(target, anyOf({"app: x", "app: w", "app: null", "rev: b"}));
    if (!pending) return;
    if (gated)
      changes_.push_back("{patch: " + target + ", merge: {spec: {schedulingGates: null}}}");
    if (oneIn(2)) patch(target, "metadata: {annotations: {note: x}}");
    if (has(Taints) || has(Cordons))
      patch(target, "spec: {tolerations: " + flow({tolerations, toleration()}, "[]") + "}");
    for (const char* answer : {"granted", "denied", "held"}) {
      if (has(Approval)) relabel(target, std::string("approval: ") + answer);
    }
    // A check takes 64 pending pods at most.
    if (has(Recreation) && pods_ < 30) maybe("{create: " + pod + "}");
  }

  std::string config() {
    Texts arguments;
    if (uses(Arguments))
      arguments.emplace_back(
          "{name: NodeResourcesFit, args: {ignoredResources: [example.com/gpu]}}");
    if (uses(Arguments)) {
      arguments.push_back(
          "{name: NodeAffinity, args: {addedAffinity: " +
          nodeTerms({"{matchExpressions: [{key: zone, operator: In, values: [a]}]}"}) + "}}");
    }
    if (uses(Arguments) && has(Spread)) {
      arguments.push_back(
          "{name: PodTopologySpread, args: {defaultingType: List, defaultConstraints: [" +
          constraint(false) + "]}}");
      objects_.emplace_back("{kind: Service, metadata: {name: s}, spec: {selector: {app: x}}}");
      maybe("{delete: Service/s}");
    }
    // Enabling Quota explicitly at PreFilter as well makes it run first there, instead of last.
    const bool quotaFirst = uses(Quota);
    const std::string everywhere = flow(
        {when(quotaFirst, "enabled: [{name: Quota}]"),
         when(
             has(Volumes),
             "disabled: [{name: VolumeBinding}, {name: VolumeRestrictions}, {name: VolumeZone}]")});
    if (arguments.empty() && everywhere == "{}") return "";
    return "config: {profiles: [{pluginConfig: " + flow(arguments, "[]") + ", plugins: " +
           flow({"multiPoint: " + everywhere,
                 when(quotaFirst, "preFilter: {enabled: [{name: Quota}]}")}) +
           "}]}";
  }

  int nodes_;
  int pods_;
  std::bitset<TraitCount> traits_;
  Texts objects_;
  Texts changes_;
};

}  // namespace

std::string randomWorld(std::uint64_t seed, int size) {
  // RapidCheck keeps the running generator in a global variable.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  const rc::Gen<std::string> worlds = rc::gen::exec([size] { return WorldWriter(size).run(); });
  return worlds(rc::Random(seed), size).value();
}

}  // namespace schedcheck
