#include "checker/explore/explore.hpp"

#include <algorithm>
#include <utility>

#include "checker/explore/liveness_search.hpp"
#include "checker/explore/real_runs.hpp"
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
  /// The first sites of each violation whose id does not depend on the run, for each pod.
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
    if (id == 0) {
      monitor.checkUnschedulablePods(searchState.state, searchState.permitTimedOutEarly, seen);
      monitor.checkUserInvariants(nullptr, searchState.state, true, seen);
    }
    const Oracle::Pods schedulablePods = system_.schedulablePods(searchState.state);
    if (!schedulablePods.empty()) checkDeadEnd(searchState.state, schedulablePods.front(), seen);
    note(local, seen, id, std::nullopt);

    const bool mayStarve =
        (!schedulablePods.empty() || system_.bounds().invariantLoops) &&
        (pluginsCreate_ || mayRecur(testbed_.revisions, searchState.state,
                                    system_.environment().facts().actedOn != 0)) &&
        (!schedulablePods.empty() || system_.unmetInvariants(searchState.state).all != 0);
    local.lagBoundReached |= !system_.enabled(searchState, local.choices);
    for (std::uint32_t i = 0; i < local.choices.size(); ++i) {
      SearchState next = system_.next(searchState, local.choices[i], seen);
      if (const Input& input = local.choices[i].input; !input.step)
        local.recorder.noteWrite(searchState.state, input.write);
      // Runs with different violation ids can end in the same state, so lost wake-ups are checked
      // on each transition into a state, and not once for the state.
      monitor.checkUnschedulablePods(next.state, next.permitTimedOutEarly, seen);
      note(local, seen, id, i);
      if (const Symmetry* symmetry = system_.symmetry())
        symmetry->apply(symmetry->canonicalPermutation(next), next);
      successors.add(system_.compressor().compress(next, local.from, local.bytes),
                     mayStarve && local.choices[i].mayRepeat());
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
      } else if (std::cmp_less(std::ranges::count_if(local.firstSites, isSame),
                               sitesPerViolation)) {
        local.firstSites.push_back({id, action, violation});
      }
    }
    seen.violations.clear();
  }

  const Testbed& testbed_;
  const TransitionSystem& system_;
  PropertySet wanted_;
  /// Whether plugins create objects, so that even additions and deletions can come for ever.
  bool pluginsCreate_ =
      std::ranges::any_of(testbed_.scheduler.setup().hosts,
                          [](const PluginHost* host) { return !host->traits().creates.empty(); });
  std::vector<ThreadData> threads_;
};

/// The first sites of the violations that have one id and affect one workload.
struct SiteGroup {
  ViolationId id;
  std::string workload;
  std::vector<ViolationSite> sites;
};

/// Classifies the sites in parallel. The groups are in the order of their first sites, so that the
/// result does not depend on the threads.
std::vector<SiteGroup> groupSites(const Testbed& testbed, const TransitionSystem& system,
                                  const search::StateStore& store, std::vector<ViolationSite> sites,
                                  const search::Options& options) {
  std::ranges::stable_sort(
      sites, {}, [](const ViolationSite& one) { return std::pair(one.state, one.action); });
  std::vector<std::optional<ViolationId>> ids(sites.size());
  search::forEachInParallel(sites.size(), options.threads, [&](std::size_t first) {
    const search::StateId state = sites[first].state;
    if (options.limits.isExpired() || (first > 0 && sites[first - 1].state == state)) return;
    std::optional<TraceBuilder> builder;
    for (std::size_t i = first; i < sites.size() && sites[i].state == state; ++i) {
      const Violation& violation = sites[i].violation;
      if (!dependsOnHistory(violation.property)) {
        ids[i] = classify(testbed, {}, violation);
        continue;
      }
      if (!builder) builder.emplace(testbed, system, store, state);
      ids[i] = classify(testbed, builder->traceTo(sites[i]), violation);
    }
  });
  std::vector<SiteGroup> groups;
  std::map<std::pair<ViolationId, std::string>, std::size_t> positions;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    if (!ids[i]) continue;
    const std::string workload = workloadOf(testbed.revisions.find(sites[i].violation.pod));
    const auto [position, isNew] = positions.try_emplace({*ids[i], workload}, groups.size());
    if (isNew) groups.push_back({*ids[i], workload, {}});
    std::vector<ViolationSite>& some = groups[position->second].sites;
    if (some.size() < sitesPerViolation) some.push_back(std::move(sites[i]));
  }
  return groups;
}

