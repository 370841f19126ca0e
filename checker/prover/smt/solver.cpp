#include "checker/prover/smt/solver.hpp"

#include <algorithm>
#include <condition_variable>
#include <limits>
#include <set>
#include <thread>

namespace schedcheck::prover {
namespace {

/// Facts about strings can lead to ever longer literals.
constexpr int mostRefinements = 200;
constexpr std::chrono::microseconds longestPerEffort(4);

unsigned clamped(std::int64_t value) {
  return static_cast<unsigned>(std::clamp<std::int64_t>(value, 1, std::numeric_limits<int>::max()));
}

/// A wish that a number be an integer, as the wish that it be one near its value in the model. Z3
/// can branch on an unbounded integer without end, also in later queries that do not assume it.
z3::expr nearModel(const z3::expr& wish, const z3::model& model) {
  if (wish.is_or()) return wish.arg(0) || nearModel(wish.arg(1), model);
  if (wish.decl().decl_kind() != Z3_OP_IS_INT) return wish;
  const z3::expr number = wish.arg(0);
  const z3::expr below = z3::to_real(z3::expr(wish.ctx(), Z3_mk_real2int(wish.ctx(), number)));
  z3::expr_vector options(wish.ctx());
  for (const int offset : {0, 1, -1, 2})
    options.push_back(number == model.eval(below + offset, true));
  return z3::mk_or(options);
}

/// Z3 knows the deadline, but not that the user has given up.
z3::check_result checkUnlessInterrupted(z3::solver& solver, const z3::expr_vector& assumptions,
                                        const search::Limits& limits) {
  const std::jthread watcher([&](const std::stop_token& done) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any woken;
    while (!woken.wait_for(lock, done, std::chrono::milliseconds(50),
                           [&] { return done.stop_requested(); })) {
      if (search::isInterrupted() && limits.isExpired()) Z3_solver_interrupt(solver.ctx(), solver);
    }
  });
  return solver.check(assumptions);
}

}  // namespace

// The tactics of the default solver cost far more than they save on these queries.
Solver::Solver(SmtContext& theory)
    : theory_(theory), solver_(theory.context, z3::solver::simple()) {
  // Otherwise Z3 takes over SIGINT, which is not for a library to do.
  solver_.set("ctrl_c", false);
}

z3::expr Solver::handleFor(const Formula& formula) {
  const z3::expr expr = formula.in(theory_.context);
  auto& [kept, handle] = handles_[expr.id()];
  if (!handle) {
    kept = expr;
    handle = theory_.flag("goal").term();
    solver_.add(z3::implies(*handle, expr));
  }
  return *handle;
}

Answer Solver::attempt(const std::vector<Formula>& goals, const search::Limits& limits,
                       Effort effort) {
  z3::expr_vector assumptions(theory_.context);
  for (const Formula& goal : goals) assumptions.push_back(handleFor(goal));
  for (int round = 0; round < mostRefinements && !limits.isExpired(); ++round) {
    for (; factsTaken_ < theory_.facts.size(); ++factsTaken_)
      solver_.add(theory_.facts[factsTaken_].in(theory_.context));
    auto left = limits.deadline - search::Limits::Clock::now();
    // Z3 does not count all its arithmetic as effort, so the clock stands behind the count.
    if (effort > 0) left = std::min<decltype(left)>(left, longestPerEffort * effort);
    z3::params settings(theory_.context);
    settings.set("timeout", clamped(std::chrono::ceil<std::chrono::milliseconds>(left).count()));
    settings.set("max_memory", clamped(static_cast<std::int64_t>(limits.memoryBytes >> 20U)));
    settings.set("rlimit", effort);
    solver_.set(settings);
    const z3::check_result result = checkUnlessInterrupted(solver_, assumptions, limits);
    if (result != z3::sat) return result == z3::unsat ? Answer::Impossible : Answer::Unknown;
    const z3::model model = solver_.get_model();
    if (std::ranges::any_of(theory_.refiners, [&](const auto& refine) { return refine(model); }))
      continue;
    model_.emplace(model);
    return Answer::Possible;
  }
  return Answer::Unknown;
}

/// Each time that the wishes are too many, it gives up the last of those that the solver blames.
void Solver::grant(const Formula& goal, const std::vector<Formula>& wishes,
                   const search::Limits& limits, Effort effort) {
  std::vector<Formula> goals{goal};
  goals.insert(goals.end(), wishes.begin(), wishes.end());
  while (goals.size() > 1) {
    const Answer answer = attempt(goals, limits, effort);
    if (answer == Answer::Possible) return;
    if (answer == Answer::Unknown) {
      goals.resize((goals.size() + 1) / 2);
      continue;
    }
    std::set<unsigned> blamed;
    for (const z3::expr& handle : solver_.unsat_core()) blamed.insert(handle.id());
    const auto last = std::find_if(goals.rbegin(), goals.rend() - 1, [&](const Formula& one) {
      return blamed.contains(handleFor(one).id());
    });
    // Only a new fact about strings can have ruled out the model that there was.
    if (last == goals.rend() - 1) return;
    goals.erase(std::prev(last.base()));
  }
}

void Solver::tidy(const Formula& goal, const search::Limits& limits, Effort effort) {
  auto ranked = theory_.wishes;
  std::ranges::stable_sort(ranked, {}, &std::pair<Wish, Formula>::first);
  std::vector<bool> asked(ranked.size());
  for (bool first = true, more = true; more; first = false) {
    more = first;
    std::vector<Formula> wishes;
    for (std::size_t i = 0; i < ranked.size(); ++i) {
      auto& [rank, wish] = ranked[i];
      const bool joins = !asked[i] && (first ? rank != Wish::Whole : !wish.holdsIn(model()));
      if (joins && rank == Wish::Whole) wish = Formula(nearModel(*wish.term(), model()));
      more = more || joins;
      asked[i] = asked[i] || joins;
      if (asked[i]) wishes.push_back(wish);
    }
    if (more) grant(goal, wishes, limits, effort);
  }
}

std::string Solver::toSmtLib(const Formula& goal, Answer answer) const {
  z3::solver script(theory_.context, z3::solver::simple());
  for (const Formula& fact : theory_.facts) script.add(fact.in(theory_.context));
  script.add(goal.in(theory_.context));
  return script.to_smt2(std::array{"sat", "unsat", "unknown"}.at(static_cast<std::size_t>(answer)));
}

}  // namespace schedcheck::prover
