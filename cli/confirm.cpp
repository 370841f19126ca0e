#include "cli/confirm.hpp"

#include <array>
#include <memory>

#include "cli/report/report.hpp"
#include "conformance/live/live_target.hpp"
#include "conformance/process/interrupt.hpp"
#include "model/scenario/node_arrival.hpp"

namespace schedcheck {

Confirmer confirmerFrom(const Arguments& arguments) {
  using namespace conformance;
  if (!arguments.confirm) return [](Report& /*report*/) {};
  return [spec = kubeScheduler(arguments.kubeBin, arguments.featureGates),
          binaries = locateBinaries(arguments.kubeBin, arguments.etcd)](Report& report) {
    const InterruptScope scope;
    // The default admission plugins taint a new node as not ready, so a finding that needs a node
    // to be ready from the start runs without them. Each of the two clusters starts on first use.
    std::array<std::unique_ptr<Target>, 2> targets;
    try {
      for (Finding& finding : findingsAndNotes(report)) {
        if (!finding.confirmable) continue;
        TargetSpec wanted = spec;
        wanted.hasAdmission = countReadyArrivals(finding.scenario) == 0;
        std::unique_ptr<Target>& target = targets.at(wanted.hasAdmission ? 1 : 0);
        if (!target) target = liveTarget(wanted, binaries);
        confirm(*target, finding);
        if (!wanted.hasAdmission)
          finding.confirmation += ", if its API server does not taint new nodes";
      }
    } catch (const InputError& error) {
      report.limit({{Limitation::Kind::ConfirmationFailed, "", {error.what()}}});
    } catch (const Interrupted&) {
      report.limit({{Limitation::Kind::ConfirmationFailed, "", {"it was interrupted"}}});
    }
  };
}

}  // namespace schedcheck
