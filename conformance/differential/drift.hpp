// The command `drift`: differential testing of plugin files against the real plugins of the same
// names. Both get the same random cases, each of which is a cluster, a pending pod and a change.
// Their statuses, registrations and hints must agree.
#pragma once

#include "checker/findings/defect_bisection.hpp"
#include "checker/findings/verdict.hpp"
#include "conformance/remote/plugins.hpp"

namespace schedcheck::conformance {

struct DriftOptions {
  Release release = Release::named(defaultRelease());
  /// Plugin files to compare in place of the in-tree files of the same names.
  std::vector<Document> files;
  std::size_t cases = 0;
  std::uint64_t seed = 1;
  std::function<void(std::size_t done)> onProgress = {};
};

/// The result of the comparison for one plugin.
struct Drift {
  std::string plugin;
  Outcome outcome = Outcome::Pass;
  /// The first difference, and a shrunk cluster that shows it.
  std::string reason = {};
  std::optional<Scenario> scenario = {};
  /// The number of cases in which both agreed. The other three count those of them that had a
  /// rejection, a hint that returned Queue, and a hint that returned QueueSkip.
  std::size_t cases = 0;
  std::size_t rejections = 0;
  std::size_t queues = 0;
  std::size_t skips = 0;
};

struct DriftReport {
  std::string release;
  std::uint64_t seed = 0;
  std::vector<Drift> results;
  double seconds = 0;

  Verdict verdict() const;
};

DriftReport drift(const RemotePlugins& remote, const DriftOptions& options);

}  // namespace schedcheck::conformance
