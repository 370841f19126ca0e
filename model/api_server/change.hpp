// One write to the API server by someone other than the scheduler.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/api/object.hpp"

namespace schedcheck {

/// Takes one item out of a list, appends one, or replaces one. Unlike a merge patch, which replaces
/// the whole list, two such edits can follow each other in either order.
struct ListEdit {
  Path path;
  Value remove;
  Value add;
  /// If set, no item may be left that agrees with `add` in this field.
  Symbol unique = {};
};

struct Change {
  enum class Verb : std::uint8_t { Create, Patch, Terminate, Delete };

  Verb verb{};
  ObjectKey target;
  /// The manifest to create, or the merge patch.
  Value body;
  std::optional<ListEdit> edit;
  SourceLocation place;
  /// A controller makes it in answer to an earlier change, so it does not count against a bound.
  bool isFollowUp = false;

  static Change create(const Object& object);
  static Change patch(const ObjectKey& target, Value merge);
  static Change editList(const ObjectKey& target, ListEdit edit);
  static Change terminate(const ObjectKey& target);
  static Change remove(const ObjectKey& target);

  /// The change that leads from one stored revision to the next; null is an absent object.
  static Change between(const Object* before, const Object* after);

  /// "delete Pod/shop/db-0"
  std::string text() const;
};

struct ChangeResult {
  /// The stored object afterwards; none if it is gone.
  std::optional<Object> after;
  /// Why an API server refuses the change; empty if it does not.
  std::string refusal;
};

/// What an API server makes of the change, given the object as it is (null if absent).
ChangeResult applyChange(const Change& change, const Object* current);

/// The pod after a graceful delete. One that has no node goes at once, unless a finalizer holds it.
std::optional<Object> terminated(const Object& pod);

bool isChangeStep(const Document& step);
Change parseChange(const Document& step);
Value toValue(const Change& change);

}  // namespace schedcheck
