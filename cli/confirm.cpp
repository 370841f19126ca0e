#include "cli/confirm.hpp"

#include <array>
#include <memory>

#include "cli/report/report.hpp"
#include "conformance/live/live_target.hpp"
#include "conformance/process/interrupt.hpp"
#include "model/scenario/node_arrival.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

namespace {

conformance::TargetSpec schedulerFor(const Arguments& arguments,
                                     const conformance::RemotePlugins* remote) {
  if (remote == nullptr)
    return conformance::kubeScheduler(arguments.kubeBin, arguments.featureGates);
  if (remote->schedulerCommand().empty())
    throw InputError(
        "--confirm needs a scheduler that has the adapter's plugins; in Go, add the option "
        "confirm.OnRealScheduler()");
  conformance::TargetSpec spec = conformance::schedulerWithPlugins(
      remote->schedulerCommand(), remote->release(), arguments.featureGates);
  spec.objects = remote->crds();
  return spec;
}

/// The real scheduler has the plugins built in, so its configuration has to enable them instead.
Finding withPluginsEnabled(Finding finding) {
  Scenario& scenario = finding.scenario;
  if (scenario.plugins.empty()) return finding;
  scenario.config =
      configEnabling(SchedulerSetup(finding.tracedOn.value_or(Release::named(defaultRelease())),
                                    scenario.config, scenario.plugins));
  scenario.plugins.clear();
  return finding;
}

}  // namespace

Confirmer confirmerFrom(const Arguments& arguments, const conformance::RemotePlugins* remote) {
  using namespace conformance;
  if (!arguments.confirm) return [](Report& /*report*/) {};
  return [spec = schedulerFor(arguments, remote),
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
        Finding real = withPluginsEnabled(finding);
        confirm(*target, real);
        std::tie(finding.confirmed, finding.confirmation) =
            std::pair(real.confirmed, real.confirmation);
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
