#include "checker/check_sliced.hpp"

#include <algorithm>
#include <future>

#include "checker/changes/complete_world.hpp"
#include "checker/check_deepening.hpp"
#include "checker/check_sliced_findings.hpp"
#include "checker/search/time_sharing.hpp"
#include "checker/slicing/dependence.hpp"
#include "checker/slicing/single_changes.hpp"
#include "model/expression/watch.hpp"
#include "support/algorithm.hpp"
#include "support/lookahead.hpp"

namespace schedcheck {
namespace {

/// Pending pods are explored as one world if the search with one change less has at most this many
/// states. Each further change multiplies the states by about fifty.
constexpr std::size_t maxStatesTogether = 60'000;
constexpr std::size_t maxPodsTogether = 4;
/// Pods that a plugin links must be explored together, however many they are. That search stops at
/// this many states, and the run is then inconclusive.
constexpr std::size_t maxStatesOfLinkedPods = 1'000'000;

/// The pending pods of an input, and whether they can depend on each other.
struct PendingPods {
  PendingPods(const World& world, const SchedulerSetup& setup) {
    for (const Object& pod : world.objects) {
      if (!awaitsScheduling(pod, setup)) continue;
      pods.push_back(pod.name.text());
      if (linkingPlugin.empty()) linkingPlugin = pluginThatLinksPods(setup, pod);
      hasNominations |= !pod.nominatedNode.empty() && !setup.pluginFiles.empty();
    }
    if (pods.size() < 2) linkingPlugin.clear();
    if (linkingPlugin.empty() && pods.size() <= maxPendingPods && isMedium(world.objects))
      linkingPlugin = pluginThatPodsCompeteIn(world, setup);
  }

  std::vector<std::string> pods;
  /// A plugin that links the pods (see slicing/dependence.hpp), or empty if none does.
  std::string linkingPlugin;
  /// Some pod is nominated in the input, and there is a plugin under test. A pod arrives without
  /// its nomination, so it takes one extra change to restore that.
  bool hasNominations = false;
};

/// Whether the input is explored as it stands, with all its pending pods at the full bound.
bool isOneWorld(const World& world, const SchedulerSetup& setup, const CheckOptions& options,
                int bound) {
  // An invariant can speak of any object, so no slice can stand for the input.
  const bool hasInvariants = (options.properties.value_or(0) & only(Property::Invariant)) != 0;
  if (hasInvariants && !options.pods.empty())
    throw InputError("--pod leaves out other pods, but an invariant is about the whole input");
  if (!options.pods.empty()) return false;
  if (options.whole || world.isWritten || hasInvariants) return true;
  if (!isSmall(world.objects) || !assignedPodsToCheck(world, setup).empty()) return false;
  const PendingPods pending(world, setup);
  if (pending.pods.empty()) return false;
  // The author of an out-of-process plugin chose its sample pods so that they interact.
  if (pending.pods.size() == 1 || setup.hasOutOfProcessPlugin) return true;
  return pending.pods.size() <= maxPodsTogether &&
         (!pending.linkingPlugin.empty() ||
          hasAtMostStates(maxStatesTogether, world, setup, options, std::max(bound - 1, 0)));
}

/// What is worked out about a pod before any search. On a large input that takes longer than the
/// searches do, so it is done for several pods at once.
struct PreparedPod {
  PodContext context;
  /// Empty if the input is searched whole. The profiles point into the context.
  std::optional<std::vector<NodeProfile>> nodeProfiles;
};

/// Checks an input one pod at a time.
class SlicedCheck {
 public:
  SlicedCheck(World world, const SchedulerSetup& setup, const CheckOptions& options, int bound)
      : world_(std::move(world)),
        setup_(setup),
        options_(options),
        bound_(bound),
        findings_(options) {
    addImpliedObjects(world_, setup);
  }

