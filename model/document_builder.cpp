#include "model/document_builder.hpp"

#include <algorithm>
#include <utility>

#include "model/deadline.hpp"

namespace schedcheck {
namespace {

constexpr std::size_t longestSearchedMap = 32;

[[noreturn]] void tooDeep(const Place& place) {
  throw InputError(place, "nesting is deeper than the limit of " + std::to_string(maxNesting));
}

/// The YAML library takes a last line with no colon for a key, and puts its value at the key. In
/// {cpu:1} it sees one key and no value.
bool lacksColon(const Document& key, const Document& value) {
  if (!value.isNull()) return false;
  // The end of a text has the place of the start of its last line.
  const std::string& text = key.place.source->text;
  if (key.place.column == 1 &&
      text.compare(text.rfind('\n') + 1, key.scalar.size() + 1, key.scalar + ":") == 0)
    return false;
  return (value.place.line == key.place.line && value.place.column == key.place.column) ||
         (!key.quoted && key.scalar.find(':') != std::string::npos);
}

struct Extent {
  std::size_t values = 1;
  /// In hundreds of bytes, which take about the room of a value.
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

bool DocumentBuilder::Open::isNewKey(const std::string& name) {
  const auto& entries = document.children;
  if (entries.size() < longestSearchedMap)
    return std::ranges::find(entries, name, &Document::key) == entries.end();
  if (keys.empty()) {
    for (const Document& entry : entries) keys.insert(entry.key);
  }
  return keys.insert(name).second;
}

void DocumentBuilder::open(Document::Shape shape, const Place& place) {
  if (open_.size() == maxNesting) tooDeep(place);
  open_.emplace_back().document = leaf(shape, place);
}

Document DocumentBuilder::close() {
  Open top = std::move(open_.back());
  open_.pop_back();
  // A mapping's own keys win over merged ones, and earlier merges over later ones.
  for (Document& entry : top.merges) {
    if (top.isNewKey(entry.key)) top.document.children.push_back(std::move(entry));
  }
  return std::move(top.document);
}

Document DocumentBuilder::leaf(Document::Shape shape, Place place, std::string text, bool quoted) {
  const bool isKey =
      !open_.empty() && open_.back().document.shape == Document::Shape::Map && !open_.back().key;
  if (!isKey) hold(1, place);
  ReadingDeadline::spend(text.size() / 100);
  Document document;
  document.shape = shape;
  document.place = std::move(place);
  document.scalar = std::move(text);
  document.quoted = quoted;
  return document;
}

void DocumentBuilder::add(Document document) {
  using Shape = Document::Shape;
  if (open_.empty()) {
    if (!document.isNull() && !isTaken(document)) finished_.push_back(std::move(document));
  } else if (open_.back().document.shape == Shape::List) {
    if (!isTaken(document)) open_.back().document.children.push_back(std::move(document));
  } else if (!open_.back().key) {
    if (document.shape == Shape::Map) document.fail("a mapping stands where a key should");
    if (document.shape == Shape::List) document.fail("a list stands where a key should");
    if (document.isNull()) document.fail("a key is empty or null; put it in quotes");
    open_.back().key = std::move(document);
  } else {
    addEntry(open_.back(), std::move(document));
  }
}

bool DocumentBuilder::isTaken(const Document& document) {
  if (!taker_ || dangling_ || open_.size() > 2 || document.shape != Document::Shape::Map)
    return false;
  std::string impliedKind;
  if (open_.size() == 2) {
    const Open& list = open_.front();
    if (!list.key || list.key->scalar != "items") return false;
    // kubectl writes the kind after the items.
    const std::string& kind = list.document["kind"].scalar;
    if (!kind.empty() && !kind.ends_with("List")) return false;
    if (!kind.empty()) impliedKind = kind.substr(0, kind.size() - 4);
  }
  if (!taker_(document, impliedKind)) return false;
  held_ -= std::min(held_, extentOf(document).values);
  return true;
}

void DocumentBuilder::addEntry(Open& map, Document value) {
  Document key = std::exchange(map.key, std::nullopt).value_or(Document{});
  if (!dangling_ && lacksColon(key, value)) dangling_ = key;
  if (key.scalar == "<<" && !key.quoted) {
    for (const Document& source :
         value.shape == Document::Shape::List ? value.list() : std::span(&value, 1)) {
      map.merges.insert(map.merges.end(), source.map().begin(), source.map().end());
    }
    return;
  }
  if (!map.isNewKey(key.scalar)) key.fail("duplicate key " + quote(key.scalar));
  value.key = std::move(key.scalar);
  value.keyLine = key.place.line;
  value.keyColumn = key.place.column;
  map.document.children.push_back(std::move(value));
}

void DocumentBuilder::hold(std::size_t values, const Place& place) {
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

void DocumentBuilder::addAlias(const Document& anchored, const Place& place) {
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

std::vector<Document> DocumentBuilder::finish() {
  // What looks like a key here may be a stray line of a secret, so the message does not quote it.
  if (dangling_) dangling_->fail("broken YAML: the key here is not followed by ': '");
  return std::move(finished_);
}

}  // namespace schedcheck
