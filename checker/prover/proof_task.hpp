// All the queries about one plugin and one kind of change, and what came of them. A first round in
// a small scene finds most of what is possible, cheaply and with small counterexamples. The round
// within the full bounds is then left with what is impossible. Where the text of a plugin asks for
// more than the bounds give, two such rounds follow in scenes with more room.
#pragma once

#include <functional>

#include "checker/findings/finding.hpp"
#include "checker/prover/obligations.hpp"

namespace schedcheck::prover {

/// Is given a name for each query that a proof rests on, and the query in SMT-LIB.
using QuerySink = std::function<void(const std::string& name, const std::string& script)>;

/// A class of breaches: the rule that had rejected, and the aspects that change.
using Breach = std::pair<Symbol, std::set<std::string>>;

struct Inquiry {
  struct Obligation {
    /// Its premise can arise.
    bool arises = false;
    /// Those that have been dealt with, and those that are left to a larger scene.
    std::set<Breach> breaches = {};
    std::set<Breach> unshown = {};
    bool isMet = false;
  };

  Script script;
  /// By name.
  std::map<std::string, Obligation> obligations = {};
  std::vector<Finding> findings = {};
  /// The plugin has a finding, from this inquiry or another.
  bool isRefuted = false;
  /// Breaches that no scenario shows.
  std::set<Limitation> unshown = {};
  /// By the name of an obligation, the limit that it ran into.
  std::map<std::string, Limitation> unsettled = {};
  /// The registrations that are, or may be, the only ones to hear of a change that matters.
  std::set<std::size_t> helpful = {};
  /// The change can turn an error into a fit in silence.
  bool recoversSilently = false;
  /// The rules that have been seen to apply, or that may.
  std::set<Symbol> liveRules = {};
  /// In the largest scene so far.
  Thresholds thresholds = {};
  bool dependsOnOrder = false;
  bool hasLookedForWaste = false;
  std::size_t queries = 0;
};

void inquireBriefly(Inquiry& inquiry, const Bounds& bounds, const Rooms& rooms,
                    const Subject& subject, const search::Limits& limits);
void inquireFully(Inquiry& inquiry, const Rooms& rooms, const Subject& subject,
                  const search::Limits& limits, const QuerySink& sink);

/// The bounds of a brief round.
Bounds smallerThan(const Bounds& bounds, bool withLongLists = false);

}  // namespace schedcheck::prover
