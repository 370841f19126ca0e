#include "checker/changes/flip.hpp"

#include <algorithm>

#include "model/expression/comparison.hpp"
#include "support/algorithm.hpp"
#include "support/memo.hpp"

namespace schedcheck::tracing {
namespace {

/// Returns the amount as the source's field stores it, or null if the field cannot hold it.
Value amountFor(const FieldSource& source, Number amount) {
  if (source.at->type->shape == Type::Shape::Quantity)
    return Value::quantity(std::max(amount, Number{}));
  if (!amount.isWhole()) return {};
  return source.isParsed ? Value(std::to_string(amount.whole())) : Value(amount);
}

/// Merges the assignments of two flips. If both assign to one field, the value of `other` wins,
/// unless it is just the placeholder that makes the field present.
Flip mergedFlip(Flip flip, const Flip& other) {
  for (const auto& [at, value] : other.fields) {
    const auto own = std::ranges::find(flip.fields, at, &std::pair<const Location*, Value>::first);
    if (own == flip.fields.end()) {
      flip.fields.emplace_back(at, value);
    } else if (value != presentValue(*at->type)) {
      own->second = value;
    }
  }
  return flip;
}

}  // namespace

FieldEdit Flip::edit() const {
  FieldEdit edit{object->object, {}};
  for (const auto& [at, value] : fields) {
    if (at != object) edit.fields.emplace_back(at->path, value);
  }
  return edit;
}

void add(Flips& flips, const Flips& more) {
  for (const Flip* flip : more) appendUnique(flips, flip);
}

const Flip* FlipBuilder::intern(Flip flip) {
  std::uint64_t hash = 1;
  for (const auto& [at, value] : flip.fields)
    hash = mixHash(mixHash(hash, std::hash<const void*>{}(at)), value.hash());
  for (auto [known, end] = index_.equal_range(hash); known != end; ++known) {
    if (known->second->fields == flip.fields) return known->second;
  }
  const Flip* kept = index_.emplace(hash, &flips_.emplace_back(std::move(flip)))->second;
  // An edit to a single existing string is not recorded, since FieldUse::comparedWith already
  // yields it. Nor is the deletion of an object, which lifecycle.cpp derives.
  const auto& [first, value] = kept->fields.front();
  const bool isAmount = first->type->isNumber() || parseInteger(value.text()).has_value();
  const auto isRemoval = [](const auto& field) { return field.first->path.empty(); };
  if (kept->object->isNew || ((kept->fields.size() > 1 || isAmount || first->isNew) &&
                              std::ranges::none_of(kept->fields, isRemoval)))
    reads_.edits.push_back(kept->edit());
  return kept;
}

Flips FlipBuilder::assign(const Location& at, const Value& value) {
  if (!at.isMutable) return {};
  return {intern({at.root, {{&at, value}}})};
}

Flips FlipBuilder::both(const Flips& first, const Flips& second) {
  Flips result;
  std::vector<const Location*> objects;
  for (const Flip* flip : first) appendUnique(objects, flip->object);
  for (const Location* object : objects) {
    const auto on = [&](Flips flips) {
      std::erase_if(flips, [&](const Flip* flip) { return flip->object != object; });
      return flips;
    };
    const Flips these = on(first);
    const Flips those = on(second);
    // The flips are paired off so that each is used at least once. Taking all pairs would give
    // exponentially many in a long condition.
    for (std::size_t i = 0; !those.empty() && i < std::max(these.size(), those.size()); ++i)
      appendUnique(result, intern(mergedFlip(*these[i % these.size()], *those[i % those.size()])));
  }
  return result;
}

TracedValue FlipBuilder::any(const std::vector<TracedValue>& operands, bool sought) {
  TracedValue result{false};
  for (const TracedValue& operand : operands) {
    if (operand.value.truth() == sought) {
      result.flips = result.value.truth() ? both(result.flips, operand.flips) : operand.flips;
      result.value = true;
    } else if (!result.value.truth()) {
      add(result.flips, operand.flips);
    }
  }
  return result;
}

/// Tries three values for a numeric source: the one that makes both sides equal, and one step to
/// either side of it. All three are recorded, and the first that reverses the comparison is
/// returned.
Flips FlipBuilder::amountFlips(Op op, const FieldSource& source, bool isLeft, const Value& left,
                               const Value& right) {
  const Location& at = *source.at;
  const Number own =
      source.isParsed ? parseInteger(at.value.text()).value_or(Number{}) : at.value.number();
  const Number gap = right.number() - left.number();
  const bool isFine = at.type->shape == Type::Shape::Quantity && !gap.isWhole();
  const Number step = isFine ? Number{1} : Number::of(1);
  const Number middle = isFine ? gap : gap.ceiling();
  Flips flips;
  for (const Number shift : {middle, middle + step, middle - step}) {
    const Value value = amountFor(source, isLeft != source.isNegated ? own + shift : own - shift);
    if (value.isNull()) continue;
    if (at.isNew) appendUnique(at.use->comparedWith, value);
    const Flips edit = assign(at, value);
    if (flips.empty() && holds(op, left.number() + shift, right) != holds(op, left, right))
      flips = edit;
  }
  return flips;
}

/// Returns the flip of a string comparison. If the field does not match `other`, the flip assigns
/// `other` to it. If it matches, the flip assigns some different value.
Flips FlipBuilder::textFlips(Op op, Location& at, bool isLeft, const Value& other, bool matches) {
  const std::vector<std::string>& allowed = at.type->allowed;
  const bool isEmpty = other.text().empty();
  const bool isAllowed = allowed.empty() || std::ranges::count(allowed, other.text()) > 0;
  if (!isEmpty && isAllowed) appendUnique(at.use->comparedWith, other);
  if (!matches) return isEmpty || isAllowed ? assign(at, isEmpty ? Value() : other) : Flips();
  // Every string starts with, and contains, the empty string.
  if (op >= Op::StartsWith && isLeft && isEmpty) return {};
  for (const std::string& text :
       allowed.empty() ? std::vector<std::string>{otherText, "x"} : allowed) {
    if (text != other.text()) return assign(at, text);
  }
  return assign(at, {});
}

TracedValue FlipBuilder::compare(Op op, const TracedValue& left, const TracedValue& right) {
  TracedValue result{holds(op, left.value, right.value)};
  const bool matches = result.value.truth() == (op != Op::NotEqual);
  for (const bool isLeft : {true, false}) {
    const TracedValue& side = isLeft ? left : right;
    const Value& other = (isLeft ? right : left).value;
    add(result.flips, side.flips);
    for (const FieldSource& source : side.sources) {
      add(result.flips, source.isParsed || source.at->type->isNumber()
                            ? amountFlips(op, source, isLeft, left.value, right.value)
                            : textFlips(op, *source.at, isLeft, other, matches));
    }
    // What remains is a list, a map or a struct that is compared as a whole.
    if (side.at == nullptr || side.at->use == nullptr || !side.sources.empty() ||
        side.at->type->shape == Type::Shape::Bool)
      continue;
    side.at->use->isWhole = true;
    if (!other.isNull()) appendUnique(side.at->use->comparedWith, other);
    add(result.flips, assign(*side.at, matches ? Value() : other));
  }
  return result;
}

}  // namespace schedcheck::tracing
