#include "checker/prover/plugin_proof.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace schedcheck::prover {
namespace {

/// The most items of one collection in a scene that is made for the demand of a plugin.
constexpr int largestRoom = 2 * largestBound;

/// What one change at a time, with nothing in flight, cannot settle.
std::vector<std::string> needsHistory(const Case& one) {
  const CompiledPlugin& program = one.subject.program();
  std::vector<std::string> reasons;
  if (!program.copies.empty()) reasons.emplace_back(trait::copies);
  const auto waits = [](const Rule* rule) { return rule->status.code == Code::Wait; };
  if (program.rules.contains(ExtensionPoint::Permit) &&
      std::ranges::any_of(flattened(program.rules.at(ExtensionPoint::Permit)), waits))
    reasons.emplace_back(trait::waits);
  if (program.activate) reasons.emplace_back(trait::activates);
  if (program.module.readsPendingPods()) reasons.emplace_back(trait::readsPendingPods);
  if (std::ranges::any_of(one.inquiries, &Inquiry::recoversSilently))
    reasons.emplace_back(trait::recoversSilently);
  return reasons;
}

/// What the plugin does that the bounds keep a proof from ever meeting.
Limitations beyondBounds(const Case& one) {
  Limitations reasons;
  std::set<Symbol> rules;
  for (const auto& [point, itsRules] : one.subject.program().rules) {
    if (point != ExtensionPoint::PostFilter && point <= ExtensionPoint::Permit &&
        one.subject.profile->runs(one.subject.id, point)) {
      for (const Rule* rule : flattened(itsRules)) {
        if (isRejection(rule->status.code)) rules.insert(rule->status.rule);
      }
    }
  }
  for (const Symbol rule : rules) {
    // An in-tree rule can be for a field that the release lacks, or for a pod that is not queued.
    if (one.subject.isUsers && !one.inquiries.front().liveRules.contains(rule))
      reasons.push_back({Limitation::Kind::RuleNeverApplies, "", {quote(rule.text())}});
  }
  Thresholds thresholds;
  for (const Inquiry& inquiry : one.inquiries) {
    for (const auto& [threshold, reached] : inquiry.thresholds) thresholds[threshold] |= reached;
  }
  std::set<Number> unreached;
  for (const auto& [threshold, reached] : thresholds) {
    if (!reached) unreached.insert(threshold.second);
  }
  for (const Number number : unreached)
    reasons.push_back({Limitation::Kind::ThresholdUnreached, "", {formatQuantity(number)}});
  return reasons;
}

/// Why no scene is made for the demand of the plugin.
Limitations unmetDemand(const Case& one, const Bounds& bounds) {
  Limitations reasons;
  std::map<std::string, std::vector<std::string>> tooSmall;
  for (const auto& [collection, room] : one.demand) {
    // With one item `all` is `exists`. One nominated pod is the default, so it is only a start.
    const int stated = bounds.*collection.info().value;
    if (stated < (collection == nominatedPods() ? 1 : 2))
      tooSmall[fmt::format("--{} {}", collection.bound, stated)].push_back(collection.name);
  }
  const auto largest =
      std::ranges::max_element(one.demand, {}, [](const auto& entry) { return entry.second.size; });
  if (largest != one.demand.end() && largest->second.size > largestRoom) {
    reasons.push_back({Limitation::Kind::TooManyItems,
                       largest->first.name,
                       {std::to_string(largest->second.size)}});
  }
  for (const auto& [flag, names] : tooSmall)
    reasons.push_back({Limitation::Kind::BoundTooSmall, flag, names});
  return reasons;
}

void addUnmodelled(const Case& one, Limitations& limitations) {
  using enum Limitation::Kind;
  if (const auto traits = needsHistory(one); !traits.empty())
    limitations.push_back({NeedsCheck, "", traits});
  if (std::ranges::any_of(one.inquiries, &Inquiry::dependsOnOrder))
    limitations.push_back({OrderDependent});
  const std::string& name = one.subject.program().name;
  if (std::ranges::count(one.subject.profile->unmodelled, name + " without its PreFilter") > 0)
    limitations.push_back({MissingPreFilter, name});
}

}  // namespace

