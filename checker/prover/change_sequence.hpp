// A concrete cluster followed by a fixed number of symbolic steps, unrolled as in bounded model
// checking. In each step the solver chooses one write: it creates, updates or deletes one object.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "checker/prover/change_synthesis.hpp"
#include "checker/prover/symbolic_object.hpp"

namespace schedcheck::prover {

/// One object in one state of the cluster.
struct ObjectState {
  /// For an object that a step creates, only the kind is set.
  ObjectKey name;
  Formula present = true;
  SymbolicPtr value = null();
  /// The object in the input, or null if a step creates it.
  const Object* original = nullptr;

  bool isPending() const { return original != nullptr && original->isPending(); }
};
using ClusterState = std::vector<ObjectState>;

/// A write to one object that the solver may choose for one step.
struct CandidateWrite {
  /// The index of the object in a ClusterState.
  std::size_t index;
  Formula happens;
  Formula deletes;
  bool creates;
  /// Owns the variables for the written object.
  SymbolicObjects* symbolicObjects;
};

class ChangeSequence {
 public:
  /// In each of the steps, exactly one of the targets is written. `keys` are the literal map keys.
  ChangeSequence(const SynthesisQuery& question, const std::vector<ObjectKey>& targets,
                 int numSteps, const Bounds& bounds, const LiteralKeys& keys,
                 const search::Limits& limits);

  /// Freezes the written objects. Call it after building the goal, and before solving.
  void freeze();
  /// A formula for each kind of last step. Steps are of one kind if they write the same kind of
  /// object with the same verb, and change the same single field.
  std::map<std::string, Formula> lastSteps() const;
  /// The writes that the model chooses. The result is empty if some step has none, which can happen
  /// if the solver lost assertions when it was stopped.
  std::optional<WriteSequence> writesIn(const z3::model& model);

  // The context is the first member, so that it outlives every formula.
  SmtContext smt;
  ValueContext values;
  /// The state before each step, and the state after the last. An object has the same index in all.
  std::vector<ClusterState> states;
  /// What expressions read in each state.
  std::vector<View> views;
  /// The candidate writes of each step.
  std::vector<std::vector<CandidateWrite>> steps;

 private:
  void addStep(const std::vector<ObjectKey>& targets, bool isOnlyStep,
               const std::function<SymbolicObjects*()>& newVariables);
  /// Some object of the kind that is present in the state has `text` as its name.
  Formula isNameOfSome(const SymbolicString& text, Kind kind, const ClusterState& state);
  SymbolicPtr newObject(Kind itsKind, const ClusterState& state, SymbolicObjects& symbolicObjects);
  View viewOf(const ClusterState& state);

  const SynthesisQuery& question_;
  std::deque<SymbolicObjects> symbolicObjects_;
};

}  // namespace schedcheck::prover
