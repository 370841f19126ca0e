// Helpers for tests: parsing a case from text, looking up a case of the corpus, and finding the
// real Kubernetes binaries.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "checker/testing.hpp"
#include "conformance/cases/corpus.hpp"

namespace schedcheck::conformance {

inline Scenario caseOf(const std::string& body) {
  return parseCase(yaml("apiVersion: schedcheck/v1\nkind: Scenario\nname: test\n" + body));
}

inline const std::vector<Scenario>& corpus() {
  static const std::vector<Scenario> cases = builtInCases();
  return cases;
}

inline const Scenario& caseNamed(const std::string& name) {
  return corpus().at(static_cast<std::size_t>(std::ranges::find(corpus(), name, &Scenario::name) -
                                              corpus().begin()));
}

/// Returns the folder that has the Kubernetes 1.37.3 binaries.
inline std::string kubeBin() {
  const char* folder = std::getenv("SCHEDCHECK_KUBE_BIN");
  if (folder == nullptr) throw std::runtime_error("set SCHEDCHECK_KUBE_BIN to $(./dev kube)");
  return folder;
}

}  // namespace schedcheck::conformance
