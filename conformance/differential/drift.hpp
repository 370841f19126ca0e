// `drift`: whether plugin files answer as the real plugins of the same names do. A case is a
// generated cluster, a pending pod in it, and a change.
#pragma once

#include "checker/findings/defect_bisection.hpp"
#include "checker/findings/verdict.hpp"
#include "conformance/remote/plugins.hpp"

namespace schedcheck::conformance {

struct DriftOptions {
  Release release = Release::named(defaultRelease);
  /// They take the place of in-tree files.
  std::vector<Document> files;
  std::size_t cases = 0;
  std::uint64_t seed = 1;
  std::function<void(std::size_t done)> onProgress = {};
};

struct Drift {
  std::string plugin;
  Outcome outcome = Outcome::Pass;
  /// The first difference, and a small cluster that shows it.
  std::string reason = {};
  std::optional<Scenario> scenario = {};
  /// In how many cases the two agreed, and in how many of them on a rejection, a Queue from a hint
  /// function, and a QueueSkip.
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

  Conclusion conclusion() const;
};

DriftReport drift(const RemotePlugins& remote, const DriftOptions& options);

}  // namespace schedcheck::conformance
