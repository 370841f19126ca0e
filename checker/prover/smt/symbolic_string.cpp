#include "checker/prover/smt/symbolic_string.hpp"

#include <algorithm>
#include <ranges>

#include "support/algorithm.hpp"

namespace schedcheck::prover {

bool hasPart(const std::string& text, const std::string& part, bool atStart) {
  return atStart ? text.starts_with(part) : text.find(part) != std::string::npos;
}

StringTheory::StringTheory(SmtContext& smt)
    : smt_(smt),
      sort_(smt.context.uninterpreted_sort("Text")),
      rank_(smt.context.function("rank", sort_, smt.context.int_sort())) {
  smt.refiners.emplace_back([this](const z3::model& model) { return refine(model); });
}

z3::expr StringTheory::termOf(const SymbolicString& text) {
  Term term = text.term;
  for (const auto& [condition, literal] : text.cases | std::views::reverse) {
    Term& known = literals_[literal];
    if (!known) {
      known = smt_.variable("text." + literal.text().substr(0, 60), sort_);
      smt_.assume(Formula(rank_(*known) == static_cast<int>(literals_.size())));
    }
    term = term ? z3::ite(condition.in(smt_.context), *known, *term) : *known;
  }
  return *term;
}

SymbolicString StringTheory::variable(const std::string& name, const std::string& stem) {
  return variables_.emplace_back(SymbolicString(smt_.variable(name, sort_)), stem).first;
}

SymbolicString StringTheory::nonEmptyVariable(const std::string& name, const std::string& stem) {
  SymbolicString text = variable(name, stem);
  smt_.assume(!isEmpty(text));
  return text;
}

Formula StringTheory::equal(const SymbolicString& left, const SymbolicString& right) {
  if (left == right) return true;
  if (left.term && right.term) {
    const bool ordered = left.term->id() < right.term->id();
    return Formula(ordered ? *left.term == *right.term : *right.term == *left.term);
  }
  if (left.term) return equal(right, left);
  Formula same;
  for (const auto& [condition, literal] : left.cases) {
    if (right.term) same |= condition & Formula(*right.term == termOf(literal));
    for (const auto& [other, itsLiteral] : right.cases) {
      if (literal == itsLiteral) same |= condition & other;
    }
  }
  return same;
}

Formula StringTheory::isNonLiteral(const SymbolicString& text) {
  return text.term ? Formula(rank_(*text.term) == -1) : Formula(false);
}

Formula StringTheory::isUnique(const SymbolicString& variable) {
  Formula unique = isNonLiteral(variable);
  for (const auto& [other, stem] : variables_)
    unique &= other == variable ? true : !equal(other, variable);
  for (const Concatenation& one : concatenations_) unique &= !equal(one.whole, variable);
  return unique;
}

SymbolicString StringTheory::choose(const Formula& condition, const SymbolicString& first,
                                    const SymbolicString& second) {
  if (!condition.term() || first == second) return condition.is(true) ? first : second;
  if (first.term || second.term)
    return SymbolicString(z3::ite(*condition.term(), termOf(first), termOf(second)));
  std::map<Symbol, Formula> cases;
  for (const auto& [when, literal] : first.cases) cases[literal] |= condition & when;
  for (const auto& [when, literal] : second.cases) cases[literal] |= (!condition) & when;
  SymbolicString either;
  either.cases.clear();
  for (const auto& [literal, when] : cases) either.cases.emplace_back(when, literal);
  return either;
}

SymbolicString StringTheory::concatenate(const SymbolicString& left, const SymbolicString& right) {
  if (left.literal() != nullptr && right.literal() != nullptr)
    return Symbol(left.literal()->text() + right.literal()->text());
  if (left == SymbolicString() || right == SymbolicString())
    return left == SymbolicString() ? right : left;
  z3::context& context = smt_.context;
  const SymbolicString whole(
      context.function("concatenate", sort_, sort_, sort_)(termOf(left), termOf(right)));
  if (std::ranges::count(concatenations_, whole, &Concatenation::whole) > 0) return whole;
  concatenations_.push_back({left, right, whole});
  smt_.assume(iff(isEmpty(left), equal(whole, right)) & iff(isEmpty(right), equal(whole, left)));
  smt_.assume(implies(isEmpty(whole), isEmpty(left) & isEmpty(right)));
  // Real strings can be split in several ways, as in "a" + "bc" and "ab" + "c". A counterexample
  // should not depend on that, so prefer models in which the result determines both operands.
  const Formula isInjective((context.function("head", sort_, sort_)(*whole.term) == termOf(left)) &&
                            (context.function("tail", sort_, sort_)(*whole.term) == termOf(right)));
  smt_.prefer(SoftConstraint::Reproducible, isEmpty(left) | isEmpty(right) | isInjective);
  return whole;
}

Formula StringTheory::has(const SymbolicString& text, const SymbolicString& part, bool atStart) {
  if (!text.term && part.literal() != nullptr) {
    return disjunction(text.cases, [&](const auto& one) {
      return one.first & hasPart(one.second.text(), part.literal()->text(), atStart);
    });
  }
  z3::context& context = smt_.context;
  const Formula holds(context.function(atStart ? "startsWith" : "contains", sort_, sort_,
                                       context.bool_sort())(termOf(text), termOf(part)));
  if (std::ranges::count(containments_, holds, &Containment::holds) > 0) return holds;
  containments_.push_back({text, part, atStart, holds});
  smt_.assume(implies(isEmpty(part) | equal(text, part), holds));
  smt_.assume(implies(holds & isEmpty(text), isEmpty(part)));
  smt_.prefer(SoftConstraint::Simple, !holds);
  if (const auto at = std::ranges::find(concatenations_, part, &Concatenation::whole);
      at != concatenations_.end()) {
    const Concatenation& pieces = *at;
    smt_.assume(implies(holds, has(text, pieces.left, atStart) & has(text, pieces.right, false)));
  }
  return holds;
}

SymbolicString StringTheory::basename(const SymbolicString& text) {
  if (text.literal() != nullptr) return Symbol(basenameOf(text.literal()->text()));
  return SymbolicString(smt_.context.function("basename", sort_, sort_)(termOf(text)));
}

const StringTheory::Parse& StringTheory::parse(const SymbolicString& text) {
  if (const auto at = std::ranges::find(parses_, text, &Parse::text); at != parses_.end())
    return *at;
  if (text.literal() != nullptr) {
    const auto number = parseInteger(text.literal()->text());
    return parses_.emplace_back(Parse{text, number.has_value(), number.value_or(Number{})});
  }
  z3::context& context = smt_.context;
  const Formula valid(context.function("isInt", sort_, context.bool_sort())(termOf(text)));
  const SymbolicNumber value(context.function("int", sort_, context.int_sort())(termOf(text)));
  smt_.assume(implies(!valid, prover::equal(value, {})) & implies(valid, !isEmpty(text)));
  smt_.prefer(SoftConstraint::Valid, value.atLeast({}));
  smt_.prefer(SoftConstraint::Simple, !value.atLeast(Number::of(100)));
  return parses_.emplace_back(Parse{text, valid, value});
}

/// Checks each application of a string function in one model, and collects lemmas for those that
/// real strings contradict.
class StringTheory::Refinement {
 public:
  Refinement(StringTheory& strings, const z3::model& model) : strings_(strings), model_(model) {
    for (const auto& [literal, term] : strings.literals_) literals_[valueIdOf(literal)] = literal;
    // Building a lemma can create a literal that the model does not interpret. So the checks only
    // collect closures, which the caller runs afterwards.
    for (const Parse& one : strings.parses_) check(one);
    for (const Concatenation& one : strings.concatenations_) check(one);
    for (const Containment& one : strings.containments_) check(one);
  }

