// The values that probing tries in each field of a sample, that is, of an object in the input. Like
// a fuzzer's dictionary, they are harvested from the samples, the schemas and the plugin's source.
#pragma once

#include <map>
#include <set>

#include "model/api_server/field_edit.hpp"

namespace schedcheck {

/// One field of one object, and the values to try in it.
struct FieldValues {
  ObjectKey object;
  /// A position in a list is written as a step in digits.
  Path path;
  /// A null value removes the field. If the field is an amount, the values ascend.
  std::vector<Value> values;
  bool isAmount = false;
};

/// Returns the patch that sets the object's field to this value, whatever earlier changes have done
/// to that field. If the path leads into a list, the patch replaces the whole list.
Change patchToSet(const Object& object, const Path& path, const Value& value);

class SampleValues {
 public:
  /// `constants` are those of the plugin's source, as Remote::constants returns them.
  SampleValues(const std::vector<Object>& objects, const Value& constants);

  /// Returns every field of the object that an API server lets change, with its values.
  std::vector<FieldValues> fieldsOf(const Object& object) const;
  /// Returns the strings in the samples that could be the name of an object.
  std::vector<Symbol> names() const;

 private:
  void collect(const Value& value, Symbol key);
  std::vector<Value> otherLists(const Path& path, const Value& current,
                                const Value& itemSchema) const;
  void addFields(const Object& object, const Path& path, const Value& current, const Value& schema,
                 std::vector<FieldValues>& fields) const;
  std::vector<Value> amountsFor(const Value& current, const Value& schema) const;
  FieldValues leaf(const Path& path, const Value& current, const Value& schema) const;

  /// The strings in the samples that are valid label values.
  std::vector<Value> texts_;
  /// The numbers and quantities in the samples, and those of them that pods request.
  std::vector<Number> amounts_;
  std::vector<Number> requests_;
  /// For each key, the values other than maps that some sample has under it.
  std::map<Symbol, std::vector<Value>> seen_;
  /// The paths of the samples' labels and annotations.
  std::set<Path> metadataPaths_;
  /// The resources that the samples' pods request.
  std::set<Symbol> resources_;
  Value constants_;
};

}  // namespace schedcheck
