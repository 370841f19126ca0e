#include "checker/repair/hint_derivation.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace schedcheck::repair {
namespace {

/// No one would review a longer hint.
constexpr std::size_t maxHintLength = 2500;

/// A condition that says nothing about the change only makes a hint a little more precise. It is
/// left out if it is longer than this.
constexpr std::size_t shortCondition = 32;

const Phrase& always() {
  static const Phrase yes = Phrase::of(true);
  return yes;
}

/// Drops the long conjuncts that are about the pod alone. Most follow from its having been
/// rejected.
Phrase brief(const Phrase& condition) {
  Phrase kept = always();
  for (const Phrase& part : conjunctsOf(condition)) {
    if (part.text.size() <= shortCondition || mentionsChange(part) || mentionsItem(part))
      kept = kept & part;
  }
  return kept;
}

Phrase differ(const std::array<Phrase, 2>& text) {
  Phrase result = applied(Op::NotEqual, {}, {text[1], text[0]});
  result.isCoarse = true;
  result.changed = text[1].text;
  return result;
}

/// A bound on a number on one side of the change, if a hint can know one.
std::optional<Phrase> boundOf(const Term& number, bool isUpper, Side side) {
  if (number.isSeen()) return number.on(side);
  if (number.form == Term::Form::Applied && (number.op == Op::Plus || number.op == Op::Minus)) {
    const auto left = boundOf(*number.operands[0], isUpper, side);
    const auto right = boundOf(*number.operands[1], isUpper == (number.op == Op::Plus), side);
    if (left && right) return applied(number.op, {}, {*left, *right});
  }
  return number.isNonNegative && !isUpper ? std::optional(Phrase{"0"}) : std::nullopt;
}

/// A comparison, turned so that it says `smaller < larger` or `smaller <= larger`.
struct Order {
  Order(const Term& comparison, bool truth)
      : isStrict((comparison.op == Op::Less || comparison.op == Op::Greater) == truth) {
    const bool isRising = (comparison.op <= Op::LessOrEqual) == truth;
    smaller = comparison.operands[isRising ? 0 : 1].get();
    larger = comparison.operands[isRising ? 1 : 0].get();
  }

  const Term* smaller = nullptr;
  const Term* larger = nullptr;
  bool isStrict;
};

Phrase mayBeBelow(const Term& smaller, Side itsSide, const Term& larger, Side otherSide,
                  bool isStrict) {
  const auto least = boundOf(smaller, false, itsSide);
  const auto most = boundOf(larger, true, otherSide);
  if (!least || !most) return always();
  if (least->text == "0" && !isStrict && larger.isNonNegative) return always();
  if (most->text == "0" && isStrict && smaller.isNonNegative) return Phrase::of(false);
  return applied(isStrict ? Op::Greater : Op::GreaterOrEqual, {}, {*most, *least});
}

/// Whether `test` is true of some of the items that the list has on this side.
template <class Test>
Phrase anyItem(const Term& list, Side side, const Test& test) {
  Phrase any = Phrase::of(false);
  for (const Items& some : list.items) {
    if (some.side.value_or(side) != side) continue;
    Phrase body = test(some);
    for (const auto& [variable, range] : some.variables | std::views::reverse)
      body = loop(Op::Exists, range, variable, body);
    any = any | body;
  }
  return any;
}

/// Each method returns a condition that a hint can evaluate, and that follows from what the
/// method's name says. So it may be true in more cases, but never in fewer.
class Differentiator {
  using Form = Term::Form;

 public:
  /// The condition has this truth value on this side.
  Phrase is(const TermPtr& term, bool truth, Side side) {
    const Key key{term, truth, side};
    if (const auto known = known_.find(key); known != known_.end()) return known->second;
    const Phrase all = compute(*term, truth, side);
    // What is left of a function without its arguments is seldom worth reading.
    const bool isNoise =
        term->isOfUnseenArgument && all.text.size() > shortCondition && !mentionsChange(all);
    return known_[key] = isNoise ? always() : all;
  }

