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

namespace schedcheck {
namespace {

/// Pending pods are explored together if the search with one change less is this small. A change
/// multiplies the states by fifty or so.
constexpr std::size_t mostStatesTogether = 60'000;
constexpr std::size_t mostPodsTogether = 4;
/// The search of more pods than that, which a plugin links, stops here. It is then inconclusive.
constexpr std::size_t mostStatesOfGroup = 1'000'000;

/// The pending pods of an input, and a plugin by which they can depend on each other.
struct Group {
  Group(const World& world, const SchedulerSetup& setup) {
    for (const Object& pod : world.objects) {
      if (!awaitsScheduling(pod, setup)) continue;
      pods.push_back(pod.name.text());
      if (link.empty()) link = pluginThatLinksPods(setup, pod);
      hasNominations |= !pod.nominatedNode.empty() && !setup.pluginFiles.empty();
    }
    if (pods.size() < 2) link.clear();
  }

  std::vector<std::string> pods;
  std::string link;
  /// A pod arrives without its nomination, and it takes one of the changes to give that back.
  bool hasNominations = false;
};

bool isOneWorld(const World& world, const SchedulerSetup& setup, const CheckOptions& options,
                int bound) {
  if (!options.pods.empty()) return false;
  if (options.whole || world.isWritten) return true;
  const Group group(world, setup);
  if (group.pods.empty() || !isSmall(world.objects) || !placedToCheck(world, setup).empty())
    return false;
  // The samples of a plugin in another process are chosen to meet.
  if (group.pods.size() == 1 || setup.hasOutOfProcessPlugin) return true;
  return group.pods.size() <= mostPodsTogether &&
         (!group.link.empty() ||
          isWithin(mostStatesTogether, world, setup, options, std::max(bound - 1, 0)));
}

class Parts {
 public:
  Parts(World world, const SchedulerSetup& setup, const CheckOptions& options, int bound)
      : world_(std::move(world)),
        setup_(setup),
        options_(options),
        bound_(bound),
        findings_(options) {
    addImplied(world_, setup);
  }

  WorldResult run() {
    const std::vector<PodClass> subjects = subjectsOf(world_, setup_, options_.pods);
    const Group group(world_, setup_);
    const bool meets =
        options_.pods.empty() && group.pods.size() > 1 && isMedium(world_.objects) &&
        group.pods.size() <= (group.link.empty() ? mostPodsTogether : maxPendingPods);
    std::vector<std::optional<WorldResult>> results(subjects.size() + (meets ? 1 : 0));
    search::takeTurns(
        results.size(), options_.search.limits, [&](std::size_t i, const search::Limits& share) {
          if (share.isExpired()) return false;
          CheckOptions options = options_;
          options.search.limits = share;
          try {
            results[i] =
                i < subjects.size() ? take(subjects[i], options) : takeTogether(group, options);
          } catch (const EvaluationTimedOut&) {
            results[i] = nothingYet();
            results[i]->report.completedBound.reset();
            noteUnscreened(results[i]->report);
          }
          return results[i]->report.isComplete || !share.isExpired();
        });

    WorldResult all = nothingYet();
    std::vector<std::string> unreached;
    for (std::size_t i = 0; i < subjects.size(); ++i) {
      if (results[i]) add(*results[i], all);
      if (!results[i]) unreached.push_back(subjects[i].pod->name.text());
    }
    CheckReport& report = all.report;
    if (!unreached.empty()) {
      report.isComplete = false;
      report.completedBound.reset();
      report.limit({limitReached(search::Stop::TimeLimit, stage::pods, unreached)});
    }
    report.limit(foreignPods(world_, setup_));
    if (!report.parts.empty()) {
      noteUncheckedPods(subjects, report);
      noteMeeting(group, meets ? results.back() : std::nullopt, all);
    }
    all.findings = findings_.finish(report);
    return all;
  }

 private:
  WorldResult nothingYet() const {
    WorldResult examination;
    examination.report.completedBound = bound_;
    examination.report.isComplete = true;
    return examination;
  }

