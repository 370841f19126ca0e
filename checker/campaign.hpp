// The searches of one world under one setup, from no change up to the bound. Those without races
// come first, so that a finding which needs none is shown without one.
#pragma once

#include "checker/check.hpp"
#include "checker/exploration.hpp"

namespace schedcheck {

struct Campaign {
  /// The world's changes must be known.
  Campaign(const World& world, const Setup& setup, const CheckOptions& options, int bound);

  /// The shortest run to each kind of violation, without a race if there is such a one.
  std::map<Diagnosis, const Execution*> witnesses() const;
  /// Files the completed bound, and a caveat if it is less than was asked.
  void noteLimit(CheckReport& report) const;

  Testbed testbed;
  Environment environment;
  std::map<Diagnosis, Witness> calm;
  Exploration whole;
  std::optional<int> completedBound;
  std::optional<int> lagBound;
};

/// Whether the search within this bound has at most so many states.
bool isWithin(std::size_t states, World world, const Setup& setup, const CheckOptions& options,
              int bound);

/// With plugins of the user's, a finding is theirs only if it cannot be laid at the release's door.
void excuseRelease(const World& world, const CheckOptions& options, std::vector<Finding>& findings,
                   CheckReport& report);

}  // namespace schedcheck
