// What the commands that read a cluster share: their limits, their choice of a release, and reading
// and redacting the files.
#pragma once

#include <functional>

#include "checker/findings/verdict.hpp"
#include "checker/search/limits.hpp"
#include "cli/field_places.hpp"
#include "cli/inputs.hpp"
#include "model/scenario/world.hpp"

namespace schedcheck {

search::Limits limitsFrom(const Arguments& arguments);

/// Fails unless kube-scheduler would start with the inputs' configuration in each of the releases.
void requireAcceptedConfig(std::span<const Document> inputs, const std::vector<Document>& plugins,
                           std::span<const Release> releases);

/// Reads the files as one world. `releasesFor` gets the versions that its nodes report, and returns
/// the releases of the run. `declare` is called with the documents that were not converted while
/// they were read, such as custom resources. It may add to the vector that `plugins` refers to.
World readWorld(
    const std::vector<std::string>& paths, const Console& console,
    const std::vector<Document>& plugins,
    const std::function<std::vector<Release>(const std::set<std::string>&)>& releasesFor,
    const std::function<void(const std::vector<Document>&)>& declare = {},
    FieldPlaces* places = nullptr);

/// The releases of a command that reads a cluster. Without a flag, they depend on its nodes.
class ReleaseChoice {
 public:
  /// A flag's mistake is reported at once, and not after a large input has been read.
  ReleaseChoice(Arguments& arguments, const Console& console);

  /// A kubelet is never newer than its control plane, so the newest node is nearest to it.
  const std::vector<Release>& forNodes(const std::set<std::string>& versions);
  const std::vector<Release>& releases();

 private:
  Arguments& arguments_;
  const Console& console_;
  std::vector<Release> releases_;
};

/// Drops from the world each field that neither its own plugins nor the given ones can read.
void redact(World& world, const std::vector<Document>& plugins, std::span<const Release> releases);

/// Records why the run has its release, and a limitation if the nodes run one that is not modelled.
void noteChoiceOfRelease(const Arguments& arguments, Report& report);

}  // namespace schedcheck
