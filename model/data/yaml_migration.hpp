// Backward compatibility for stored files. schedcheck 0.1.0 accepted some YAML that kubectl
// rejects, and a Scenario, World, Plugin, Target or list of known failures that uses such YAML must
// still open.
#pragma once

#include <string>

namespace schedcheck {

/// Rewrites each such construct to what 0.1.0 took it to mean, without changing line numbers. It
/// stops at the first syntax error of any other kind, and leaves that for the parser to report.
std::string migratedYaml(std::string text);

}  // namespace schedcheck
