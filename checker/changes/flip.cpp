#include "checker/changes/flip.hpp"

#include <algorithm>

#include "model/expression/comparison.hpp"
#include "support/algorithm.hpp"
#include "support/memo.hpp"

namespace schedcheck::tracing {
namespace {

/// Null if the field cannot hold the amount.
Value amountFor(const Source& source, Number amount) {
  if (source.at->type->shape == Type::Shape::Quantity)
    return Value::quantity(std::max(amount, Number{}));
  if (!amount.isWhole()) return {};
  return source.isParsed ? Value(std::to_string(amount.whole())) : Value(amount);
}

/// Of two values for one field, the one that says more than that the field is there.
Flip joined(Flip flip, const Flip& other) {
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

const Flip* Flipper::keep(Flip flip) {
  std::uint64_t hash = 1;
  for (const auto& [at, value] : flip.fields)
    hash = mixHash(mixHash(hash, std::hash<const void*>{}(at)), value.hash());
  for (auto [known, end] = index_.equal_range(hash); known != end; ++known) {
    if (known->second->fields == flip.fields) return known->second;
  }
  const Flip* kept = index_.emplace(hash, &flips_.emplace_back(std::move(flip)))->second;
  // The values that a field is compared with already stand for the edits of one string.
  const auto& [first, value] = kept->fields.front();
  const bool isAmount = first->type->isNumber() || parseInteger(value.text()).has_value();
  const auto isRemoval = [](const auto& field) { return field.first->path.empty(); };
  if (kept->object->isNew || ((kept->fields.size() > 1 || isAmount || first->isNew) &&
                              std::ranges::none_of(kept->fields, isRemoval)))
    reads_.edits.push_back(kept->edit());
  return kept;
}

Flips Flipper::setting(const Location& at, const Value& value) {
  if (!at.isMutable) return {};
  return {keep({at.root, {{&at, value}}})};
}

Flips Flipper::both(const Flips& first, const Flips& second) {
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
    // Each flip is used at least once. All pairs would be exponentially many in a long condition.
    for (std::size_t i = 0; !those.empty() && i < std::max(these.size(), those.size()); ++i)
      appendUnique(result, keep(joined(*these[i % these.size()], *those[i % those.size()])));
  }
  return result;
}

Traced Flipper::any(const std::vector<Traced>& operands, bool sought) {
  Traced result{false};
  for (const Traced& operand : operands) {
    if (operand.value.truth() == sought) {
      result.flips = result.value.truth() ? both(result.flips, operand.flips) : operand.flips;
      result.value = true;
    } else if (!result.value.truth()) {
      add(result.flips, operand.flips);
    }
  }
  return result;
}

/// The field is moved until the two sides are equal, and one step to either side of that.
Flips Flipper::ofAmount(Op op, const Source& source, bool isLeft, const Value& left,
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
    const Flips edit = setting(at, value);
    if (flips.empty() && holds(op, left.number() + shift, right) != holds(op, left, right))
      flips = edit;
  }
  return flips;
}

Flips Flipper::ofText(Op op, Location& at, bool isLeft, const Value& other, bool matches) {
  const std::vector<std::string>& allowed = at.type->allowed;
  const bool isEmpty = other.text().empty();
  const bool isAllowed = allowed.empty() || std::ranges::count(allowed, other.text()) > 0;
  if (!isEmpty && isAllowed) appendUnique(at.use->comparedWith, other);
  if (!matches) return isEmpty || isAllowed ? setting(at, isEmpty ? Value() : other) : Flips();
  if (op >= Op::StartsWith && isLeft && isEmpty) return {};
  for (const std::string& text :
       allowed.empty() ? std::vector<std::string>{otherText, "x"} : allowed) {
    if (text != other.text()) return setting(at, text);
  }
  return setting(at, {});
}

Traced Flipper::compare(Op op, const Traced& left, const Traced& right) {
  Traced result{holds(op, left.value, right.value)};
  const bool matches = result.value.truth() == (op != Op::NotEqual);
  for (const bool isLeft : {true, false}) {
    const Traced& side = isLeft ? left : right;
    const Value& other = (isLeft ? right : left).value;
    add(result.flips, side.flips);
    for (const Source& source : side.sources) {
      add(result.flips, source.isParsed || source.at->type->isNumber()
                            ? ofAmount(op, source, isLeft, left.value, right.value)
                            : ofText(op, *source.at, isLeft, other, matches));
    }
    if (side.at == nullptr || side.at->use == nullptr || !side.sources.empty() ||
        side.at->type->shape == Type::Shape::Bool)
      continue;
    side.at->use->isWhole = true;
    if (!other.isNull()) appendUnique(side.at->use->comparedWith, other);
    add(result.flips, setting(*side.at, matches ? Value() : other));
  }
  return result;
}

}  // namespace schedcheck::tracing
