#include "model/data/value.hpp"

#include <algorithm>

#include "support/algorithm.hpp"
#include "support/memo.hpp"

namespace schedcheck {
namespace {

Value replaced(const Value& map, std::span<const Symbol> path, const Value& replacement) {
  if (path.empty()) return replacement;
  if (replacement.isNull() && !map.has(path[0])) return map;
  const Value child = replaced(map[path[0]], path.subspan(1), replacement);
  Value::Entries entries = map.entries();
  const auto at = std::ranges::find(entries, path[0], &Value::Entries::value_type::first);
  if (at == entries.end()) {
    entries.emplace_back(path[0], child);
  } else if (child.isNull()) {
    entries.erase(at);
  } else {
    at->second = child;
  }
  return Value::map(std::move(entries));
}

}  // namespace

constinit const Value Value::nothing;

Value Value::quantity(Number amount, Symbol spelling) {
  Value value(amount);
  value.symbol_ = spelling.empty() ? Symbol(formatQuantity(amount)) : spelling;
  return value;
}

Value::Value(Shape shape, Children children)
    : children_(std::make_shared<const Children>(std::move(children))), shape_(shape) {}

Value Value::list(std::vector<Value> items) {
  return Value(Shape::List, Children{{}, std::move(items)});
}

Value Value::map(Entries entries) {
  Children children;
  children.keys.reserve(entries.size());
  children.items.reserve(entries.size());
  for (auto& [key, item] : entries) {
    children.keys.push_back(key);
    children.items.push_back(std::move(item));
  }
  return {Shape::Map, std::move(children)};
}

Value Value::record(Entries entries) {
  std::erase_if(entries, [](const auto& entry) { return entry.second.isNull(); });
  return map(std::move(entries));
}

Value::Entries Value::entries() const {
  Entries result;
  result.reserve(keys().size());
  for (std::size_t i = 0; i < keys().size(); ++i) result.emplace_back(keys()[i], items()[i]);
  return result;
}

const Value& Value::at(const Path& path) const {
  const Value* value = this;
  for (const Symbol key : path) value = &(*value)[key];
  return *value;
}

Value Value::with(const Path& path, const Value& replacement) const {
  return replaced(*this, path, replacement);
}

Value Value::concatenated(std::span<const Value> more) const {
  if (more.empty()) return *this;
  std::vector<Value> longer(items().begin(), items().end());
  longer.insert(longer.end(), more.begin(), more.end());
  return list(std::move(longer));
}

std::uint64_t Value::hash() const {
  std::uint64_t hash = mixHash(static_cast<std::uint64_t>(shape_) + 1,
                               static_cast<std::uint64_t>(number_.thousandths) << 3U);
  if (shape_ == Shape::String) return mixHash(hash, symbol_.number());
  for (std::size_t i = 0; i < size(); ++i) {
    hash = isMap() ? hash + mixHash(keys()[i].number(), items()[i].hash())
                   : mixHash(hash, items()[i].hash());
  }
  return hash;
}

bool Value::operator==(const Value& other) const {
  if (shape_ != other.shape_ || size() != other.size()) return false;
  if (shape_ == Shape::String) return symbol_ == other.symbol_;
  if (children_ == other.children_) return number_ == other.number_;
  if (isList()) return std::ranges::equal(items(), other.items());
  return std::ranges::all_of(keys(), [&](Symbol key) {
    // In a patch, an entry that is null differs from one that is absent.
    const Value& item = (*this)[key];
    return item == other[key] && (!item.isNull() || std::ranges::count(other.keys(), key) > 0);
  });
}

Value strings(const std::vector<std::string>& texts) {
  return Value::list({texts.begin(), texts.end()});
}

std::vector<std::string> textsOf(const Value& list) {
  return mapToVector(list.items(), &Value::text);
}

bool equalIgnoringEmpty(const Value& left, const Value& right) {
  if (left.isMap() || right.isMap()) {
    const auto agrees = [&](Symbol key) {
      // A label with an empty value is still a label.
      return left.has(key) == right.has(key) && equalIgnoringEmpty(left[key], right[key]);
    };
    return std::ranges::all_of(left.keys(), agrees) && std::ranges::all_of(right.keys(), agrees);
  }
  if (left.isList() || right.isList()) {
    return std::ranges::equal(left.items(), right.items(), equalIgnoringEmpty);
  }
  if (left.shape() == Value::Shape::String || right.shape() == Value::Shape::String) {
    return left.symbol() == right.symbol();
  }
  return left.number() == right.number();
}

Value merged(const Value& target, const Value& patch) {
  if (!patch.isMap()) return patch;
  Value result = target.isMap() ? target : Value::map({});
  for (const auto& [key, item] : patch.entries()) {
    result = result.with({key}, merged(result[key], item));
  }
  return result;
}

Value mergePatch(const Value& from, const Value& to) {
  Value::Entries patch;
  for (const auto& [key, item] : from.entries()) {
    if (to.has(key)) continue;
    // A flat map, such as the labels, is removed key by key, so that the patch touches only those
    // keys. A nested one is removed whole, since an empty selector or affinity is not the same as
    // none.
    const bool itemize = item.isMap() && item.size() > 0 &&
                         std::ranges::none_of(item.items(), [](const Value& inner) {
                           return inner.isMap() || inner.isList();
                         });
    patch.emplace_back(key, itemize ? mergePatch(item, Value()) : Value());
  }
  for (const auto& [key, item] : to.entries()) {
    if (from[key] == item) continue;
    patch.emplace_back(key, item.isMap() ? mergePatch(from[key], item) : item);
  }
  return Value::map(std::move(patch));
}

}  // namespace schedcheck
