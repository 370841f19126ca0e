// An immutable tree in the shape of JSON: manifests, patches, and what expressions compute.
// Reading is total. A missing field is null, and null reads as false, 0, "", [] or {}.
#pragma once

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
  /// A number that is written back as a string, in the given spelling or the usual one.
  static Value quantity(Number amount, Symbol spelling = {});
  static Value list(std::vector<Value> items);
  /// Keys are distinct. They keep their order, which plays no part in equality.
  static Value map(Entries entries);
  /// A map of those entries that are not null.
  static Value record(Entries entries);

  Shape shape() const { return shape_; }
  bool isNull() const { return shape_ == Shape::Null; }
  bool isMap() const { return shape_ == Shape::Map; }
  bool isList() const { return shape_ == Shape::List; }

  bool truth() const { return number_.thousandths != 0; }
  Number number() const { return number_; }
  /// The string, or the spelling of a quantity.
  Symbol symbol() const { return symbol_; }
  const std::string& text() const { return symbol_.text(); }

  /// The items of a list, or the values of a map.
  std::span<const Value> items() const;
  std::span<const Symbol> keys() const;
  std::size_t size() const { return items().size(); }
  Entries entries() const;

  const Value& operator[](Symbol key) const;
  const Value& at(const Path& path) const;
  bool has(Symbol key) const { return !(*this)[key].isNull(); }

  /// A copy with something else at the path. Null removes the entry.
  Value with(const Path& path, const Value& replacement) const;
  Value appended(const Value& item) const;

  /// Tells lists and maps apart by where they are stored; copies share it.
  const void* identity() const { return children_.get(); }
  std::uint64_t hash() const;
  bool operator==(const Value& other) const;

 private:
  struct Children;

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

template <class Items, class Convert>
Value listOf(const Items& items, const Convert& convert) {
  std::vector<Value> values;
  values.reserve(items.size());
  for (const auto& item : items) values.emplace_back(convert(item));
  return Value::list(std::move(values));
}

Value strings(const std::vector<std::string>& texts);
/// The reverse.
std::vector<std::string> textsOf(const Value& list);

/// Equality that takes null, an absent field and an empty value for the same.
bool alike(const Value& left, const Value& right);

/// Applies a JSON merge patch (RFC 7386).
Value merged(const Value& target, const Value& patch);

/// The merge patch that turns one map into another.
Value mergePatch(const Value& from, const Value& to);

}  // namespace schedcheck
