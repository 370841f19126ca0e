// Each level is taken in batches. The threads expand a batch and weed out the successors that the
// store already has; then one thread inserts the rest, in the order of their parents.
#include "checker/search/breadth_first.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <new>
#include <utility>

namespace schedcheck::search {
namespace {

constexpr std::size_t chunkStates = 64;
constexpr std::size_t batchChunks = 256;
constexpr std::size_t prefetchDistance = 8;
constexpr auto limitPeriod = std::chrono::milliseconds(5);

struct Successor {
  std::uint64_t hash;
  std::size_t offset;
  std::size_t size;
  Edge origin;
  bool keep;
};

struct alignas(64) Chunk {
  std::string bytes;
  std::vector<Successor> successors;
  std::vector<Arc> arcs;
  std::uint64_t transitions = 0;

  std::string_view stateOf(const Successor& one) const {
    return std::string_view(bytes).substr(one.offset, one.size);
  }
};

class Search {
 public:
  Search(Model& model, Store& store, const Options& options, std::vector<Arc>& arcs)
      : model_(model), store_(store), options_(options), arcs_(arcs), chunks_(batchChunks) {}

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
    statistics_.states = store_.size();
    statistics_.stop = stop_;
    return statistics_;
  }

 private:
  void runBatch(std::size_t begin, std::size_t end) {
    if (store_.size() > options_.limits.states) stop_ = Stop::StateLimit;
    if (stop_ != Stop::Complete) return;
    const std::size_t count = (end - begin + chunkStates - 1) / chunkStates;
    std::atomic<std::size_t> taken = 0;
    const auto work = [&](unsigned thread) {
      for (std::size_t i = taken++; i < count; i = taken++) {
        const std::size_t first = begin + (i * chunkStates);
        expand(first, std::min(end, first + chunkStates), thread, chunks_[i]);
      }
    };
    std::vector<std::future<void>> helpers;
    for (unsigned thread = 1; thread < options_.threads && thread < count; ++thread) {
      helpers.push_back(std::async(std::launch::async, work, thread));
    }
    work(0);
    for (auto& helper : helpers) helper.get();

    std::size_t fresh = 0;
    for (std::size_t i = 0; i < count; ++i) fresh += chunks_[i].successors.size();
    if (const std::size_t growth = store_.growthFor(fresh); growth > 0) checkLimits(growth);
    for (std::size_t i = 0; i < count && stop_ == Stop::Complete; ++i) insert(chunks_[i]);
    statistics_.states = store_.size();
    if (options_.progress) options_.progress(statistics_);
  }

  void checkLimits(std::size_t moreBytes) {
    if (const Stop stop = options_.limits.reached(moreBytes); stop != Stop::Complete) stop_ = stop;
  }

  void expand(std::size_t begin, std::size_t end, unsigned thread, Chunk& chunk) {
    chunk.bytes.clear();
    chunk.successors.clear();
    chunk.arcs.clear();
    Edge edge;
    const Emit emit = [&](std::string_view state, bool keep) {
      const std::uint64_t hash = Store::hash(state);
      store_.prefetch(hash);
      chunk.successors.push_back({hash, chunk.bytes.size(), state.size(), edge, keep});
      chunk.bytes += state;
      ++edge.action;
    };
    for (std::size_t id = begin; id < end && stop_ == Stop::Complete; ++id) {
      if (thread == 0 && Limits::Clock::now() >= nextCheck_) {
        nextCheck_ = Limits::Clock::now() + limitPeriod;
        checkLimits(0);
      }
      edge = {static_cast<StateId>(id), 0};
      model_.expand(edge.from, store_.bytes(edge.from), thread, emit);
    }
    chunk.transitions = chunk.successors.size();
    std::erase_if(chunk.successors, [&](const Successor& one) {
      const auto known = store_.find(chunk.stateOf(one), one.hash);
      if (known && one.keep) chunk.arcs.push_back({one.origin, *known});
      return known.has_value();
    });
  }

  void insert(const Chunk& chunk) {
    statistics_.transitions += chunk.transitions;
    arcs_.insert(arcs_.end(), chunk.arcs.begin(), chunk.arcs.end());
    const auto& all = chunk.successors;
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (i + prefetchDistance < all.size()) store_.prefetch(all[i + prefetchDistance].hash);
      const StateId id = store_.insert(chunk.stateOf(all[i]), all[i].hash, all[i].origin);
      if (all[i].keep) arcs_.push_back({all[i].origin, id});
    }
  }

  Model& model_;
  Store& store_;
  const Options& options_;
  std::vector<Arc>& arcs_;
  std::vector<Chunk> chunks_;
  Statistics statistics_;
  std::atomic<Stop> stop_ = Stop::Complete;
  Limits::Clock::time_point nextCheck_;
};

}  // namespace

Statistics explore(Model& model, Store& store, const Options& options, std::vector<Arc>* arcs) {
  std::vector<Arc> unwanted;
  return Search(model, store, options, arcs != nullptr ? *arcs : unwanted).run();
}

}  // namespace schedcheck::search
