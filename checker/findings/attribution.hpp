// With plugins of the user's, a finding counts only if it cannot be put down to the release.
#pragma once

#include "checker/findings/finding.hpp"
#include "model/scenario/world.hpp"

namespace schedcheck {

class Attribution {
 public:
  /// `plugins` are those of the command line.
  Attribution(const Release& release, const World& world, const std::vector<Document>& plugins);

  /// The user's plugins on the release without its defects. What goes wrong there is their fault.
  const SchedulerSetup& flawless() const { return flawless_; }
  /// None if the finding is the plugins' fault.
  std::optional<Limitation> excuseFor(const Finding& finding) const;
  /// Whether a finding on the flawless release fails the real one too. If so, it is said to be of
  /// that one.
  bool carriesOver(Finding& finding) const;

 private:
  Release release_;
  const std::vector<Document>& plugins_;
  SchedulerSetup without_;
  SchedulerSetup flawless_;
};

}  // namespace schedcheck
