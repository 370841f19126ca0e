// Decides whether a finding is the fault of the user's plugins or of the release. When a user tests
// plugins or invariants, only the former count against the verdict.
#pragma once

#include "checker/findings/finding.hpp"
#include "model/scenario/world.hpp"

namespace schedcheck {

class Attribution {
 public:
  /// `plugins` are those of the command line.
  Attribution(const Release& release, const World& world, const std::vector<Document>& plugins);

  /// The user's plugins on the release without its defects. A violation there is the plugins'
  /// fault.
  const SchedulerSetup& defectFree() const { return defectFree_; }
  /// Why the finding is only a note. The result is empty if it is the plugins' fault.
  std::optional<Limitation> downgradeReasonFor(const Finding& finding) const;
  /// Whether a finding from the defect-free release also reproduces on the real one. If it does,
  /// its `release` is set to the real one.
  bool carriesOver(Finding& finding) const;

 private:
  Release release_;
  bool hasPlugins_;
  /// The real release without the user's plugins.
  SchedulerSetup without_;
  SchedulerSetup defectFree_;
};

}  // namespace schedcheck
