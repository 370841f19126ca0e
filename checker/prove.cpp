#include "checker/prove.hpp"

#include <algorithm>
#include <deque>
#include <ranges>

#include "checker/prover/plugin_proof.hpp"
#include "checker/prover/small_model_bound.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

using prover::Case;
using prover::Inquiry;
using prover::Script;
using prover::Subject;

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

bool isInTree(const Document& file) {
  const Value text = untyped(file);
  return std::ranges::any_of(inTreePluginFiles(),
                             [&](const Document& one) { return untyped(one) == text; });
}

/// Without a configuration, a plugin is proved beside the in-tree ones and no other of the user's.
std::vector<Case> casesFor(const ProveOptions& options, std::deque<SchedulerSetup>& setups) {
  if (options.config) setups.emplace_back(options.release, *options.config, options.plugins);
  std::vector<Case> cases;
  for (const std::string& name : namesToProve(options)) {
    const auto file = std::ranges::find(options.plugins, name,
                                        [](const Document& one) { return one["name"].text(); });
    const bool isUsers = file != options.plugins.end();
    if (!options.config) {
      setups.emplace_back(options.release, SchedulerConfig(),
                          std::vector(file, file + (isUsers ? 1 : 0)), ArgumentCheck::Waived);
    }
    const SchedulerSetup& setup = setups.back();
    const std::size_t before = cases.size();
    for (const Profile& profile : setup.profiles) {
      const auto plugin = std::ranges::find(profile.plugins, name, &Plugin::name);
      if (plugin == profile.plugins.end()) continue;
      const auto id = static_cast<PluginId>(plugin - profile.plugins.begin());
      cases.push_back(
          {name + (setup.profiles.size() > 1 ? " in " + profile.name.text() : ""),
           {&setup, &profile, id, options.config.has_value(), isUsers, options.properties},
           {},
           isUsers && !isInTree(*file)});
    }
    if (cases.size() == before && (isUsers || !options.names.empty()))
      throw InputError(options.config.value().profiles[0].place, "no profile enables " + name);
  }
  return cases;
}

/// Adds an inquiry for each change that has none. A first translation tells which kinds the plugin
/// reads, and which keys it names. With more room it can read more, as fewer conditions are
/// constant.
void addInquiries(Case& one, const prover::Rooms& rooms, const ProveOptions& options) {
  Script script = prover::scriptFor(one.subject, options.bounds);
  script.rooms = rooms;
  const auto first = prover::Obligations::build(script, one.subject, options.limits);
  script = first->scene.script();
  script.rooms.clear();
  std::set<Kind> kinds = first->scene.kindsRead();
  for (const Registration& entry : one.subject.program().registrations) {
    if (entry.hasFunction && entry.event.scope != Scope::Wildcard) kinds.insert(entry.event.kind);
  }
  if (one.inquiries.empty()) one.inquiries.push_back({script});
  prover::Bounds bounds = options.bounds;
  bounds.nominees = roomFor(prover::nominatedPods(), bounds, rooms).size;
  const auto changeOf = [](const Inquiry& inquiry) { return inquiry.script.change.text(); };
  for (const Kind kind : kinds) {
    for (const prover::ChangeKind& change : prover::changesOf(kind, bounds)) {
      script.change = change;
      if (std::ranges::count(one.inquiries, change.text(), changeOf) == 0)
        one.inquiries.push_back({script});
    }
  }
}

/// Does the work for each case. One that runs into a limit is left unsettled.
template <class Work>
void prepare(std::vector<Case>& cases, unsigned threads, const Work& work) {
  search::forEachInParallel(cases.size(), threads, [&](std::size_t i) {
    try {
      work(cases[i]);
    } catch (const prover::LimitReached& reached) {
      if (cases[i].inquiries.empty()) cases[i].inquiries.push_back({.script = {}});
      cases[i].inquiries.front().unsettled["any change"] = limitReached(reached.stop, stage::proof);
    }
  });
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
  search::forEachInParallel(jobs.size(), threads,
                            [&](std::size_t i) { play(*jobs[i].first, *jobs[i].second); });
  for (Case& one : cases) share(one.inquiries);
}

std::string fileNameFor(std::string name) {
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  return name;
}

