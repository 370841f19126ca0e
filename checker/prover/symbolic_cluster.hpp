// Every cluster within the bounds, with one pending pod, before and after one change of one kind.
// The objects of a kind are interchangeable, so the change always hits the first.
#pragma once

#include "checker/prover/symbolic_object.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck::prover {

struct ChangeKind {
  enum class Verb : std::uint8_t { None, Add, Delete, Update, Terminate, Renominate, Nominate };
  /// Which pod, for the kind Pod.
  enum class Role : std::uint8_t { Placed, Own, Nominee };

  Verb verb = Verb::None;
  Kind kind{};
  Role role = Role::Placed;

  /// "Node deleted"
  std::string text() const;
};

/// All that can happen to objects of the kind.
std::vector<ChangeKind> changesOf(Kind kind, const Bounds& bounds);

/// What a Scene is made from.
struct Script {
  ChangeKind change;
  Release release;
  Bounds bounds;
  LiteralKeys literalKeys;
  /// The custom kinds, with the fields that the plugin knows.
  std::vector<KindInfo> declared;
  Symbol scheduler;
  /// The pod may wait at PreEnqueue, and so still have scheduling gates.
  bool mayBeGated = false;
  /// The collections that get more than the bounds give them.
  Rooms rooms = {};
};

enum class Moment : std::uint8_t {
  /// Before the change, and before the first node had joined.
  Earlier,
  Before,
  After,
  /// Whichever of the two SymbolicCluster::isAfter says.
  Either,
};

/// How the framework alters a snapshot before it asks about one node.
enum class Alteration : std::uint8_t {
  None = 0,
  WithNominees = 1,
  WithoutVictims = 2,
  Both = 3,
  /// As PreFilter or preCheck see it, these two concern all nodes.
  WithAllNominees = 4,
  WithoutAnyVictim = 5,
};

class SymbolicCluster {
 public:
  SymbolicCluster(Script script, const search::Limits& limits);

  const Script& script() const { return script_; }
  const ChangeKind& change() const { return script_.change; }

  const Formula& isAfter() const { return isAfter_; }
  Sym pod(Moment moment) const;
  /// For Pod, the placed ones, whether their nodes exist or not.
  std::vector<Item> objects(Moment moment, Kind kind);
  std::vector<Item> nominees(Moment moment) const;
  std::size_t nodeCount() const { return slots_.at(Kind::Node).size(); }
  Item node(Moment moment, std::size_t index) { return objects(moment, Kind::Node).at(index); }
  /// Nodes and pods are always among them.
  std::set<Kind> kindsRead() const;

  /// The object that the change is about; null where it does not exist.
  const Sym& before() const { return before_; }
  const Sym& after() const { return after_; }

  const View& view(Moment moment, Alteration alteration = Alteration::None, std::size_t node = 0);
  /// The node has a pod of lower priority.
  Formula hasVictim(Moment moment, std::size_t node);

  // Declared first, they outlive every formula.
  SmtContext theory;
  Values values;
  Unknowns unknowns;

 private:
  const KindInfo& kindInfo(Kind kind) const;
  const std::vector<Item>& slots(Kind kind);
  Item makeObject(Kind kind, const std::string& stem, bool forCertain, Presets presets = {});
  Term multiplicity(const Room& room, bool isSingledOut, const std::string& stem);
  Presets droppedFields(Kind kind) const;
  Presets pendingPod() const;
  std::vector<Update> updates() const;
  void applyChange();
  /// The object that the change is about.
  Item subjectAt(Moment moment) const;
  bool affects(Kind kind) const;
  Sym listFor(Moment moment, Kind kind);
  Formula isOn(const Sym& pod, const Sym& node);
  Formula hasNode(Moment moment, const Sym& pod);
  Formula isVictim(const Sym& other);

  Script script_;
  std::map<Kind, std::vector<Item>> slots_;
  /// By kind, all that has been made: the slots and, of pods, the pending ones too.
  std::map<Kind, std::vector<Item>> made_;
  std::vector<Item> nominees_;
  std::map<Sym, Formula> chosen_;
  Sym pod_;
  Formula isAfter_;
  Sym either_;
  Sym before_ = null();
  Sym after_ = null();
  std::map<std::pair<Moment, Kind>, Sym> lists_;
  std::map<std::tuple<Moment, Alteration, std::size_t>, View> views_;
};

Text nameOf(const Sym& object);
Text namespaceOf(const Sym& object);

}  // namespace schedcheck::prover
