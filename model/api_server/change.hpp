// A change: one write to the API server by a client other than the scheduler. This file also has
// its effect on the stored object, and its syntax as a step of a Scenario or a World.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/api/object.hpp"

namespace schedcheck {

/// An edit that removes, appends or replaces one item of a list. A merge patch replaces the whole
/// list, whereas two list edits can be applied in either order.
struct ListEdit {
  Path path;
  Value remove;
  Value add;
  /// If this is set, the edit does not apply while another item has the same value as `add` in this
  /// field.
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
  /// A controller makes this change in response to an earlier one, so it does not count against the
  /// bound.
  bool isFollowUp = false;
  /// The change restores a sample after another change has made a remote plugin reject a pod.
  bool isUndo = false;

  static Change create(const Object& object);
  static Change patch(const ObjectKey& target, Value merge);
  static Change editList(const ObjectKey& target, ListEdit edit);
  static Change terminate(const ObjectKey& target);
  static Change remove(const ObjectKey& target);

  /// Returns the change that turns one stored revision into the next. Null is an absent object.
  static Change between(const Object* before, const Object* after);

  /// Returns a one-line description, such as "delete Pod/shop/db-0".
  std::string text() const;
};

struct ChangeResult {
  /// The stored object after the change, or nullopt if it is deleted or the change is rejected.
  std::optional<Object> after;
  /// Why an API server rejects the change, or empty if it accepts it.
  std::string refusal;
};

/// Applies the change as an API server would. `current` is the stored object, or null if there is
/// none.
ChangeResult applyChange(const Change& change, const Object* current);

/// Returns the object after a graceful deletion. It is removed at once, which gives nullopt, unless
/// it has finalizers or is a pod with a node.
std::optional<Object> terminated(const Object& object);
/// Whether the model has a controller or a kubelet that finishes a graceful deletion of this kind.
constexpr bool mayTerminate(Kind kind) {
  return kind == Kind::Pod || kind == Kind::PersistentVolume ||
         kind == Kind::PersistentVolumeClaim || kind == Kind::ResourceClaim;
}

/// Fails if a step has no keys, or has a key without a value.
void requireNonEmptyStep(const Document& step);
bool isChangeStep(const Document& step);
Change parseChange(const Document& step);
Value toValue(const Change& change);

}  // namespace schedcheck
