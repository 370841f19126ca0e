#include "model/data/type.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <ranges>
#include <sstream>

#include "support/algorithm.hpp"
#include "support/deadline.hpp"

namespace schedcheck {
namespace {

using Shape = Type::Shape;

TypePtr make(Shape shape, std::string name, TypePtr element = nullptr) {
  return std::make_shared<const Type>(Type{shape, std::move(name), std::move(element), {}, {}});
}

TypePtr parseNotation(const std::string& text, const Document& where, const NamedTypes& known) {
  if (text.size() > 200) where.fail("the type " + quote(text) + " is too long");
  if (text.starts_with("[]")) return Type::listOf(parseNotation(text.substr(2), where, known));
  if (text.starts_with("map ")) return Type::mapOf(parseNotation(text.substr(4), where, known));
  if (text.find('|') != std::string::npos) {
    Type choice = *Type::of(Shape::String);
    std::istringstream parts(text);
    for (std::string part; std::getline(parts, part, '|');) choice.allowed.push_back(part);
    return std::make_shared<const Type>(std::move(choice));
  }
  NamedTypes all = known;
  for (const Shape shape : {Shape::Bool, Shape::Integer, Shape::Quantity, Shape::String}) {
    all[Type::of(shape)->name] = Type::of(shape);
  }
  if (all.contains(text)) return all.at(text);
  const auto names = std::views::keys(all);
  where.fail(unknownNameMessage("type", text, {names.begin(), names.end()}));
}

/// Returns the number that Kubernetes, which reads YAML 1.1, sees in an unquoted scalar: 0644 is
/// octal, and the 1e+06 that Helm prints is a million. Returns nullopt if the scalar is not a
/// number that a Number can hold exactly.
std::optional<Number> plainNumber(const Document& document) {
  if (document.quoted || document.scalar.starts_with('_')) return std::nullopt;
  std::string text = document.scalar;
  std::erase(text, '_');
  const bool negative = text.starts_with('-');
  const std::string_view digits = std::string_view(text).substr(negative ? 1 : 0);
  for (const auto& [prefix, base] : {std::pair{"0x", 16}, {"0o", 8}, {"0b", 2}, {"0", 8}}) {
    if (!digits.starts_with(prefix)) continue;
    const std::string_view rest = digits.substr(std::string_view(prefix).size());
    std::uint32_t size = 0;
    const auto [end, error] = std::from_chars(rest.begin(), rest.end(), size, base);
    if (error == std::errc{} && end == rest.end()) {
      return Number::of(negative ? -std::int64_t{size} : size);
    }
  }
  if (const auto whole = parseInteger(text)) return whole;
  if (text.find_first_not_of("+-.0123456789eE") != std::string::npos || text.ends_with('E')) {
    return std::nullopt;
  }
  const double exact = parseDouble(text).value_or(0);
  const auto number = parseQuantity(text);
  return number && static_cast<double>(number->thousandths) / 1000 == exact ? number : std::nullopt;
}

/// Converts a field that the type does not know, as Kubernetes reads it.
Value untyped(const Document& document, Reading reading) {
  ReadingDeadline::spend();
  if (document.isNull()) return {};
  if (document.isScalar()) {
    // The letters y and n stay strings, because nobody means a boolean by them in a free field.
    if (!document.quoted && document.scalar.size() > 1 && parseBoolean(document.scalar))
      return document.boolean();
    const auto number = plainNumber(document);
    return number ? Value(*number) : Value(document.scalar);
  }
  if (document.isList()) {
    return listOf(document.children,
                  [](const Document& item) { return untyped(item, Reading::Whole); });
  }
  Value::Entries entries;
  for (const Document& child : document.children) {
    if (child.isNull() && reading == Reading::Whole) continue;
    entries.emplace_back(child.key, untyped(child, reading));
  }
  return Value::map(std::move(entries));
}

/// Converts a Document to a Value of a type, and tracks the field path for error messages.
class Converter {
 public:
  Converter(std::string what, Reading reading, bool isManifest)
      : path_(std::move(what)), start_(path_.size()), reading_(reading), isManifest_(isManifest) {}

