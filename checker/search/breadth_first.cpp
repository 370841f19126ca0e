// Any thread may expand a chunk of states, and look up the successors in the store. The successors
// that are missing are then inserted by one thread at a time, in the order of their parents, while
// the other threads go on expanding. That order is what makes the numbering deterministic.
#include "checker/search/breadth_first.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <memory>
#include <mutex>
#include <new>
#include <utility>

#include "support/parallel.hpp"

namespace schedcheck::search {
namespace {

constexpr std::size_t chunkStates = 128;
/// How many chunks for each thread may be waiting to be inserted.
constexpr std::size_t chunksAhead = 8;
constexpr std::size_t progressStates = 4096;
constexpr auto limitPeriod = std::chrono::milliseconds(5);

}  // namespace

void Successors::enlarge(std::size_t more) {
  std::vector<char> larger(2 * (used_ + more));
  char* out = larger.data();
  for (Query& query : queries_) {
    query.state.copy(out, query.state.size());
    query.state = {out, query.state.size()};
    out += query.state.size();
  }
  bytes_ = std::move(larger);
}

class Search {
 public:
  Search(Model& model, StateStore& store, const Options& options, Graph& edges)
      : model_(model), store_(store), options_(options), edges_(edges) {}

  Statistics run() {
    const std::string initial = model_.initial();
    store_.insert(initial, StateStore::hash(initial), {});
    try {
      forEachInParallel(options_.threads, options_.threads,
                        [&](std::size_t /*job*/, unsigned thread) { work(thread); });
    } catch (const std::bad_alloc&) {
      stop_ = Stop::MemoryLimit;
    }
    store_.seal();
    return counted();
  }

 private:
  using Lock = std::unique_lock<std::mutex>;

  struct alignas(64) Chunk {
    Successors successors;
    Misses misses;
    bool isExpanded = false;
  };

  Statistics counted() const {
    const auto last = static_cast<StateId>(store_.size() - 1);
    return {store_.size(), transitions_, store_.pathTo(last).size(), stop_};
  }

  /// Each thread inserts the oldest chunk if it can, and otherwise expands a new one. The store can
  /// grow only while no thread reads it, so a chunk that needs room first lets all expansions
  /// finish.
  void work(unsigned thread) {
    Limits::Clock::time_point nextCheck;
    Lock lock(mutex_);
    try {
      while (!isOver_ && stop_ == Stop::Complete && (next_ < states_ || !waiting_.empty())) {
        const bool isDue = !isInserting_ && !waiting_.empty() && waiting_.front()->isExpanded;
        if (isDue && store_.hasRoom(waiting_.front()->misses)) {
          insert(lock);
        } else if (isDue && expanding_ == 0) {
          makeRoom();
        } else if (!isDue && next_ < states_ && waiting_.size() < chunksAhead * options_.threads) {
          expand(lock, thread, nextCheck);
        } else {
          changed_.wait(lock);
        }
      }
    } catch (...) {
      if (!lock) lock.lock();
      end();
      throw;
    }
    end();
  }

  void end() {
    isOver_ = true;
    changed_.notify_all();
  }

  void checkLimits(std::size_t moreBytes) {
    if (const Stop stop = options_.limits.reached(moreBytes); stop != Stop::Complete) stop_ = stop;
  }

  void makeRoom() {
    const Misses& misses = waiting_.front()->misses;
    if (const std::size_t growth = store_.growthFor(misses); growth > 0) checkLimits(growth);
    if (stop_ == Stop::Complete) store_.makeRoom(misses, options_.threads);
    changed_.notify_all();
  }

  void expand(Lock& lock, unsigned thread, Limits::Clock::time_point& nextCheck) {
    if (spare_.empty()) spare_.push_back(std::make_unique<Chunk>());
    Chunk& chunk = *waiting_.emplace_back(std::move(spare_.back()));
    spare_.pop_back();
    chunk.isExpanded = false;
    const std::size_t end = std::min<std::size_t>(states_, next_ + chunkStates);
    const std::size_t begin = std::exchange(next_, end);
    ++expanding_;
    lock.unlock();

    if (const auto now = Limits::Clock::now(); now >= nextCheck) {
      nextCheck = now + limitPeriod;
      checkLimits(0);
    }
    Successors& successors = chunk.successors;
    successors.queries_.clear();
    successors.used_ = 0;
    for (auto id = static_cast<StateId>(begin); id < end && stop_ == Stop::Complete; ++id) {
      successors.from_ = id;
      successors.action_ = 0;
      model_.expand(id, store_.bytes(id), thread, successors);
    }
    for (Query& query : successors.queries_) query.hash = StateStore::hash(query.state);
    store_.find(successors.queries_, chunk.misses);

    lock.lock();
    --expanding_;
    chunk.isExpanded = true;
  }

  void insert(Lock& lock) {
    Chunk& chunk = *waiting_.front();
    isInserting_ = true;
    lock.unlock();

    store_.insert(chunk.successors.queries_, chunk.misses);
    for (const Query& query : chunk.successors.queries_) {
      if (query.keep) edges_.add(query.edge);
    }
    if (store_.size() > options_.limits.states) stop_ = Stop::StateLimit;

    lock.lock();
    isInserting_ = false;
    const std::size_t before = std::exchange(states_, store_.size());
    transitions_ += chunk.successors.queries_.size();
    // The first chunk is reported too, since a long check can consist of many small searches.
    if (options_.progress && (before == 1 || before / progressStates != states_ / progressStates))
      options_.progress(counted());
    spare_.push_back(std::move(waiting_.front()));
    waiting_.pop_front();
    changed_.notify_all();
  }

  Model& model_;
  StateStore& store_;
  const Options& options_;
  Graph& edges_;
  std::atomic<Stop> stop_ = Stop::Complete;

  /// The mutex guards all the members that follow.
  alignas(64) std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t states_ = 1;
  std::size_t transitions_ = 0;
  /// The first state that is in no chunk yet.
  std::size_t next_ = 0;
  /// The chunks that have not been inserted yet, oldest first.
  std::deque<std::unique_ptr<Chunk>> waiting_;
  std::vector<std::unique_ptr<Chunk>> spare_;
  unsigned expanding_ = 0;
  bool isInserting_ = false;
  bool isOver_ = false;
};

Statistics explore(Model& model, StateStore& store, const Options& options, Graph* edges) {
  Graph unwanted;
  return Search(model, store, options, edges != nullptr ? *edges : unwanted).run();
}

}  // namespace schedcheck::search
