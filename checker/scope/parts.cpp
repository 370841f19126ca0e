#include "checker/scope/parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "checker/campaign.hpp"
#include "checker/derive.hpp"
#include "checker/scope/whole_replay.hpp"
#include "model/lists.hpp"

namespace schedcheck {
namespace {

using Clock = search::Limits::Clock;

/// Pending pods are explored together if the search with one change less is this small. A change
/// multiplies the states by fifty or so.
constexpr std::size_t mostStatesTogether = 60'000;
constexpr std::ptrdiff_t mostPodsTogether = 4;

bool isOneWorld(const World& world, const Setup& setup, const CheckOptions& options, int bound) {
  if (!options.pods.empty()) return false;
  if (options.whole || world.isWritten) return true;
  const auto pending = std::ranges::count_if(
      world.objects, [&](const Object& one) { return awaitsScheduling(one, setup); });
  if (pending == 0 || !isSmall(world.objects) || !placedToCheck(world, setup).empty()) return false;
  // The samples of a plugin in another process are chosen to meet.
  if (pending == 1 || setup.hasOpaquePlugin) return true;
  return pending <= mostPodsTogether &&
         isWithin(mostStatesTogether, world, setup, options, std::max(bound - 1, 0));
}

class Parts {
 public:
  Parts(World world, const Setup& setup, const CheckOptions& options, int bound)
      : world_(std::move(world)), setup_(setup), options_(options), bound_(bound) {
    addImplied(world_, setup);
    report_.completedBound = bound;
    report_.isComplete = true;
  }

  Examination run() {
    const std::vector<Subject> subjects = subjectsOf(world_, setup_, options_);
    std::vector<std::string> unreached;
    for (const Subject& subject : subjects) {
      if (options_.search.limits.isLate()) {
        unreached.push_back(subject.pod->name.text());
      } else {
        take(subject, shareOfTime(subjects.data() + subjects.size() - &subject));
      }
    }
    if (!unreached.empty()) {
      report_.isComplete = false;
      report_.completedBound.reset();
      report_.caveats.push_back(limitText(search::Stop::TimeLimit) + " before " + few(unreached));
    }
    std::ranges::move(foreignPods(world_, setup_), std::back_inserter(report_.passedOver));
    noteLeftOut(subjects);
    for (auto& [diagnosis, finding] : findings_) {
      std::erase(seenFor_[diagnosis], shownFor_[diagnosis]);
      finding.alsoSeenFor = seenFor_[diagnosis];
      all_.findings.push_back(std::move(finding));
    }
    noteUnconfirmed();
    return std::move(all_);
  }

 private:
  /// Most parts are quick, so one may take more than its even share.
  CheckOptions shareOfTime(std::ptrdiff_t left) const {
    CheckOptions options = options_;
    Clock::time_point& deadline = options.search.limits.deadline;
    const Clock::time_point now = Clock::now();
    deadline = now + ((deadline - now) / std::min<std::ptrdiff_t>(left, 4));
    return options;
  }

  void take(const Subject& subject, const CheckOptions& options) {
    const search::Limits& limits = options.search.limits;
    const Setting setting = settingOf(subject, world_, setup_, limits);
    Part part;
    part.pod = subject.pod->name.text();
    part.isAnew = !subject.pod->isPending();
    part.placedBefore = setting.placedBefore;
    for (const Object* other : subject.alike) part.alike.push_back(other->name.text());
    report_.pendingPods.push_back(part.pod);
    if (options.whole || world_.isWritten || isSmall(setting.objects)) {
      Cut all{setting.objects, {}, {}};
      all.objects.push_back(setting.pod);
      return explore(part, setting, all, false, options);
    }
    const Cuts cuts = cutFor(setting, setup_, limits);
    for (const Cut& cut : cuts.cuts) explore(part, setting, cut, true, options);
    if (cuts.unwatchedNodes > 0) {
      unwatched_.push_back(fmt::format("{} ({})", part.pod, cuts.unwatchedNodes));
    }
  }

  void explore(Part part, const Setting& setting, const Cut& cut, bool isCut,
               const CheckOptions& options) {
    World world = world_;
    world.objects = cut.objects;
    world.fixed = cut.fixed;
    const auto sieve = [&](const Testbed& testbed, const Execution& execution,
                           const Diagnosis& diagnosis, bool isCalm) {
      if (!isNews(diagnosis, isCalm, part.pod)) return false;
      return !isCut || recursInWhole(setting, cut, testbed, execution, diagnosis,
                                     withGrace(options_.search.limits));
    };
    Examination found = examine(std::move(world), setup_, options, bound_, sieve);
    for (Finding& finding : found.findings) {
      if (isCut) finding.replayedFor = part.pod;
      const auto [shown, fresh] = findings_.try_emplace(finding.diagnosis, finding);
      if (!fresh && flawsOf(finding) >= flawsOf(shown->second)) continue;
      shownFor_[finding.diagnosis] = part.pod;
      shown->second = std::move(finding);
    }
    describe(part, setting, cut);
    wasCut_ |= isCut;
    add(std::move(part), found, isCut);
  }

