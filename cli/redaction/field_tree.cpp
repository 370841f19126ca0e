#include "cli/redaction/field_tree.hpp"

#include <algorithm>

#include "model/api/crd.hpp"
#include "model/data/json.hpp"
#include "support/deadline.hpp"

namespace schedcheck::redaction {

FieldNode& FieldNode::field(Symbol key) {
  std::unique_ptr<FieldNode>& child = fields[key.number()];
  if (!child) {
    TypePtr inner;
    if (type) inner = is(Type::Shape::Map) ? type->element : type->field(key);
    child = std::make_unique<FieldNode>(inner, schemaWithin(schema, key), this);
  }
  return *child;
}

FieldNode& FieldNode::at(const Path& path) {
  FieldNode* node = this;
  for (const Symbol key : path) node = &node->field(key);
  return *node;
}

FieldNode& FieldNode::item() {
  if (!items) {
    items = std::make_unique<FieldNode>(is(Type::Shape::List) ? type->element : nullptr,
                                        schema["items"], this);
  }
  return *items;
}

const FieldNode* FieldNode::find(Symbol key) const {
  const auto child = fields.find(key.number());
  return child == fields.end() ? nullptr : child->second.get();
}

void FieldNode::add(const Value& value) {
  if (value.isNull()) return;
  ReadingDeadline::spend();
  ++count;
  if (!value.isMap() && !value.isList()) texts.insert(textOf(value).number());
  for (std::size_t i = 0; i < value.size(); ++i)
    (value.isMap() ? field(value.keys()[i]) : item()).add(value.items()[i]);
}

void FieldNode::require(Need least) {
  need = std::max(need, least);
  if (parent != nullptr && parent->need == Need::Nothing) parent->require(Need::Presence);
}

void FieldNode::requireKeys() {
  require(Need::Presence);
  for (const auto& [key, child] : fields) child->require(Need::Presence);
}

void FieldNode::requireThroughout(Need least) {
  require(isScalar() ? least : Need::Presence);
  for (const auto& [key, child] : fields) child->requireThroughout(least);
  if (items) items->requireThroughout(least);
}

void FieldNode::requireDifferences(const Value& before, const Value& after) {
  if (before == after) return;
  require(Need::Presence);
  for (const Symbol key : before.keys()) field(key).requireDifferences(before[key], after[key]);
  for (const Symbol key : after.keys()) {
    if (!before.has(key)) field(key).requireDifferences({}, after[key]);
  }
  const auto itemOf = [](const Value& list, std::size_t i) {
    return list.isList() && i < list.size() ? list.items()[i] : Value();
  };
  if (!before.isList() && !after.isList()) return;
  for (std::size_t i = 0; i < std::max(before.size(), after.size()); ++i)
    item().requireDifferences(itemOf(before, i), itemOf(after, i));
}

Symbol textOf(const Value& scalar) {
  const bool hasText = scalar.shape() == Value::Shape::String || !scalar.symbol().empty();
  if (hasText) return scalar.symbol();
  if (scalar.shape() == Value::Shape::Bool) return scalar.truth() ? "true" : "false";
  return scalar.number().isWhole() ? std::to_string(scalar.number().whole()) : compactJson(scalar);
}

FieldNode& FieldTree::objects(Kind kind) {
  const KindInfo& about = info(originalOf(kind));
  return byKind.try_emplace(about.kind, about.type, about.schema).first->second;
}

FieldNode& FieldTree::arguments(const std::string& plugin, const TypePtr& type) {
  return byPlugin.try_emplace(plugin, type, Value()).first->second;
}

}  // namespace schedcheck::redaction
