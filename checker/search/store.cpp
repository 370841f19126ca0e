#include "checker/search/store.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <limits>

#include "model/varint.hpp"

namespace schedcheck::search {
namespace {

constexpr std::size_t mostSlots = std::size_t{1} << 32U;

bool isCrowded(std::size_t states, std::size_t slots) {
  return states * 3 > slots * 2;
}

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
std::uint32_t Store::nextCandidate(std::uint32_t position, std::uint64_t hash) const {
  while (slots_[position] != 0 && (slots_[position] ^ static_cast<std::uint32_t>(hash)) > mask())
    position = (position + 1) & mask();
  return position;
}

std::uint32_t Store::probe(std::string_view state, std::uint64_t hash) const {
  for (std::uint32_t at = home(hash);; at = (at + 1) & mask()) {
    at = nextCandidate(at, hash);
    if (slots_[at] == 0 || holds(idAt(at), state)) return at;
  }
}

// A hit takes up to three reads from memory, each at an address that the one before gives.
void Store::find(std::span<Query> queries) const {
  for (Query& query : queries) {
    query.id = idAt(nextCandidate(home(query.hash), query.hash));
    if (query.id == noState) continue;
    const auto& bounds = segments_[query.id / segmentStates].bounds;
    if (!bounds.empty()) __builtin_prefetch(&bounds[query.id % segmentStates]);
  }
  for (const Query& query : queries) {
    // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage)
    if (query.id != noState) __builtin_prefetch(bytes(query.id).data());
  }
  for (Query& query : queries) {
    if (query.id != noState && !holds(query.id, query.state))
      query.id = idAt(probe(query.state, query.hash));
  }
}

void Store::fill(std::uint32_t position, std::uint64_t hash, StateId id) {
  slots_[position] = (static_cast<std::uint32_t>(hash) & ~mask()) | (id + 1);
}

StateId Store::insert(std::string_view state, std::uint64_t hash, Edge origin) {
  const std::uint32_t at = probe(state, hash);
  if (slots_[at] != 0) return idAt(at);
  const auto id = static_cast<StateId>(size_);
  append(state, origin);
  fill(at, hash, id);
  if (isCrowded(size_, slots_.size())) grow();
  return id;
}

void Store::append(std::string_view state, Edge origin) {
  assert(origin.from >= lastParent_);
  if (size_ % segmentStates == 0) {
    if (!segments_.empty()) {
      segments_.back().bytes.shrink_to_fit();
      segments_.back().bounds.shrink_to_fit();
      segments_.back().origins.shrink_to_fit();
    }
    segments_.emplace_back().stride = state.size();
  }
  Segment& segment = segments_.back();
  if (size_ % signpostStates == 0)
    segment.signposts.push_back({static_cast<std::uint32_t>(segment.origins.size()), lastParent_});
  auto origins = std::back_inserter(segment.origins);
  writeVarint(origin.from - lastParent_, origins);
  writeVarint(origin.action, origins);
  lastParent_ = origin.from;
  if (segment.bounds.empty() && state.size() != segment.stride) {
    for (std::size_t i = 0; i <= size_ % segmentStates; ++i)
      segment.bounds.push_back(static_cast<std::uint32_t>(i * segment.stride));
  }
  segment.bytes += state;
  assert(segment.bytes.size() <= std::numeric_limits<std::uint32_t>::max());
  if (!segment.bounds.empty())
    segment.bounds.push_back(static_cast<std::uint32_t>(segment.bytes.size()));
  ++size_;
}

/// The new table is filled from the states, so the old one can go first.
void Store::grow() {
  slots_ = Pages<std::uint32_t>(slots_.size() * 2);
  std::array<std::uint64_t, 64> hashes{};
  for (std::size_t first = 0; first < size_; first += hashes.size()) {
    const std::size_t count = std::min(hashes.size(), size_ - first);
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = hash(bytes(static_cast<StateId>(first + i)));
      prefetch(hashes[i]);
    }
    for (std::size_t i = 0; i < count; ++i) {
      std::uint32_t at = home(hashes[i]);
      while (slots_[at] != 0) at = (at + 1) & mask();
      fill(at, hashes[i], static_cast<StateId>(first + i));
    }
  }
}

Edge Store::originOf(StateId id) const {
  const Segment& segment = segments_[id / segmentStates];
  const Signpost& signpost = segment.signposts[id % segmentStates / signpostStates];
  const char* at = segment.origins.data() + signpost.offset;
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

std::size_t Store::growthFor(std::size_t states) const {
  std::size_t slots = slots_.size();
  while (isCrowded(size_ + states, slots)) slots *= 2;
  // The ids would run out, which counts as more than any memory limit allows.
  if (slots > mostSlots) return std::numeric_limits<std::size_t>::max() / 2;
  return (slots - slots_.size()) * sizeof(std::uint32_t);
}

}  // namespace schedcheck::search
