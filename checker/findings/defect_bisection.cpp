#include "checker/findings/defect_bisection.hpp"

#include <algorithm>

#include "checker/replay/replay.hpp"

namespace schedcheck {
namespace {

using Ids = std::vector<std::string>;

class Bisection {
 public:
  Bisection(const Release& release, const Passes& passes) : release_(release), passes_(passes) {}

  bool cures(const Ids& off) const { return passes_(release_.without(off)); }

  /// A part of the suspects, which cure it together, from which none can be left out. Each round
  /// finds the shortest run of them that still does, and keeps its last one.
  Ids needed(Ids suspects) const {
    Ids found;
    do {
      std::size_t fails = 0;
      std::size_t passes = suspects.size();
      while (passes - fails > 1) {
        const std::size_t middle = (fails + passes) / 2;
        Ids off = found;
        off.insert(off.end(), suspects.begin(),
                   suspects.begin() + static_cast<std::ptrdiff_t>(middle));
        (cures(off) ? passes : fails) = middle;
      }
      found.push_back(suspects[passes - 1]);
      suspects.resize(passes - 1);
    } while (!suspects.empty() && !cures(found));
    return found;
  }

 private:
  const Release& release_;
  const Passes& passes_;
};

}  // namespace

std::vector<std::string> blame(const Release& release, const Passes& passes) {
  const Bisection bisection(release, passes);
  Ids innocent = release.defectIds();
  while (!innocent.empty() && bisection.cures(innocent)) {
    for (const std::string& id : bisection.needed(innocent)) std::erase(innocent, id);
  }
  return release.without(innocent).defectIds();
}

std::vector<std::string> blame(const Release& release, const Scenario& scenario) {
  return blame(release, [&](const Release& mended) {
    return replay(SchedulerSetup(mended, scenario.config, scenario.plugins), scenario).outcome ==
           Outcome::Pass;
  });
}

}  // namespace schedcheck
