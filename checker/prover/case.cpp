#include "checker/prover/case.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace schedcheck::prover {
namespace {

/// The most items of one collection in a scene that is made for the demand of a plugin.
constexpr int largestRoom = 2 * largestBound;

/// What one change at a time, with nothing in flight, cannot settle.
std::vector<std::string> needsHistory(const Case& one) {
  const Program& program = one.subject.program();
  std::vector<std::string> reasons;
  if (!program.copies.empty()) reasons.emplace_back("its private copy can lag behind an event");
  const auto waits = [](const Rule* rule) { return rule->status.code == Code::Wait; };
  if (program.rules.contains(Point::Permit) &&
      std::ranges::any_of(flattened(program.rules.at(Point::Permit)), waits))
    reasons.emplace_back("it makes pods wait at Permit");
  if (program.activate) reasons.emplace_back("it activates other pods");
  if (program.module.readsPendingPods()) reasons.emplace_back("it reads other pending pods");
  if (std::ranges::any_of(one.inquiries, &Inquiry::recoversSilently))
    reasons.emplace_back("a rejection can turn into an error, and that into a fit, in silence");
  return reasons;
}

/// What the plugin does that the bounds keep a proof from ever meeting.
std::vector<std::string> beyondBounds(const Case& one) {
  std::vector<std::string> reasons;
  std::set<Symbol> rules;
  for (const auto& [point, itsRules] : one.subject.program().rules) {
    if (point != Point::PostFilter && point <= Point::Permit &&
        one.subject.profile->runs(one.subject.id, point)) {
      for (const Rule* rule : flattened(itsRules)) {
        if (isRejection(rule->status.code)) rules.insert(rule->status.rule);
      }
    }
  }
  for (const Symbol rule : rules) {
    // An in-tree rule can be for a field that the release lacks, or for a pod that is not queued.
    if (one.subject.isUsers && !one.inquiries.front().liveRules.contains(rule))
      reasons.push_back("the rule " + quote(rule.text()) + " never applies");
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
    reasons.push_back("a count is compared with " + formatQuantity(number) + " and stays short");
  return reasons;
}

/// Why no scene is made for the demand of the plugin.
std::vector<std::string> unmetDemand(const Case& one, const Bounds& bounds) {
  std::vector<std::string> reasons;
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
    reasons.push_back(fmt::format("its text can ask for {} items of {}, and a proof has {} at most",
                                  largest->second.size, largest->first.name, largestRoom));
  }
  for (const auto& [flag, names] : tooSmall)
    reasons.push_back(flag + " is too small to tell all from some in " + join(names) +
                      "; raise it");
  return reasons;
}

void addUnmodelled(const Case& one, std::vector<std::string>& doubts) {
  if (const auto reasons = needsHistory(one); !reasons.empty()) {
    doubts.push_back(join(reasons, " and ") +
                     ", which takes a history or a race: use check --plugin");
  }
  if (std::ranges::any_of(one.inquiries, &Inquiry::dependsOnOrder))
    doubts.emplace_back("it depends on the order of a collection or of a map, which have none");
  if (const std::string lame = one.subject.program().name + " without its PreFilter";
      std::ranges::count(one.subject.profile->unmodelled, lame) > 0) {
    doubts.push_back(lame + " is not modelled");
  }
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
    return std::tuple(it.excuse.empty(), it.diagnosis.property != Property::NoLostPreemption,
                      it.confirmable, it.hidden.empty());
  };
  std::map<Diagnosis, const Finding*> best;
  for (const Inquiry& inquiry : one.inquiries) {
    for (const Finding& finding : inquiry.findings) {
      Diagnosis kind = finding.diagnosis;
      if (kind.property == Property::NoLostPreemption) kind.property = Property::NoLostWakeup;
      const Finding*& known = best[kind];
      if (known == nullptr || rank(finding) > rank(*known)) known = &finding;
    }
  }
  for (const Finding* finding : std::views::values(best)) all.push_back(*finding);
}

Proof conclude(const Case& one, const Bounds& bounds) {
  const Program& program = one.subject.program();
  Proof proof{one.name, {}, {}, {}, {}, {}, {}};
  if (!program.argumentType->fields.empty()) {
    proof.arguments =
        one.subject.hasFixedArguments ? Proof::Arguments::Fixed : Proof::Arguments::Any;
  }
  const bool refuted = one.inquiries.front().isRefuted;
  const std::set<std::size_t>& helpful = one.inquiries.front().helpful;
  std::map<std::string, std::vector<std::string>> unsettled;
  for (const Inquiry& inquiry : one.inquiries) {
    for (const auto& [name, obligation] : inquiry.obligations) {
      if (obligation.isMet) (obligation.arises ? proof.met : proof.vacuous).push_back(name);
    }
    std::ranges::copy(inquiry.doubts, std::back_inserter(proof.doubts));
    for (const auto& [name, cause] : inquiry.unsettled) unsettled[cause].push_back(name);
  }
  for (const auto& [cause, names] : unsettled)
    proof.doubts.push_back(names.size() == one.inquiries.size() ? cause
                                                                : cause + " (" + join(names) + ")");
  addUnmodelled(one, proof.doubts);
  if (!refuted) std::ranges::copy(unmetDemand(one, bounds), std::back_inserter(proof.doubts));
  const auto arises = [](const Inquiry& inquiry) {
    return std::ranges::any_of(std::views::values(inquiry.obligations),
                               &Inquiry::Obligation::arises);
  };
  const bool isAboutWakeups = (one.subject.properties & only(Property::NoLostWakeup)) != 0;
  if (isAboutWakeups && one.subject.isUsers && !refuted && proof.doubts.empty() &&
      std::ranges::none_of(one.inquiries | std::views::drop(1), arises)) {
    proof.doubts.emplace_back("no change within the bounds lifts a rejection of its own");
  }
  if (const auto reasons = beyondBounds(one); !reasons.empty() && !refuted && unsettled.empty())
    proof.doubts.push_back("within these bounds " + join(reasons, ", and ") + "; raise them");
  for (std::size_t i = 0; i < program.registrations.size() && proof.doubts.empty() && !refuted;
       ++i) {
    if (isAboutWakeups && !helpful.contains(i) && program.registrations[i].place.source)
      proof.idle.push_back(program.registrations[i]);
  }
  proof.outcome = proof.doubts.empty() ? Proof::Outcome::Proved : Proof::Outcome::Unknown;
  if (refuted) proof.outcome = Proof::Outcome::Refuted;
  return proof;
}

}  // namespace schedcheck::prover