  WorldResult take(const PodClass& subject, const CheckOptions& options) {
    const search::Limits& limits = options.search.limits;
    PodContext setting = settingOf(subject, world_, setup_, limits);
    Part part;
    part.pod = subject.pod->name.text();
    part.isAnew = !subject.pod->isPending();
    part.placedBefore = setting.placedBefore;
    std::set<std::string> workloads{workloadOf(subject.pod)};
    for (const Object* other : subject.alike) {
      part.alike.push_back(other->name.text());
      workloads.insert(workloadOf(other));
    }
    WorldResult sum = nothingYet();
    const auto explore = [&](const Slice& cut, bool isWhole, const std::vector<Change>* changes) {
      World world = worldOf(cut);
      if (changes != nullptr) world.changes = *changes;
      const auto sieve = [&](const Testbed& testbed, const ViolationId& diagnosis,
                             const IterativeDeepening::Run& run) {
        return findings_.isNews(diagnosis, run, part.pod, workloads) &&
               (isWhole ||
                findings_.noteReplay(diagnosis, part.pod,
                                     recurrenceInWhole(setting, cut, testbed, *run.execution,
                                                       diagnosis, withGrace(limits))));
      };
      WorldResult found =
          checkWorld(std::move(world), setup_, options, changes == nullptr ? bound_ : 1, sieve);
      for (Finding& finding : found.findings) {
        if (!isWhole) finding.replayedFor = part.pod;
        findings_.add(std::move(finding), part.pod);
      }
      if (changes == nullptr) found.report.parts = {described(part, setting, cut, found.report)};
      if (changes != nullptr && found.report.isComplete) found.report.completedBound = bound_;
      std::erase_if(found.report.limitations, [&](const Limitation& one) {
        return one.effect() == Limitation::Effect::Ignores &&
               (!isWhole || changes != nullptr || &subject != first_);
      });
      add(found, sum);
    };
    if (first_ == nullptr) first_ = &subject;
    if (options.whole || world_.isWritten || isSmall(setting.objects)) {
      explore(uncut(setting), true, nullptr);
    } else {
      exploreInParts(setting, options.search, explore, sum.report);
    }
    sum.report.pendingPods = {part.pod};
    for (Limitation& limitation : sum.report.limitations) {
      if (limitation.blocksVerdict() && limitation.subject != part.pod) limitation.scope = part.pod;
    }
    return sum;
  }

  /// A cut, whether it is the whole input, and the single changes to try in it, if not all.
  using Explore = std::function<void(const Slice&, bool, const std::vector<Change>*)>;

  void exploreInParts(PodContext& setting, const search::Options& search, const Explore& explore,
                      CheckReport& report) const {
    const search::Limits& limits = search.limits;
    const auto started = search::Limits::Clock::now();
    const std::vector<Site> sites = takeCensus(setting, setup_, limits);
    setting.attemptTime = search::Limits::Clock::now() - started;
    // A search seldom keeps all threads busy, so the single changes are screened beside it.
    Limitations gaps{{Limitation::Kind::Sliced}};
    auto screenings =
        std::async(search.threads > 1 ? std::launch::async : std::launch::deferred, [&] {
          return bound_ == 0 ? std::vector<Screening>()
                             : screenSingleChanges(setting, sites, setup_, search, gaps);
        });
    for (const Slice& cut : cutsFor(setting, sites, setup_, limits)) explore(cut, false, nullptr);
    for (const Screening& one : screenings.get()) explore(one.cut, one.isWhole, &one.changes);
    report.limit(gaps);
    if (limits.isExpired()) noteUnscreened(report);
  }

  /// The parts may have completed a bound, but not every single change has been tried.
  static void noteUnscreened(CheckReport& report) {
    std::erase_if(report.limitations,
                  [](const Limitation& one) { return one.subject == stage::search; });
    report.isComplete = false;
    report.completedBound = std::min<std::optional<int>>(report.completedBound, 0);
    report.limit({limitReached(search::Stop::TimeLimit, stage::search,
                               std::vector<std::string>(report.completedBound ? 1 : 0, "0"))});
  }

  /// All pending pods on the whole input: with one change, or with all if a plugin links them.
  WorldResult takeTogether(const Group& group, CheckOptions options) {
    std::size_t& states = options.search.limits.states;
    states = std::min(states, group.link.empty() ? 2 * mostStatesTogether : mostStatesOfGroup);
    const auto sieve = [&](const Testbed& /*testbed*/, const ViolationId& diagnosis,
                           const IterativeDeepening::Run& run) {
      return findings_.isNews(diagnosis, run, "", run.workloads);
    };
    const int few = std::min(bound_, group.hasNominations ? 2 : 1);
    WorldResult found =
        checkWorld(world_, setup_, options, group.link.empty() ? few : bound_, sieve);
    for (Finding& finding : found.findings) findings_.add(std::move(finding), "");
    return found;
  }

