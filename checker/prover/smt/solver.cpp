#include "checker/prover/smt/solver.hpp"

#include <algorithm>
#include <condition_variable>
#include <limits>
#include <set>
#include <thread>

namespace schedcheck::prover {
namespace {

/// The refinement loop needs a bound, because lemmas about strings can introduce ever longer
/// literals.
constexpr int maxRefinements = 200;
/// The wall-clock time that a query may take for each unit of its resource limit.
constexpr std::chrono::microseconds maxTimePerUnit(4);

unsigned clamped(std::int64_t value) {
  return static_cast<unsigned>(std::clamp<std::int64_t>(value, 1, std::numeric_limits<int>::max()));
}

/// Strengthens a soft constraint "x is an integer" to "x is one of four integers near its value in
/// the model". Given the original, Z3 can branch on an unbounded integer forever, even in later
/// queries that do not assume it.
z3::expr nearModel(const z3::expr& constraint, const z3::model& model) {
  if (constraint.is_or()) return constraint.arg(0) || nearModel(constraint.arg(1), model);
  if (constraint.decl().decl_kind() != Z3_OP_IS_INT) return constraint;
  const z3::expr number = constraint.arg(0);
  const z3::expr below =
      z3::to_real(z3::expr(constraint.ctx(), Z3_mk_real2int(constraint.ctx(), number)));
  z3::expr_vector options(constraint.ctx());
  for (const int offset : {0, 1, -1, 2})
    options.push_back(number == model.eval(below + offset, true));
  return z3::mk_or(options);
}

/// Runs the check while a second thread watches for an interrupt from the user. Z3's own timeout
/// covers only the deadline.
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

// The simple solver skips the preprocessing tactics of the default one, which cost far more than
// they save on these queries.
Solver::Solver(SmtContext& smt) : smt_(smt), solver_(smt.context, z3::solver::simple()) {
  // By default Z3 installs its own SIGINT handler, which would replace the program's.
  solver_.set("ctrl_c", false);
}

z3::expr Solver::activationLiteral(const Formula& formula) {
  const z3::expr expr = formula.in(smt_.context);
  auto& [kept, literal] = activationLiterals_[expr.id()];
  if (!literal) {
    kept = expr;
    literal = smt_.freshBool("goal").term();
    solver_.add(z3::implies(*literal, expr));
  }
  return *literal;
}

SatResult Solver::check(const std::vector<Formula>& goals, const search::Limits& limits,
                        ResourceLimit resourceLimit) {
  z3::expr_vector assumptions(smt_.context);
  for (const Formula& goal : goals) assumptions.push_back(activationLiteral(goal));
  for (int round = 0; round < maxRefinements && !limits.isExpired(); ++round) {
    for (; numAsserted_ < smt_.assertions.size(); ++numAsserted_)
      solver_.add(smt_.assertions[numAsserted_].in(smt_.context));
    auto left = limits.deadline - search::Limits::Clock::now();
    // Z3 does not charge all arithmetic reasoning to `rlimit`, so a timeout backs the limit up.
    if (resourceLimit > 0) left = std::min<decltype(left)>(left, maxTimePerUnit * resourceLimit);
    z3::params settings(smt_.context);
    settings.set("timeout", clamped(std::chrono::ceil<std::chrono::milliseconds>(left).count()));
    settings.set("max_memory", clamped(static_cast<std::int64_t>(limits.memoryBytes >> 20U)));
    settings.set("rlimit", resourceLimit);
    solver_.set(settings);
    const z3::check_result status = checkUnlessInterrupted(solver_, assumptions, limits);
    if (status != z3::sat) return status == z3::unsat ? SatResult::Unsat : SatResult::Unknown;
    const z3::model model = solver_.get_model();
    if (std::ranges::any_of(smt_.refiners, [&](const auto& refine) { return refine(model); }))
      continue;
    model_.emplace(model);
    return SatResult::Sat;
  }
  return SatResult::Unknown;
}

// While the constraints are unsatisfiable together, this drops the last one that is in the unsat
// core. If the solver gives up, it drops the later half.
void Solver::maximizeSoft(const Formula& goal, const std::vector<Formula>& soft,
                          const search::Limits& limits, ResourceLimit resourceLimit) {
  std::vector<Formula> goals{goal};
  goals.insert(goals.end(), soft.begin(), soft.end());
  while (goals.size() > 1) {
    const SatResult result = check(goals, limits, resourceLimit);
    if (result == SatResult::Sat) return;
    if (result == SatResult::Unknown) {
      goals.resize((goals.size() + 1) / 2);
      continue;
    }
    std::set<unsigned> core;
    for (const z3::expr& literal : solver_.unsat_core()) core.insert(literal.id());
    const auto last = std::find_if(goals.rbegin(), goals.rend() - 1, [&](const Formula& one) {
      return core.contains(activationLiteral(one).id());
    });
    // If the core has no soft constraint, a new lemma has made the goal itself unsatisfiable. The
    // previous model stays.
    if (last == goals.rend() - 1) return;
    goals.erase(std::prev(last.base()));
  }
}

// The first pass requests every soft constraint except integrality. Each later pass adds the
// integrality constraints that the current model violates, until there is none left to add.
void Solver::simplifyModel(const Formula& goal, const search::Limits& limits,
                           ResourceLimit resourceLimit) {
  auto byPriority = smt_.softConstraints;
  std::ranges::stable_sort(byPriority, {}, &std::pair<SoftConstraint, Formula>::first);
  std::vector<bool> requested(byPriority.size());
  for (bool first = true, more = true; more; first = false) {
    more = first;
    std::vector<Formula> soft;
    for (std::size_t i = 0; i < byPriority.size(); ++i) {
      auto& [purpose, constraint] = byPriority[i];
      const bool isAdded = !requested[i] && (first ? purpose != SoftConstraint::Integral
                                                   : !constraint.holdsIn(model()));
      if (isAdded && purpose == SoftConstraint::Integral)
        constraint = Formula(nearModel(*constraint.term(), model()));
      more = more || isAdded;
      requested[i] = requested[i] || isAdded;
      if (requested[i]) soft.push_back(constraint);
    }
    if (more) maximizeSoft(goal, soft, limits, resourceLimit);
  }
}

std::string Solver::toSmtLib(const Formula& goal, SatResult result) const {
  z3::solver exported(smt_.context, z3::solver::simple());
  for (const Formula& fact : smt_.assertions) exported.add(fact.in(smt_.context));
  exported.add(goal.in(smt_.context));
  return exported.to_smt2(
      std::array{"sat", "unsat", "unknown"}.at(static_cast<std::size_t>(result)));
}

}  // namespace schedcheck::prover
