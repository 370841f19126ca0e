#include "checker/changes/sample_values.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/predicate.hpp>
#include <ranges>
#include <utility>

#include "checker/prover/mutability.hpp"
#include "model/api/crd.hpp"
#include "model/api/pod_requests.hpp"
#include "model/api_server/strict_validation.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

using Shape = Value::Shape;

/// A schema is followed to this depth into fields that the sample does not have.
constexpr std::size_t maxAbsentDepth = 4;

std::optional<Number> amountOf(const Value& value) {
  if (value.shape() == Shape::Number) return value.number();
  return value.shape() == Shape::String ? parseQuantity(value.text()) : std::nullopt;
}

/// Whether the text is a non-empty label value. Any other text probably has a syntax of its own,
/// such as a URL's, so it is not exchanged with other strings.
bool isWord(const std::string& text) {
  return !text.empty() && isLabelValue(text);
}

/// Returns the text with other numbers in it, since a plugin may parse them. For example, "2,4"
/// gives "0,0", "0,4", "2,0", "1000,1000" and so on.
std::vector<Value> withOtherNumbers(const std::string& text) {
  constexpr std::size_t maxNumbers = 4;
  const char* digits = "0123456789";
  std::vector<std::pair<std::size_t, std::size_t>> numbers;
  for (std::size_t at = text.find_first_of(digits);
       at != std::string::npos && numbers.size() < maxNumbers;) {
    const std::size_t end = std::min(text.find_first_not_of(digits, at), text.size());
    numbers.emplace_back(at, end - at);
    at = text.find_first_of(digits, end);
  }
  std::vector<Value> texts;
  for (const char* other : {"0", "1", "1000"}) {
    std::string all = text;
    for (const auto& [at, length] : numbers | std::views::reverse) {
      all.replace(at, length, other);
      appendUnique(texts, Value(std::string(text).replace(at, length, other)));
    }
    appendUnique(texts, Value(all));
  }
  return texts;
}

/// Adds the strings to try in a field that is no amount. `words` are those of the samples.
void addTexts(FieldValues& field, const Value& current, const Value& schema, bool isUnseenKey,
              const std::vector<Value>& words) {
  if (isUnseenKey) {
    for (const char* text : {"true", "0", "1", "1000"}) appendUnique(field.values, Value(text));
  }
  const bool isFree =
      current.isNull() ? schema["type"].text() == "string" || isUnseenKey : isWord(current.text());
  if (isFree && !schema.has("format")) {
    for (const Value& text : words) appendUnique(field.values, text);
    appendUnique(field.values, Value("other"));
  } else if (field.path.size() == 3 && field.path[1] == "annotations" && !current.isNull()) {
    // No API server validates an annotation, so it can hold anything.
    for (const Value& text : withOtherNumbers(current.text())) appendUnique(field.values, text);
    appendUnique(field.values, Value("other"));
  }
}

/// Converts a built-in type, found at `path` in the object, to an OpenAPI schema like that of a
/// custom resource. The schema has only mutable fields, and is null if there are none.
Value schemaOf(const Type& type, const Object& object, const Path& path) {
  using Form = Type::Shape;
  if (type.shape == Form::Struct) {
    Value::Entries fields;
    for (const auto& [name, inner] : type.fields)
      fields.emplace_back(name, schemaOf(*inner, object, extended(path, name)));
    const Value properties = Value::record(std::move(fields));
    if (properties.size() == 0) return {};
    return Value::map({{"type", "object"}, {"properties", properties}});
  }
  if (type.shape == Form::List) {
    const Value items = schemaOf(*type.element, object, extended(path, anyItem));
    return items.isNull() ? items : Value::map({{"type", "array"}, {"items", items}});
  }
  if (!mayChange(object.name.kind, path, object.isPending())) return {};
  if (type.shape == Form::Map) {
    return Value::map(
        {{"type", "object"}, {"additionalProperties", schemaOf(*type.element, object, path)}});
  }
  if (type.shape == Form::Quantity) return Value::map({{"x-kubernetes-int-or-string", true}});
  if (type.shape != Form::String)
    return Value::map({{"type", type.shape == Form::Bool ? "boolean" : "integer"}});
  std::vector<std::string> texts = type.allowed;
  // To the scheduler, a pod that finishes is one that is deleted.
  std::erase_if(texts,
                [](const std::string& one) { return one == "Succeeded" || one == "Failed"; });
  if (path.back() == "status") texts = {"True", "False", "Unknown"};
  if (path.back() == "startTime" || path.back() == "deletionTimestamp")
    texts = {presentValue(type, path.back()).text()};
  return Value::record({{"type", "string"}, {"enum", texts.empty() ? Value() : strings(texts)}});
}

bool isHeader(Symbol key) {
  return key == "apiVersion" || key == "kind" || key == "metadata";
}

}  // namespace

