// Each level is taken in batches. The threads expand a batch and weed out the successors that the
// store already has; then one thread inserts the rest, in the order of their parents.
#include "checker/search/breadth_first.hpp"

#include <algorithm>
#include <atomic>
#include <new>
#include <utility>

#include "checker/search/parallel.hpp"

namespace schedcheck::search {
namespace {

constexpr std::size_t chunkStates = 64;
constexpr std::size_t batchChunks = 256;
constexpr std::size_t prefetchDistance = 12;
constexpr auto limitPeriod = std::chrono::milliseconds(5);

/// What is left of the successors of some states: those that are new, and those whose arc is kept.
struct alignas(64) Chunk {
  struct Item {
    std::uint64_t hash;
    /// It leads to noState if the state is new.
    Arc arc;
    std::uint32_t size;
    bool keep;
  };

  std::vector<Item> items;
  /// The new states, end to end.
  std::string bytes;
  std::uint64_t transitions = 0;
};

}  // namespace

class Search {
 public:
  Search(Model& model, Store& store, const Options& options, Graph& arcs)
      : model_(model), store_(store), options_(options), arcs_(arcs), chunks_(batchChunks) {
    for (unsigned i = 0; i < options.threads; ++i) workers_.push_back({Successors(store), {}});
  }

  Statistics run() {
    const std::string initial = model_.initial();
    store_.insert(initial, Store::hash(initial), {});
    try {
      for (std::size_t next = 0; next < store_.size() && stop_ == Stop::Complete;) {
        const std::size_t levelEnd = store_.size();
        while (next < levelEnd && stop_ == Stop::Complete) {
          const std::size_t end = std::min(levelEnd, next + (chunkStates * batchChunks));
          runBatch(std::exchange(next, end), end);
        }
        if (store_.size() > levelEnd) ++statistics_.depth;
      }
    } catch (const std::bad_alloc&) {
      stop_ = Stop::MemoryLimit;
    }
    store_.seal();
    statistics_.states = store_.size();
    statistics_.stop = stop_;
    return statistics_;
  }

 private:
  struct alignas(64) Worker {
    Successors successors;
    std::vector<Query> queries;
  };

  void runBatch(std::size_t begin, std::size_t end) {
    if (store_.size() > options_.limits.states) stop_ = Stop::StateLimit;
    if (stop_ != Stop::Complete) return;
    const std::size_t count = (end - begin + chunkStates - 1) / chunkStates;
    forEachInParallel(count, options_.threads, [&](std::size_t i, unsigned thread) {
      const std::size_t first = begin + (i * chunkStates);
      expand(first, std::min(end, first + chunkStates), thread);
      weed(workers_[thread], chunks_[i]);
    });

    std::size_t fresh = 0;
    for (std::size_t i = 0; i < count; ++i) fresh += chunks_[i].items.size();
    if (const std::size_t growth = store_.growthFor(fresh); growth > 0) checkLimits(growth);
    for (std::size_t i = 0; i < count && stop_ == Stop::Complete; ++i) insert(chunks_[i]);
    statistics_.states = store_.size();
    if (options_.progress) options_.progress(statistics_);
  }

  void checkLimits(std::size_t moreBytes) {
    if (const Stop stop = options_.limits.reached(moreBytes); stop != Stop::Complete) stop_ = stop;
  }

  void expand(std::size_t begin, std::size_t end, unsigned thread) {
    Successors& successors = workers_[thread].successors;
    successors.items_.clear();
    successors.used_ = 0;
    if (thread == 0 && Limits::Clock::now() >= nextCheck_) {
      nextCheck_ = Limits::Clock::now() + limitPeriod;
      checkLimits(0);
    }
    for (auto id = static_cast<StateId>(begin); id < end && stop_ == Stop::Complete; ++id) {
      successors.next_ = {id, 0};
      model_.expand(id, store_.bytes(id), thread, successors);
    }
  }

  void weed(Worker& worker, Chunk& chunk) const {
    const auto& items = worker.successors.items_;
    std::vector<Query>& queries = worker.queries;
    queries.resize(items.size());
    const char* bytes = worker.successors.bytes_.data();
    for (std::size_t i = 0; i < items.size(); bytes += items[i++].size)
      queries[i] = {{bytes, items[i].size}, items[i].hash};
    store_.find(queries);

    chunk.items.clear();
    chunk.bytes.clear();
    chunk.transitions = items.size();
    for (std::size_t i = 0; i < items.size(); ++i) {
      const auto& [state, hash, id] = queries[i];
      if (id == noState) chunk.bytes += state;
      if (id == noState || items[i].keep)
        chunk.items.push_back({hash, {items[i].edge, id}, items[i].size, items[i].keep});
    }
  }

  void insert(const Chunk& chunk) {
    statistics_.transitions += chunk.transitions;
    const char* bytes = chunk.bytes.data();
    const auto& all = chunk.items;
    for (std::size_t i = 0; i < all.size() && i < prefetchDistance; ++i)
      store_.prefetch(all[i].hash);
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i + prefetchDistance < all.size()) store_.prefetch(all[i + prefetchDistance].hash);
      Arc arc = all[i].arc;
      if (arc.to == noState) {
        arc.to = store_.insert({bytes, all[i].size}, all[i].hash, arc);
        bytes += all[i].size;
      }
      if (all[i].keep) arcs_.add(arc);
    }
  }

  Model& model_;
  Store& store_;
  const Options& options_;
  Graph& arcs_;
  std::vector<Worker> workers_;
  std::vector<Chunk> chunks_;
  Statistics statistics_;
  std::atomic<Stop> stop_ = Stop::Complete;
  Limits::Clock::time_point nextCheck_;
};

Statistics explore(Model& model, Store& store, const Options& options, Graph* arcs) {
  Graph unwanted;
  return Search(model, store, options, arcs != nullptr ? *arcs : unwanted).run();
}

}  // namespace schedcheck::search
