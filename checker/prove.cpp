#include "checker/prove.hpp"

#include <algorithm>
#include <deque>
#include <ranges>

#include "checker/parallel.hpp"
#include "checker/prover/inquiry.hpp"
#include "reference/plugin_file.hpp"

namespace schedcheck {
namespace {

using prover::Inquiry;
using prover::Script;
using prover::Subject;

/// One plugin in one profile. The first inquiry is the one with no change.
struct Case {
  std::string name;
  Subject subject;
  std::vector<Inquiry> inquiries = {};
};

std::vector<std::string> namesToProve(const ProveOptions& options) {
  std::vector<std::string> inTree;
  for (const std::string& name : defaultPluginNames()) {
    if (loadInTreePlugin(name, {}, options.release)) inTree.push_back(name);
  }
  std::vector<std::string> names;
  for (const Document& file : options.plugins) {
    const std::string& name = file.required("name").text();
    if (std::ranges::count(names, name) > 0) file.fail("a second plugin named " + quote(name));
    names.push_back(name);
  }
  for (const std::string& name : options.names) {
    if (std::ranges::count(names, name) > 0) continue;
    if (std::ranges::count(inTree, name) == 0)
      throw InputError(unknown("plugin or file", name, inTree));
    names.push_back(name);
  }
  return names.empty() ? inTree : names;
}

/// Without a configuration, a plugin is proved beside the in-tree ones and no other of the user's.
std::vector<Case> casesFor(const ProveOptions& options, std::deque<Setup>& setups) {
  if (options.config) setups.emplace_back(options.release, *options.config, options.plugins);
  std::vector<Case> cases;
  for (const std::string& name : namesToProve(options)) {
    const auto file = std::ranges::find(options.plugins, name,
                                        [](const Document& one) { return one["name"].text(); });
    const bool isUsers = file != options.plugins.end();
    if (!options.config) {
      setups.emplace_back(options.release, Config(), std::vector(file, file + (isUsers ? 1 : 0)),
                          ArgumentCheck::Waived);
    }
    const Setup& setup = setups.back();
    const std::size_t before = cases.size();
    for (const Profile& profile : setup.profiles) {
      const auto plugin = std::ranges::find(profile.plugins, name, &Plugin::name);
      if (plugin == profile.plugins.end()) continue;
      const auto id = static_cast<PluginId>(plugin - profile.plugins.begin());
      cases.push_back(
          {name + (setup.profiles.size() > 1 ? " in " + profile.name.text() : ""),
           {&setup, &profile, id, options.config.has_value(), isUsers, options.properties}});
    }
    if (cases.size() == before && (isUsers || !options.names.empty()))
      throw InputError(options.config.value().profiles[0].place, "no profile enables " + name);
  }
  return cases;
}

/// A first translation tells which kinds the plugin reads, and which keys it names.
std::vector<Inquiry> inquiriesFor(const Subject& subject, const ProveOptions& options) {
  const auto first = prover::Obligations::build(prover::scriptFor(subject, options.bounds), subject,
                                                options.limits);
  Script script = first->scene.script();
  std::set<Kind> kinds = first->scene.kindsRead();
  for (const Registration& one : subject.program().registrations) {
    if (one.hasFunction && one.event.scope != Scope::Wildcard) kinds.insert(one.event.kind);
  }
  std::vector<Inquiry> inquiries{{script}};
  for (const Kind kind : kinds) {
    for (const prover::ChangeKind& change : prover::changesOf(kind, options.bounds)) {
      script.change = change;
      inquiries.push_back({script});
    }
  }
  return inquiries;
}

/// So that no inquiry sets out to show what another has shown.
void share(std::vector<Inquiry>& inquiries) {
  std::set<std::size_t> helpful;
  for (Inquiry& inquiry : inquiries) helpful.merge(inquiry.helpful);
  const bool isRefuted = std::ranges::any_of(inquiries, &Inquiry::isRefuted);
  for (Inquiry& inquiry : inquiries) {
    inquiry.helpful = helpful;
    inquiry.isRefuted = isRefuted;
  }
}

/// Runs a round of each inquiry. One that a limit has stopped already has no script to go by.
template <class Play>
void playRound(std::vector<Case>& cases, unsigned threads, const Play& play) {
  std::vector<std::pair<const Case*, Inquiry*>> jobs;
  for (Case& one : cases) {
    for (Inquiry& inquiry : one.inquiries) {
      if (inquiry.unsettled.empty()) jobs.emplace_back(&one, &inquiry);
    }
  }
  forEachInParallel(jobs.size(), threads,
                    [&](std::size_t i) { play(*jobs[i].first, *jobs[i].second); });
  for (Case& one : cases) share(one.inquiries);
}

bool waits(const std::vector<Rule>& rules) {
  return std::ranges::any_of(
      rules, [](const Rule& rule) { return rule.status.code == Code::Wait || waits(rule.inner); });
}

/// What one change at a time, with nothing in flight, cannot settle.
std::vector<std::string> needsHistory(const Case& one) {
  const Program& program = one.subject.program();
  std::vector<std::string> reasons;
  if (!program.copies.empty()) reasons.emplace_back("its private copy can lag behind an event");
  if (program.rules.contains(Point::Permit) && waits(program.rules.at(Point::Permit)))
    reasons.emplace_back("it makes pods wait at Permit");
  if (program.activate) reasons.emplace_back("it activates other pods");
  if (program.module.readsPendingPods()) reasons.emplace_back("it reads other pending pods");
  if (std::ranges::any_of(one.inquiries, &Inquiry::recoversSilently))
    reasons.emplace_back("a rejection can turn into an error, and that into a fit, in silence");
  return reasons;
}

void collectRejections(const std::vector<Rule>& rules, std::set<Symbol>& names) {
  for (const Rule& rule : rules) {
    if (isRejection(rule.status.code)) names.insert(rule.status.rule);
    collectRejections(rule.inner, names);
  }
}

/// What the plugin does that the bounds keep a proof from ever meeting.
std::vector<std::string> beyondBounds(const Case& one) {
  std::vector<std::string> reasons;
  std::set<Symbol> rules;
  for (const auto& [point, itsRules] : one.subject.program().rules) {
    if (point != Point::PostFilter && point <= Point::Permit &&
        one.subject.profile->runs(one.subject.id, point)) {
      collectRejections(itsRules, rules);
    }
  }
  for (const Symbol rule : rules) {
    // An in-tree rule can be for a field that the release lacks, or for a pod that is not queued.
    if (one.subject.isUsers && !one.inquiries.front().liveRules.contains(rule))
      reasons.push_back("the rule " + quote(rule.text()) + " never applies");
  }
  prover::Thresholds thresholds;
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

/// One finding of each kind. A lost preemption says nothing new beside a lost wake-up.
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

Proof conclude(const Case& one) {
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
  if (const auto reasons = needsHistory(one); !reasons.empty()) {
    proof.doubts.push_back(join(reasons, " and ") +
                           ", which takes a history or a race: use check --plugin");
  }
  if (std::ranges::any_of(one.inquiries, &Inquiry::dependsOnOrder))
    proof.doubts.emplace_back(
        "it depends on the order of a collection or of a map, which have none");
  if (const std::string lame = program.name + " without its PreFilter";
      std::ranges::count(one.subject.profile->unmodelled, lame) > 0) {
    proof.doubts.push_back(lame + " is not modelled");
  }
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

std::string fileNameFor(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return name;
}

}  // namespace

ProveReport prove(const ProveOptions& options) {
  const auto started = search::Limits::Clock::now();
  for (const PropertyInfo& row : properties()) {
    if ((options.properties & ~provableProperties & only(row.property)) != 0)
      throw InputError(row.name + " is not about one plugin and one change; use check");
  }
  std::deque<Setup> setups;
  std::vector<Case> cases = casesFor(options, setups);
  forEachInParallel(cases.size(), options.threads, [&](std::size_t i) {
    try {
      cases[i].inquiries = inquiriesFor(cases[i].subject, options);
    } catch (const prover::LimitReached& reached) {
      cases[i].inquiries = {{.script = {}, .unsettled = {{"any change", limitText(reached.stop)}}}};
    }
  });
  playRound(cases, options.threads, [&](const Case& one, Inquiry& inquiry) {
    inquireBriefly(inquiry, smallerThan(options.bounds), one.subject, options.limits);
  });
  // Where there is one finding there are often more, and a small scene is the place to find them.
  playRound(cases, options.threads, [&](const Case& one, Inquiry& inquiry) {
    if (inquiry.isRefuted && !options.failFast)
      inquireBriefly(inquiry, smallerThan(options.bounds, true), one.subject, options.limits);
  });
  playRound(cases, options.threads, [&](const Case& one, Inquiry& inquiry) {
    if (inquiry.isRefuted && options.failFast) {
      inquiry.unsettled[inquiry.script.change.text()] = "--fail-fast left the rest open";
      return;
    }
    const prover::QuerySink sink = [&](const std::string& name, const std::string& script) {
      options.onQuery(fileNameFor(one.name + " " + name), script);
    };
    inquireFully(inquiry, one.subject, options.limits, options.onQuery ? sink : nullptr);
  });

  ProveReport report;
  report.release = options.release.name();
  report.bounds = options.bounds;
  report.isComplete = true;
  std::vector<Finding> findings;
  for (const Case& one : cases) {
    const Proof& proof = report.proofs.emplace_back(conclude(one));
    for (const std::string& doubt : proof.doubts) report.caveats.push_back(one.name + ": " + doubt);
    addFindings(one, findings);
    for (const Inquiry& inquiry : one.inquiries) {
      report.queries += inquiry.queries;
      report.isComplete &= inquiry.unsettled.empty();
    }
  }
  if (report.caveats.empty() && std::ranges::count(findings, "", &Finding::excuse) == 0 &&
      std::ranges::all_of(report.proofs, [](const Proof& proof) { return proof.met.empty(); })) {
    report.caveats.emplace_back("every obligation holds only vacuously, so nothing was exercised");
  }
  forEachInParallel(findings.size(), options.threads, [&](std::size_t i) {
    findings[i].defects = blame(options.release, findings[i]);
  });
  report.conclude(std::move(findings));
  report.seconds = search::secondsSince(started);
  return report;
}

}  // namespace schedcheck
