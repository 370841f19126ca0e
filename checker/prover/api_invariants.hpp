// api.yaml, compiled: what a proof may assume of objects and of their updates.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/expression/type_checker.hpp"

namespace schedcheck::prover {

struct ApiRule {
  /// It comes into play once this field is read; with none, at once.
  Path field;
  /// Over `self`.
  Expr holds;
  /// Where it is no fact, it is a wish.
  enum class Force : std::uint8_t { Everywhere, InBuiltInKinds, Nowhere } force;
};

/// One way in which an object can be updated.
struct Update {
  /// The paths that it changes. They lead through lists as if those were not there.
  std::vector<std::string> parts;
  /// "gate", "resize", "fixedLimits", or nothing.
  std::string needs = {};
  /// What holds of `old` and `new`, whether they differ in these or not.
  const Expr* only = nullptr;
  /// What a counterexample meets as well, if it can.
  const Expr* wish = nullptr;
};

class Api {
 public:
  static const Api& get();

  const Module& module() const { return module_; }
  const std::vector<ApiRule>& rulesFor(const Type& type) const;
  /// The field that tells items of this type apart in their list; empty if there is none.
  Symbol keyOf(const Type& item) const;
  std::vector<Update> updatesOf(const KindInfo& kind) const;

 private:
  Api();

  Module module_;
  std::map<std::string, std::vector<ApiRule>> rules_;
  std::map<std::string, Symbol> keys_;
  /// As "Kind.path".
  std::set<std::string> fixed_;
  std::map<std::string, Update> restricted_;
  std::vector<Update> podUpdates_;
  std::deque<Expr> conditions_;
};

}  // namespace schedcheck::prover
