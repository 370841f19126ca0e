#include "conformance/cases/harness_controllers.hpp"

#include "checker/changes/objects.hpp"
#include "conformance/cases/target.hpp"
#include "reference/controllers/controllers.hpp"

namespace schedcheck::conformance {

void runControllers(const std::function<std::vector<Object>()>& list,
                    const std::function<void(const Change&)>& write) {
  constexpr int maxWrites = 200;
  for (int writes = 0; writes < maxWrites; ++writes) {
    const std::vector<Object> objects = list();
    const std::vector<ControllerChange> due = Controllers().writesFor(pointersTo(objects));
    if (due.empty()) return;
    write(due.front().change);
  }
  throw TargetError("the scheduler and the controllers go on writing");
}

}  // namespace schedcheck::conformance
