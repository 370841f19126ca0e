// One search of a machine, and the distinct violations that it comes upon.
#pragma once

#include <map>
#include <set>

#include "checker/diagnosis.hpp"
#include "checker/machine.hpp"
#include "checker/search/breadth_first.hpp"

namespace schedcheck {

struct Witness {
  Execution execution;
  Violation violation;
};

struct Exploration {
  search::Statistics statistics;
  PropertySet exercised = 0;
  /// A shortest run to each kind of violation.
  std::map<Diagnosis, Witness> witnesses;
  /// The plugins that a pod was parked by.
  std::set<std::string> rejectors;
  /// The opaque ones among them whose rejection of a parked pod some change has lifted.
  std::set<std::string> lifted;
  bool lagBoundReached = false;
  bool someVictimOrdersUntried = false;
};

Exploration explore(const Testbed& testbed, const Machine& machine, PropertySet wanted,
                    const search::Options& options);

}  // namespace schedcheck
