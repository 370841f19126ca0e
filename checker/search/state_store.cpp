#include "checker/search/state_store.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <limits>
#include <tuple>

#include "support/parallel.hpp"
#include "support/varint.hpp"

namespace schedcheck::search {
namespace {

constexpr std::size_t maxSlots = std::size_t{1} << 32U;
constexpr std::size_t prefetchDistance = 24;
constexpr std::size_t rehashStates = std::size_t{1} << 15U;

}  // namespace

inline bool StateStore::equals(StateId id, std::string_view state) const {
  const std::string_view known = bytes(id);
  if (known.size() != state.size() || state.size() < wordSize) return known == state;
  const std::size_t last = state.size() - wordSize;
  for (std::size_t i = 0; i < last; i += wordSize) {
    if (wordAt(known, i) != wordAt(state, i)) return false;
  }
  return wordAt(known, last) == wordAt(state, last);
}

/// The first slot from `position` on that is empty, or whose hash bits match this hash.
inline StateStore::Probe StateStore::nextCandidate(std::uint32_t position,
                                                   std::uint64_t hash) const {
  std::uint32_t* const slots = &slots_[0];
  for (const std::uint32_t last = mask();; ++position) {
    position &= last;
    const std::uint32_t slot = std::atomic_ref(slots[position]).load(std::memory_order_acquire);
    if (slot == 0 || (slot ^ static_cast<std::uint32_t>(hash)) <= last) return {position, slot};
  }
}

[[gnu::always_inline]] inline StateStore::Probe StateStore::probe(std::uint32_t position,
                                                                  const Query& query) const {
  for (;;) {
    const Probe found = nextCandidate(position, query.hash);
    if (found.slot == 0 || equals(idIn(found), query.state)) return found;
    position = found.position + 1;
  }
}

// A hit takes up to three dependent reads from memory, so each read is prefetched for the whole
// batch. Hits and misses alternate unpredictably, so they are sorted into two lists without a
// branch.
void StateStore::find(std::span<Query> queries, Misses& misses) const {
  auto& [all, slots, size, hasVariableSize, candidates] = misses;
  all.resize(queries.size());
  candidates.resize(queries.size());
  Misses::Miss* miss = all.data();
  Misses::Miss* other = candidates.data();
  for (const Query& query : queries.first(std::min(queries.size(), prefetchDistance)))
    prefetch(query.hash);
  for (std::uint32_t i = 0; i < queries.size(); ++i) {
    if (i + prefetchDistance < queries.size()) prefetch(queries[i + prefetchDistance].hash);
    const Probe found = nextCandidate(home(queries[i].hash), queries[i].hash);
    queries[i].edge.to = idIn(found);
    *miss = {i, found.position};
    *other = {i, found.position};
    miss += static_cast<int>(found.slot == 0);
    other += static_cast<int>(found.slot != 0);
  }
  all.resize(static_cast<std::size_t>(miss - all.data()));
  const std::span<const Misses::Miss> likely(candidates.data(), other);
  for (const auto& one : likely.first(hasVariableSize_ ? likely.size() : 0))
    __builtin_prefetch(&bounds_[queries[one.query].edge.to]);
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
  for (const auto& one : likely) __builtin_prefetch(bytes(queries[one.query].edge.to).data());
  for (const auto [i, position] : likely) {
    if (equals(queries[i].edge.to, queries[i].state)) continue;
    const Probe found = probe(position + 1, queries[i]);
    queries[i].edge.to = idIn(found);
    if (found.slot == 0)
      all.insert(std::ranges::lower_bound(all, i, {}, &Misses::Miss::query), {i, found.position});
  }
  std::size_t total = 0;
  std::size_t difference = 0;
  for (const auto& one : all) {
    total += queries[one.query].state.size();
    difference |= queries[one.query].state.size() ^ stride_;
  }
  std::tie(slots, size, hasVariableSize) = std::tuple(slots_.size(), total, difference != 0);
}

std::size_t StateStore::slotsFor(const Misses& misses) const {
  std::size_t slots = slots_.size();
  while ((size() + misses.all.size()) * 3 > slots * 2) slots *= 2;
  return slots;
}

bool StateStore::hasRoom(const Misses& misses) const {
  return slotsFor(misses) == slots_.size() && tail_.bytes + misses.bytes < bytes_.size() &&
         (hasVariableSize_ ? bounds_.size() >= slots_.size() : !misses.hasVariableSize);
}

std::size_t StateStore::growthFor(const Misses& misses) const {
  const std::size_t slots = slotsFor(misses);
  // The ids would run out, which counts as more than any memory limit allows.
  if (slots > maxSlots) return std::numeric_limits<std::size_t>::max() / 2;
  const std::size_t bounds = misses.hasVariableSize && !hasVariableSize_ ? size() : 0;
  return ((slots - slots_.size()) * sizeof(std::uint32_t)) + (bounds * sizeof(std::uint16_t));
}

void StateStore::makeRoom(const Misses& misses, unsigned threads) {
  bytes_.reserve(tail_.bytes + misses.bytes + 1);
  const std::size_t slots = slotsFor(misses);
  if (hasVariableSize_ || misses.hasVariableSize) {
    bounds_.reserve(slots);
    bases_.reserve((slots / blockStates) + 1);
    for (std::size_t id = 0; id < size() && !hasVariableSize_; ++id)
      noteBounds(id, id * stride_, (id + 1) * stride_);
    hasVariableSize_ = true;
  }
  if (slots == slots_.size()) return;
  // The new table is rebuilt from the stored states, so the old one is freed first.
  slots_ = PagedArray<std::uint32_t>(slots);
  forEachInParallel((size() + rehashStates - 1) / rehashStates, threads, [&](std::size_t i) {
    rehash(i * rehashStates, std::min(size(), (i + 1) * rehashStates));
  });
}

void StateStore::rehash(std::size_t begin, std::size_t end) {
  std::array<std::uint64_t, 64> hashes{};
  for (std::size_t first = begin; first < end; first += hashes.size()) {
    const std::size_t count = std::min(hashes.size(), end - first);
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = hash(bytes(static_cast<StateId>(first + i)));
      prefetch(hashes[i]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      for (std::uint32_t at = home(hashes[i]);; at = (at + 1) & mask()) {
        const std::atomic_ref slot(slots_[at]);
        std::uint32_t old = slot.load(std::memory_order_relaxed);
        if (old == 0 &&
            slot.compare_exchange_strong(old, slotFor(hashes[i], static_cast<StateId>(first + i))))
          break;
      }
    }
  }
}

inline void StateStore::noteBounds(std::size_t id, std::size_t begin, std::size_t end) {
  if (id % blockStates == 0) bases_[id / blockStates] = begin;
  assert(end - begin <= longestState);
  bounds_[id + 1] = static_cast<std::uint16_t>(end);
}

inline void StateStore::append(std::string_view state, Transition origin) {
  auto& [states, used, last, origins, checkpoints] = tail_;
  assert(origin.from >= last.from);
  if (states % checkpointStates == 0) {
    checkpoints.reserve((states / checkpointStates) + 1);
    origins.reserve(last.offset + (checkpointStates * 2 * longestVarint));
    checkpoints[states / checkpointStates] = last;
  }
  char* out = &origins[last.offset];
  writeVarint(origin.from - last.from, out);
  writeVarint(origin.action, out);
  last = {static_cast<std::size_t>(out - &origins[0]), origin.from};
  state.copy(&bytes_[used], state.size());
  if (hasVariableSize_) noteBounds(states, used, used + state.size());
  used += state.size();
  ++states;
}

void StateStore::insert(std::span<Query> queries, const Misses& misses) {
  const bool hasGrown = misses.slots != slots_.size();
  for (const auto [i, position] : misses.all) {
    auto& [state, hash, edge, keep] = queries[i];
    const Probe found = probe(hasGrown ? home(hash) : position, queries[i]);
    edge.to = idIn(found);
    if (edge.to != noState) continue;
    edge.to = static_cast<StateId>(size());
    append(state, edge);
    std::atomic_ref(slots_[found.position])
        .store(slotFor(hash, edge.to), std::memory_order_release);
  }
}

StateId StateStore::insert(std::string_view state, std::uint64_t hash, Transition origin) {
  if (size() == 0) stride_ = state.size();
  std::array<Query, 1> one{{{state, hash, {origin, noState}}}};
  Misses misses;
  find(one, misses);
  makeRoom(misses);
  insert(one, misses);
  return one[0].edge.to;
}

Transition StateStore::originOf(StateId id) const {
  const Checkpoint& checkpoint = tail_.checkpoints[id / checkpointStates];
  const char* at = &tail_.origins[checkpoint.offset];
  Transition origin{checkpoint.from, 0};
  for (std::size_t i = 0; i <= id % checkpointStates; ++i) {
    origin.from += static_cast<StateId>(readVarint(at));
    origin.action = static_cast<std::uint32_t>(readVarint(at));
  }
  return origin;
}

std::vector<Transition> StateStore::pathTo(StateId id) const {
  std::vector<Transition> path;
  for (; id != 0; id = path.back().from) path.push_back(originOf(id));
  std::ranges::reverse(path);
  return path;
}

}  // namespace schedcheck::search
