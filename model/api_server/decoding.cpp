#include "model/api_server/decoding.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <ranges>
#include <utility>

#include "model/api/validation.hpp"
#include "model/api_server/formats.hpp"
#include "support/deadline.hpp"

namespace schedcheck {
namespace {

using ApiShape = ApiType::Shape;
using Steps = std::vector<std::string>;

bool suggestsAName(const std::string& message) {
  return message.ends_with('?');
}

/// Returns whether YAML 1.1 reads the text as a floating-point number. This catches the numbers
/// that a Number cannot hold, such as 0.0001.
bool isInexactNumber(const std::string& text) {
  return text.find_first_not_of("+-.0123456789eE") == std::string::npos &&
         parseDouble(text.substr(text.starts_with('+') ? 1 : 0));
}

/// Returns the JSON value that kubectl converts a YAML scalar to.
Value jsonScalarOf(const Document& scalar) {
  const std::string& text = scalar.scalar;
  if (scalar.quoted) return text;
  const Value value = untyped(scalar);
  // Only the type of an inexact number matters, so 0.5 stands for it: a number but not an integer.
  return value.shape() == Value::Shape::String && isInexactNumber(text) ? Number{500} : value;
}

/// Adds the paths of all structs below `type` that have the field.
void findOwners(const ApiType& type, const std::string& key, Steps& path,
                std::vector<Steps>& owners) {
  if (type.element != nullptr) return findOwners(*type.element, key, path, owners);
  if (type.field(key) != nullptr) owners.push_back(path);
  for (const auto& [name, field] : type.fields) {
    // Nobody writes these in a manifest, so they are never suggested.
    if (name == "status" || name == "ephemeralContainers" || name == "managedFields") continue;
    path.push_back(name);
    findOwners(*field.type, key, path, owners);
    path.pop_back();
  }
}

/// Decodes a Document against an ApiType. In lenient mode, an invalid value becomes null instead of
/// an error.
class StrictDecoder {
 public:
  StrictDecoder(const ApiType& root, std::string what, bool isLenient)
      : root_(root), what_(std::move(what)), isLenient_(isLenient) {}

  Value decode(const Document& document, const ApiType& type) {
    ReadingDeadline::spend();
    if (document.isNull()) return {};
    switch (type.shape) {
      case ApiShape::Any: return untyped(document);
      case ApiShape::List: return list(document, type);
      case ApiShape::Map:
      case ApiShape::Struct: return map(document, type);
      default: break;
    }
    if (!document.isScalar()) return refuse(document, "expected a single value");
    return scalar(document, type.shape);
  }

 private:
  Value refuse(const Document& document, const std::string& cause) const {
    if (isLenient_) return {};
    const bool isPlaceholder =
        document.scalar.starts_with("{{") || document.scalar.starts_with('$');
    const FieldError error{
        path_, isPlaceholder ? std::string("the value ") + unrenderedTemplateAdvice : cause};
    document.fail(what_ + (path_.empty() ? "" : ": ") + error.text());
  }

  Value scalar(const Document& document, ApiShape shape) const {
    const std::string& text = document.scalar;
    const Value value = jsonScalarOf(document);
    const bool isText = value.shape() == Value::Shape::String;
    const bool isTruth = value.shape() == Value::Shape::Bool;
    switch (shape) {
      case ApiShape::Bool:
        // Here y and n count as booleans too, although `untyped` leaves them strings.
        if (!document.quoted && parseBoolean(text)) return document.boolean();
        return refuse(document, "expected true or false, without quotes");
      case ApiShape::Quantity: return quantity(document, value);
      case ApiShape::IntOrString: return isText ? value : integer(document, value, false);
      case ApiShape::Int32:
      case ApiShape::Int64: return integer(document, value, shape == ApiShape::Int64);
      case ApiShape::Time:
        return isTimestamp(text) ? value
                                 : refuse(document, "expected a time such as 2030-01-31T12:00:00Z");
      default: break;
    }
    if (isText || isLenient_) return text;
    return refuse(document, std::string("expected a string, found ") +
                                (isTruth ? "a boolean" : "a number") + "; put it in quotes");
  }

  Value integer(const Document& document, const Value& value, bool isWide) const {
    const std::string& text = document.scalar;
    if (document.quoted && parseInteger(text))
      return refuse(document, "expected an integer, found a string; remove the quotes");
    if (value.shape() != Value::Shape::Number || !value.number().isWhole())
      return refuse(document, quote(text) + " is not an integer");
    const bool fits = isWide || std::in_range<std::int32_t>(value.number().whole());
    return fits ? value : refuse(document, "must fit in 32 bits");
  }

  Value quantity(const Document& document, const Value& value) const {
    const auto spelled = parseQuantity(document.scalar);
    const bool isExact = value.shape() == Value::Shape::Number && !spelled;
    if (!spelled && !isExact) {
      return refuse(document,
                    quote(document.scalar) + " is not a quantity (such as 500m, 2 or 1.5Gi)");
    }
    // Without quotes, 010 is octal.
    const bool isOctal = value.shape() == Value::Shape::Number && value.number().isWhole();
    if (isExact || (isOctal && value.number() != spelled)) return Value::quantity(value.number());
    return Value::quantity(*spelled, document.scalar);
  }

