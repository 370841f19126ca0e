// An invariant is a rule of the user's own, which the monitor checks like a built-in property. A
// World, a plugin file or a plugin in another process may state some. docs/invariants.md has the
// rules.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/api/snapshot.hpp"

namespace schedcheck {

/// The limit on the invariants of one run, so that a set of them fits in a word.
constexpr std::size_t maxInvariants = 64;

struct InvariantResult {
  struct Failure {
    /// The item for which the invariant is false, as text. It is empty if there are no items.
    std::string item;
    /// What else the invariant has to say, as whole sentences.
    std::string detail;
  };

  /// False if the invariant says nothing about this state.
  bool hasPremise = false;
  std::vector<Failure> failures;
  /// The premise that the author has stated is false, for every item.
  bool isExcused = false;
};

struct Invariant {
  Symbol name;
  /// It has to hold only when the scheduler is quiescent.
  bool isWhenIdle = false;
  /// `api` has the API server's objects, the plugin caches and the assumed pods. `scheduler` is
  /// what a plugin would see in the same state.
  std::function<InvariantResult(const Snapshot& api, const Snapshot& scheduler)> evaluate;
};

}  // namespace schedcheck
