#include "checker/prover/counterexample.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace schedcheck::prover {
namespace {

constexpr std::chrono::seconds grace(3);
constexpr Effort effortPerWitness = 20'000'000;
constexpr Effort effortPerWish = 3'000'000;

Formula rejectsEarly(const Ruling& ruling) {
  return ruling.rejectsAt(ExtensionPoint::PreEnqueue) | ruling.rejectsAt(ExtensionPoint::PreFilter);
}

}  // namespace

WitnessFinder::WitnessFinder(Obligations& obligations, const Subject& subject,
                             const search::Limits& limits)
    : obligations_(obligations),
      scene_(obligations.scene),
      scheduler_(obligations.scheduler),
      subject_(subject),
      limits_(limits),
      solver_(scene_.theory) {
  // A breach that has been found still owes its scenario.
  limits_.deadline =
      std::min(limits.deadline, search::Limits::Clock::time_point::max() - grace) + grace;
}

Formula WitnessFinder::standsAlone(const Claim& claim) {
  Formula stands = claim.premise & claim.breach;
  for (const Moment moment : {claim.rejectedAt, Moment::After}) {
    for (std::size_t node = 0; node < scene_.nodeCount(); ++node) {
      stands &= implies(scene_.node(moment, node).present,
                        !scheduler_.subject().ruling(moment, node).is(Code::Error));
    }
  }
  for (SymbolicPlugin* plugin : scheduler_.behindPreCheck()) {
    if (plugin != &scheduler_.subject() && claim.property != Property::NoWastedWakeup)
      stands &= plugin->ruling(Moment::After, claim.node, claim.evicting).accepts();
  }
  return stands;
}

/// Every node is rejected, no preemption begins, and the subject is the one to end its node.
Formula WitnessFinder::isParked(const Claim& claim) {
  const Moment moment = claim.rejectedAt;
  Formula parked = true;
  for (std::size_t node = 0; node < scene_.nodeCount(); ++node) {
    Formula rejected;
    Formula sound = claim.evicting && node == claim.node ? true : !scene_.hasVictim(moment, node);
    for (SymbolicPlugin* plugin : scheduler_.plugins()) {
      const Ruling& ruling = plugin->ruling(moment, node);
      if (plugin != &scheduler_.subject())
        sound &= !(ruling.is(Code::Error) | rejectsEarly(ruling));
      if (plugin == &scheduler_.subject() && node == claim.rejectedOn)
        sound &= rejectsEarly(ruling) | !rejected;
      rejected |= ruling.rejects();
    }
    parked &= implies(scene_.node(moment, node).present, rejected & sound);
  }
  return parked;
}

Formula WitnessFinder::standsInProfile(const Claim& claim) {
  Formula stands = standsAlone(claim);
  if (claim.property != Property::SkipSound) stands &= isParked(claim);
  if (claim.property == Property::NoWastedWakeup) return stands;
  for (std::size_t node = 0; node < scene_.nodeCount(); ++node) {
    Formula fits = scene_.node(Moment::After, node).present;
    for (SymbolicPlugin* plugin : scheduler_.plugins()) {
      const Ruling& ruling = plugin->ruling(Moment::After, node);
      fits &= ruling.accepts();
      if (plugin == &scheduler_.subject() || node != claim.node) continue;
      stands &= plugin->ruling(Moment::After, node, claim.evicting).accepts() &
                (ruling.accepts() | ruling.filtersOut(Code::Unschedulable));
    }
    if (claim.evicting) stands &= !fits;
  }
  return stands;
}

std::map<std::string, Formula> WitnessFinder::rescues(const Claim& claim) {
  std::map<std::string, Formula> rescues;
  if (!dependsOnHistory(claim.property)) return rescues;
  std::vector<Formula> open;
  for (std::size_t node = 0; node < scene_.nodeCount(); ++node)
    open.push_back(scene_.node(claim.rejectedAt, node).present);
  for (SymbolicPlugin* plugin : scheduler_.plugins()) {
    Formula isRejector =
        plugin->preFilter(scene_.view(claim.rejectedAt), scene_.node(claim.rejectedAt, 0).value)
            .narrows;
    for (std::size_t node = 0; node < open.size(); ++node) {
      const Ruling& ruling = plugin->ruling(claim.rejectedAt, node);
      isRejector |= open[node] & ruling.rejects();
      open[node] &= ruling.accepts();
    }
    if (plugin != &scheduler_.subject() && !isRejector.is(false))
      rescues[plugin->program().name] = isRejector & scheduler_.wakes(*plugin);
  }
  return rescues;
}