  std::vector<std::function<Formula()>> lemmas;

 private:
  unsigned valueIdOf(const SymbolicString& text) { return strings_.valueId(text, model_); }

  /// The literal that the string equals in the model, if there is one.
  std::optional<Symbol> literalOf(const SymbolicString& text) {
    const auto at = literals_.find(valueIdOf(text));
    return at == literals_.end() ? std::nullopt : std::optional(at->second);
  }

  Formula is(const SymbolicString& text, const std::string& literal) const {
    return strings_.equal(text, Symbol(literal));
  }

  void check(const Parse& one) {
    const auto literal = literalOf(one.text);
    if (!literal) return;
    const auto number = parseInteger(literal->text());
    const Formula right =
        iff(one.valid, number.has_value()) & prover::equal(one.value, number.value_or(Number{}));
    if (!right.holdsIn(model_))
      lemmas.emplace_back([=, this] { return implies(is(one.text, literal->text()), right); });
  }

  void check(const Concatenation& one) {
    const auto left = literalOf(one.left);
    const auto right = literalOf(one.right);
    const auto whole = literalOf(one.whole);
    if (left && right) {
      const std::string both = left->text() + right->text();
      if (whole == Symbol(both)) return;
      lemmas.emplace_back([=, this] {
        return implies(is(one.left, left->text()) & is(one.right, right->text()),
                       is(one.whole, both));
      });
    } else if (whole) {
      lemmas.emplace_back([=, this, text = whole->text()] {
        Formula split = !is(one.whole, text);
        for (std::size_t at = 0; at <= text.size(); ++at)
          split |= is(one.left, text.substr(0, at)) & is(one.right, text.substr(at));
        return split;
      });
    }
    // Cancellation: if two concatenations are equal, their left operands are equal exactly if their
    // right operands are.
    for (const Concatenation& other : strings_.concatenations_) {
      if (&other >= &one || valueIdOf(other.whole) != valueIdOf(one.whole)) continue;
      if ((valueIdOf(one.left) == valueIdOf(other.left)) ==
          (valueIdOf(one.right) == valueIdOf(other.right)))
        continue;
      lemmas.emplace_back([=, this] {
        return implies(
            strings_.equal(one.whole, other.whole),
            iff(strings_.equal(one.left, other.left), strings_.equal(one.right, other.right)));
      });
    }
  }

