// An immutable JSON value, used for manifests, patches and the results of expressions. Copies share
// their children. Accessors never fail: a missing field is null, and null reads as false, 0, "", []
// or {}.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "model/data/number.hpp"
#include "support/symbol.hpp"

namespace schedcheck {

/// The keys that lead from a map to something inside it.
using Path = std::vector<Symbol>;

class Value {
 public:
  enum class Shape : std::uint8_t { Null, Bool, Number, String, List, Map };
  using Entries = std::vector<std::pair<Symbol, Value>>;

  Value() = default;
  Value(bool truth) : number_{truth ? 1 : 0}, shape_(Shape::Bool) {}
  Value(Number number) : number_(number), shape_(Shape::Number) {}
  Value(Symbol text) : symbol_(text), shape_(Shape::String) {}
  Value(const std::string& text) : Value(Symbol(text)) {}
  Value(const char* text) : Value(Symbol(text)) {}
  Value(const void*) = delete;

  template <class Integer>
  static Value count(Integer whole) {
    return Number::of(static_cast<std::int64_t>(whole));
  }
  /// Makes a number that is serialized as a string, in the given spelling or else the canonical
  /// one.
  static Value quantity(Number amount, Symbol spelling = {});
  static Value list(std::vector<Value> items);
  /// Makes a list, or null if there are no items.
  static Value listOrNull(std::vector<Value> items) {
    return items.empty() ? Value() : list(std::move(items));
  }
  /// Makes a string, or null if the text is empty.
  static Value textOrNull(Symbol text) { return text.empty() ? Value() : Value(text); }
  /// Makes a map. The keys must be distinct. They keep their order, but equality ignores it.
  static Value map(Entries entries);
  /// Makes a map of the entries whose values are not null.
  static Value record(Entries entries);

  Shape shape() const { return shape_; }
  bool isNull() const { return shape_ == Shape::Null; }
  bool isMap() const { return shape_ == Shape::Map; }
  bool isList() const { return shape_ == Shape::List; }

  bool truth() const { return number_.thousandths != 0; }
  Number number() const { return number_; }
  /// Returns the string, or the spelling of a quantity.
  Symbol symbol() const { return symbol_; }
  const std::string& text() const { return symbol_.text(); }

  /// Returns the items of a list, or the values of a map.
  std::span<const Value> items() const;
  std::span<const Symbol> keys() const;
  std::size_t size() const { return items().size(); }
  Entries entries() const;

  const Value& operator[](Symbol key) const;
  const Value& at(const Path& path) const;
  bool has(Symbol key) const { return !(*this)[key].isNull(); }

  /// Returns a copy with the value at the path replaced. A null replacement removes the entry.
  Value with(const Path& path, const Value& replacement) const;
  /// Returns a copy of a list with one more item. Null counts as an empty list.
  Value appended(const Value& item) const { return concatenated({&item, 1}); }
  /// Returns a copy of a list with more items, or the value itself if there are none to add.
  Value concatenated(std::span<const Value> more) const;

  /// Returns the address of the children of a list or a map. Copies of a value have the same
  /// identity, and values that were built separately do not, even if they are equal.
  const void* identity() const { return children_.get(); }
  std::uint64_t hash() const;
  bool operator==(const Value& other) const;

 private:
  struct Children;
  Value(Shape shape, Children children);

  static const Value nothing;

  Number number_;
  std::shared_ptr<const Children> children_;
  Symbol symbol_;
  Shape shape_ = Shape::Null;
};

struct ValueHash {
  std::size_t operator()(const Value& value) const { return value.hash(); }
};

struct Value::Children {
  std::vector<Symbol> keys;
  std::vector<Value> items;
};

inline std::span<const Value> Value::items() const {
  return children_ ? std::span<const Value>(children_->items) : std::span<const Value>();
}

inline std::span<const Symbol> Value::keys() const {
  return children_ ? std::span<const Symbol>(children_->keys) : std::span<const Symbol>();
}

inline const Value& Value::operator[](Symbol key) const {
  const auto names = keys();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == key) return children_->items[i];
  }
  return nothing;
}

/// Makes a list of `convert(item)` for each item.
template <class Items, class Convert>
Value listOf(const Items& items, const Convert& convert) {
  std::vector<Value> values;
  values.reserve(items.size());
  for (const auto& item : items) values.emplace_back(convert(item));
  return Value::list(std::move(values));
}

/// Makes a list of strings.
Value strings(const std::vector<std::string>& texts);
/// Returns the strings of a list.
std::vector<std::string> textsOf(const Value& list);

/// Returns the list with `item` in place of each item that matches, or with `item` appended if none
/// does. `item` itself must match.
template <class Matches>
Value replacedOrAppended(const Value& list, const Value& item, const Matches& matches) {
  if (std::ranges::none_of(list.items(), matches)) return list.appended(item);
  return listOf(list.items(), [&](const Value& other) { return matches(other) ? item : other; });
}

/// Compares two values, treating null as equal to false, 0, "", [] and {}. An entry of a map counts
/// even if its value is empty.
bool equalIgnoringEmpty(const Value& left, const Value& right);

/// Applies a JSON merge patch (RFC 7386).
Value merged(const Value& target, const Value& patch);

/// Returns a JSON merge patch that turns one map into another.
Value mergePatch(const Value& from, const Value& to);

}  // namespace schedcheck