  World worldOf(const Slice& cut) const {
    World world;
    std::tie(world.name, world.config, world.plugins) =
        std::tie(world_.name, world_.config, world_.plugins);
    std::tie(world.changes, world.faults, world.properties) =
        std::tie(world_.changes, world_.faults, world_.properties);
    std::tie(world.objects, world.fixed) = std::tie(cut.objects, cut.fixed);
    std::tie(world.taintsNewNodes, world.limitRanges) =
        std::tie(world_.taintsNewNodes, world_.limitRanges);
    return world;
  }

  static Part described(Part part, const PodContext& setting, const Slice& cut,
                        const CheckReport& report) {
    for (const Object& object : cut.objects) {
      const bool isFixed = cut.fixed.contains(object.name);
      if (object.is(Kind::Node) && isFixed) ++part.fixedNodes;
      if (object.is(Kind::Node) && !isFixed) part.nodes.push_back(object.name.name.text());
      if (!object.node.empty() && !object.finished && !isFixed)
        part.placedPods.push_back(object.name.text());
    }
    const auto nodes = std::ranges::count_if(setting.objects,
                                             [](const Object& one) { return one.is(Kind::Node); });
    part.absentNodes = static_cast<std::size_t>(nodes) - part.fixedNodes - part.nodes.size();
    part.changes = report.changes.size();
    part.states = report.statistics.states;
    part.completedBound = report.completedBound;
    return part;
  }

  static void add(const WorldResult& found, WorldResult& sum) {
    const CheckReport& one = found.report;
    CheckReport& report = sum.report;
    report.limit(one.limitations);
    std::set<std::string> changes(report.changes.begin(), report.changes.end());
    for (const std::string& change : one.changes) {
      if (changes.insert(change).second) report.changes.push_back(change);
    }
    for (const std::string& pod : one.pendingPods) appendUnique(report.pendingPods, pod);
    report.parts.insert(report.parts.end(), one.parts.begin(), one.parts.end());
    report.completedBound = std::min(report.completedBound, one.completedBound);
    report.lagBound = std::max(report.lagBound, one.lagBound);
    report.isComplete &= one.isComplete;
    report.statistics.add(one.statistics);
    sum.coverage.merge(found.coverage);
  }

  void noteUncheckedPods(const std::vector<PodClass>& subjects, CheckReport& report) const {
    using enum Limitation::Kind;
    std::set<const Object*> covered;
    for (const PodClass& subject : subjects) {
      covered.insert(subject.pod);
      covered.insert(subject.alike.begin(), subject.alike.end());
    }
    std::vector<std::string> unchecked;
    for (const Object& object : world_.objects) {
      if (awaitsScheduling(object, setup_) && !covered.contains(&object))
        unchecked.push_back(object.name.text());
    }
    if (options_.pods.empty() && std::ranges::any_of(report.parts, &Part::isAnew))
      report.limit({{PodsTakenAsNew}, {OtherAssignedPods}});
    if (!unchecked.empty()) report.limit({{UncheckedPods, "", unchecked}});
  }

  /// Says how far the pending pods were explored together.
  void noteMeeting(const Group& group, const std::optional<WorldResult>& together,
                   WorldResult& all) const {
    using enum Limitation::Kind;
    if (group.pods.size() < 2) return;
    const bool isComplete = together && together->report.isComplete;
    if (together) {
      all.coverage.merge(together->coverage);
      all.report.statistics.add(together->report.statistics);
      for (const Limitation& one : together->report.limitations) {
        if (one.blocksVerdict() && (one.kind != StateLimit || !group.link.empty()))
          all.report.limit({one});
      }
    }
    if (!group.link.empty() && !isComplete)
      all.report.limit({{DependentPodsApart, group.link, group.pods}});
    if (group.link.empty() && (!isComplete || bound_ > 1))
      all.report.limit({{isComplete ? PodsApartBeyondOneChange : PodsApart}});
  }

  World world_;
  const SchedulerSetup& setup_;
  const CheckOptions& options_;
  int bound_;
  PartFindings findings_;
  /// The objects that play no part are named for this one alone.
  const PodClass* first_ = nullptr;
};

}  // namespace

WorldResult checkSliced(World world, const SchedulerSetup& setup, const CheckOptions& options,
                        int bound) {
  return isOneWorld(world, setup, options, bound)
             ? checkWorld(std::move(world), setup, options, bound)
             : Parts(std::move(world), setup, options, bound).run();
}

}  // namespace schedcheck
