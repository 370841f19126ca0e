#include "checker/explore/explore.hpp"

#include <algorithm>
#include <mutex>
#include <ranges>

#include "checker/explore/liveness_search.hpp"
#include "checker/explore/symmetry.hpp"
#include "checker/explore/trace_reconstruction.hpp"
#include "properties/liveness.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

/// What one thread has collected. It is aligned to avoid false sharing.
struct alignas(64) ThreadData {
  explicit ThreadData(const Testbed& testbed) : recorder(testbed) {}

  CoverageRecorder recorder;
  /// The first site of each violation whose id does not depend on the run, for each pod.
  std::vector<ViolationSite> firstSites;
  /// Every site of a violation whose id does depend on the run.
  std::vector<ViolationSite> historySites;
  bool lagBoundReached = false;
  // These buffers are reused from state to state.
  SearchStateCompressor::Decompressed from;
  std::vector<Choice> choices;
  SearchStateCompressor::Buffer bytes{};
};

/// Presents a TransitionSystem to the search engine, and checks each state and transition.
class ExplorationModel final : public search::Model {
 public:
  ExplorationModel(const Testbed& testbed, const TransitionSystem& system, PropertySet wanted,
                   unsigned threads)
      : testbed_(testbed), system_(system), wanted_(wanted) {
    for (unsigned i = 0; i < threads; ++i) threads_.emplace_back(testbed);
  }

  std::string initial() const override { return system_.compressor().compress(system_.initial()); }

  void expand(search::StateId id, std::string_view state, unsigned thread,
              search::Successors& successors) override {
    ThreadData& local = threads_[thread];
    system_.compressor().decompress(state, local.from);
    const SearchState& searchState = local.from.value;
    local.recorder.noteState(searchState.state, system_.mayChange(searchState));
    Observations seen;
    const Monitor& monitor = testbed_.monitor;
    monitor.checkInvariants(searchState.state, seen);
    if (id == 0)
      monitor.checkUnschedulablePods(searchState.state, searchState.permitTimedOutEarly, seen);
    const Oracle::Pods schedulablePods = system_.schedulablePods(searchState.state);
    if (!schedulablePods.empty()) checkDeadEnd(searchState.state, schedulablePods.front(), seen);
    note(local, seen, id, std::nullopt);

    local.lagBoundReached |= !system_.enabled(searchState, local.choices);
    for (std::uint32_t i = 0; i < local.choices.size(); ++i) {
      SearchState next = system_.next(searchState, local.choices[i], seen);
      if (!local.choices[i].input.step) local.recorder.noteWrite(searchState.state, next.state.api);
      // Runs with different violation ids can end in the same state, so lost wake-ups are checked
      // on each transition into a state, and not once for the state.
      monitor.checkUnschedulablePods(next.state, next.permitTimedOutEarly, seen);
      note(local, seen, id, i);
      if (const Symmetry* symmetry = system_.symmetry())
        symmetry->apply(symmetry->canonicalPermutation(next), next);
      successors.add(system_.compressor().compress(next, local.from, local.bytes),
                     !schedulablePods.empty() && local.choices[i].mayRepeat());
    }
  }

  const std::vector<ThreadData>& threads() const { return threads_; }

 private:
  /// A run that cannot continue stays in its last state for ever. If a pod is schedulable there, it
  /// starves, and the graph has no cycle by which to find that.
  void checkDeadEnd(const State& state, RevisionId pod, Observations& seen) const {
    seen.exercise(Property::EventuallyScheduled);
    if (state.queue.entries.empty() && testbed_.scheduler.isQuiescent(state) &&
        !hasTerminatingVictim(testbed_.revisions, state))
      seen.violate(starvation(testbed_.revisions, state, pod, false));
  }

  /// Moves the violations from `seen` to the thread's lists. A thread meets states in the order of
  /// their ids, so the first site that it finds of a violation has the shortest trace.
  void note(ThreadData& local, Observations& seen, search::StateId id,
            std::optional<std::uint32_t> action) const {
    local.recorder.note(seen);
    for (const Violation& violation : seen.violations) {
      if ((wanted_ & only(violation.property)) == 0) continue;
      const auto isSame = [&](const ViolationSite& other) {
        return violation.isLike(other.violation) &&
               testbed_.revisions[violation.pod].objectId ==
                   testbed_.revisions[other.violation.pod].objectId;
      };
      if (dependsOnHistory(violation.property)) {
        local.historySites.push_back({id, action, violation});
      } else if (std::ranges::none_of(local.firstSites, isSame)) {
        local.firstSites.push_back({id, action, violation});
      }
    }
    seen.violations.clear();
  }

  const Testbed& testbed_;
  const TransitionSystem& system_;
  PropertySet wanted_;
  std::vector<ThreadData> threads_;
};
}  // namespace

Exploration explore(const Testbed& testbed, const TransitionSystem& system, PropertySet wanted,
                    const search::Options& options) {
  ExplorationModel model(testbed, system, wanted, options.threads);
  search::StateStore store;
  Exploration result;
  search::Graph edges;
  result.statistics = search::explore(model, store, options, &edges);

  std::vector<ViolationSite> sites;
  for (const ThreadData& local : model.threads()) {
    result.coverage.merge(local.recorder.coverage());
    result.lagBoundReached |= local.lagBoundReached;
    std::ranges::copy(local.firstSites, std::back_inserter(sites));
    std::ranges::copy(local.historySites, std::back_inserter(sites));
  }
  // Even if a limit has stopped the search, analysing the explored part gets a little more time.
  search::Options later = options;
  later.limits = options.limits.withAtLeast(std::chrono::seconds(1));
  search::Stop& stop = result.statistics.stop;
  if (stop == search::Stop::MemoryLimit) edges = {};
  std::ranges::move(findLassos(testbed, system, store, edges, later, stop),
                    std::back_inserter(sites));

  // The sites are classified in parallel. The earliest site of each id and workload is kept, so
  // that the result does not depend on the threads.
  std::ranges::stable_sort(
      sites, {}, [](const ViolationSite& one) { return std::pair(one.state, one.action); });
  later.limits = later.limits.withAtLeast(std::chrono::seconds(1));
  std::mutex mutex;
  std::map<ViolationId, std::map<std::string, std::size_t>> firsts;
  search::forEachInParallel(sites.size(), options.threads, [&](std::size_t i) {
    if (later.limits.isExpired()) return;
    const ViolationId violationId =
        classify(testbed, traceTo(system, store, sites[i]), sites[i].violation);
    const std::scoped_lock lock(mutex);
    const std::string workload = workloadOf(testbed.revisions.find(sites[i].violation.pod));
    std::size_t& first = firsts[violationId].try_emplace(workload, i).first->second;
    first = std::min(first, i);
  });
  if (later.limits.isExpired()) stop = search::Stop::TimeLimit;
  for (const auto& [violationId, workloads] : firsts) {
    const std::size_t shortest = std::ranges::min(std::views::values(workloads));
    for (const auto& [workload, i] : workloads) {
      const Counterexample& counterexample = result.byWorkload[violationId][workload] = {
          traceTo(system, store, sites[i]), sites[i].violation};
      if (i == shortest) result.counterexamples[violationId] = counterexample;
    }
  }
  return result;
}

}  // namespace schedcheck