bool WitnessFinder::findModel(const Formula& goal) {
  if (goal.is(false) || solver_.attempt({goal}, limits_, effortPerWitness) != Answer::Possible)
    return false;
  solver_.tidy(goal, limits_, effortPerWish);
  return true;
}

std::optional<Finding> WitnessFinder::attempt(const Claim& claim, const Formula& goal,
                                              Company company) {
  if (!findModel(goal)) return std::nullopt;
  try {
    const Scenario scenario = stage(obligations_, subject_, claim, solver_.model(), company);
    auto finding = makeFinding(subject_.setup->release, scenario, claim.property,
                               subject_.program().name, {limits_});
    if (finding && dependsOnHistory(claim.property)) explainGap(*finding);
    // To the reference, the change that lifted the rejection is the node's withheld arrival.
    if (finding && claim.rejectedAt == Moment::Earlier)
      finding->diagnosis.change += ", then " + describeChange();
    return finding;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string WitnessFinder::describeChange() const {
  std::vector<std::string> paths;
  for (const auto& [path, aspect] : scene_.unknowns.aspects()) {
    if (aspect.changes.holdsIn(solver_.model())) paths.push_back(path);
  }
  return scene_.change().text() + (paths.empty() ? "" : " in " + join(paths, " and "));
}

void WitnessFinder::explainGap(Finding& finding) {
  const z3::model& model = solver_.model();
  SymbolicPlugin& plugin = scheduler_.subject();
  for (const Registration& one : plugin.program().registrations) {
    if (!scheduler_.hears(plugin, one.event).holdsIn(model)) continue;
    finding.remedy = fmt::format("The hint for {} ({}) has to answer Queue here.", one.event.text(),
                                 one.place.text());
    return;
  }
  const std::string release = "Release " + subject_.setup->release.name();
  finding.remedy = release + " makes no event of this, so no registration can close the gap.";
  for (const auto& [event, when] : scheduler_.events()) {
    if (!when.holdsIn(model)) continue;
    if (!scheduler_.hears(plugin, event).holdsIn(model)) {
      finding.remedy =
          fmt::format("{} keeps {} from this pod, so no registration can close the gap.", release,
                      event.text());
      continue;
    }
    finding.missing = ClusterEvent{event.kind, Scope::Whole, event.actions};
    finding.remedy = fmt::format("To close the gap, register {{resource: {}, actions: [{}]}}.",
                                 finding.missing->resource(), join(event.actionNames()));
    return;
  }
}

void WitnessFinder::explainHiding(const Claim& claim, Finding& finding) {
  finding.confirmable = false;
  finding.hidden = "No scenario was found that shows it beside the profile's other plugins";
  const auto others = rescues(claim);
  if (!findModel(standsInProfile(claim))) return;
  for (const auto& [name, rescue] : others) {
    if (rescue.holdsIn(solver_.model())) finding.hiddenBy.push_back(name);
  }
  if (!finding.hiddenBy.empty()) {
    finding.hidden = "In the whole profile, " + join(finding.hiddenBy, " and ") +
                     " happens to wake the pod instead";
  }
}

std::optional<Finding> WitnessFinder::find(const std::vector<Claim>& claims, bool orAlone) {
  for (const Claim& claim : claims) {
    Formula goal = standsInProfile(claim);
    for (const auto& [name, rescue] : rescues(claim)) goal &= !rescue;
    if (auto finding = attempt(claim, goal, Company::Profile)) return finding;
  }
  for (const Claim& claim : claims) {
    auto finding = orAlone ? attempt(claim, standsAlone(claim), Company::Alone) : std::nullopt;
    if (!finding) continue;
    if (isStillAlone(finding->scenario)) explainHiding(claim, *finding);
    return finding;
  }
  return std::nullopt;
}

}  // namespace schedcheck::prover
