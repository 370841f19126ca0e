// A flip is an edit to one object that would reverse the truth value of a condition, as flipping a
// branch does in concolic testing. For example, if `node.metadata.labels['a'] == 'x'` is false, its
// flip sets that label to x. A comparison computes its own flips, and those of `&&`, `||`, `all`
// and `exists` are combined from their operands' flips.
//
// No solver is involved, so a flip is only a guess. Whoever uses one runs the plugin to see whether
// it has the intended effect.
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "checker/changes/plugin_reads.hpp"
#include "model/expression/parser.hpp"

namespace schedcheck::tracing {

/// A place that an expression reads: an object, or a field of one. Neither has to exist. The
/// locations of one object form a tree, which the tracer grows as it reads.
struct Location {
  ObjectKey object;
  Path path;
  TypePtr type;
  Value value;
  /// The location of the whole object.
  const Location* root = nullptr;
  /// The path, with anyItem in place of each list position.
  Path pattern = {};
  /// Where the reads of this object are recorded, and the entry for `pattern` there. A root has no
  /// entry.
  FieldUses* uses = nullptr;
  FieldUse* use = nullptr;
  /// The location is inside an object or a list item that does not exist yet.
  bool isNew = false;
  /// A flip may assign to the location.
  bool isMutable = false;
  /// The locations one step below this one, by the number of the step's Symbol.
  std::unordered_map<std::uint32_t, std::unique_ptr<Location>> children = {};
};

struct Flip {
  /// The root location of the edited object.
  const Location* object = nullptr;
  /// The assignments, of which there is at least one. A null value removes the field.
  std::vector<std::pair<const Location*, Value>> fields;

  /// Whether the flip deletes an existing object.
  bool deletes() const { return !object->isNew && fields.front().first == object; }
  FieldEdit edit() const;
};
/// Alternatives, any one of which reverses the condition. A FlipBuilder owns the flips.
using Flips = std::vector<const Flip*>;

/// Appends each flip of `more` that `flips` does not have yet.
void add(Flips& flips, const Flips& more);

/// A field that a value comes from: the field that holds a string, or one that a number depends on.
struct FieldSource {
  Location* at = nullptr;
  /// Whether the number falls as the field grows.
  bool isNegated = false;
  /// The field is a string, and the number comes from `int`.
  bool isParsed = false;
};

struct ListItem;

/// The value of an expression, together with the fields that it comes from.
struct TracedValue {
  Value value = {};
  /// The location that holds the value, or null if the value was computed.
  Location* at = nullptr;
  std::vector<FieldSource> sources = {};
  /// If the value is a computed list, its actual and potential items.
  std::shared_ptr<const std::vector<ListItem>> members = {};
  /// If the value is a truth value, the edits that would reverse it.
  Flips flips = {};
};

/// An item that a list has, or could have after an edit.
struct ListItem {
  TracedValue item;
  bool isPresent = false;
  /// The edits that would remove the item from the list or, if it is absent, add it.
  Flips flips = {};
};

/// Creates flips and owns them. Equal flips share one address, so they can be compared as pointers.
/// The builder also records in the plugin's reads which edits and compared values it has met.
class FlipBuilder {
 public:
  explicit FlipBuilder(PluginReads& reads) : reads_(reads) {}

  /// Returns the flip that assigns the value to the location, or none if the location is immutable.
  Flips assign(const Location& at, const Value& value);
  /// Returns flips that each combine one of `first` with one of `second` on the same object.
  Flips both(const Flips& first, const Flips& second);
  /// Evaluates `left OP right` and finds its flips. The operator is one from Equal to
  /// GreaterOrEqual, StartsWith or Contains.
  TracedValue compare(Op op, const TracedValue& left, const TracedValue& right);
  /// Evaluates whether some operand has the truth value `sought`. If so, all such operands have to
  /// flip together to reverse the result. If not, a flip of any one operand does.
  TracedValue any(const std::vector<TracedValue>& operands, bool sought);

 private:
  const Flip* intern(Flip flip);
  Flips amountFlips(Op op, const FieldSource& source, bool isLeft, const Value& left,
                    const Value& right);
  Flips textFlips(Op op, Location& at, bool isLeft, const Value& other, bool matches);

  PluginReads& reads_;
  std::deque<Flip> flips_;
  std::unordered_multimap<std::uint64_t, const Flip*> index_;
};

}  // namespace schedcheck::tracing