  /// The change gives the condition this truth value.
  Phrase turns(const TermPtr& term, bool truth) {
    if (!term->varies) return Phrase::of(false);
    const std::vector<TermPtr>& operands = term->operands;
    if (term->isSeen()) {
      Phrase result = is(term, truth, Side::After) & is(term, !truth, Side::Before);
      if (result.level == Phrase::Level::And) result.needsChangeOf = term->causes;
      return result;
    }
    if (term->op == Op::Not) return turns(operands[0], !truth);
    if (term->form == Form::Cases)
      return byCase(*term, [&](const TermPtr& one) { return turns(one, truth); });
    Phrase cause = causeOfTurn(*term, truth);
    if (cause.is(false)) return cause;
    // A disjunction that becomes true had no true operand, which says more than that it has one
    // now.
    const bool isOr = term->op == Op::Or || term->op == Op::Exists;
    if (isOr || term->op == Op::And)
      return brief(is(term, !isOr, truth == isOr ? Side::Before : Side::After)) & cause;
    return brief(is(term, truth, Side::After) & is(term, !truth, Side::Before)) & cause;
  }

 private:
  using Key = std::tuple<TermPtr, bool, Side>;

  /// The test is true of the operand that a choice takes, given that it takes the same on both
  /// sides.
  template <class Test>
  Phrase byCase(const Term& choice, const Test& test) {
    Phrase any = Phrase::of(false);
    for (const bool isFirst : {true, false}) {
      const Phrase then = test(choice.operands[isFirst ? 1 : 2]);
      if (!then.is(false)) any = any | (is(choice.operands[0], isFirst, Side::After) & then);
    }
    return any;
  }

  Phrase compute(const Term& term, bool truth, Side side) {
    const std::vector<TermPtr>& operands = term.operands;
    if (term.isSeen()) return truth ? term.on(side) : !term.on(side);
    switch (term.op) {
      case Op::Not: return is(operands[0], !truth, side);
      case Op::And:
      case Op::Or:
        return truth == (term.op == Op::And)
                   ? is(operands[0], truth, side) & is(operands[1], truth, side)
                   : is(operands[0], truth, side) | is(operands[1], truth, side);
      case Op::Choose:
        return (is(operands[0], true, side) & is(operands[1], truth, side)) |
               (is(operands[0], false, side) & is(operands[2], truth, side));
      case Op::Exists:
        if (truth) {
          return anyItem(term, side, [&](const Items& some) {
            return is(some.present, true, side) & is(some.value, true, side);
          });
        }
        return !anyItem(term, side, [&](const Items& some) {
          return !(is(some.present, false, side) | is(some.value, false, side));
        });
      default: break;
    }
    if (term.op < Op::Less || term.op > Op::GreaterOrEqual) return always();
    const Order order(term, truth);
    return mayBeBelow(*order.smaller, side, *order.larger, side, order.isStrict);
  }

  Phrase causeOfTurn(const Term& term, bool truth) {
    const std::vector<TermPtr>& operands = term.operands;
    if (term.op == Op::And || term.op == Op::Or)
      return turns(operands[0], truth) | turns(operands[1], truth);
    if (term.op == Op::Exists) {
      return anyItem(term, truth ? Side::After : Side::Before, [&](const Items& some) {
        return turns(termFor(Op::And, {some.present, some.value}), truth);
      });
    }
    if (term.op == Op::Choose)
      return changes(operands[0]) |
             byCase(term, [&](const TermPtr& one) { return turns(one, truth); });
    if (term.op < Op::Less || term.op > Op::GreaterOrEqual) return anyChanges(operands);
    const bool isRising = (term.op <= Op::LessOrEqual) == truth;
    return moves(operands[0], !isRising) | moves(operands[1], isRising);
  }

  /// The change makes the number larger or, if not `up`, smaller.
  Phrase moves(const TermPtr& number, bool up) {
    if (!number->varies) return Phrase::of(false);
    const std::vector<TermPtr>& operands = number->operands;
    if (number->isSeen()) {
      Phrase result = applied(up ? Op::Greater : Op::Less, {}, {number->text[1], number->text[0]});
      result.needsChangeOf = number->causes;
      return result;
    }
    switch (number->op) {
      case Op::Plus:
      case Op::Minus:
        return moves(operands[0], up) | moves(operands[1], up == (number->op == Op::Plus));
      case Op::Negate: return moves(operands[0], !up);
      case Op::Ceil: return moves(operands[0], up);
      case Op::Choose: return choiceMoves(*number, up);
      case Op::Size:
        return anyItem(*operands[0], up ? Side::After : Side::Before,
                       [&](const Items& some) { return turns(some.present, up); });
      case Op::Sum:
      case Op::Min:
      case Op::Max: return totalMoves(*operands[0], number->op == Op::Sum, up);
      default: return anyChanges(operands);
    }
  }

