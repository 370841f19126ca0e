#include "conformance/cases/feasible_nodes.hpp"

#include "support/algorithm.hpp"

namespace schedcheck::conformance {

std::vector<Symbol> feasibleNodes(Testbed& testbed, const std::vector<Object>& objects,
                                  const ObjectKey& pod) {
  RevisionStore& revisions = testbed.revisions;
  std::vector<RevisionId> ids;
  for (const Object& one : objects) {
    if (!one.isPending() || one.name == pod) ids.push_back(revisions.introduce(one));
  }
  const ScenarioRunner runner(testbed, revisions.setOf(ids), {});
  std::vector<Symbol> nodes;
  for (const Branch& branch : runner.branches()) {
    const Symbol node = revisions[revisions.lookUp(branch.state.api, pod)].node;
    if (!node.empty()) appendUnique(nodes, node);
  }
  return nodes;
}

}  // namespace schedcheck::conformance
