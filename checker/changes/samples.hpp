// The fields of sample objects, each with the values that are worth trying in it. They come from
// the samples themselves and from the schemas of custom kinds.
#pragma once

#include <map>
#include <set>

#include "model/api_server/field_edit.hpp"

namespace schedcheck {

struct Field {
  ObjectKey object;
  /// A position in a list is a step in digits.
  Path path;
  /// Null removes the field. Amounts ascend.
  std::vector<Value> values;
  bool isAmount = false;
};

/// The patch that gives the object's field this value, whatever other changes have made of it. One
/// that goes into a list replaces that list.
Change settingOf(const Object& object, const Path& path, const Value& value);

class Samples {
 public:
  explicit Samples(const std::vector<Object>& objects);

  /// Every field that an API server lets change.
  std::vector<Field> fieldsOf(const Object& object) const;
  /// The texts of the samples that could name an object.
  std::vector<Symbol> names() const;

 private:
  void collect(const Value& value, Symbol key);
  std::vector<Value> otherLists(const Path& path, const Value& current,
                                const Value& itemSchema) const;
  void addFields(const Object& object, const Path& path, const Value& current, const Value& schema,
                 std::vector<Field>& fields) const;
  std::vector<Value> amountsFor(const Value& current, const Value& schema) const;
  Field leaf(const Path& path, const Value& current, const Value& schema) const;

  std::vector<Value> texts_;
  std::vector<Number> amounts_;
  std::vector<Number> requests_;
  /// By key, what any sample has under it.
  std::map<Symbol, std::vector<Value>> seen_;
  /// The keys of the samples' labels and annotations, and the resources that their pods request.
  std::set<Path> tags_;
  std::set<Symbol> resources_;
};

}  // namespace schedcheck
