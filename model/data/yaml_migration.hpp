// Release 0.1.0 took some YAML that kubectl refuses. A Scenario, a World, a Plugin, a Target or a
// list of known failures that was stored in such YAML still has to open.
#pragma once

#include <string>

namespace schedcheck {

/// The text with each such place rewritten to what 0.1.0 took it to mean. Every line keeps its
/// number. It stops at the first error of any other kind, and leaves that to the reader.
std::string migratedYaml(std::string text);

}  // namespace schedcheck
