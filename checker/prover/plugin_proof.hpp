// What the inquiries about one plugin add up to.
#pragma once

#include "checker/findings/finding.hpp"
#include "checker/prover/proof_result.hpp"
#include "checker/prover/proof_task.hpp"

namespace schedcheck::prover {

/// One plugin in one profile. The first inquiry is the one with no change.
struct Case {
  std::string name;
  Subject subject;
  std::vector<Inquiry> inquiries = {};
  /// Its text is none of the in-tree ones, and so gets the room that it asks for.
  bool hasNewText = false;
  Rooms demand = {};
};

/// The part of the demand that goes beyond the bounds, for a last round. It is empty if no round
/// can meet the demand, or if a bound is too small for the text; `conclude` then says so.
Rooms roomsBeyond(const Case& one, const Bounds& bounds);

/// One finding of each kind. A lost preemption says nothing new beside a lost wake-up.
void addFindings(const Case& one, std::vector<Finding>& all);

Proof conclude(const Case& one, const Bounds& bounds);

}  // namespace schedcheck::prover
