// What the queries about one scene share: a Z3 context, the facts that all of them assume, and
// what a readable counterexample would look like.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "checker/prover/smt/formula.hpp"

namespace schedcheck::prover {

/// What a counterexample should have, the most important first. No proof relies on a wish.
enum class Wish : std::uint8_t {
  /// A scenario can bring this state about.
  Stageable,
  /// A real API server accepts it.
  Portable,
  /// A real is an integer, or a number of thousandths. That is dear, so it is asked for only of
  /// a model that lacks it.
  Whole,
  FewObjects,
  Plain,
};

struct SmtContext {
  /// Z3 appends a number, so the name need not be unique. It does not quote all that SMT-LIB asks.
  z3::expr variable(std::string name, const z3::sort& sort) {
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.'; }, '_');
    if (name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0)
      name = std::string("v").append(name);
    return {context, Z3_mk_fresh_const(context, name.c_str(), sort)};
  }
  Formula flag(const std::string& name) { return Formula(variable(name, context.bool_sort())); }

  void assume(const Formula& fact) {
    if (!fact.is(true)) facts.push_back(fact);
  }
  void wish(Wish rank, const Formula& formula) {
    if (formula.term()) wishes.emplace_back(rank, formula);
  }

  /// A formula that a plugin's author would call a condition. A Sweep tries to merge those.
  Formula condition(const Formula& formula) {
    if (formula.term()) conditions.emplace(formula.term()->id(), formula.term());
    return formula;
  }

  /// Their conjunction. A Sweep may take the guard for granted while it works on the body.
  Formula guarded(const Formula& guard, const Formula& body) {
    const Formula both = guard & body;
    if (guard.term() && body.term() && both.term() && guard != body)
      scopes.emplace(both.term()->id(), both.term());
    return both;
  }

  z3::context context;
  /// What a Sweep has to know of terms, by their ids. `counts` are the rungs of long ladders, and
  /// the sums over multiplicities.
  std::unordered_map<unsigned, Term> counts;
  std::unordered_map<unsigned, Term> conditions;
  std::unordered_map<unsigned, Term> scopes;
  std::vector<Formula> facts;
  /// Each adds true facts that a model breaks, and says whether it knew of any.
  std::vector<std::function<bool(const z3::model&)>> refiners;
  std::vector<std::pair<Wish, Formula>> wishes;
};

}  // namespace schedcheck::prover
