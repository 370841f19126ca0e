#include "checker/trace/trace.hpp"

#include <algorithm>
#include <set>

#include "model/api/defaults.hpp"

namespace schedcheck {

Testbed::Testbed(const SchedulerSetup& setup) : scheduler(setup, revisions), monitor(scheduler) {
  for (const PluginHost* host : setup.hosts) {
    for (const ObjectKey& name : host->traits().creates) revisions.introduce(blankObject(name));
  }
}

void applyInput(const Scheduler& scheduler, State& state, const Input& input, StepLog& stepLog) {
  if (input.findsVictimGone) {
    const RevisionStore& revisions = scheduler.revisions();
    const RevisionId victim = state.preemptions[input.step.value().actor].victims.front();
    const ObjectSetId api = state.api;
    state.api = revisions.replace(api, revisions.objectIdOf(victim), RevisionId::None);
    scheduler.apply(state, *input.step, stepLog);
    state.api = api;
    return;
  }
  if (input.step) return scheduler.apply(state, *input.step, stepLog);
  scheduler.write(state, input.write.before, input.write.after, stepLog);
}

void advance(const Testbed& testbed, const State& before, State& state, const Input& input,
             Observations& seen) {
  StepLog stepLog;
  applyInput(testbed.scheduler, state, input, stepLog);
  if (input.step) testbed.monitor.checkStep({before, *input.step, stepLog, state}, seen);
  testbed.monitor.checkUserInvariants(&before, state, !input.step, seen);
}

void advance(const Testbed& testbed, State& state, const Input& input, Observations& seen) {
  advance(testbed, State(state), state, input, seen);
}

void Trace::append(const Scheduler& scheduler, const Input& input) {
  applyInput(scheduler, end, input, steps.emplace_back(TraceStep{end, input, {}}).stepLog);
}

std::vector<Object> impliedNamespaces(const std::vector<ObjectKey>& mentioned,
                                      const std::vector<ObjectKey>& created) {
  std::set<ObjectKey> known(created.begin(), created.end());
  std::vector<Object> namespaces;
  for (const ObjectKey& name : mentioned) {
    const ObjectKey key{Kind::Namespace, {}, name.kind == Kind::Namespace ? name.name : name.ns};
    if (!key.name.empty() && known.insert(key).second) {
      namespaces.push_back(withDefaults(blankObject(key)));
    }
  }
  return namespaces;
}

}  // namespace schedcheck
