// The queries about one plugin and one kind of change, and their results. Tasks are independent, so
// they run in parallel.
//
// A task is solved in rounds. The first uses a small cluster, which finds most violations cheaply
// and gives small counterexamples. The round with the full bounds is then left mostly with
// unsatisfiable queries. If the small-model bound of the plugin exceeds the bounds, two more such
// rounds follow in larger clusters.
#pragma once

#include <functional>
#include <tuple>

#include "checker/findings/finding.hpp"
#include "checker/prover/obligations.hpp"

namespace schedcheck::prover {

/// Receives each query that a proof depends on, as a name and an SMT-LIB script.
using QuerySink = std::function<void(const std::string& name, const std::string& query)>;

/// The violations of an obligation are grouped into classes, and each class gets one finding.
struct ViolationClass {
  /// The rule that had rejected the pod.
  Symbol rule;
  /// The paths of the mutable fields that change.
  std::set<std::string> changedFields;

  bool operator<(const ViolationClass& other) const {
    return std::tie(rule, changedFields) < std::tie(other.rule, other.changedFields);
  }
};

struct ProofTask {
  struct Obligation {
    /// True if the premise is satisfiable, so that the obligation is not vacuous.
    bool arises = false;
    /// The classes of violation that have been reported.
    std::set<ViolationClass> reported = {};
    /// The classes for which no scenario was found yet. A later round tries them again.
    std::set<ViolationClass> deferred = {};
    bool isMet = false;
  };

  ClusterSpec spec;
  /// The state of each obligation, by name.
  std::map<std::string, Obligation> obligations = {};
  std::vector<Finding> findings = {};
  /// True if the plugin has a finding, from this task or from another.
  bool isRefuted = false;
  /// One limitation for each violation that the solver found and no scenario reproduces.
  std::set<Limitation> unreproduced = {};
  /// For each obligation that is left open, by name, the reason why.
  std::map<std::string, Limitation> unsettled = {};

  /// Whether the work that only a proof needs can be skipped, because the plugin is refuted.
  bool stopsEarly(const ProofSubject& subject) const { return isRefuted && !subject.isExhaustive; }
  /// The indices of the registrations without which a wake-up is, or may be, lost.
  std::set<std::size_t> neededRegistrations = {};
  /// True if the change can turn an Error into a feasible node without requeueing the pod.
  bool recoversSilently = false;
  /// The rules that can apply, or for which the solver could not tell.
  std::set<Symbol> reachableRules = {};
  /// The thresholds in the cluster of the latest full round.
  Thresholds thresholds = {};
  std::vector<WakeupGap> gaps = {};
  std::optional<Scenario> needless = {};
  bool dependsOnOrder = false;
  bool hasLookedForWaste = false;
  std::size_t queries = 0;
};

/// Looks for violations in a cluster of the given size, with a resource limit on every query. This
/// round can refute the plugin, but cannot prove it.
void solveSmall(ProofTask& task, const Bounds& bounds, const Capacities& capacities,
                const ProofSubject& subject, const search::Limits& limits);
/// Decides the obligations within the task's own bounds, raised by `capacities`.
void solveFull(ProofTask& task, const Capacities& capacities, const ProofSubject& subject,
               const search::Limits& limits, const QuerySink& sink);

/// The bounds for `solveSmall`, which never exceed `bounds`.
Bounds smallBounds(const Bounds& bounds, bool withLongLists = false);

}  // namespace schedcheck::prover
