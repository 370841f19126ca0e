// A trie of field paths, with one root for each kind of object and one for each plugin's arguments.
// All objects of a kind are merged into it, so that a path such as spec.containers[].image is one
// node. A node records the values that occur at its path anywhere in the input, and how much of the
// field a run needs. The analyses raise those needs, and Redactor drops what is not needed.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <unordered_set>

#include "model/api/kind.hpp"

namespace schedcheck::redaction {

/// How much of a field has to survive redaction, from least to most.
enum class Need : std::uint8_t {
  /// The field is dropped.
  Nothing,
  /// The field stays, but a string or a number in it is replaced by a placeholder. Equal values get
  /// equal placeholders, and different values get different ones.
  Presence,
  /// The field stays as it is, with all that is inside it.
  Content,
};

struct FieldNode {
  FieldNode(TypePtr itsType, Value itsSchema, FieldNode* itsParent = nullptr)
      : type(std::move(itsType)), schema(std::move(itsSchema)), parent(itsParent) {}

  /// The field's type, or null if no type declares the field.
  TypePtr type;
  /// The field's schema in the kind's CustomResourceDefinition, or null if there is none.
  Value schema;
  FieldNode* parent;
  Need need = Need::Nothing;
  /// How many values have been added here.
  std::size_t count = 0;
  /// The scalar values that occur here, each as the number of the Symbol that textOf() returns.
  std::unordered_set<std::uint32_t> texts;
  /// The prefixes of the values that the checker may generate for this field during a run, such as
  /// "new-" for the name of a pod.
  std::vector<std::string> generatedPrefixes;
  /// The fields of a struct or the entries of a map, by the number of the key's Symbol.
  std::map<std::uint32_t, std::unique_ptr<FieldNode>> fields;
  /// One node stands for all the items of a list.
  std::unique_ptr<FieldNode> items;

  /// field(), at() and item() return a node below this one, and create it if it does not exist.
  FieldNode& field(Symbol key);
  FieldNode& at(const Path& path);
  FieldNode& item();
  /// Returns the child with this key, or null if it does not exist.
  const FieldNode* find(Symbol key) const;

  bool is(Type::Shape shape) const { return type && type->shape == shape; }
  bool isScalar() const { return type && type->shape < Type::Shape::List; }

  /// Records a value that occurs at this path, and everything inside it in the nodes below.
  void add(const Value& value);

  /// Raises the need of this node to at least `least`, and that of its ancestors to Presence.
  void require(Need least);
  /// Requires the presence of this map and of each of its entries, so that its keys survive.
  void requireKeys();
  /// Raises the need of every scalar in this subtree to `least`. Lists, maps and fields that no
  /// type declares are raised only to Presence.
  void requireThroughout(Need least);
  /// Requires the presence of each field in which the two values differ.
  void requireDifferences(const Value& before, const Value& after);
};

/// Returns a string, a number or a boolean as it would be written in a file.
Symbol textOf(const Value& scalar);

class FieldTree {
 public:
  /// The root for objects of this kind. A kind that stands for a plugin cache shares the root of
  /// the kind that it caches.
  FieldNode& objects(Kind kind);
  /// The root for a plugin's arguments. Only the first call for a plugin sets the type, which is
  /// null for a plugin that has no plugin file.
  FieldNode& arguments(const std::string& plugin, const TypePtr& type);

  std::map<Kind, FieldNode> byKind;
  std::map<std::string, FieldNode> byPlugin;
};

}  // namespace schedcheck::redaction
