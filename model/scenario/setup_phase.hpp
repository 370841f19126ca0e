// The first steps of a scenario set up its cluster. Controllers start only afterwards, since they
// would otherwise act on a half-built cluster, and release a volume whose claim comes next.
#pragma once

#include "model/scenario/steps.hpp"

namespace schedcheck {

/// Follows a scenario's steps. The setup consists of the creations before the first of a pending
/// pod, each with the changes to the same object that follow it at once.
class SetupPhase {
 public:
  bool isUnderway() const { return last_ && !isOver_; }

  /// Takes note of the next step, and returns true if it is the first after the setup.
  bool endsWith(const ScenarioStep& step) {
    const auto* change = std::get_if<Change>(&step);
    if (change != nullptr && change->verb == Change::Verb::Create &&
        !Object(change->body).isPending())
      last_ = change->target;
    if (change != nullptr && change->verb != Change::Verb::Delete && change->target == last_)
      return false;
    return !std::exchange(isOver_, true);
  }

 private:
  std::optional<ObjectKey> last_;
  bool isOver_ = false;
};

}  // namespace schedcheck
