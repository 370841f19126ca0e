// An execution in words.
#pragma once

#include <string>
#include <vector>

#include "checker/execution.hpp"

namespace schedcheck {

struct StoryLine {
  /// Who did what: "delete Pod/shop/db-0", "attempt Pod/shop/cache-0".
  std::string step;
  /// What came of it.
  std::vector<std::string> effects;
  /// It is part of the loop that ends the story.
  bool repeats = false;
};

/// Where nothing races, the steps between changes and attempts are told only by their effects.
std::vector<StoryLine> tell(const Testbed& testbed, const Execution& execution);

/// The violation as a sentence.
std::string summarize(const Catalog& catalog, const Violation& violation);

}  // namespace schedcheck
