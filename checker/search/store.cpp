#include "checker/search/store.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cassert>
#include <limits>

#include "checker/search/parallel.hpp"
#include "model/varint.hpp"

namespace schedcheck::search {
namespace {

constexpr std::size_t mostSlots = std::size_t{1} << 32U;
constexpr std::size_t refillStates = std::size_t{1} << 15U;

}  // namespace

inline bool Store::holds(StateId id, std::string_view state) const {
  const std::string_view known = bytes(id);
  if (known.size() != state.size() || state.size() < wordSize) return known == state;
  const std::size_t last = state.size() - wordSize;
  for (std::size_t i = 0; i < last; i += wordSize) {
    if (wordAt(known, i) != wordAt(state, i)) return false;
  }
  return wordAt(known, last) == wordAt(state, last);
}

/// The first slot from there on that is empty, or has the bits of this hash.
inline Store::Place Store::nextCandidate(std::uint32_t position, std::uint64_t hash) const {
  std::uint32_t* const slots = &slots_[0];
  for (const std::uint32_t last = mask();; ++position) {
    position &= last;
    const std::uint32_t slot = std::atomic_ref(slots[position]).load(std::memory_order_acquire);
    if (slot == 0 || (slot ^ static_cast<std::uint32_t>(hash)) <= last) return {position, slot};
  }
}

inline Store::Place Store::probe(std::string_view state, std::uint64_t hash) const {
  Place place = nextCandidate(home(hash), hash);
  while (place.slot != 0 && !holds(idIn(place), state))
    place = nextCandidate(place.position + 1, hash);
  return place;
}

// A hit takes up to three reads from memory, each at an address that the one before gives.
Demand Store::find(std::span<Query> queries) const {
  for (Query& query : queries) {
    const StateId id = idIn(nextCandidate(home(query.hash), query.hash));
    query.arc.to = id;
    if (id == noState) continue;
    if (isRagged_) {
      __builtin_prefetch(&bounds_[id]);
    } else {
      __builtin_prefetch(&bytes_[id * stride_]);
    }
  }
  for (const Query& query : queries.first(isRagged_ ? queries.size() : 0)) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
    if (query.arc.to != noState) __builtin_prefetch(bytes(query.arc.to).data());
  }
  Demand demand;
  for (auto& [state, hash, arc, keep] : queries) {
    if (arc.to != noState) {
      if (holds(arc.to, state)) continue;
      arc.to = idIn(probe(state, hash));
      if (arc.to != noState) continue;
    }
    ++demand.states;
    demand.bytes += state.size();
    demand.isRagged |= state.size() != stride_;
  }
  return demand;
}

std::size_t Store::slotsFor(const Demand& demand) const {
  std::size_t slots = slots_.size();
  while ((size() + demand.states) * 3 > slots * 2) slots *= 2;
  return slots;
}

bool Store::hasRoom(const Demand& demand) const {
  return slotsFor(demand) == slots_.size() && tail_.bytes + demand.bytes < bytes_.size() &&
         (isRagged_ ? bounds_.size() >= slots_.size() : !demand.isRagged);
}

std::size_t Store::growthFor(const Demand& demand) const {
  const std::size_t slots = slotsFor(demand);
  // The ids would run out, which counts as more than any memory limit allows.
  if (slots > mostSlots) return std::numeric_limits<std::size_t>::max() / 2;
  return (slots - slots_.size()) * sizeof(std::uint32_t);
}

void Store::makeRoom(const Demand& demand, unsigned threads) {
  bytes_.reserve(tail_.bytes + demand.bytes + 1);
  const std::size_t slots = slotsFor(demand);
  if (isRagged_ || demand.isRagged) {
    bounds_.reserve(slots);
    bases_.reserve((slots / blockStates) + 1);
    for (std::size_t id = 0; id < size() && !isRagged_; ++id)
      noteBounds(id, id * stride_, (id + 1) * stride_);
    isRagged_ = true;
  }
  if (slots == slots_.size()) return;
  // The new table is filled from the states, so the old one can go first.
  slots_ = Pages<std::uint32_t>(slots);
  forEachInParallel((size() + refillStates - 1) / refillStates, threads, [&](std::size_t i) {
    refill(i * refillStates, std::min(size(), (i + 1) * refillStates));
  });
}

void Store::refill(std::size_t begin, std::size_t end) {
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

inline void Store::noteBounds(std::size_t id, std::size_t begin, std::size_t end) {
  if (id % blockStates == 0) bases_[id / blockStates] = begin;
  assert(end - begin <= longestState);
  bounds_[id + 1] = static_cast<std::uint16_t>(end);
}

inline void Store::append(std::string_view state, Edge origin) {
  auto& [states, used, last, origins, signposts] = tail_;
  assert(origin.from >= last.from);
  if (states % signpostStates == 0) {
    signposts.reserve((states / signpostStates) + 1);
    origins.reserve(last.offset + (signpostStates * 2 * longestVarint));
    signposts[states / signpostStates] = last;
  }
  char* out = &origins[last.offset];
  writeVarint(origin.from - last.from, out);
  writeVarint(origin.action, out);
  last = {static_cast<std::size_t>(out - &origins[0]), origin.from};
  state.copy(&bytes_[used], state.size());
  if (isRagged_) noteBounds(states, used, used + state.size());
  used += state.size();
  ++states;
}

void Store::insert(std::span<Query> queries) {
  for (auto& [state, hash, arc, keep] : queries) {
    if (arc.to != noState) continue;
    const Place place = probe(state, hash);
    arc.to = idIn(place);
    if (arc.to != noState) continue;
    arc.to = static_cast<StateId>(size());
    append(state, arc);
    std::atomic_ref(slots_[place.position]).store(slotFor(hash, arc.to), std::memory_order_release);
  }
}

StateId Store::insert(std::string_view state, std::uint64_t hash, Edge origin) {
  if (size() == 0) stride_ = state.size();
  std::array<Query, 1> one{{{state, hash, {origin, noState}}}};
  makeRoom(find(one));
  insert(one);
  return one[0].arc.to;
}

Edge Store::originOf(StateId id) const {
  const Signpost& signpost = tail_.signposts[id / signpostStates];
  const char* at = &tail_.origins[signpost.offset];
  Edge origin{signpost.from, 0};
  for (std::size_t i = 0; i <= id % signpostStates; ++i) {
    origin.from += static_cast<StateId>(readVarint(at));
    origin.action = static_cast<std::uint32_t>(readVarint(at));
  }
  return origin;
}

std::vector<Edge> Store::pathTo(StateId id) const {
  std::vector<Edge> path;
  for (; id != 0; id = path.back().from) path.push_back(originOf(id));
  std::ranges::reverse(path);
  return path;
}

}  // namespace schedcheck::search