  void check(const Containment& one) {
    const auto text = literalOf(one.text);
    const auto part = literalOf(one.part);
    const bool holds = one.holds.holdsIn(model_);
    if (text && part && holds != hasPart(text->text(), part->text(), one.atStart)) {
      lemmas.emplace_back([=, this] {
        return implies(is(one.text, text->text()) & is(one.part, part->text()),
                       iff(one.holds, !holds));
      });
    } else if (text && !part && holds && one.atStart) {
      lemmas.emplace_back([=, this, whole = text->text()] {
        Formula prefix = !(one.holds & is(one.text, whole));
        for (std::size_t size = 0; size <= whole.size(); ++size)
          prefix |= is(one.part, whole.substr(0, size));
        return prefix;
      });
    } else if (!text && part && holds) {
      for (const Containment& other : strings_.containments_) checkPair(one, *part, other);
    }
  }

  /// Checks two containments of the same string against each other. A string that contains `part`
  /// also contains the substrings of `part`, and of two prefixes of a string one is a prefix of the
  /// other.
  void checkPair(const Containment& one, Symbol part, const Containment& other) {
    const auto second = literalOf(other.part);
    if (!second || valueIdOf(one.text) != valueIdOf(other.text)) return;
    const bool holds = other.holds.holdsIn(model_);
    const bool within = hasPart(part.text(), second->text(), other.atStart);
    const bool follows = within && (one.atStart || !other.atStart);
    const bool clashes =
        one.atStart && other.atStart && !within && !second->text().starts_with(part.text());
    if (holds ? !clashes : !follows) return;
    lemmas.emplace_back([=, this] {
      return implies(one.holds & strings_.equal(one.text, other.text) & is(one.part, part.text()) &
                         is(other.part, second->text()),
                     iff(other.holds, !holds));
    });
  }

  StringTheory& strings_;
  const z3::model& model_;
  std::map<unsigned, Symbol> literals_;
};

bool StringTheory::refine(const z3::model& model) {
  if (parses_.empty() && concatenations_.empty() && containments_.empty()) return false;
  const Refinement refinement(*this, model);
  for (const auto& lemma : refinement.lemmas) smt_.assume(lemma());
  return !refinement.lemmas.empty();
}

}  // namespace schedcheck::prover
