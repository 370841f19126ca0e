// All objects of one kind laid over each other, so that each field is one node. A node has the
// texts that the field holds anywhere in the input, and says how much of it a run needs.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <unordered_set>

#include "model/api/kind.hpp"

namespace schedcheck::redaction {

enum class Need : std::uint8_t {
  /// The field is dropped.
  Nothing,
  /// The field stays, but a placeholder takes the place of a text or a number. Equal values get
  /// equal placeholders, and different values different ones.
  Presence,
  /// The field stays as it is, with all that is inside it.
  Content,
};

struct FieldNode {
  FieldNode(TypePtr itsType, Value itsSchema, FieldNode* itsParent = nullptr)
      : type(std::move(itsType)), schema(std::move(itsSchema)), parent(itsParent) {}

  /// Null if no type declares the field.
  TypePtr type;
  /// From the kind's CustomResourceDefinition, or null.
  Value schema;
  FieldNode* parent;
  Need need = Need::Nothing;
  /// How many values have been added here.
  std::size_t count = 0;
  /// The numbers of the Symbols.
  std::unordered_set<std::uint32_t> texts;
  /// How the texts begin that the checker makes up for this field, such as the names of new pods.
  std::vector<std::string> madeUpPrefixes;
  /// By the number of the key's Symbol.
  std::map<std::uint32_t, std::unique_ptr<FieldNode>> fields;
  /// One node stands for all the items of a list.
  std::unique_ptr<FieldNode> items;

  /// These three create the nodes that they lead to.
  FieldNode& field(Symbol key);
  FieldNode& at(const Path& path);
  FieldNode& item();
  /// Null if there is no such node.
  const FieldNode* find(Symbol key) const;

  bool is(Type::Shape shape) const { return type && type->shape == shape; }
  bool isScalar() const { return type && type->shape < Type::Shape::List; }

  void add(const Value& value);

  /// Raises the need of this node, and makes those above it present.
  void require(Need least);
  /// The same for every entry of a map.
  void requireEntries(Need least);
  /// The same for all that is inside the node. Undeclared fields only ever need to be present.
  void requireThroughout(Need least);
  /// Makes present each field in which the two values differ.
  void requireDifferences(const Value& before, const Value& after);
};

/// A scalar as the text that it has in a file.
Symbol textOf(const Value& scalar);

class FieldTree {
 public:
  /// A private copy has the node of its original.
  FieldNode& objects(Kind kind);
  /// The first call for a plugin gives the type, which is null for a plugin that has no file.
  FieldNode& arguments(const std::string& plugin, const TypePtr& type);

  std::map<Kind, FieldNode> byKind;
  std::map<std::string, FieldNode> byPlugin;
};

}  // namespace schedcheck::redaction