  /// A kind of violation is shown once. It is taken up again only if this run may show it better.
  bool isNews(const Diagnosis& diagnosis, bool isCalm, const std::string& pod) {
    const std::scoped_lock lock(mutex_);
    addOnce(seenFor_[diagnosis], pod);
    const auto shown = findings_.find(diagnosis);
    if (shown == findings_.end()) return true;
    const bool isExcused = !shown->second.excuse.empty() && !isAdvice(diagnosis.property);
    return isExcused || (isCalm && shown->second.race && retried_.insert(diagnosis).second);
  }

  static void describe(Part& part, const Setting& setting, const Cut& cut) {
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
  }

  void add(Part part, Examination& found, bool isCut) {
    const CheckReport& one = found.report;
    part.changes = one.changes.size();
    part.states = one.statistics.states;
    part.completedBound = one.completedBound;
    for (const std::string& caveat : one.caveats)
      addOnce(report_.caveats, caveat.starts_with(part.pod) ? caveat : part.pod + ": " + caveat);
    for (const std::string& change : one.changes) {
      if (changes_.insert(change).second) report_.changes.push_back(change);
    }
    if (report_.parts.empty() && !isCut) report_.passedOver = one.passedOver;
    report_.parts.push_back(std::move(part));
    report_.completedBound = std::min(report_.completedBound, one.completedBound);
    report_.lagBound = std::max(report_.lagBound, one.lagBound);
    report_.exercised |= one.exercised;
    report_.isComplete &= one.isComplete;
    report_.statistics.add(one.statistics);
    all_.rejectors.merge(found.rejectors);
    all_.lifted.merge(found.lifted);
  }

  void noteLeftOut(const std::vector<Subject>& subjects) {
    if (report_.parts.empty()) return;
    std::set<const Object*> covered;
    for (const Subject& subject : subjects) {
      covered.insert(subject.pod);
      covered.insert(subject.alike.begin(), subject.alike.end());
    }
    std::size_t pending = 0;
    std::vector<std::string> unchecked;
    for (const Object& object : world_.objects) {
      if (!awaitsScheduling(object, setup_)) continue;
      ++pending;
      if (!covered.contains(&object)) unchecked.push_back(object.name.text());
    }
    std::vector<std::string>& leftOut = report_.leftOut;
    if (options_.pods.empty() && std::ranges::any_of(report_.parts, &Part::isAnew)) {
      report_.remarks.emplace_back(
          "the input has no pending pod, so one pod of each workload with constraints was taken as "
          "new");
      leftOut.emplace_back("the other placed pods, as pods to be scheduled");
    }
    if (!unchecked.empty()) leftOut.push_back("the pending pods " + few(unchecked));
    if (pending > 1)
      leftOut.emplace_back("runs in which two of the pending pods wait at the same time");
    if (wasCut_)
      leftOut.emplace_back(
          "changes to the nodes and placed pods that no part names, and to objects that bear only "
          "on those");
    if (!unwatched_.empty())
      leftOut.push_back("the nodes that are unlike every watched one, counted by pod: " +
                        few(unwatched_));
  }

  /// The run that was found is not shown, and may have stood in for one that would recur.
  void noteUnconfirmed() {
    for (const auto& [diagnosis, pods] : seenFor_) {
      if (findings_.contains(diagnosis) || !wasCut_ || isAdvice(diagnosis.property)) continue;
      report_.caveats.push_back(
          fmt::format("{} was found in the part for {}, but did not recur on the whole input",
                      diagnosis.id(), few(pods)));
    }
  }

  World world_;
  const Setup& setup_;
  const CheckOptions& options_;
  int bound_;
  Examination all_;
  CheckReport& report_ = all_.report;
  std::map<Diagnosis, Finding> findings_;
  std::map<Diagnosis, std::string> shownFor_;
  std::set<std::string> changes_;
  std::vector<std::string> unwatched_;
  bool wasCut_ = false;
  /// For these two, which `isNews` writes.
  std::mutex mutex_;
  std::map<Diagnosis, std::vector<std::string>> seenFor_;
  std::set<Diagnosis> retried_;
};

}  // namespace

Examination examineInParts(World world, const Setup& setup, const CheckOptions& options,
                           int bound) {
  return isOneWorld(world, setup, options, bound)
             ? examine(std::move(world), setup, options, bound)
             : Parts(std::move(world), setup, options, bound).run();
}

}  // namespace schedcheck