Rooms roomsBeyond(const Case& one, const Bounds& bounds) {
  Rooms rooms = unmetDemand(one, bounds).empty() ? one.demand : Rooms();
  std::erase_if(rooms, [&](const auto& entry) {
    return !entry.second.hasReplicas && entry.second.size <= bounds.*entry.first.info().value;
  });
  return rooms;
}

void addFindings(const Case& one, std::vector<Finding>& all) {
  const auto rank = [](const Finding& it) {
    return std::tuple(!it.excuse, it.diagnosis.property != Property::NoLostPreemption,
                      it.confirmable, it.hidden.empty());
  };
  std::map<ViolationId, const Finding*> best;
  for (const Inquiry& inquiry : one.inquiries) {
    for (const Finding& finding : inquiry.findings) {
      ViolationId kind = finding.diagnosis;
      if (kind.property == Property::NoLostPreemption) kind.property = Property::NoLostWakeup;
      const Finding*& known = best[kind];
      if (known == nullptr || rank(finding) > rank(*known)) known = &finding;
    }
  }
  for (const Finding* finding : std::views::values(best)) all.push_back(*finding);
}

Proof conclude(const Case& one, const Bounds& bounds) {
  const CompiledPlugin& program = one.subject.program();
  Proof proof{one.name, {}, {}, {}, {}, {}, {}};
  if (!program.argumentType->fields.empty()) {
    proof.arguments =
        one.subject.hasFixedArguments ? Proof::Arguments::Fixed : Proof::Arguments::Any;
  }
  const bool refuted = one.inquiries.front().isRefuted;
  const std::set<std::size_t>& helpful = one.inquiries.front().helpful;
  std::map<Limitation, std::vector<std::string>> unsettled;
  for (const Inquiry& inquiry : one.inquiries) {
    for (const auto& [name, obligation] : inquiry.obligations) {
      if (obligation.isMet) (obligation.arises ? proof.met : proof.vacuous).push_back(name);
    }
    std::ranges::copy(inquiry.unshown, std::back_inserter(proof.limitations));
    for (const auto& [name, cause] : inquiry.unsettled) unsettled[cause].push_back(name);
  }
  for (const auto& [cause, names] : unsettled) {
    Limitation& limitation = proof.limitations.emplace_back(cause);
    if (names.size() != one.inquiries.size()) limitation.details = names;
  }
  addUnmodelled(one, proof.limitations);
  if (!refuted) std::ranges::copy(unmetDemand(one, bounds), std::back_inserter(proof.limitations));
  const auto arises = [](const Inquiry& inquiry) {
    return std::ranges::any_of(std::views::values(inquiry.obligations),
                               &Inquiry::Obligation::arises);
  };
  const bool isAboutWakeups = (one.subject.properties & only(Property::NoLostWakeup)) != 0;
  if (isAboutWakeups && one.subject.isUsers && !refuted && proof.limitations.empty() &&
      std::ranges::none_of(one.inquiries | std::views::drop(1), arises)) {
    proof.limitations.push_back({Limitation::Kind::NothingResolves});
  }
  if (!refuted && unsettled.empty())
    std::ranges::copy(beyondBounds(one), std::back_inserter(proof.limitations));
  for (std::size_t i = 0; i < program.registrations.size() && proof.limitations.empty() && !refuted;
       ++i) {
    if (isAboutWakeups && !helpful.contains(i) && program.registrations[i].place.source)
      proof.idle.push_back(program.registrations[i]);
  }
  proof.outcome = proof.limitations.empty() ? Proof::Outcome::Proved : Proof::Outcome::Unknown;
  if (refuted) proof.outcome = Proof::Outcome::Refuted;
  return proof;
}

}  // namespace schedcheck::prover
