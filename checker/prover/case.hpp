// What the inquiries about one plugin add up to.
#pragma once

#include "checker/finding.hpp"
#include "checker/prover/inquiry.hpp"
#include "checker/prover/proof.hpp"

namespace schedcheck::prover {

/// One plugin in one profile. The first inquiry is the one with no change.
struct Case {
  std::string name;
  Subject subject;
  std::vector<Inquiry> inquiries = {};
};

/// One finding of each kind. A lost preemption says nothing new beside a lost wake-up.
void addFindings(const Case& one, std::vector<Finding>& all);

Proof conclude(const Case& one);

}  // namespace schedcheck::prover