  Value below(std::string step, const Document& document, const ApiType& type) {
    path_.push_back(std::move(step));
    Value value = decode(document, type);
    path_.pop_back();
    return value;
  }

  /// Go decodes a null in a list or a map as the zero value.
  Value element(std::string step, const Document& document, const ApiType& type) {
    if (!document.isNull()) return below(std::move(step), document, type);
    if (type.shape == ApiShape::Quantity) return Value::quantity({});
    return type.shape == ApiShape::Struct ? Value::map({}) : Value("");
  }

  Value list(const Document& document, const ApiType& type) {
    if (!document.isList()) return refuse(document, "expected a list");
    std::vector<Value> items;
    for (const Document& child : document.children) {
      Value item = element(std::to_string(items.size()), child, *type.element);
      if (!item.isNull()) items.push_back(std::move(item));
    }
    return Value::list(std::move(items));
  }

  Value map(const Document& document, const ApiType& type) {
    if (!document.isMap()) return refuse(document, "expected a mapping");
    Value::Entries entries;
    for (const Document& child : document.children) {
      if (type.shape == ApiShape::Map) {
        entries.emplace_back(child.key, element(child.key, child, *type.element));
      } else if (const ApiField* field = type.field(child.key)) {
        const Value value = below(child.key, child, *field->type);
        if (!isUnset(value, *field)) entries.emplace_back(field->name, value);
      } else if (!isLenient_) {
        refuseField(child, type);
      }
    }
    return Value::record(std::move(entries));
  }

  [[noreturn]] void refuseField(const Document& child, const ApiType& type) const {
    const auto names = std::views::keys(type.fields);
    std::string cause = unknownNameMessage("field", child.key, {names.begin(), names.end()});
    if (const auto owner = nearestOwner(child.key); owner && !suggestsAName(cause)) {
      cause = "unknown field " + quote(child.key) + "; it belongs " +
              (owner->empty() ? "at the top level" : "in " + join(*owner, "."));
    }
    // Inside braces, whatever follows a comma in an unquoted secret becomes a key with no value, so
    // such a key is not quoted.
    if (child.isNull() && !suggestsAName(cause)) cause = "unknown field with no value";
    throw InputError(child.keyPlace(),
                     what_ + (path_.empty() ? "" : ": ") + FieldError{path_, cause}.text());
  }

  /// Returns the path of the nearest struct that has a field of this name, counting the levels up
  /// and down from the current position.
  std::optional<Steps> nearestOwner(const std::string& key) const {
    Steps here;
    std::vector<Steps> owners;
    findOwners(root_, key, here, owners);
    if (owners.empty()) return std::nullopt;
    std::ranges::copy_if(path_, std::back_inserter(here),
                         [](const std::string& step) { return !parseInteger(step); });
    return std::ranges::min(owners, {}, [&](const Steps& owner) {
      const auto [up, down] = std::ranges::mismatch(here, owner);
      return (here.end() - up) + (owner.end() - down);
    });
  }

  const ApiType& root_;
  std::string what_;
  bool isLenient_;
  Steps path_;
};

}  // namespace

const ApiType* apiKindOf(const Document& manifest, const std::string& kind) {
  const auto at = std::ranges::find(apiKinds(), kind, &ApiType::name);
  if (at == apiKinds().end()) return nullptr;
  // The group of a custom resource contains a dot, and cannot be a group of the built-in kinds.
  const std::string group = groupOf(manifest["apiVersion"].scalar);
  const bool isBuiltIn =
      group.find('.') == std::string::npos || group == groupOf((*at)->apiVersion) ||
      std::ranges::any_of(
          apiKinds(), [&](const ApiType* other) { return groupOf(other->apiVersion) == group; });
  return isBuiltIn ? *at : nullptr;
}

void refuseMisspeltKind(const Document& manifest) {
  if (!manifest.has("apiVersion")) return;
  for (const Document& child : manifest.children) {
    if (!manifest.has("kind") && child.key != "kind" && boost::iequals(child.key, "kind"))
      throw InputError(child.keyPlace(), unknownNameMessage("field", child.key, {"kind"}));
  }
  const std::string& kind = manifest["kind"].scalar;
  std::vector<std::string> names;
  for (const ApiType* one : apiKinds()) {
    if (one->name == kind || kind.empty() || kind.ends_with("List")) return;
    if (one->apiVersion == manifest["apiVersion"].scalar) names.push_back(one->name);
  }
  // In a name as short as Pod, two swapped letters are too many edits for a suggestion.
  const auto isAnagram = [&](const auto& name) { return std::ranges::is_permutation(name, kind); };
  if (const std::string cause = unknownNameMessage("kind", kind, names);
      suggestsAName(cause) || std::ranges::any_of(names, isAnagram))
    manifest["kind"].fail(cause);
}

Value decodeStrictly(const Document& manifest, const ApiType& type, const std::string& what) {
  return StrictDecoder(type, what, false).decode(manifest, type);
}

Value decodeLeniently(const Document& manifest, const ApiType& type) {
  return StrictDecoder(type, "", true).decode(manifest, type);
}

bool isUnset(const Value& value, const ApiField& field) {
  if (value.isNull() || field.isOptional || field.type->shape == ApiShape::Struct)
    return value.isNull();
  return value.size() == 0 && !value.truth() && value.symbol().empty();
}

}  // namespace schedcheck
