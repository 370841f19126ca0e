// `check`: explores every run of a world within a bound, and reports the violations. A large input
// is sliced first (check_sliced). Each resulting world is checked by check_world, which searches it
// with growing bounds (check_deepening).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "checker/explore/transition_system.hpp"
#include "checker/findings/verdict.hpp"
#include "model/scenario/world.hpp"

namespace schedcheck {

constexpr int defaultBound = 2;

/// The value of CheckOptions::delays that asks for every interleaving.
constexpr int allDelays = -1;

struct CheckOptions {
  Release release = Release::named(defaultRelease());
  /// The user's plugin files. If there are any, violations that are the release's fault are only
  /// notes.
  std::vector<Document> plugins;
  /// The properties to check. If this is unset, they are the world's, or else the default ones.
  std::optional<PropertySet> properties;
  /// How many changes and faults a run may have. If this is unset, the bound is the world's, or
  /// else defaultBound.
  std::optional<int> bound;
  int lag = defaultLag;
  /// The most delays in a run with several pending pods and all its changes. If it is not set,
  /// there is such a bound only for hosted plugins and for invariants.
  std::optional<int> delays;
  Reductions reductions = Reductions::all();
  Shard shard;
  /// If not empty, the only pods to check, as "name" or "namespace/name". Each is treated as newly
  /// created.
  std::vector<std::string> pods;
  /// Explores the input as it is, without slicing, however large it is.
  bool whole = false;
  /// Whether the faults of the release that any pod meets are only notes (see common_faults.hpp).
  bool excusesCommonFaults = false;
  /// A caller that reports none of the findings can save the time of assessing them.
  bool assessesFindings = true;
  /// Whether the findings keep the fields of the input's objects. check() sets this.
  bool keepsFields = false;
  /// Whether the user's list of known findings has this id for this workload. A finding shows a
  /// workload that is not known if it can.
  std::function<bool(const ViolationId&, const std::string& workload)> isKnown =
      [](const ViolationId& /*id*/, const std::string& /*workload*/) { return false; };
  search::Options search;
};

/// Describes one slice that was explored, for the report.
struct SliceSummary {
  /// The pod that the slice was made for.
  std::string pod;
  /// Whether the pod is an assigned pod that was treated as newly created.
  bool isTreatedAsNew = false;
  /// The pods that no plugin can tell from this one, which were therefore not explored themselves.
  std::vector<std::string> equivalentPods;
  /// How many other pending pods were assigned to nodes beforehand.
  std::size_t assignedBefore = 0;
  /// The mutable nodes and assigned pods: those to which changes were made.
  std::vector<std::string> nodes;
  std::vector<std::string> assignedPods;
  /// How many nodes of the input were frozen in the slice, and how many were left out of it.
  std::size_t frozenNodes = 0;
  std::size_t absentNodes = 0;
  std::size_t changes = 0;
  std::size_t states = 0;
  std::optional<int> completedBound;
};

/// The statistics of a check are those of its search with the largest bound.
struct CheckReport : Report {
  int bound = 0;
  /// The largest bound that was explored completely.
  std::optional<int> completedBound;
  /// If the check is not complete: the most delays with which every run within the bound was tried.
  std::optional<int> completedDelays;
  /// The bound on delays, if there is one (see CheckOptions::delays).
  std::optional<int> delayBound;
  /// The lag bound, if it kept some pod from being popped (see SearchBounds::lag).
  std::optional<int> lagBound;
  /// Whether that bound also counts the updates of objects that plugins write.
  bool lagCountsWrites = false;
  std::vector<std::string> pendingPods;
  std::vector<std::string> changes;
  /// Whether the changes were derived from the plugins, and not listed by the world.
  bool derived = false;
  Shard shard;
  std::vector<std::string> faults;
  /// The slices. The list is empty if the input was explored as one world.
  std::vector<SliceSummary> slices;
  /// Whether the report is about the user's own objects, and so has one finding for each cause.
  bool mergesCauses = false;
  /// If several releases were checked, the verdict on each.
  std::vector<std::pair<std::string, Verdict>> verdicts;

  /// Adds the searches of another report to those of this one. The sum is only as complete as the
  /// less complete of the two.
  void mergeSearches(const CheckReport& other);
};

CheckReport check(World world, const CheckOptions& options);

}  // namespace schedcheck
