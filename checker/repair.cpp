// `prove --fix`: a loop of counterexample-guided repair. The solver says for which events a wake-up
// is lost, a hint for each is derived from the rules, and the result is proved. If that fails, the
// hints at fault are made coarser.
#include <algorithm>

#include "checker/prove.hpp"
#include "checker/repair/go_source.hpp"
#include "checker/repair/registrations.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "support/algorithm.hpp"

namespace schedcheck::repair {
namespace {

const Document& fileToRepair(const ProveOptions& options) {
  if (options.plugins.size() + options.names.size() != 1)
    throw InputError("--fix repairs one plugin: name one file, or one in-tree plugin");
  if (!options.plugins.empty()) return options.plugins.front();
  const auto nameOf = [](const Document& one) { return one["name"].text(); };
  const auto file = std::ranges::find(inTreePluginFiles(), options.names.front(), nameOf);
  if (file != inTreePluginFiles().end()) return *file;
  throw InputError(unknownNameMessage("plugin or file", options.names.front(),
                                      mapToVector(inTreePluginFiles(), nameOf)));
}

/// Whether the file is an in-tree one, except that it may lack registrations and overlays.
bool hasInTreeRules(const Document& file) {
  const auto rulesOf = [](const Document& one) {
    Value rules = one.value();
    for (const Symbol key : {"events", "history", "defects", "description"})
      rules = rules.with({key}, {});
    return rules;
  };
  return std::ranges::any_of(inTreePluginFiles(), [&](const Document& own) {
    return own.value() == file.value() ||
           (file["events"].list().empty() && rulesOf(own) == rulesOf(file));
  });
}

ChangeVerb verbOf(ClusterEvent event) {
  if (event.scope == Scope::UnschedulablePod) return ChangeVerb::OwnUpdate;
  if (event.actions == action::add) return ChangeVerb::Add;
  return event.actions == action::remove ? ChangeVerb::Delete : ChangeVerb::Update;
}

bool makeCoarser(Need& need) {
  if (need.precision == Precision::Always) return false;
  need.precision = static_cast<Precision>(toIndex(need.precision) + 1);
  return true;
}

class Repairer {
 public:
  Repairer(ProveOptions options, std::string fileName)
      : file_(fileToRepair(options)), options_(std::move(options)), fileName_(std::move(fileName)) {
    options_.names.clear();
    options_.scope.emplace();
    options_.hasInTreeRules = hasInTreeRules(file_);
    plugin_ = load(file_);
    repair_.plugin = plugin_->name();
    repair_.originalName = file_.place.source->name;
    repair_.repairedName = fileName_;
    repair_.original = file_.place.source->text;
  }

  ProveReport run() {
    // Without `events` a plugin registers for nearly everything, which is no starting point.
    Document bare = file_;
    if (!bare.has("events"))
      bare.children.push_back({.shape = Document::Shape::List, .key = "events"});
    const std::vector<Finding> ofRules = setAsideBrokenContracts();
    addNeeds(ask(Question::SomeGaps, bare));
    ProveReport report;
    Document repaired;
    do {
      repaired = rewrite();
      report = proveAgain(report, repaired);
    } while (!isProved(report) && !options_.limits.isExpired() && refine(report, repaired));
    options_.scope.emplace();
    repair_.isProved = isProved(report);
    // An in-tree plugin can be right and still lose wake-ups, through the release's own defects.
    if (repair_.isProved && options_.hasInTreeRules && !repair_.withoutEvent.empty())
      addFindingsWithoutEvent(repaired, report);
    if (!options_.hasInTreeRules && repair_.isProved) repair_.withoutEvent.clear();
    if (!ofRules.empty()) {
      std::ranges::copy(ofRules, std::back_inserter(report.findings));
      for (ProofResult& proof : report.proofs) proof.outcome = ProofResult::Outcome::Refuted;
      report.verdict = report.computeVerdict();
    }
    if (repair_.isProved) describe(repaired);
    noteOtherFaults();
    report.queries = queries_;
    report.repair = std::move(repair_);
    return report;
  }

 private:
  PluginPtr load(const Document& file) const {
    return loadPlugin(file, {}, options_.release, ArgumentCheck::Waived);
  }

