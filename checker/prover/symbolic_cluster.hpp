// A symbolic cluster stands for every cluster within the bounds, with one pending pod, before and
// after one change of a given kind. Objects of the same kind are symmetric, so the change always
// affects the first.
#pragma once

#include "checker/prover/symbolic_object.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck::prover {

/// What a change does. Renominate moves the nomination of a pod to another node or ends it, and
/// Nominate gives a nomination to a pod that had none.
enum class Verb : std::uint8_t { None, Add, Delete, Update, Terminate, Renominate, Nominate };

/// Which pod a change affects: an assigned pod, the pod that is being scheduled, or another pending
/// pod that is nominated to a node. A change to any other kind has the role Assigned.
enum class Role : std::uint8_t { Assigned, Own, Nominated };

struct ChangeKind {
  Verb verb = Verb::None;
  Kind kind{};
  Role role = Role::Assigned;

  /// The name of the obligation in a report, such as "Node deleted".
  std::string text() const;
};

/// All the kinds of change that can happen to objects of the kind.
std::vector<ChangeKind> changesOf(Kind kind, const Bounds& bounds);

/// The parameters of a SymbolicCluster.
struct ClusterSpec {
  ChangeKind change;
  Release release = Release::named(defaultRelease());
  Bounds bounds;
  LiteralKeys literalKeys;
  /// The custom kinds, with the fields that the plugin declares.
  std::vector<KindInfo> declared;
  /// The `schedulerName` of the pending pods.
  Symbol scheduler;
  /// True if the plugin runs at PreEnqueue, so that a pod which it rejects may still have
  /// scheduling gates.
  bool mayBeGated = false;
  /// True if the plugin cannot tell which parts of a pod its requests come from.
  bool readsOnlyTotalRequests = false;
  /// The collections that are larger than the bounds say, or that have multiplicities.
  Capacities capacities = {};
};

/// A point in time, relative to the change.
enum class Phase : std::uint8_t {
  /// Before the change, and also before the first node was added.
  BeforeFirstNode,
  Before,
  After,
  /// Before or After, depending on the variable SymbolicCluster::isAfter. SAT sweeping uses this.
  Either,
};

/// The modified snapshots on which the framework runs plugins. The variants that modify one node
/// come before those that modify all nodes, and `view` relies on that order.
enum class SnapshotVariant : std::uint8_t {
  None,
  /// The pods that are nominated to one node are added to it.
  WithNominatedPods,
  /// The victims of a preemption on one node are removed.
  WithoutVictims,
  WithNominatedWithoutVictims,
  /// The nominated pods are added on all nodes, for a second run of PreFilter.
  WithAllNominatedPods,
  /// The victims are removed on all nodes, for preCheck.
  WithoutAnyVictim,
};

class SymbolicCluster {
 public:
  SymbolicCluster(ClusterSpec spec, const search::Limits& limits);

  const ClusterSpec& spec() const { return spec_; }
  const ChangeKind& change() const { return spec_.change; }

  const Formula& isAfter() const { return isAfter_; }
  /// The pod that is being scheduled.
  SymbolicPtr pod(Phase phase) const;
  /// The objects of a kind. For Pod these are the assigned pods, whether their nodes exist or not.
  std::vector<Item> objects(Phase phase, Kind kind);
  std::vector<Item> nominatedPods(Phase phase) const;
  std::size_t nodeCount() const { return slots_.at(Kind::Node).size(); }
  Item node(Phase phase, std::size_t index) { return objects(phase, Kind::Node).at(index); }
  /// The kinds that expressions have read. Node and Pod are always among them.
  std::set<Kind> kindsRead() const;

  /// The changed object before and after the change. It is `null()` where it does not exist.
  const SymbolicPtr& before() const { return before_; }
  const SymbolicPtr& after() const { return after_; }

  /// What expressions read in this phase. `node` is the index of the node that the variant
  /// modifies, if it modifies only one.
  const View& view(Phase phase, SnapshotVariant variant = SnapshotVariant::None,
                   std::size_t node = 0);
  /// The node has a pod that a preemption would remove.
  Formula hasVictim(Phase phase, std::size_t node);

  // The context is the first member, so that it outlives every formula.
  SmtContext smt;
  ValueContext values;
  SymbolicObjects symbolicObjects;

 private:
  const KindInfo& kindInfo(Kind kind) const;
  /// The objects of a kind, without the effect of the change. They are created on the first call.
  const std::vector<Item>& slots(Kind kind);
  Item makeObject(Kind kind, const std::string& stem, bool isAlwaysPresent, Presets presets = {});
  Term multiplicity(const Capacity& capacity, bool isSingledOut, const std::string& stem);
  /// Presets that make absent the fields which the release's API server drops.
  Presets droppedFields(Kind kind) const;
  Presets pendingPod() const;
  Presets unchangedPod() const;
  std::vector<AllowedUpdate> updates() const;
  void applyChange();
  Item changedObject(Phase phase) const;
  /// True if the change is to the first of the `slots` of this kind.
  bool affects(Kind kind) const;
  SymbolicPtr listFor(Phase phase, Kind kind);
  Formula isOn(const SymbolicPtr& pod, const SymbolicPtr& node);
  Formula hasNode(Phase phase, const SymbolicPtr& pod);
  Formula isVictim(const SymbolicPtr& other);

  ClusterSpec spec_;
  std::map<Kind, std::vector<Item>> slots_;
  /// All the objects that have been created, by kind. Unlike `slots_`, it includes the pending
  /// pods.
  std::map<Kind, std::vector<Item>> created_;
  std::vector<Item> nominatedPods_;
  /// For each assigned pod, whether a preemption removes it if its priority is low enough.
  std::map<SymbolicPtr, Formula> isEvicted_;
  SymbolicPtr pod_;
  Formula isAfter_;
  /// The changed object in Phase::Either.
  SymbolicPtr either_;
  SymbolicPtr before_ = null();
  SymbolicPtr after_ = null();
  std::map<std::pair<Phase, Kind>, SymbolicPtr> lists_;
  std::map<std::tuple<Phase, SnapshotVariant, std::size_t>, View> views_;
};

}  // namespace schedcheck::prover