/// The ids and workloads of the violations that only runs with overtaking notifications have shown.
using Unconfirmed = std::set<std::pair<ViolationId, std::string>>;

Exploration searchOnce(const Testbed& testbed, const TransitionSystem& system, PropertySet wanted,
                       const search::Options& options, Unconfirmed& unconfirmed) {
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

  const auto& invariants = testbed.scheduler.setup().invariants;
  // An invariant that is false in a loop has been exercised, even if no state is idle.
  for (const ViolationSite& site : sites) {
    if (site.violation.property != Property::Invariant || site.loop.empty()) continue;
    const auto broken =
        std::ranges::find(invariants, Symbol(site.violation.clause), &Invariant::name);
    result.coverage.premises |= std::uint64_t{1} << (broken - invariants.begin());
    result.coverage.exercised |= only(Property::Invariant);
  }

  later.limits = later.limits.withAtLeast(std::chrono::seconds(1));
  const auto groups = groupSites(testbed, system, store, std::move(sites), later);
  std::vector<std::optional<Counterexample>> found(groups.size());
  search::forEachInParallel(groups.size(), options.threads, [&](std::size_t i) {
    for (const ViolationSite& site : groups[i].sites) {
      found[i] = {TraceBuilder(testbed, system, store, site.state).traceTo(site), site.violation};
      if (system.ordersPerObject()) found[i] = realRunOf(testbed, system, *found[i], groups[i].id);
      if (found[i]) return;
    }
  });
  if (later.limits.isExpired()) stop = search::Stop::TimeLimit;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (found[i]) {
      result.add(groups[i].id, groups[i].workload, *found[i]);
    } else {
      unconfirmed.emplace(groups[i].id, groups[i].workload);
    }
  }
  return result;
}

/// Starts from the assumption that no plugin rejects, and starts again whenever one does. A run is
/// real up to its first unexpected rejection, so the last search has exactly the plugins that can.
Exploration searchLearningRejectors(const Testbed& testbed, const TransitionSystem& system,
                                    PropertySet wanted, const search::Options& options,
                                    Unconfirmed& unconfirmed) {
  for (PluginSet rejectors = 0;;) {
    try {
      return searchOnce(testbed, system.assuming(rejectors), wanted, options, unconfirmed);
    } catch (const UnexpectedRejectors& unexpected) {
      rejectors |= unexpected.plugins;
    }
  }
}

}  // namespace

void Exploration::add(const ViolationId& violationId, const std::string& workload,
                      const Counterexample& counterexample) {
  counterexamples.try_emplace(violationId, counterexample);
  byWorkload[violationId].try_emplace(workload, counterexample);
}

void Exploration::merge(Exploration other) {
  counterexamples.merge(other.counterexamples);
  for (auto& [violationId, runs] : other.byWorkload) byWorkload[violationId].merge(runs);
  coverage.merge(other.coverage);
  lagBoundReached |= other.lagBoundReached;
}

Exploration explore(const Testbed& testbed, const TransitionSystem& system, PropertySet wanted,
                    const search::Options& options) {
  Unconfirmed unconfirmed;
  Exploration result = searchLearningRejectors(testbed, system, wanted, options, unconfirmed);
  // A violation may be real although the runs that showed it are not. Searches with real FIFOs
  // decide that, and only the last of them, which has no bound on delays, can say no.
  SearchBounds bounds = system.bounds();
  bounds.reductions = bounds.reductions.without(Reduction::PerObjectOrder);
  bounds.shard = {};
  search::Statistics& statistics = result.statistics;
  for (const std::optional<int> delays : std::initializer_list<std::optional<int>>{1, 2, 3, {}}) {
    if (unconfirmed.empty() || statistics.stop != search::Stop::Complete) break;
    bounds.delays = delays;
    const Exploration exact =
        explore(testbed, TransitionSystem(testbed, system.environment(), bounds), wanted, options);
    statistics.add(exact.statistics);
    for (const auto& [violationId, workloads] : exact.byWorkload) {
      for (const auto& [workload, counterexample] : workloads) {
        if (unconfirmed.erase({violationId, workload}) > 0 || !delays)
          result.add(violationId, workload, counterexample);
      }
    }
    // What only the runs with overtaking notifications have exercised does not count.
    if (!delays && exact.statistics.stop == search::Stop::Complete)
      result.coverage = exact.coverage;
    if (!unconfirmed.empty()) statistics.stop = exact.statistics.stop;
  }
  return result;
}

}  // namespace schedcheck
