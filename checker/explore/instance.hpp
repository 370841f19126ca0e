// A world instantiated for one release: the scheduler with its monitor, and its environment.
// Searches and random walks start from this.
#pragma once

#include <optional>

#include "checker/explore/environment.hpp"
#include "checker/trace/trace.hpp"
#include "reference/plugins/plugin_file.hpp"

namespace schedcheck {

/// The world's changes must have been listed or derived.
class ModelInstance {
  /// The setup, unless the caller owns it. It is declared first because the testbed refers to it.
  std::optional<SchedulerSetup> ownSetup_;

 public:
  /// The setup must outlive the instance.
  ModelInstance(const World& world, const SchedulerSetup& setup)
      : testbed(setup), environment(world, setup, testbed.revisions) {}

  /// Configures a scheduler as the world says, and adds the `plugins` of the command line.
  ModelInstance(const World& world, const Release& release,
                const std::vector<Document>& plugins = {})
      : ownSetup_(std::in_place, release, world.config, combinePlugins(plugins, world.plugins)),
        testbed(*ownSetup_),
        environment(world, *ownSetup_, testbed.revisions) {}

  Testbed testbed;
  Environment environment;
};

}  // namespace schedcheck