  WorldResult run() {
    const std::vector<PodClass> podClasses = podClassesOf(world_, setup_, options_.pods);
    const PendingPods pending(world_, setup_);
    const bool checksTogether =
        options_.pods.empty() && pending.pods.size() > 1 && isMedium(world_.objects) &&
        pending.pods.size() <= (pending.linkingPlugin.empty() ? maxPodsTogether : maxPendingPods);
    Lookahead<PreparedPod> prepared(podClasses.size(), options_.search.threads,
                                    [&](std::size_t i) { return prepare(podClasses[i]); });
    std::vector<std::optional<WorldResult>> results(podClasses.size() + (checksTogether ? 1 : 0));
    search::runSharingTime(
        results.size(), options_.search.limits, [&](std::size_t i, const search::Limits& share) {
          if (share.isExpired()) return false;
          if (i < podClasses.size() && !prepared.isReadyBy(i, share.deadline)) return false;
          CheckOptions options = options_;
          options.search.limits = share;
          try {
            results[i] = i < podClasses.size()
                             ? checkPodClass(podClasses[i], prepared.take(i), options)
                             : checkTogether(pending, options);
          } catch (const EvaluationTimedOut&) {
            results[i] = emptyResult();
            results[i]->report.completedBound.reset();
            noteUnscreened(results[i]->report);
          }
          return results[i]->report.isComplete || !share.isExpired();
        });

    WorldResult all = emptyResult();
    std::vector<std::string> unreached;
    for (std::size_t i = 0; i < podClasses.size(); ++i) {
      if (results[i]) {
        add(*results[i], all);
      } else {
        unreached.push_back(podClasses[i].pod->name.text());
      }
    }
    CheckReport& report = all.report;
    if (!unreached.empty()) {
      report.isComplete = false;
      report.completedBound.reset();
      report.completedDelays.reset();
      report.limit({limitReached(search::Stop::TimeLimit, stage::pods, unreached)});
    }
    report.limit(foreignPods(world_, setup_));
    if (!report.slices.empty()) {
      noteUncheckedPods(podClasses, report);
      noteJointSearch(pending, checksTogether ? results.back() : std::nullopt, all);
    }
    all.findings = findings_.finish(report);
    return all;
  }

 private:
  /// Returns the result of no search, which is the neutral element of `add`.
  WorldResult emptyResult() const {
    WorldResult result;
    result.report.completedBound = bound_;
    result.report.isComplete = true;
    return result;
  }

  PreparedPod prepare(const PodClass& podClass) const {
    const search::Limits& limits = options_.search.limits;
    PreparedPod prepared{contextOf(podClass, world_, setup_, limits), {}};
    if (options_.whole || world_.isWritten || isSmall(prepared.context.objects)) return prepared;
    const auto started = search::Limits::Clock::now();
    prepared.nodeProfiles = profileNodes(prepared.context, setup_, limits);
    prepared.context.attemptTime = search::Limits::Clock::now() - started;
    return prepared;
  }

  /// Checks one class of pods, on the whole input if that is small and in slices otherwise.
  WorldResult checkPodClass(const PodClass& podClass, const PreparedPod& prepared,
                            const CheckOptions& options) {
    // A replay serves all pods that have its violation, so it is not held to this pod's share.
    const search::Limits& limits = options_.search.limits;
    const PodContext& context = prepared.context;
    SliceSummary summary;
    summary.pod = podClass.pod->name.text();
    summary.isTreatedAsNew = !podClass.pod->isPending();
    summary.assignedBefore = context.preassignedPods;
    std::set<std::string> workloads{workloadOf(podClass.pod)};
    for (const Object* other : podClass.equivalents) {
      summary.equivalentPods.push_back(other->name.text());
      workloads.insert(workloadOf(other));
    }
    WorldResult sum = emptyResult();
    const auto explore = [&](const Slice& slice, bool isWhole, const std::vector<Change>* changes) {
      World world = worldOf(slice);
      if (changes != nullptr) world.changes = *changes;
      // Advice is about a hint and not about the input, so the slice is evidence enough.
      const auto needsReplay = [&](const ViolationId& one) {
        return !isWhole && !isAdvice(one.property);
      };
      const auto filter = [&](const Testbed& testbed, const ViolationId& violationId,
                              const IterativeDeepening::Run& run) {
        return findings_.mayImproveFinding(violationId, run, summary.pod, workloads) &&
               (!needsReplay(violationId) ||
                findings_.noteReplay(violationId, summary.pod,
                                     replayOnWholeInput(context, slice, testbed, *run.trace,
                                                        violationId, withGrace(limits))));
      };
      WorldResult found =
          checkWorld(std::move(world), setup_, options, changes == nullptr ? bound_ : 1, filter);
      for (Finding& finding : found.findings) {
        if (needsReplay(finding.violationId)) finding.replayedFor = summary.pod;
        findings_.add(std::move(finding), summary.pod);
      }
      if (changes == nullptr)
        found.report.slices = {withResults(summary, context, slice, found.report)};
      // Screened changes are only ever searched one at a time, which must not lower the bound that
      // the report states.
      if (changes != nullptr && found.report.isComplete) found.report.completedBound = bound_;
      std::erase_if(found.report.limitations, [&](const Limitation& one) {
        return one.effect() == Limitation::Effect::Ignores &&
               (!isWhole || changes != nullptr || &podClass != first_);
      });
      add(found, sum);
    };
    if (first_ == nullptr) first_ = &podClass;
    if (prepared.nodeProfiles) {
      exploreSliced(context, *prepared.nodeProfiles, options.search, explore, sum.report);
    } else {
      explore(wholeInput(context), true, nullptr);
    }
    sum.report.pendingPods = {summary.pod};
    for (Limitation& limitation : sum.report.limitations) {
      if (limitation.blocksVerdict() && limitation.subject != summary.pod)
        limitation.scope = summary.pod;
    }
    return sum;
  }