  Value convert(const Document& document, const Type& type) {
    ReadingDeadline::spend();
    if (document.isNull()) return {};
    if (type.shape == Shape::List) return list(document, type);
    if (type.shape == Shape::Map || type.shape == Shape::Struct) return map(document, type);
    if (!document.isScalar()) fail(document, "expected one " + type.name);
    const std::string& text = document.scalar;
    if (isPlaceholder(text)) {
      // A string is not quoted in the message, since it may be a secret that only looks like a
      // template.
      fail(document, (type.shape == Shape::String ? "the value" : quote(text)) + " " +
                         unrenderedTemplateAdvice);
    }
    if (type.shape == Shape::Bool) return document.boolean();
    if (type.shape == Shape::Integer) {
      const auto number = document.quoted ? parseInteger(text) : plainNumber(document);
      if (!number || !number->isWhole()) fail(document, quote(text) + " is not an integer");
      return *number;
    }
    if (type.shape == Shape::Quantity) {
      const auto spelled = parseQuantity(text);
      const auto plain = plainNumber(document);
      const auto amount = plain ? plain : spelled;
      if (!amount) fail(document, quote(text) + " is not a quantity (such as 500m, 2 or 1.5Gi)");
      if (*amount < Number{}) fail(document, "the quantity " + quote(text) + " is negative");
      return Value::quantity(*amount, amount == spelled ? Symbol(text) : Symbol());
    }
    if (!type.allowed.empty() && !text.empty() && std::ranges::count(type.allowed, text) == 0) {
      fail(document, quote(text) + " is not one of " + join(type.allowed));
    }
    return text;
  }

 private:
  [[noreturn]] void fail(const Document& document, const std::string& cause) const {
    document.fail(path_ + ": " + cause);
  }

  /// Returns whether the text is unrendered template syntax. An API server allows no such text in
  /// the fields that the model reads, except in annotations, images and the status.
  bool isPlaceholder(const std::string& text) const {
    const auto within = [](const std::string& all, std::initializer_list<const char*> parts) {
      return std::ranges::any_of(parts,
                                 [&](const char* part) { return all.find(part) != all.npos; });
    };
    if (!isManifest_ || text.find_first_of("{$") == std::string::npos) return false;
    return within(text, {"{{", "${", "$("}) &&
           !within(path_.substr(start_), {"annotations.", ".image", ": status."});
  }

  Value below(const std::string& step, const Document& document, const Type& type) {
    const std::size_t length = path_.size();
    path_ += step;
    Value value = convert(document, type);
    path_.resize(length);
    return value;
  }

  Value list(const Document& document, const Type& type) {
    if (!document.isList()) fail(document, "expected a list");
    std::vector<Value> items;
    for (const Document& child : document.children) {
      if (child.isNull() && isManifest_ && type.element->shape == Shape::String) {
        items.emplace_back("");
        continue;
      }
      if (child.isNull()) fail(child, "an item of the list is empty");
      items.push_back(below("[" + std::to_string(items.size()) + "]", child, *type.element));
    }
    return Value::list(std::move(items));
  }

  Value map(const Document& document, const Type& type) {
    if (!document.isMap()) fail(document, "expected a mapping");
    Value::Entries entries;
    for (const Document& child : document.children) {
      // managedFields is half the size of a dump, and no scheduler reads it.
      if (child.key == "managedFields" && type.name == "Metadata") continue;
      const TypePtr inner = type.shape == Shape::Map ? type.element : type.field(child.key);
      const std::string step = (path_.size() == start_ ? ": " : ".") + child.key;
      entries.emplace_back(child.key,
                           inner ? below(step, child, *inner) : untyped(child, reading_));
    }
    return Value::map(std::move(entries));
  }

