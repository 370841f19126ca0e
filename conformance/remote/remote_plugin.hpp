// A real plugin behind the reference's plugin interface. Its state is taken to be a function of
// what it can have seen: the snapshot, the listers, the events that have reached its own handlers,
// and the pods that have been through its Reserve and Permit. Each question names all of those.
#pragma once

#include "conformance/remote/client.hpp"

namespace schedcheck::conformance {

std::shared_ptr<const Remote> originOf(std::shared_ptr<PluginClient> host, std::string plugin);

}  // namespace schedcheck::conformance
