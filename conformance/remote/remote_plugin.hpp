// Implements the reference's plugin interface by requests to a real plugin in another process.
//
// The search visits states in any order, so each request has to stand alone. The plugin's state is
// assumed to be a function of what it can have seen: the snapshot, the listers, the objects that
// its event handlers have received, and the pods that have passed its Reserve and Permit. Each
// request lists all of these.
#pragma once

#include "conformance/remote/client.hpp"

namespace schedcheck::conformance {

/// Returns the origin of a remote plugin's document, through which the reference loads the plugin.
std::shared_ptr<const Remote> originOf(std::shared_ptr<PluginClient> client, std::string plugin);

}  // namespace schedcheck::conformance