  /// Searches one slice. The arguments are the slice, whether it is the whole input, and the
  /// screened changes to try one at a time. If those are null, changes are derived and tried up to
  /// the bound.
  using Explore = std::function<void(const Slice&, bool, const std::vector<Change>*)>;

  void exploreSliced(const PodContext& context, const std::vector<NodeProfile>& nodeProfiles,
                     const search::Options& search, const Explore& explore,
                     CheckReport& report) const {
    const search::Limits& limits = search.limits;
    // A search seldom keeps all threads busy, so the single changes are screened concurrently.
    Limitations screeningLimitations{{Limitation::Kind::Sliced}};
    auto screenings =
        std::async(search.threads > 1 ? std::launch::async : std::launch::deferred, [&] {
          return bound_ == 0 ? std::vector<Screening>()
                             : screenSingleChanges(context, nodeProfiles, setup_, search,
                                                   screeningLimitations);
        });
    for (const Slice& slice : slicesFor(context, nodeProfiles, setup_, limits))
      explore(slice, false, nullptr);
    for (const Screening& one : screenings.get()) explore(one.slice, one.isWhole, &one.changes);
    report.limit(screeningLimitations);
    if (limits.isExpired()) noteUnscreened(report);
  }

  /// Records that time ran out before every single change was tried. Whatever bound the slices have
  /// completed, the run as a whole has then completed at most bound 0.
  static void noteUnscreened(CheckReport& report) {
    std::erase_if(report.limitations,
                  [](const Limitation& one) { return one.subject == stage::search; });
    report.isComplete = false;
    report.completedDelays.reset();
    report.completedBound = std::min<std::optional<int>>(report.completedBound, 0);
    report.limit({limitReached(search::Stop::TimeLimit, stage::search,
                               std::vector<std::string>(report.completedBound ? 1 : 0, "0"))});
  }

  /// Searches all pending pods together on the whole input. The search has the full bound if a
  /// plugin links the pods. Otherwise it has one change, or two if a nomination has to be restored.
  WorldResult checkTogether(const PendingPods& pending, CheckOptions options) {
    std::size_t& states = options.search.limits.states;
    states = std::min(
        states, pending.linkingPlugin.empty() ? 2 * maxStatesTogether : maxStatesOfLinkedPods);
    const auto filter = [&](const Testbed& /*testbed*/, const ViolationId& violationId,
                            const IterativeDeepening::Run& run) {
      return findings_.mayImproveFinding(violationId, run, "", run.workloads);
    };
    const int few = std::min(bound_, pending.hasNominations ? 2 : 1);
    WorldResult found =
        checkWorld(world_, setup_, options, pending.linkingPlugin.empty() ? few : bound_, filter);
    for (Finding& finding : found.findings) findings_.add(std::move(finding), "");
    return found;
  }

  /// Returns a world with the slice's objects and the input's settings.
  World worldOf(const Slice& slice) const {
    World world;
    std::tie(world.name, world.config, world.plugins) =
        std::tie(world_.name, world_.config, world_.plugins);
    std::tie(world.changes, world.faults, world.properties) =
        std::tie(world_.changes, world_.faults, world_.properties);
    std::tie(world.objects, world.frozen) = std::tie(slice.objects, slice.frozen);
    std::tie(world.taintsNewNodes, world.limitRanges) =
        std::tie(world_.taintsNewNodes, world_.limitRanges);
    return world;
  }

