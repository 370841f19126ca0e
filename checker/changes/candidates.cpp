#include "checker/changes/candidates.hpp"

#include <algorithm>

namespace schedcheck {

std::vector<SelectedChange> selectByEffect(const CandidateGroup& group,
                                           const EffectEvaluator& effects,
                                           const search::Limits& limits) {
  std::vector<SelectedChange> tried;
  for (const Change& change : group.changes) {
    if (limits.isExpired()) break;
    if (std::optional<ChangeEffect> effect = effects.of(change))
      tried.push_back({change, std::move(*effect)});
  }
  const auto isNoOp = [](const SelectedChange& one) { return one.effect.isNoOp; };
  if (!group.keepsNoOps && std::ranges::all_of(tried, isNoOp)) return {};
  std::vector<SelectedChange> selected;
  std::set<std::string> seen;
  for (std::size_t i = 0; i < tried.size(); ++i) {
    const std::string& signature = tried[i].effect.signature;
    const bool isFirst = seen.insert(signature).second;
    const bool isLast = i + 1 == tried.size() || tried[i + 1].effect.signature != signature;
    const bool isWanted =
        group.keepsNoOps || !isNoOp(tried[i]) || tried[i].change.verb != Change::Verb::Create;
    if (isWanted && (isFirst || group.keep == CandidateGroup::Keep::All ||
                     (isLast && group.keep == CandidateGroup::Keep::Thresholds)))
      selected.push_back(tried[i]);
  }
  return selected;
}

std::vector<const Object*> ChangeContext::pendingPods() const {
  return pointersTo(objects, [&](const Object& one) { return awaitsScheduling(one, setup); });
}

std::vector<const Object*> ChangeContext::mutableNodes() const {
  return pointersTo(
      objects, [&](const Object& one) { return one.is(Kind::Node) && !frozen.contains(one.name); });
}

}  // namespace schedcheck
