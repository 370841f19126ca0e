#include "checker/derive.hpp"

#include <set>

#include "model/json.hpp"

namespace schedcheck {

Value notReadyTaint() {
  return Value::map({{"key", "node.kubernetes.io/not-ready"}, {"effect", "NoSchedule"}});
}

std::vector<Change> deriveChanges(const World& world, const Setup& setup, const Survey& survey,
                                  const search::Limits& limits) {
  std::vector<Change> changes = deriveEdits(world, setup, survey);
  std::ranges::move(deriveAdditions(world, setup, survey, limits), std::back_inserter(changes));
  std::ranges::move(deriveCustom(world, setup, survey, limits), std::back_inserter(changes));
  std::ranges::move(deriveByProbing(world, setup, limits), std::back_inserter(changes));
  std::set<std::string> seen;
  std::erase_if(changes, [&](const Change& change) {
    return !seen.insert(change.text() + compactJson(change.body)).second;
  });
  return changes;
}

}  // namespace schedcheck
