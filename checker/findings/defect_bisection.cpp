#include "checker/findings/defect_bisection.hpp"

#include <algorithm>

#include "checker/replay/replay.hpp"

namespace schedcheck {
namespace {

using Ids = std::vector<std::string>;

/// A minimal subset of the suspects whose removal makes the test pass, given that removing all of
/// them does. Each round bisects for the shortest prefix of the suspects that suffices together
/// with the defects found so far. The last defect of that prefix is needed.
Ids minimalFix(const Release& release, const Passes& passes, Ids suspects) {
  Ids found;
  do {
    std::size_t failing = 0;
    std::size_t passing = suspects.size();
    while (passing - failing > 1) {
      const std::size_t middle = (failing + passing) / 2;
      Ids off = found;
      off.insert(off.end(), suspects.begin(),
                 suspects.begin() + static_cast<std::ptrdiff_t>(middle));
      (passes(release.without(off)) ? passing : failing) = middle;
    }
    found.push_back(suspects[passing - 1]);
    suspects.resize(passing - 1);
  } while (!suspects.empty() && !passes(release.without(found)));
  return found;
}

}  // namespace

std::vector<std::string> responsibleDefects(const Release& release, const Passes& passes) {
  Ids remaining = release.defectIds();
  while (!remaining.empty() && passes(release.without(remaining))) {
    for (const std::string& id : minimalFix(release, passes, remaining)) std::erase(remaining, id);
  }
  return release.without(remaining).defectIds();
}

std::vector<std::string> responsibleDefects(const Release& release, const Scenario& scenario) {
  return responsibleDefects(release, [&](const Release& fixed) {
    const SchedulerSetup setup(fixed, scenario.config, scenario.plugins);
    const Outcome outcome = replay(setup, scenario).outcome;
    // The search for a loop that keeps an invariant false seldom ends if there is none.
    return outcome == Outcome::Pass ||
           (outcome == Outcome::Inconclusive && !setup.invariants.empty());
  });
}

}  // namespace schedcheck
