// A flip is an edit to one object that would make a condition come out the other way. A comparison
// knows its own flips, and those of `&&`, `||`, `all` and `exists` follow from their operands'.
// A flip is a guess: whoever uses one asks the plugin whether it has the effect.
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "checker/changes/read_set.hpp"
#include "model/expression/parser.hpp"

namespace schedcheck::tracing {

/// An object, or a field of one. Neither has to exist.
struct Location {
  ObjectKey object;
  Path path;
  TypePtr type;
  Value value;
  const Location* root = nullptr;
  /// The path with anyItem for each list position, and the uses that it is a key of.
  Path pattern = {};
  FieldUses* uses = nullptr;
  FieldUse* use = nullptr;
  /// It is in an object or an item that is not there.
  bool isNew = false;
  bool isMutable = false;
  std::unordered_map<std::uint32_t, std::unique_ptr<Location>> children = {};
};

struct Flip {
  const Location* object = nullptr;
  std::vector<std::pair<const Location*, Value>> fields;

  bool deletes() const { return !object->isNew && fields.front().first == object; }
  FieldEdit edit() const;
};
using Flips = std::vector<const Flip*>;

/// Appends those that are not there yet.
void add(Flips& flips, const Flips& more);

/// A field that a string is, or that a number depends on.
struct Source {
  Location* at = nullptr;
  /// Whether the number falls as the field grows.
  bool isNegated = false;
  /// The field is a string, and the number comes from `int`.
  bool isParsed = false;
};

struct Member;

/// A value, and where it comes from.
struct Traced {
  Value value = {};
  /// Set if the value is that of a location, as it stands.
  Location* at = nullptr;
  std::vector<Source> sources = {};
  /// Of a list that was computed.
  std::shared_ptr<const std::vector<Member>> members = {};
  /// Of a truth value.
  Flips flips = {};
};

/// An item that a list has, or could have after an edit.
struct Member {
  Traced item;
  bool isPresent = false;
  /// What would take it out of the list, or put it in.
  Flips flips = {};
};

/// Makes flips, keeps them, and enters each in the read set.
class Flipper {
 public:
  explicit Flipper(ReadSet& reads) : reads_(reads) {}

  /// None if the location cannot change.
  Flips setting(const Location& at, const Value& value);
  /// Edits that do one of the first and one of the second at once.
  Flips both(const Flips& first, const Flips& second);
  /// Of `left OP right`, for an operator from Equal to GreaterOrEqual, StartsWith or Contains.
  Traced compare(Op op, const Traced& left, const Traced& right);
  /// True if some operand is `sought`. Those all have to flip, or else any one of the others.
  Traced any(const std::vector<Traced>& operands, bool sought);

 private:
  const Flip* keep(Flip flip);
  Flips ofAmount(Op op, const Source& source, bool isLeft, const Value& left, const Value& right);
  Flips ofText(Op op, Location& at, bool isLeft, const Value& other, bool matches);

  ReadSet& reads_;
  std::deque<Flip> flips_;
  std::unordered_multimap<std::uint64_t, const Flip*> index_;
};

}  // namespace schedcheck::tracing
