// The compiled form of api_invariants.yaml: what a proof may assume about the objects that an API
// server stores, and about the updates that it allows.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/expression/type_checker.hpp"

namespace schedcheck::prover {

/// An invariant of one struct type.
struct ApiRule {
  /// The rule is applied once this field of the struct has been read, or at once if the path is
  /// empty. That keeps unread fields out of the queries.
  Path field;
  /// The invariant, as an expression over `self`.
  Expr holds;
  /// Where a proof may assume the rule. In other places it is a soft constraint.
  enum class Enforced : std::uint8_t { Everywhere, InBuiltInKinds, Nowhere } enforced;

  bool isEnforced(bool inBuiltInKind) const {
    return enforced == Enforced::Everywhere ||
           (enforced == Enforced::InBuiltInKinds && inBuiltInKind);
  }
};

/// One way in which an API server lets an object be updated.
struct AllowedUpdate {
  /// The dotted paths of the fields that change, without list indices.
  std::vector<std::string> paths;
  /// The precondition, if there is one. With "gate" the pod must have scheduling gates, and with
  /// "resize" the release must allow in-place resizing. With "fixedLimits", `constraint` applies
  /// only in releases in which the volume limit of a driver is immutable.
  std::string needs = {};
  /// A relation between `old` and `new` that every update satisfies, whether it changes these
  /// fields or not. It may be null.
  const Expr* constraint = nullptr;
  /// A soft constraint between `old` and `new`, for counterexamples. It may be null.
  const Expr* preference = nullptr;
};

class ApiInvariants {
 public:
  static const ApiInvariants& get();

  const Module& module() const { return module_; }
  const std::vector<ApiRule>& rulesFor(const Type& type) const;
  /// The field that identifies items of this type within their list, or empty if there is none.
  Symbol keyOf(const Type& item) const;
  std::vector<AllowedUpdate> updatesOf(const KindInfo& kind) const;

 private:
  ApiInvariants();

  Module module_;
  std::map<std::string, std::vector<ApiRule>> rules_;
  std::map<std::string, Symbol> keys_;
  /// The immutable fields, as "Kind.path".
  std::set<std::string> immutable_;
  /// The updates that have a constraint, by "Kind.path".
  std::map<std::string, AllowedUpdate> restricted_;
  std::vector<AllowedUpdate> podUpdates_;
  /// Owns the expressions that the updates point to.
  std::deque<Expr> conditions_;
};

}  // namespace schedcheck::prover
