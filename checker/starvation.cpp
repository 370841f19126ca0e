#include "checker/starvation.hpp"

#include <algorithm>
#include <unordered_map>

#include "checker/search/loops.hpp"
#include "properties/liveness.hpp"
#include "reference/queue.hpp"

namespace schedcheck {
namespace {

using search::Arc;

/// The states of one component, unpacked as they are needed.
class Component {
 public:
  Component(const Testbed& testbed, const Machine& machine, const search::Store& store)
      : testbed_(testbed), catalog_(testbed.catalog), machine_(machine), store_(store) {}

  void search(const std::vector<Arc>& arcs, std::vector<Lasso>& found) {
    // A part of a component is no fairer than the whole, and most components are not fair.
    if (search::fairLoop(arcs, actors_).empty()) return;
    for (const RevId pod :
         testbed_.monitor.oracle().waitingPods(at(arcs.front().from).position.state.api)) {
      std::vector<Arc> starving = arcs;
      std::erase_if(starving, [&](const Arc& arc) { return !starves(pod, arc); });
      for (const std::vector<Arc>& part : search::components(std::move(starving))) {
        if (const auto loop = search::fairLoop(part, actors_); !loop.empty()) add(pod, loop, found);
      }
    }
  }

 private:
  struct Vertex {
    Position position;
    std::vector<Choice> choices;
    std::vector<search::Actor> enabled;
  };

  const Vertex& at(search::StateId id) {
    const auto [known, fresh] = vertices_.try_emplace(id);
    Vertex& vertex = known->second;
    if (!fresh) return vertex;
    const char* bytes =
        store_.bytes(id).data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
    unpack(vertex.position, bytes);
    machine_.choices(vertex.position, vertex.choices);
    // A step that the bounds hold back is owed its turn all the same.
    const State& state = vertex.position.state;
    for (const Step step : testbed_.scheduler.steps(state))
      vertex.enabled.push_back(actorOf(catalog_, state, step));
    for (const RevId object : catalog_.contents(state.api)) {
      if (catalog_[object].evicted) vertex.enabled.push_back(actorOf(catalog_, object));
    }
    return vertex;
  }

  search::Actor taking(const Arc& arc) {
    const Vertex& from = at(arc.from);
    const Input& input = from.choices[arc.action].input;
    return input.step ? actorOf(catalog_, from.position.state, *input.step)
                      : actorOf(catalog_, input.write.before);
  }

  /// Null unless the arc is a Pop.
  const Revision* popped(const Arc& arc) {
    const Vertex& from = at(arc.from);
    const std::optional<Step>& step = from.choices[arc.action].input.step;
    if (!step || step->action != Action::Pop) return nullptr;
    const QueueState& queue = from.position.state.queue;
    return &catalog_[queue.entries[Queue::head(queue, testbed_.scheduler.setup().release).value()]
                         .pod];
  }

  bool starves(RevId pod, const Arc& arc) {
    const Revision* first = popped(arc);
    return (first == nullptr || first->priority <= catalog_[pod].priority) &&
           std::ranges::count(machine_.owed(at(arc.from).position.state), catalog_.slotOf(pod),
                              [&](RevId other) { return catalog_.slotOf(other); }) > 0;
  }

  void add(RevId pod, const std::vector<Arc>& loop, std::vector<Lasso>& found) {
    const bool tried = std::ranges::any_of(loop, [&](const Arc& arc) {
      return popped(arc) != nullptr && popped(arc)->slot == catalog_.slotOf(pod);
    });
    Lasso lasso{starvation(catalog_, at(loop.front().from).position.state, pod, tried),
                loop.front().from,
                {}};
    for (const Arc& arc : loop) lasso.loop.push_back(arc.action);
    const auto isAlike = [&](const Lasso& other) {
      return other.violation.clause == lasso.violation.clause;
    };
    if (std::ranges::none_of(found, isAlike)) found.push_back(std::move(lasso));
  }

  const Testbed& testbed_;
  const Catalog& catalog_;
  const Machine& machine_;
  const search::Store& store_;
  std::unordered_map<search::StateId, Vertex> vertices_;
  search::Actors actors_{[this](const Arc& arc) { return taking(arc); },
                         [this](search::StateId id) { return at(id).enabled; }};
};

}  // namespace

std::vector<Lasso> findLassos(const Testbed& testbed, const Machine& machine,
                              const search::Store& store, std::vector<Arc> arcs,
                              const search::Limits& limits) {
  std::vector<Lasso> found;
  for (const std::vector<Arc>& component : search::components(std::move(arcs))) {
    if (!limits.isLate()) Component(testbed, machine, store).search(component, found);
  }
  return found;
}

}  // namespace schedcheck