Change patchToSet(const Object& object, const Path& path, const Value& value) {
  const Value wanted = withValueAt(object.manifest, path, value, info(object.name.kind).schema);
  Path outside;
  for (const Symbol step : path) {
    if (wanted.at(outside).isList()) break;
    outside.push_back(step);
  }
  // The patch is computed against a different value, so that it names the field even if the sample
  // has the wanted value already. It can then undo an earlier change.
  const Value other = wanted.at(outside).isNull() ? Value(true) : Value();
  return Change::patch(object.name, mergePatch(object.manifest.with(outside, other), wanted));
}

SampleValues::SampleValues(const std::vector<Object>& objects, const Value& constants)
    : constants_(constants) {
  std::vector<Object> ordered = objects;
  // Earlier values are preferred, so those of pending pods and of custom resources come first.
  std::ranges::stable_sort(ordered, {}, [](const Object& object) {
    return std::pair(!object.isPending(), !isCustom(object.name.kind));
  });
  for (const Object& object : ordered) {
    for (const Symbol map : {"labels", "annotations"}) {
      for (const auto& [key, value] : object.manifest["metadata"][map].entries()) {
        if (key != "kubernetes.io/metadata.name") metadataPaths_.insert({"metadata", map, key});
        collect(value, key);
      }
    }
    collect(object.name.name, "name");
    const Value requests = object.is(Kind::Pod) ? podRequests(object.manifest) : Value();
    for (const auto& [key, amount] : requests.entries()) {
      resources_.insert(key);
      appendUnique(amounts_, amount.number());
      appendUnique(requests_, amount.number());
    }
    for (const auto& [key, value] : object.manifest.entries()) {
      if (isCustom(object.name.kind) && !isHeader(key)) collect(value, key);
    }
  }
  for (const Symbol map : {"labels", "annotations"}) {
    for (const Value& key : constants[map].items())
      metadataPaths_.insert({"metadata", map, key.symbol()});
  }
  for (const auto& [key, texts] : constants["compared"].entries()) {
    for (const Value& text : texts.items()) collect(text, key);
  }
}

void SampleValues::collect(const Value& value, Symbol key) {
  if (!value.isMap()) appendUnique(seen_[key], value);
  for (std::size_t i = 0; i < value.size(); ++i)
    collect(value.items()[i], value.isMap() ? value.keys()[i] : Symbol());
  if (const auto amount = amountOf(value)) {
    appendUnique(amounts_, *amount);
  } else if (value.shape() == Shape::String && isWord(value.text())) {
    appendUnique(texts_, value);
  }
}

std::vector<Symbol> SampleValues::names() const {
  std::vector<Symbol> all;
  for (const Value& text : texts_) {
    if (boost::all(text.text(), !boost::is_upper() && !boost::is_any_of("_")))
      all.push_back(text.symbol());
  }
  return all;
}

/// Returns the amounts to try in a numeric field, in ascending order. They are each amount in the
/// samples, its neighbours, its half, and its sums with the field's value and with each request. A
/// fixed series of round numbers is added, to cross the thresholds in the plugin's code.
std::vector<Value> SampleValues::amountsFor(const Value& current, const Value& schema) const {
  std::set<Number> amounts;
  for (const std::int64_t roundNumber : {0, 1, 2, 3, 4, 9, 10, 100, 1000, 1 << 30})
    amounts.insert(Number::of(roundNumber));
  for (const Value& constant : constants_["numbers"].items()) {
    const Number one = constant.number();
    amounts.insert({one - Number::of(1), one, one + Number::of(1)});
  }
  const Number own = amountOf(current).value_or(Number{});
  for (const Number one : amounts_) {
    amounts.insert({one, one - Number::of(1), one + Number::of(1), one + own,
                    Number{one.thousandths / 2}.ceiling()});
    for (const Number request : requests_) amounts.insert(one + request);
  }
  amounts.insert({own, own + own});
  const bool asText = isIntOrString(schema) || schema["type"].text() == "string" ||
                      current.shape() == Shape::String || !current.symbol().empty();
  // With no schema to say otherwise, a small number may be one of 32 bits.
  const bool isNarrow = !asText && schema.isNull() && std::in_range<std::int32_t>(own.whole());
  std::vector<Value> values;
  for (const Number amount : amounts) {
    if (amount < Number{} || (!amount.isWhole() && !asText) ||
        !std::in_range<std::int64_t>(amount.whole()) ||
        (isNarrow && !std::in_range<std::int32_t>(amount.whole())))
      continue;
    if (amount == own && !current.isNull()) {
      values.push_back(current);
    } else if (current.shape() == Shape::Number && !current.symbol().empty()) {
      values.push_back(Value::quantity(amount));
    } else if (asText) {
      const bool isPlain = amount.isWhole() && parseInteger(current.text()).has_value();
      values.emplace_back(isPlain ? std::to_string(amount.whole()) : formatQuantity(amount));
    } else {
      values.emplace_back(amount);
    }
  }
  return values;
}

