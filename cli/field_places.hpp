// Remembers where the input's pods and workloads have their scheduling constraints, so that a
// finding can point at a line. A large dump is not in memory by the time that there are findings.
#pragma once

#include <map>
#include <string>

#include "checker/findings/finding.hpp"

namespace schedcheck {

class FieldPlaces {
 public:
  void note(const Document& manifest, const std::string& impliedKind);
  /// Returns the place of the field, or else of its owner, and then the same for the other
  /// workloads. What the input's files do not have is left out.
  std::vector<Assessment::Location> of(const Assessment& assessment,
                                       const std::set<std::string>& workloads) const;

 private:
  std::optional<Assessment::Location> find(const std::string& owner, const Path& field) const;

  /// By the name of the object, and then by the last key of the field. The empty key is the object.
  std::map<std::string, std::map<std::string, std::string>> places_;
};

/// Returns where the invariant of the finding is written, unless that is in Go.
std::vector<Assessment::Location> placeOfInvariant(const Finding& finding);

}  // namespace schedcheck
