#include "checker/trace/trace.hpp"

#include <algorithm>
#include <cassert>
#include <set>

#include "model/api/defaults.hpp"

namespace schedcheck {
namespace {

void applyInput(const Scheduler& scheduler, State& state, const Input& input, StepLog& stepLog) {
  if (input.step) return scheduler.apply(state, *input.step, stepLog);
  scheduler.write(state, input.write.before, input.write.after, stepLog);
}

}  // namespace

void advance(const Testbed& testbed, const State& before, State& state, const Input& input,
             Observations& seen) {
  StepLog stepLog;
  applyInput(testbed.scheduler, state, input, stepLog);
  if (input.step) testbed.monitor.checkStep({before, *input.step, stepLog, state}, seen);
}

void advance(const Testbed& testbed, State& state, const Input& input, Observations& seen) {
  advance(testbed, State(state), state, input, seen);
}

void Trace::append(const Scheduler& scheduler, const Input& input) {
  applyInput(scheduler, end, input, steps.emplace_back(TraceStep{end, input, {}}).stepLog);
}

void Trace::backdate(const Scheduler& scheduler, const Write& write) {
  std::size_t first = steps.size();
  // Moves `first` back to the step that enqueued the oldest pod notification that is still waiting.
  const auto goBack = [&](SmallVector<Notification> State::* fifos) {
    const auto waiting = [&](const State& state) {
      return std::ranges::count(state.*fifos, toIndex(Kind::Pod), &Notification::channel);
    };
    for (auto left = waiting(first < steps.size() ? steps[first].before : end); left > 0;) {
      assert(first > 0);
      --first;
      if (waiting(after(first)) > waiting(steps[first].before)) --left;
    }
  };
  goBack(&State::listeners);
  goBack(&State::informers);
  const std::vector<TraceStep> later(steps.begin() + static_cast<std::ptrdiff_t>(first),
                                     steps.end());
  if (!later.empty()) end = later.front().before;
  steps.resize(first);
  append(scheduler, {std::nullopt, write});
  for (const TraceStep& traceStep : later) {
    Input input = traceStep.input;
    // A step names its notification by position, and the inserted write may have shifted that.
    if (input.step && input.step->kind <= StepKind::Handle) {
      const auto fifos =
          input.step->kind == StepKind::Inform ? &State::informers : &State::listeners;
      const auto head = std::ranges::find(
          end.*fifos, (traceStep.before.*fifos)[input.step->actor].channel, &Notification::channel);
      input.step->actor = static_cast<std::uint16_t>(head - (end.*fifos).begin());
    }
    append(scheduler, input);
  }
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