  std::string path_;
  std::size_t start_;
  Reading reading_;
  bool isManifest_;
};

/// Rebuilds a value bottom up. For each field of a struct, `field` is given its value and its type
/// (null if unknown), and returns the new value, or null to drop the field.
template <class Field>
Value rebuilt(const Value& value, const Type& type, const Field& field) {
  if (value.isList() && type.shape == Shape::List) {
    return listOf(value.items(),
                  [&](const Value& item) { return rebuilt(item, *type.element, field); });
  }
  if (!value.isMap()) return value;
  Value::Entries entries = value.entries();
  for (auto& [key, item] : entries) {
    if (type.shape == Shape::Struct) {
      const TypePtr inner = type.field(key);
      item = field(inner ? rebuilt(item, *inner, field) : item, inner.get());
    } else if (item.isNull() && type.element->shape == Shape::String) {
      item = "";  // A label without a value is the empty string.
    } else if (item.isNull() && type.element->shape == Shape::Quantity) {
      item = Value::quantity({});  // A quantity without a value is zero.
    }
  }
  return Value::record(std::move(entries));
}

void refuseUnknownKeys(const Document& document, const Type& type) {
  if (type.shape == Shape::Struct) document.allowKeys(type.fieldNames());
  for (const Document& child : document.children)
    refuseUnknownKeys(child, type.shape == Shape::Struct ? *type.field(child.key) : *type.element);
}

}  // namespace

TypePtr Type::of(Shape shape) {
  static const std::array<TypePtr, 5> plain{
      make(Shape::Any, "any"), make(Shape::Bool, "bool"), make(Shape::Integer, "int"),
      make(Shape::Quantity, "quantity"), make(Shape::String, "string")};
  return plain.at(static_cast<std::size_t>(shape));
}

TypePtr Type::listOf(const TypePtr& element) {
  return make(Shape::List, "list of " + element->name, element);
}

TypePtr Type::mapOf(const TypePtr& element) {
  return make(Shape::Map, "map of " + element->name, element);
}

TypePtr Type::field(Symbol key) const {
  const auto at = std::ranges::find(fields, key, &std::pair<Symbol, TypePtr>::first);
  return at == fields.end() ? nullptr : at->second;
}

std::vector<std::string> Type::fieldNames() const {
  return mapToVector(fields, [](const auto& field) { return field.first.text(); });
}

TypePtr parseType(const Document& document, const std::string& name, const NamedTypes& known) {
  if (document.isScalar()) {
    return parseNotation(document.scalar, document, known);
  }
  if (document.isList()) {
    if (document.children.size() != 1) document.fail("a list type has exactly one item");
    return Type::listOf(parseType(document.children[0], name + "[]", known));
  }
  Type type{Shape::Struct, name, nullptr, {}, {}};
  for (const Document& field : document.map()) {
    type.fields.emplace_back(field.key, parseType(field, name + "." + field.key, known));
  }
  return std::make_shared<const Type>(std::move(type));
}

Value typed(const Document& document, const Type& type, const std::string& what, Reading reading) {
  const Value value = Converter(what, reading, type.isBuiltInKind).convert(document, type);
  return reading == Reading::Whole ? withoutEmpty(value, type) : value;
}

Value untyped(const Document& document) {
  return untyped(document, Reading::Whole);
}

Value strictlyTyped(const Document& document, const Type& type, const std::string& what) {
  Value value = typed(document, type, what, Reading::Patch);
  refuseUnknownKeys(document, type);
  return value;
}

NamedTypes parseTypes(const Document& section) {
  NamedTypes types;
  for (const Document& one : section.map()) types[one.key] = parseType(one, one.key, types);
  return types;
}

Value withoutEmpty(const Value& value, const Type& type) {
  return rebuilt(value, type, [](const Value& item, const Type* known) {
    // Empty structs and zeros are kept: an empty selector matches everything, and a limit of zero
    // is still a limit.
    const bool meaningful = known == nullptr || known->shape == Shape::Struct || known->isNumber();
    return !meaningful && equalIgnoringEmpty(item, {}) ? Value() : item;
  });
}

Value knownPart(const Value& value, const Type& type) {
  return rebuilt(value, type, [](const Value& item, const Type* known) {
    return known == nullptr ? Value() : item;
  });
}

}  // namespace schedcheck