  static bool isProved(const ProveReport& report) {
    return std::ranges::all_of(report.proofs, [](const ProofResult& one) {
      return one.outcome == ProofResult::Outcome::Proved;
    });
  }

  ProveReport ask(Question question, const Document& file, bool failFast = false) {
    ProveOptions options = options_;
    options.plugins = {file};
    options.question = question;
    options.failFast |= failFast;
    if (question >= Question::SomeGaps) options.onQuery = nullptr;
    ProveReport report = prove(options);
    queries_ += report.queries;
    return report;
  }

  /// The rules of an in-tree plugin may break a contract through a defect of the release, which is
  /// no reason to withhold its hints. This returns those findings, and leaves their properties out
  /// of later proofs.
  std::vector<Finding> setAsideBrokenContracts() {
    if (!options_.hasInTreeRules) return {};
    const PropertySet all = options_.properties;
    options_.properties &= ~(only(Property::NoLostWakeup) | only(Property::NoLostPreemption));
    std::vector<Finding> findings = ask(Question::Proof, file_, true).findings;
    options_.properties = all;
    for (const Finding& one : findings) options_.properties &= ~only(one.violationId.property);
    return findings;
  }

  /// A change to one kind reaches only the hints for that kind. So if the solver has merely given
  /// up on some kinds, the proofs for the others still stand.
  ProveReport proveAgain(const ProveReport& last, const Document& repaired) {
    ProofScope& scope = options_.scope.value();
    scope.tentative.clear();
    for (const auto& [change, need] : needs_) {
      if (need.precision != Precision::Always)
        scope.tentative.insert(need.changes.begin(), need.changes.end());
    }
    ProveReport report = ask(Question::Proof, repaired);
    if (std::exchange(scope.kinds, {}).empty()) return report;
    for (std::size_t i = 0; i < report.proofs.size(); ++i) {
      for (const std::string& one : last.proofs[i].met) appendUnique(report.proofs[i].met, one);
      for (const std::string& one : last.proofs[i].vacuous)
        appendUnique(report.proofs[i].vacuous, one);
    }
    return report;
  }

  /// Returns whether that has changed anything.
  bool addNeeds(const ProveReport& report) {
    bool isChanged = false;
    const Needs before = needs_;
    for (const ProofResult& proof : report.proofs) {
      for (const WakeupGap& gap : proof.gaps) {
        if (!gap.event) {
          const auto isSame = [&](const WakeupGap& one) {
            return one.change == gap.change && one.fields == gap.fields;
          };
          if (std::ranges::none_of(repair_.withoutEvent, isSame))
            repair_.withoutEvent.push_back(gap);
          if (options_.hasInTreeRules)
            isChanged |= options_.scope.value().withoutEvent.insert(gap.change).second;
          continue;
        }
        const std::pair change{gap.event->kind, verbOf(*gap.event)};
        const Need earlier = before.contains(change) ? before.at(change) : Need{};
        Need& need = needs_[change];
        need.changes.insert(gap.change);
        if ((earlier.actions & gap.event->actions) != gap.event->actions) {
          need.actions |= gap.event->actions;
          isChanged = true;
        } else if (need.precision == earlier.precision) {
          isChanged |= makeCoarser(need);
        }
      }
    }
    return isChanged;
  }

  /// Returns false if no other hints would help.
  bool refine(const ProveReport& report, const Document& repaired) {
    using enum Limitation::Kind;
    const auto hasLimitation = [&](Limitation::Kind kind) {
      return std::ranges::count(report.limitations, kind, &Limitation::kind) > 0;
    };
    const bool mayHaveGaps =
        !report.findings.empty() || hasLimitation(NeedsCheck) || hasLimitation(ViolationNotShown);
    if (mayHaveGaps && addNeeds(ask(Question::AllGaps, repaired))) return true;
    // A hint can also be right, and too much for the prover.
    if (!report.findings.empty()) return false;
    std::set<Kind> changed;
    for (auto& [change, need] : needs_) {
      const auto blames = [&changes = need.changes](const Limitation& one) {
        const auto isOwn = [&](const std::string& name) { return changes.contains(name); };
        return one.kind == OrderDependent || one.kind == TooManyItems ||
               one.kind == BoundTooSmall ||
               (one.kind == Undecided &&
                (one.details.empty() || std::ranges::any_of(one.details, isOwn)));
      };
      if (std::ranges::any_of(report.limitations, blames) && makeCoarser(need))
        changed.insert(change.first);
    }
    if (isOnlyUndecided(report)) options_.scope.value().kinds = changed;
    return !changed.empty();
  }