  /// Completes the report's entry for a slice with its size and with the result of its search.
  static SliceSummary withResults(SliceSummary summary, const PodContext& context,
                                  const Slice& slice, const CheckReport& report) {
    for (const Object& object : slice.objects) {
      const bool isFrozen = slice.frozen.contains(object.name);
      if (object.is(Kind::Node) && isFrozen) ++summary.frozenNodes;
      if (object.is(Kind::Node) && !isFrozen) summary.nodes.push_back(object.name.name.text());
      if (!object.node.empty() && !object.finished && !isFrozen)
        summary.assignedPods.push_back(object.name.text());
    }
    const auto nodes = std::ranges::count_if(context.objects,
                                             [](const Object& one) { return one.is(Kind::Node); });
    summary.absentNodes =
        static_cast<std::size_t>(nodes) - summary.frozenNodes - summary.nodes.size();
    summary.changes = report.changes.size();
    summary.states = report.statistics.states;
    summary.completedBound = report.completedBound;
    return summary;
  }

  /// Adds the report and the coverage of one search to the sum. Findings go through findings_
  /// instead.
  static void add(const WorldResult& found, WorldResult& sum) {
    const CheckReport& one = found.report;
    CheckReport& report = sum.report;
    report.limit(one.limitations);
    std::set<std::string> changes(report.changes.begin(), report.changes.end());
    for (const std::string& change : one.changes) {
      if (changes.insert(change).second) report.changes.push_back(change);
    }
    for (const std::string& pod : one.pendingPods) appendUnique(report.pendingPods, pod);
    report.slices.insert(report.slices.end(), one.slices.begin(), one.slices.end());
    report.mergeSearches(one);
    sum.coverage.merge(found.coverage);
  }

  /// Reports the pending pods that no class covers, and that assigned pods were checked as new
  /// ones.
  void noteUncheckedPods(const std::vector<PodClass>& podClasses, CheckReport& report) const {
    using enum Limitation::Kind;
    std::set<const Object*> covered;
    for (const PodClass& podClass : podClasses) {
      covered.insert(podClass.pod);
      covered.insert(podClass.equivalents.begin(), podClass.equivalents.end());
    }
    std::vector<std::string> unchecked;
    for (const Object& object : world_.objects) {
      if (awaitsScheduling(object, setup_) && !covered.contains(&object))
        unchecked.push_back(object.name.text());
    }
    if (options_.pods.empty() && std::ranges::any_of(report.slices, &SliceSummary::isTreatedAsNew))
      report.limit({{PodsTakenAsNew}, {OtherAssignedPods}});
    if (!unchecked.empty()) report.limit({{UncheckedPods, "", unchecked}});
  }

  /// Reports how far the pending pods were explored together. If they are independent, it is only a
  /// stated bound that the joint search reached its state limit. If they are linked, it blocks the
  /// verdict.
  void noteJointSearch(const PendingPods& pending, const std::optional<WorldResult>& together,
                       WorldResult& all) const {
    using enum Limitation::Kind;
    if (pending.pods.size() < 2) return;
    const bool isComplete = together && together->report.isComplete;
    if (together) {
      all.coverage.merge(together->coverage);
      if (pending.linkingPlugin.empty()) {
        all.report.statistics.add(together->report.statistics);
      } else {
        all.report.mergeSearches(together->report);
      }
      for (const Limitation& one : together->report.limitations) {
        if (one.blocksVerdict() && (one.kind != StateLimit || !pending.linkingPlugin.empty()))
          all.report.limit({one});
      }
    }
    if (!pending.linkingPlugin.empty() && !isComplete)
      all.report.limit({{DependentPodsApart, pending.linkingPlugin, pending.pods}});
    if (pending.linkingPlugin.empty() && (!isComplete || bound_ > 1))
      all.report.limit({{isComplete ? PodsApartBeyondOneChange : PodsApart}});
  }

  World world_;
  const SchedulerSetup& setup_;
  const CheckOptions& options_;
  int bound_;
  SliceFindings findings_;
  /// The first class that was checked. Ignored objects are reported only for it, to avoid repeats.
  const PodClass* first_ = nullptr;
};

}  // namespace

WorldResult checkSliced(World world, const SchedulerSetup& setup, const CheckOptions& options,
                        int bound) {
  return isOneWorld(world, setup, options, bound)
             ? checkWorld(std::move(world), setup, options, bound)
             : SlicedCheck(std::move(world), setup, options, bound).run();
}

}  // namespace schedcheck