  Phrase choiceMoves(const Term& choice, bool up) {
    Phrase any = byCase(choice, [&](const TermPtr& one) { return moves(one, up); });
    for (const bool isFirst : {true, false}) {
      const Term& now = *choice.operands[isFirst ? 1 : 2];
      const Term& earlier = *choice.operands[isFirst ? 2 : 1];
      any = any | (turns(choice.operands[0], isFirst) &
                   (up ? mayBeBelow(earlier, Side::Before, now, Side::After, true)
                       : mayBeBelow(now, Side::After, earlier, Side::Before, true)));
    }
    return any;
  }

  /// An item that comes or goes moves a sum only if it has the right sign.
  Phrase totalMoves(const Term& list, bool isSum, bool up) {
    static const Term zero{
        .form = Form::Seen, .text = {Phrase{"0"}, Phrase{"0"}}, .isNonNegative = true};
    Phrase any = anyItem(list, Side::After, [&](const Items& some) {
      const Phrase moved = moves(some.value, up);
      return moved.is(false) ? moved : is(some.present, true, Side::After) & moved;
    });
    for (const Side side : {Side::Before, Side::After}) {
      any = any | anyItem(list, side, [&](const Items& some) {
              const bool isPositive = up == (side == Side::After);
              const Phrase counts = !isSum       ? always()
                                    : isPositive ? mayBeBelow(zero, side, *some.value, side, true)
                                                 : mayBeBelow(*some.value, side, zero, side, true);
              return counts.is(false) ? counts : turns(some.present, side == Side::After) & counts;
            });
    }
    return any;
  }

  Phrase anyChanges(const std::vector<TermPtr>& terms) {
    Phrase any = Phrase::of(false);
    for (const TermPtr& term : terms) any = any | changes(term);
    return any;
  }

  Phrase changes(const TermPtr& term) {
    if (!term->varies) return Phrase::of(false);
    if (term->isSeen()) {
      const bool hasConstantSide = std::ranges::any_of(
          term->text, [](const Phrase& one) { return one.is(true) || one.is(false); });
      if (!hasConstantSide) {
        Phrase result = differ(term->text);
        result.needsChangeOf = term->causes;
        return result;
      }
    }
    if (term->isCondition) return turns(term, true) | turns(term, false);
    if (term->op == Op::Choose)
      return changes(term->operands[0]) |
             byCase(*term, [&](const TermPtr& one) { return changes(one); });
    if (term->form != Form::List) return anyChanges(term->operands);
    return anyItem(*term, Side::Before,
                   [&](const Items& some) { return turns(some.present, false); }) |
           anyItem(*term, Side::After, [&](const Items& some) {
             return turns(some.present, true) |
                    (is(some.present, true, Side::After) & changes(some.value));
           });
  }

  std::map<Key, Phrase> known_;
};

Phrase hintFromRules(const RuleView& view, ChangeVerb verb) {
  Differentiator derive;
  Phrase elsewhere = derive.turns(view.rejectsOtherNode, false);
  if (!view.rejectsChangedNode) return elsewhere;
  return (verb == ChangeVerb::Add ? brief(derive.is(view.rejectsChangedNode, false, Side::After))
                                  : derive.turns(view.rejectsChangedNode, false)) |
         elsewhere;
}

}  // namespace

Phrase deriveHint(const CompiledPlugin& plugin, Kind kind, ChangeVerb verb, Precision most) {
  const auto view = most == Precision::Always ? std::nullopt : viewOfRules(plugin, kind, verb);
  if (!view) return always();
  if (most == Precision::Rule) {
    Phrase hint = hintFromRules(*view, verb);
    if (hint.text.size() <= maxHintLength) return hint;
  }
  if (verb < ChangeVerb::Update) return always();
  Phrase any = Phrase::of(false);
  for (const std::array<Phrase, 2>& field : view->fieldsRead) any = any | differ(field);
  return any;
}

}  // namespace schedcheck::repair
