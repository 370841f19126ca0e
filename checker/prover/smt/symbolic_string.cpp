#include "checker/prover/smt/symbolic_string.hpp"

#include <algorithm>
#include <ranges>

namespace schedcheck::prover {

bool hasPart(const std::string& text, const std::string& part, bool atStart) {
  return atStart ? text.starts_with(part) : text.find(part) != std::string::npos;
}

Strings::Strings(SmtContext& theory)
    : theory_(theory),
      sort_(theory.context.uninterpreted_sort("Text")),
      rank_(theory.context.function("rank", sort_, theory.context.int_sort())) {
  theory.refiners.emplace_back([this](const z3::model& model) { return refine(model); });
}

z3::expr Strings::termOf(const Text& text) {
  Term term = text.term;
  for (const auto& [condition, literal] : text.cases | std::views::reverse) {
    Term& known = literals_[literal];
    if (!known) {
      known = theory_.variable("text." + literal.text().substr(0, 60), sort_);
      theory_.assume(Formula(rank_(*known) == static_cast<int>(literals_.size())));
    }
    term = term ? z3::ite(condition.in(theory_.context), *known, *term) : *known;
  }
  return *term;
}

Text Strings::variable(const std::string& name, const std::string& stem) {
  return variables_.emplace_back(Text(theory_.variable(name, sort_)), stem).first;
}

Formula Strings::equal(const Text& left, const Text& right) {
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

Formula Strings::isFree(const Text& text) {
  return text.term ? Formula(rank_(*text.term) == -1) : Formula(false);
}

Formula Strings::isUnique(const Text& variable) {
  Formula unique = isFree(variable);
  for (const auto& [other, stem] : variables_)
    unique &= other == variable ? true : !equal(other, variable);
  for (const Concatenation& one : concatenations_) unique &= !equal(one.whole, variable);
  return unique;
}

Text Strings::choose(const Formula& condition, const Text& first, const Text& second) {
  if (!condition.term() || first == second) return condition.is(true) ? first : second;
  if (first.term || second.term)
    return Text(z3::ite(*condition.term(), termOf(first), termOf(second)));
  std::map<Symbol, Formula> cases;
  for (const auto& [when, literal] : first.cases) cases[literal] |= condition & when;
  for (const auto& [when, literal] : second.cases) cases[literal] |= (!condition) & when;
  Text either;
  either.cases.clear();
  for (const auto& [literal, when] : cases) either.cases.emplace_back(when, literal);
  return either;
}

Text Strings::concatenate(const Text& left, const Text& right) {
  if (left.literal() != nullptr && right.literal() != nullptr)
    return Symbol(left.literal()->text() + right.literal()->text());
  if (left == Text() || right == Text()) return left == Text() ? right : left;
  z3::context& context = theory_.context;
  const Text whole(
      context.function("concatenate", sort_, sort_, sort_)(termOf(left), termOf(right)));
  if (std::ranges::count(concatenations_, whole, &Concatenation::whole) > 0) return whole;
  concatenations_.push_back({left, right, whole});
  theory_.assume(iff(isEmpty(left), equal(whole, right)) & iff(isEmpty(right), equal(whole, left)));
  theory_.assume(implies(isEmpty(whole), isEmpty(left) & isEmpty(right)));
  // One string can be put together in two ways, but a counterexample should not depend on it.
  const Formula one((context.function("head", sort_, sort_)(*whole.term) == termOf(left)) &&
                    (context.function("tail", sort_, sort_)(*whole.term) == termOf(right)));
  theory_.wish(Wish::Stageable, isEmpty(left) | isEmpty(right) | one);
  return whole;
}

Formula Strings::has(const Text& text, const Text& part, bool atStart) {
  if (!text.term && part.literal() != nullptr) {
    Formula found;
    for (const auto& [when, literal] : text.cases)
      found |= when & hasPart(literal.text(), part.literal()->text(), atStart);
    return found;
  }
  z3::context& context = theory_.context;
  const Formula holds(context.function(atStart ? "startsWith" : "contains", sort_, sort_,
                                       context.bool_sort())(termOf(text), termOf(part)));
  if (std::ranges::count(containments_, holds, &Containment::holds) > 0) return holds;
  containments_.push_back({text, part, atStart, holds});
  theory_.assume(implies(isEmpty(part) | equal(text, part), holds));
  theory_.assume(implies(holds & isEmpty(text), isEmpty(part)));
  theory_.wish(Wish::Plain, !holds);
  if (const auto at = std::ranges::find(concatenations_, part, &Concatenation::whole);
      at != concatenations_.end()) {
    const Concatenation& pieces = *at;
    theory_.assume(
        implies(holds, has(text, pieces.left, atStart) & has(text, pieces.right, false)));
  }
  return holds;
}

const Strings::Parse& Strings::parse(const Text& text) {
  if (const auto at = std::ranges::find(parses_, text, &Parse::text); at != parses_.end())
    return *at;
  if (text.literal() != nullptr) {
    const auto number = parseInteger(text.literal()->text());
    return parses_.emplace_back(Parse{text, number.has_value(), number.value_or(Number{})});
  }
  z3::context& context = theory_.context;
  const Formula valid(context.function("isInt", sort_, context.bool_sort())(termOf(text)));
  const Amount value(context.function("int", sort_, context.int_sort())(termOf(text)));
  theory_.assume(implies(!valid, prover::equal(value, {})) & implies(valid, !isEmpty(text)));
  theory_.wish(Wish::Portable, value.atLeast({}));
  theory_.wish(Wish::Plain, !value.atLeast(Number::of(100)));
  return parses_.emplace_back(Parse{text, valid, value});
}

Formula Strings::isInt(const Text& text) {
  return parse(text).valid;
}

Amount Strings::toInt(const Text& text) {
  return parse(text).value;
}

/// Looks at each use of a function in one model.
class Strings::Refinement {
 public:
  Refinement(Strings& strings, const z3::model& model) : strings_(strings), model_(model) {
    for (const auto& [literal, term] : strings.literals_) literals_[classOf(literal)] = literal;
    // Adding a fact can make a new literal, of which the model knows nothing. So facts come last.
    for (const Parse& one : strings.parses_) check(one);
    for (const Concatenation& one : strings.concatenations_) check(one);
    for (const Containment& one : strings.containments_) check(one);
  }

  std::vector<std::function<Formula()>> lemmas;

 private:
  unsigned classOf(const Text& text) { return model_.eval(strings_.termOf(text), true).id(); }

  std::optional<Symbol> literalOf(const Text& text) {
    const auto at = literals_.find(classOf(text));
    return at == literals_.end() ? std::nullopt : std::optional(at->second);
  }

  Formula is(const Text& text, const std::string& literal) const {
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
    for (const Concatenation& other : strings_.concatenations_) {
      if (&other >= &one || classOf(other.whole) != classOf(one.whole)) continue;
      if ((classOf(one.left) == classOf(other.left)) ==
          (classOf(one.right) == classOf(other.right)))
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
      for (const Containment& other : strings_.containments_) checkTogether(one, *part, other);
    }
  }

  /// A string that has one part has the parts of that, and it has only one beginning.
  void checkTogether(const Containment& one, Symbol part, const Containment& other) {
    const auto second = literalOf(other.part);
    if (!second || classOf(one.text) != classOf(other.text)) return;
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

  Strings& strings_;
  const z3::model& model_;
  std::map<unsigned, Symbol> literals_;
};

bool Strings::refine(const z3::model& model) {
  if (parses_.empty() && concatenations_.empty() && containments_.empty()) return false;
  const Refinement refinement(*this, model);
  for (const auto& lemma : refinement.lemmas) theory_.assume(lemma());
  return !refinement.lemmas.empty();
}

}  // namespace schedcheck::prover
