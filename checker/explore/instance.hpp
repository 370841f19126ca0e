// A world, ready to be run under one release.
#pragma once

#include "checker/explore/environment.hpp"
#include "checker/trace/trace.hpp"
#include "reference/plugins/plugin_file.hpp"

namespace schedcheck {

struct ModelInstance {
  /// The world's changes must be known. `plugins` are those of the command line.
  ModelInstance(const World& world, const Release& release,
                const std::vector<Document>& plugins = {})
      : setup(release, world.config, combinePlugins(plugins, world.plugins)),
        testbed(setup),
        environment(world, setup, testbed.revisions) {}

  SchedulerSetup setup;
  Testbed testbed;
  Environment environment;
};

}  // namespace schedcheck
