#include "checker/execution.hpp"

#include <set>

#include "model/defaults.hpp"

namespace schedcheck {

void advance(const Testbed& testbed, const State& before, State& state, const Input& input,
             Observations& seen) {
  Journal journal;
  if (!input.step)
    return testbed.scheduler.write(state, input.write.before, input.write.after, journal);
  testbed.scheduler.apply(state, *input.step, journal);
  testbed.monitor.checkStep({before, *input.step, journal, state}, seen);
}

void advance(const Testbed& testbed, State& state, const Input& input, Observations& seen) {
  advance(testbed, State(state), state, input, seen);
}

void Execution::append(const Scheduler& scheduler, const Input& input) {
  Move& move = moves.emplace_back(Move{end, input, {}});
  if (input.step) {
    scheduler.apply(end, *input.step, move.journal);
  } else {
    scheduler.write(end, input.write.before, input.write.after, move.journal);
  }
}

std::vector<Object> impliedNamespaces(const std::vector<Name>& mentioned,
                                      const std::vector<Name>& created) {
  std::set<Name> known(created.begin(), created.end());
  std::vector<Object> namespaces;
  for (const Name& name : mentioned) {
    const Name space{Kind::Namespace, {}, name.kind == Kind::Namespace ? name.name : name.space};
    if (!space.name.empty() && known.insert(space).second) {
      namespaces.push_back(withDefaults(blankObject(space)));
    }
  }
  return namespaces;
}

}  // namespace schedcheck
