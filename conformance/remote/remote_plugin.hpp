// Implements the reference's plugin interface by requests to a real plugin in another process.
//
// The search visits states in any order, so each request has to stand alone. It names a state of
// the plugin, or else lists all that a new instance can have seen, and it leaves that state as it
// is.
#pragma once

#include "conformance/remote/client.hpp"

namespace schedcheck::conformance {

/// Returns the origin of a remote plugin's document, through which the reference loads the plugin.
std::shared_ptr<const Remote> originOf(std::shared_ptr<PluginClient> client, std::string plugin);

}  // namespace schedcheck::conformance
