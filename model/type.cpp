#include "model/type.hpp"

#include <algorithm>
#include <array>
#include <sstream>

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
  std::vector<std::string> names;
  for (const auto& [name, type] : all) names.push_back(name);
  where.fail(unknown("type", text, names));
}

class Converter {
 public:
  explicit Converter(std::string what) : path_(std::move(what)), start_(path_.size()) {}

  Value convert(const Document& document, const Type& type) {
    if (document.isNull()) return {};
    if (type.shape == Shape::List) return list(document, type);
    if (type.shape == Shape::Map || type.shape == Shape::Struct) return map(document, type);
    if (document.shape != Document::Shape::Scalar) fail(document, "expected one " + type.name);
    const std::string& text = document.scalar;
    if (type.shape == Shape::Bool) return document.boolean();
    if (type.shape == Shape::Integer) {
      const auto number = parseInteger(text);
      if (!number) fail(document, quote(text) + " is not an integer");
      return *number;
    }
    if (type.shape == Shape::Quantity) {
      const auto amount = parseQuantity(text);
      if (!amount) fail(document, quote(text) + " is not a quantity (such as 500m, 2 or 1.5Gi)");
      if (*amount < Number{}) fail(document, "the quantity " + quote(text) + " is negative");
      return Value::quantity(*amount, text);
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

  Value below(const std::string& step, const Document& document, const Type& type) {
    const std::size_t length = path_.size();
    path_ += step;
    Value value = convert(document, type);
    path_.resize(length);
    return value;
  }

  Value list(const Document& document, const Type& type) {
    if (document.shape != Document::Shape::List) fail(document, "expected a list");
    std::vector<Value> items;
    for (const Document& child : document.children) {
      if (child.isNull()) fail(child, "an item of the list is empty");
      items.push_back(below("[" + std::to_string(items.size()) + "]", child, *type.element));
    }
    return Value::list(std::move(items));
  }

  Value map(const Document& document, const Type& type) {
    if (document.shape != Document::Shape::Map) fail(document, "expected a mapping");
    Value::Entries entries;
    for (const Document& child : document.children) {
      const TypePtr inner = type.shape == Shape::Map ? type.element : type.field(child.key);
      const std::string step = (path_.size() == start_ ? ": " : ".") + child.key;
      entries.emplace_back(child.key, inner ? below(step, child, *inner) : child.value());
    }
    return Value::map(std::move(entries));
  }

  std::string path_;
  std::size_t start_;
};

/// Rebuilds a value bottom up. `field` gives the new value of each field of a struct.
template <class Field>
Value rebuilt(const Value& value, const Type& type, const Field& field) {
  if (value.isList() && type.shape == Shape::List) {
    std::vector<Value> items;
    for (const Value& item : value.items()) items.push_back(rebuilt(item, *type.element, field));
    return Value::list(std::move(items));
  }
  if (!value.isMap()) return value;
  Value::Entries entries = value.entries();
  for (auto& [key, item] : entries) {
    if (type.shape == Shape::Struct) {
      const TypePtr inner = type.field(key);
      item = field(inner ? rebuilt(item, *inner, field) : item, inner.get());
    } else if (item.isNull() && type.element->shape == Shape::String) {
      item = "";  // `key:` with nothing after it is an empty label
    }
  }
  return Value::record(std::move(entries));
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
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const auto& [key, type] : fields) names.push_back(key.text());
  return names;
}

TypePtr parseType(const Document& document, const std::string& name, const NamedTypes& known) {
  if (document.shape == Document::Shape::Scalar) {
    return parseNotation(document.scalar, document, known);
  }
  if (document.shape == Document::Shape::List) {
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
  const Value value = Converter(what).convert(document, type);
  return reading == Reading::Whole ? withoutEmpty(value, type) : value;
}

Value withoutEmpty(const Value& value, const Type& type) {
  return rebuilt(value, type, [](const Value& item, const Type* known) {
    // An empty selector matches everything, and a zero limit is a limit.
    const bool meaningful = known == nullptr || known->shape == Shape::Struct || known->isNumber();
    return !meaningful && alike(item, {}) ? Value() : item;
  });
}

Value knownPart(const Value& value, const Type& type) {
  return rebuilt(value, type, [](const Value& item, const Type* known) {
    return known == nullptr ? Value() : item;
  });
}

}  // namespace schedcheck