/// The rooms with their multiplicities and no further items; empty if that makes none smaller.
prover::Rooms replicasAlone(const prover::Rooms& rooms, const prover::Bounds& bounds) {
  prover::Rooms smaller;
  bool isSmaller = false;
  for (const auto& [collection, room] : rooms) {
    isSmaller |= room.size > bounds.*collection.info().value;
    if (room.hasReplicas) smaller[collection].hasReplicas = true;
  }
  return isSmaller ? smaller : prover::Rooms();
}

prover::QuerySink sinkFor(const std::string& prefix, const ProveOptions& options) {
  if (!options.onQuery) return nullptr;
  return [prefix, &options](const std::string& name, const std::string& script) {
    options.onQuery(fileNameFor(prefix + " " + name), script);
  };
}

}  // namespace

ProveReport prove(const ProveOptions& options) {
  const auto started = search::Limits::Clock::now();
  for (const PropertyInfo& row : properties()) {
    if ((options.properties & ~provableProperties & only(row.property)) != 0)
      throw InputError(row.name + " is not about one plugin and one change; use check");
  }
  std::deque<SchedulerSetup> setups;
  std::vector<Case> cases = casesFor(options, setups);
  prepare(cases, options.threads, [&](Case& one) { addInquiries(one, {}, options); });
  playRound(cases, options.threads, [&](const Case& one, Inquiry& inquiry) {
    inquireBriefly(inquiry, smallerThan(options.bounds), {}, one.subject, options.limits);
  });
  // Where there is one finding there are often more, and a small scene is the place to find them.
  playRound(cases, options.threads, [&](const Case& one, Inquiry& inquiry) {
    if (inquiry.isRefuted && !options.failFast)
      inquireBriefly(inquiry, smallerThan(options.bounds, true), {}, one.subject, options.limits);
  });
  playRound(cases, options.threads, [&](const Case& one, Inquiry& inquiry) {
    if (inquiry.isRefuted && options.failFast) {
      inquiry.unsettled[inquiry.script.change.text()] = {Limitation::Kind::FailFast};
      return;
    }
    inquireFully(inquiry, {}, one.subject, options.limits, sinkFor(one.name, options));
  });
  prepare(cases, options.threads, [&](Case& one) {
    if (!one.hasNewText || one.inquiries.front().isRefuted) return;
    // No scene has the other pending pods, so a plugin that reads them is unknown with any room.
    if (one.subject.program().module.readsPendingPods()) return;
    one.demand =
        prover::demandOf(one.subject.program(), one.subject.hasFixedArguments, options.limits);
    const prover::Rooms rooms = roomsBeyond(one, options.bounds);
    if (!rooms.empty()) addInquiries(one, rooms, options);
  });
  // Most thresholds take only the multiplicities, and no further items.
  playRound(cases, options.threads, [&](const Case& one, Inquiry& inquiry) {
    const prover::Rooms rooms = replicasAlone(roomsBeyond(one, options.bounds), options.bounds);
    if (rooms.empty() || inquiry.isRefuted) return;
    inquireBriefly(inquiry, options.bounds, rooms, one.subject, options.limits);
  });
  playRound(cases, options.threads, [&](const Case& one, Inquiry& inquiry) {
    const prover::Rooms rooms = roomsBeyond(one, options.bounds);
    if (rooms.empty() || inquiry.isRefuted) return;
    inquireFully(inquiry, rooms, one.subject, options.limits,
                 sinkFor(one.name + " raised", options));
  });

  ProveReport report;
  report.release = options.release.name();
  report.bounds = options.bounds;
  report.obligations = options.properties;
  report.isComplete = true;
  std::vector<Finding> findings;
  for (const Case& one : cases) {
    const Proof& proof = report.proofs.emplace_back(conclude(one, options.bounds));
    for (Limitation limitation : proof.limitations) {
      limitation.scope = one.name;
      report.limit({limitation});
    }
    addFindings(one, findings);
    for (const Inquiry& inquiry : one.inquiries) {
      report.queries += inquiry.queries;
      report.isComplete &= inquiry.unsettled.empty();
    }
  }
  if (!report.isBlocked() &&
      std::ranges::all_of(findings, [](const Finding& one) { return one.excuse.has_value(); }) &&
      std::ranges::all_of(report.proofs, [](const Proof& proof) { return proof.met.empty(); })) {
    report.limit({{Limitation::Kind::VacuousProof}});
  }
  search::forEachInParallel(findings.size(), options.threads, [&](std::size_t i) {
    findings[i].defects = blame(options.release, findings[i]);
  });
  report.conclude(std::move(findings));
  report.seconds = search::secondsSince(started);
  return report;
}

}  // namespace schedcheck
