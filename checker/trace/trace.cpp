#include "checker/trace/trace.hpp"

#include <algorithm>
#include <set>

#include "model/api/defaults.hpp"

namespace schedcheck {

void advance(const Testbed& testbed, const State& before, State& state, const Input& input,
             Observations& seen) {
  StepLog stepLog;
  if (!input.step)
    return testbed.scheduler.write(state, input.write.before, input.write.after, stepLog);
  testbed.scheduler.apply(state, *input.step, stepLog);
  testbed.monitor.checkStep({before, *input.step, stepLog, state}, seen);
}

void advance(const Testbed& testbed, State& state, const Input& input, Observations& seen) {
  advance(testbed, State(state), state, input, seen);
}

void Trace::append(const Scheduler& scheduler, const Input& input) {
  TraceStep& move = moves.emplace_back(TraceStep{end, input, {}});
  if (input.step) {
    scheduler.apply(end, *input.step, move.stepLog);
  } else {
    scheduler.write(end, input.write.before, input.write.after, move.stepLog);
  }
}

void Trace::backdate(const Scheduler& scheduler, const Write& write) {
  std::size_t first = moves.size();
  // To the move that put the oldest of them in the FIFO.
  const auto goBack = [&](SmallVector<Notification> State::* fifos) {
    const auto waiting = [&](const State& state) {
      return std::ranges::count(state.*fifos, number(Kind::Pod), &Notification::channel);
    };
    for (auto left = waiting(first < moves.size() ? moves[first].before : end); left > 0;) {
      --first;
      if (waiting(after(first)) > waiting(moves[first].before)) --left;
    }
  };
  goBack(&State::listeners);
  goBack(&State::informers);
  const std::vector<TraceStep> later(moves.begin() + static_cast<std::ptrdiff_t>(first),
                                     moves.end());
  if (!later.empty()) end = later.front().before;
  moves.resize(first);
  append(scheduler, {std::nullopt, write});
  for (const TraceStep& move : later) {
    Input input = move.input;
    if (input.step && input.step->action <= StepKind::Handle) {
      const auto fifos =
          input.step->action == StepKind::Inform ? &State::informers : &State::listeners;
      const auto head = std::ranges::find(
          end.*fifos, (move.before.*fifos)[input.step->actor].channel, &Notification::channel);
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
    const ObjectKey space{
        Kind::Namespace, {}, name.kind == Kind::Namespace ? name.name : name.space};
    if (!space.name.empty() && known.insert(space).second) {
      namespaces.push_back(withDefaults(blankObject(space)));
    }
  }
  return namespaces;
}

}  // namespace schedcheck