/// Returns the values to try in a scalar field. The caller fills in the object.
FieldValues SampleValues::leaf(const Path& path, const Value& current, const Value& schema) const {
  const std::string& type = schema["type"].text();
  FieldValues field{{}, path, {current}};
  if (schema.has("enum")) {
    for (const Value& value : schema["enum"].items()) appendUnique(field.values, value);
  } else if (type == "boolean" || current.shape() == Shape::Bool) {
    for (const bool truth : {false, true}) appendUnique(field.values, Value(truth));
  } else if (type == "integer" || type == "number" || isIntOrString(schema) || amountOf(current)) {
    field = {{}, path, amountsFor(current, schema), true};
    // Code that compares the text of a count may take a larger one for a smaller.
    if (current.shape() == Shape::String && parseInteger(current.text()) &&
        amountOf(current) > Number{})
      field.values.emplace_back("0" + std::to_string(amountOf(current)->whole() + 1));
  } else {
    if (const auto known = seen_.find(path.back()); known != seen_.end()) {
      for (const Value& value : known->second) {
        if (!value.isList()) appendUnique(field.values, value);
      }
    }
    // A key that only the source names may hold a flag, a count or a word.
    const bool isUnseenKey = path[0] == "metadata" && path.size() == 3 && !seen_.contains(path[2]);
    addTexts(field, current, schema, isUnseenKey, texts_);
  }
  appendUnique(field.values, Value());
  return field;
}

/// Returns the values to try in a list field: the current list, that list with one more item, and
/// the lists that other samples have under the same key.
std::vector<Value> SampleValues::otherLists(const Path& path, const Value& current,
                                            const Value& itemSchema) const {
  std::vector<Value> lists{current};
  std::vector<Value> items{leastValueOf(itemSchema)};
  if (itemSchema["type"].text() != "object")
    items = leaf(path, current.size() > 0 ? current.items()[0] : Value(), itemSchema).values;
  for (const Value& item : items) {
    if (!item.isNull() && (!item.isMap() || !itemSchema.isNull()))
      appendUnique(lists, current.appended(item));
  }
  if (const auto known = seen_.find(path.back()); known != seen_.end()) {
    for (const Value& list : known->second) {
      if (list.isList()) appendUnique(lists, list);
    }
  }
  return lists;
}

/// Adds the fields at and below the path, as both the current value and the schema show them.
void SampleValues::addFields(const Object& object, const Path& path, const Value& current,
                             const Value& schema, std::vector<FieldValues>& fields) const {
  const std::string& type = schema["type"].text();
  if (current.isNull() && path.size() > maxAbsentDepth) return;
  if (current.isList() || type == "array") {
    FieldValues whole{object.name, path, otherLists(path, current, schema["items"])};
    for (std::size_t i = 0; i < current.size(); ++i) {
      appendUnique(whole.values, withValueAt(current, Path{std::to_string(i)}, {}, schema));
      addFields(object, extended(path, std::to_string(i)), current.items()[i], schema["items"],
                fields);
    }
    fields.push_back(std::move(whole));
  } else if (current.isMap() || type == "object") {
    std::set<Symbol> keys(current.keys().begin(), current.keys().end());
    keys.insert(schema["properties"].keys().begin(), schema["properties"].keys().end());
    if (isIntOrString(schema["additionalProperties"]))
      keys.insert(resources_.begin(), resources_.end());
    for (const Symbol key : keys) {
      if (!path.empty() || !isHeader(key))
        addFields(object, extended(path, key), current[key], schemaWithin(schema, key), fields);
    }
  } else {
    fields.push_back(leaf(path, current, schema));
    fields.back().object = object.name;
  }
}

std::vector<FieldValues> SampleValues::fieldsOf(const Object& object) const {
  std::vector<FieldValues> fields;
  const KindInfo& kind = info(object.name.kind);
  if (isCustom(kind.kind)) {
    addFields(object, {}, object.manifest, kind.schema, fields);
  } else {
    const Value schema = schemaOf(*kind.type, object, {});
    addFields(object, {}, knownPart(object.manifest, *kind.type), schema, fields);
    std::erase_if(fields, [&](const FieldValues& field) {
      return !mayChange(kind.kind, field.path, object.isPending());
    });
  }
  for (const Path& path : metadataPaths_)
    addFields(object, path, object.manifest.at(path), {}, fields);
  const Value& finalizers = object.manifest["metadata"]["finalizers"];
  addFields(object, {"metadata", "finalizers"}, finalizers, {}, fields);
  if (kind.kind > Kind::Namespace && !finalizers.isNull()) {
    const Path stamp{"metadata", "deletionTimestamp"};
    fields.push_back(
        {object.name, stamp, {presentValue(*Type::of(Type::Shape::String), stamp[1])}});
  }
  return fields;
}

}  // namespace schedcheck