  /// Whether all that is missing from the proof are changes on which the solver was allowed to give
  /// up.
  bool isOnlyUndecided(const ProveReport& report) const {
    const auto isTentative = [&](const std::string& name) {
      return options_.scope.value().tentative.contains(name);
    };
    return std::ranges::all_of(report.limitations, [&](const Limitation& one) {
      return one.kind == Limitation::Kind::Undecided && !one.details.empty() &&
             std::ranges::all_of(one.details, isTentative);
    });
  }

  Document rewrite() {
    repair_.hints.clear();
    repair_.repaired = withRegistrations(file_, *plugin_->compiled(), needs_, repair_.hints);
    std::vector<Document> documents = parseFile(fileName_, repair_.repaired);
    const auto own = std::ranges::find_if(documents, [&](const Document& one) {
      return one.isMap() && one.value().with({"events"}, {}) == file_.value().with({"events"}, {});
    });
    if (own == documents.end())
      file_.fail("cannot edit 'events' without changing the rest of the file");
    return std::move(*own);
  }

  void addFindingsWithoutEvent(const Document& repaired, ProveReport& report) {
    ProveReport rest = ask(Question::Proof, repaired, true);
    report.findings = std::move(rest.findings);
    if (report.findings.empty())
      report.limit({{Limitation::Kind::ViolationNotShown, repair_.withoutEvent.front().change}});
    for (ProofResult& proof : report.proofs)
      proof.outcome =
          report.findings.empty() ? ProofResult::Outcome::Unknown : ProofResult::Outcome::Refuted;
    report.verdict = report.computeVerdict();
  }

  void describe(const Document& repaired) {
    // Only the new hints are asked about, so in this copy the others never queue.
    Document own = repaired;
    std::erase_if(own.children, [](const Document& one) { return one.key == "events"; });
    Document& events = own.children.emplace_back(repaired["events"]);
    std::vector<Value> earlier = mapToVector(file_["events"].list(), &Document::value);
    for (Document& entry : events.children) {
      if (std::ranges::count(earlier, entry.value()) == 0) continue;
      std::erase_if(entry.children, [](const Document& one) { return one.key == "queue"; });
      entry.children.push_back(
          {.shape = Document::Shape::Scalar, .scalar = "false", .key = "queue"});
    }
    if (!repair_.hints.empty())
      repair_.needless = ask(Question::NeedlessWakeup, own).proofs.front().needless;
    try {
      repair_.go = goSourceOf(*load(repaired)->compiled(), options_.release);
    } catch (const NotInGo& reason) {
      repair_.whyNoGo = reason.what();
    }
  }

  void noteOtherFaults() {
    const CompiledPlugin& compiled = *plugin_->compiled();
    for (const auto& [cache, activates] : compiled.pluginCaches) {
      if (!activates && info(cache).cacheSource <= CacheSource::Listener)
        repair_.silentCaches.push_back(compiled.module.find(cache)->collection);
    }
    const auto waits = [](const Rule* rule) { return rule->status.code == Code::Wait; };
    repair_.waitsWithoutActivation =
        compiled.rules.contains(ExtensionPoint::Permit) && !compiled.activate &&
        compiled.effects.empty() &&
        std::ranges::any_of(flattened(compiled.rules.at(ExtensionPoint::Permit)), waits);
  }

  Document file_;
  ProveOptions options_;
  std::string fileName_;
  PluginPtr plugin_;
  Needs needs_;
  Repair repair_;
  std::size_t queries_ = 0;
};

}  // namespace
}  // namespace schedcheck::repair

namespace schedcheck {

ProveReport repairHints(ProveOptions options, const std::string& fileName) {
  const auto started = search::Limits::Clock::now();
  ProveReport report = repair::Repairer(std::move(options), fileName).run();
  report.seconds = search::secondsSince(started);
  return report;
}

}  // namespace schedcheck
