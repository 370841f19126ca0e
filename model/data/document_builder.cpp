#include "model/data/document_builder.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "support/deadline.hpp"

namespace schedcheck {
namespace {

constexpr std::size_t longestSearchedMap = 32;

[[noreturn]] void tooDeep(const SourceLocation& place) {
  throw InputError(place, "nesting is deeper than the limit of " + std::to_string(maxNesting));
}

struct Extent {
  std::size_t values = 1;
  /// The length of the text, in hundreds of bytes, which is about the memory of one value.
  std::size_t text = 0;
  std::size_t depth = 0;
};

Extent extentOf(const Document& document) {
  Extent all{.text = (document.scalar.size() + document.key.size()) / 100};
  for (const Document& child : document.children) {
    const Extent part = extentOf(child);
    all = {all.values + part.values, all.text + part.text, std::max(all.depth, part.depth + 1)};
  }
  return all;
}

}  // namespace

void DocumentBuilder::Open::set(Document entry, bool isMerged) {
  auto& entries = document.children;
  std::size_t at = 0;
  if (entries.size() < longestSearchedMap) {
    at = static_cast<std::size_t>(std::ranges::find(entries, entry.key, &Document::key) -
                                  entries.begin());
  } else {
    while (positions.size() < entries.size())
      positions.emplace(entries[positions.size()].key, positions.size());
    at = positions.emplace(entry.key, entries.size()).first->second;
  }
  const bool wasMerged = !merged.empty() && merged.erase(entry.key) > 0;
  if (isMerged) merged.insert(entry.key);
  if (at == entries.size()) return entries.push_back(std::move(entry));
  const std::string cause = "duplicate key " + quote(entry.key);
  // The consumer has already taken the first list's items, so the second list cannot replace them.
  if (hasConsumedItems && entry.key == "items")
    throw InputError(entry.keyPlace(), cause + "; put a line with --- between two lists");
  if (isMerged || wasMerged) {
    note(Leniency::OverwrittenByMerge, entry.keyPlace(), cause + ", through a merge key");
  } else {
    note(Leniency::DuplicateKey, entry.keyPlace(), cause);
  }
  entries[at] = std::move(entry);
}

void DocumentBuilder::Open::note(Leniency leniency, const SourceLocation& place,
                                 const std::string& cause) {
  leniencies.try_emplace(leniency, place, cause);
}

void DocumentBuilder::Open::refuse(Leniency leniency) const {
  if (leniencies.contains(leniency)) throw InputError(leniencies.at(leniency));
}

void DocumentBuilder::open(Document::Shape shape, const SourceLocation& place) {
  if (open_.size() == maxNesting) tooDeep(place);
  open_.emplace_back().document = leaf(shape, place);
}

Document DocumentBuilder::close() {
  Open top = std::move(open_.back());
  open_.pop_back();
  if (!top.leniencies.empty()) settleLeniencies(top);
  return std::move(top.document);
}

void DocumentBuilder::settleLeniencies(Open& closed) {
  const auto has = [&](const char* key, const char* text) {
    return closed.document.isMap() && closed.document[key].scalar == text;
  };
  if (has("apiVersion", ownApiVersion) || (open_.empty() && author_ == Author::Program)) {
    closed.refuse(Leniency::DroppedTag);
    closed.refuse(Leniency::DuplicateKey);
  } else if (has("kind", "KubeSchedulerConfiguration")) {
    closed.refuse(Leniency::DuplicateKey);
    closed.refuse(Leniency::OverwrittenByMerge);
  }
  // Under these keys schedcheck's own documents embed manifests, which are read as leniently as
  // kubectl reads them.
  static const std::set<std::string> manifestKeys{"create", "merge", "objects", "crds",
                                                  "podTemplate"};
  if (open_.empty() || (pendingKey() != nullptr && manifestKeys.contains(pendingKey()->scalar)))
    return;
  open_.back().leniencies.merge(closed.leniencies);
}

void DocumentBuilder::noteDroppedTag(const SourceLocation& place) {
  if (open_.empty()) return;
  // Dropping the "tag" of the expression `!ready(node)` would negate a rule.
  open_.back().note(Leniency::DroppedTag, place,
                    "YAML reads this as a tag; put a value that starts with ! in quotes");
}

const Document* DocumentBuilder::pendingKey() const {
  return open_.empty() || !open_.back().key ? nullptr : &*open_.back().key;
}

Document DocumentBuilder::leaf(Document::Shape shape, SourceLocation place, std::string text,
                               bool quoted) {
  const bool isKey = !open_.empty() && open_.back().document.isMap() && !open_.back().key;
  if (!isKey) hold(1, place);
  ReadingDeadline::spend(text.size() / 100);
  return {.shape = shape, .quoted = quoted, .scalar = std::move(text), .place = std::move(place)};
}

void DocumentBuilder::add(Document document) {
  if (open_.empty()) {
    if (!document.isNull() && !isConsumed(document)) finished_.push_back(std::move(document));
  } else if (open_.back().document.isList()) {
    if (!isConsumed(document)) open_.back().document.children.push_back(std::move(document));
  } else if (!open_.back().key) {
    if (document.isMap()) document.fail("a mapping stands where a key should");
    if (document.isList()) document.fail("a list stands where a key should");
    if (document.isNull()) document.fail("a key is empty or null; put it in quotes");
    open_.back().key = std::move(document);
  } else {
    addEntry(open_.back(), std::move(document));
  }
}

bool DocumentBuilder::isConsumed(const Document& document) {
  if (!consumer_ || open_.size() > 2 || !document.isMap()) return false;
  std::string impliedKind;
  if (open_.size() == 2) {
    const Open& list = open_.front();
    if (!list.key || list.key->scalar != "items") return false;
    // kubectl writes the kind after the items, so the kind may not be known yet.
    const std::string& kind = list.document["kind"].scalar;
    if (!kind.empty() && !kind.ends_with("List")) return false;
    if (!kind.empty()) impliedKind = kind.substr(0, kind.size() - 4);
  }
  if (!consumer_(document, impliedKind)) return false;
  if (open_.size() == 2) open_.front().hasConsumedItems = true;
  held_ -= std::min(held_, extentOf(document).values);
  return true;
}

void DocumentBuilder::addEntry(Open& map, Document value) {
  Document key = std::exchange(map.key, std::nullopt).value_or(Document{});
  if (key.scalar == "<<" && !key.quoted) {
    // A merge overwrites the keys before it. In a list of mappings the earlier ones win.
    const std::span<const Document> sources = value.isList() ? value.list() : std::span(&value, 1);
    for (const Document& source : std::views::reverse(sources)) {
      for (const Document& entry : source.map()) map.set(entry, true);
    }
    return;
  }
  value.key = std::move(key.scalar);
  value.keyLine = key.place.line;
  value.keyColumn = key.place.column;
  map.set(std::move(value), false);
}

void DocumentBuilder::hold(std::size_t values, const SourceLocation& place) {
  ReadingDeadline::spend(values);
  held_ += values;
  if (held_ <= maxHeldValues) return;
  throw InputError(place, "more than the limit of " + std::to_string(maxHeldValues) +
                              " values have to be held at once");
}

void DocumentBuilder::noteAnchor(const Document& anchored) {
  const Extent extent = extentOf(anchored);
  hold(extent.values + extent.text, anchored.place);
}

void DocumentBuilder::addAlias(const Document& anchored, const SourceLocation& place) {
  const Extent extent = extentOf(anchored);
  if (open_.size() + extent.depth > maxNesting) tooDeep(place);
  aliased_ += extent.values + extent.text;
  if (aliased_ > maxAliasedValues) {
    throw InputError(
        place, "aliases expand past the limit of " + std::to_string(maxAliasedValues) + " values");
  }
  hold(extent.values, place);
  add(anchored);
}

}  // namespace schedcheck
