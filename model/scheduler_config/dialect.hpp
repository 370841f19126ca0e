// A dialect is one API version of the configuration, as one release of kube-scheduler reads it. It
// determines which fields and plugins exist, according to releases.yaml and fields.json.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/data/document.hpp"

namespace schedcheck::scheduler_config {

constexpr const char* rootKind = "KubeSchedulerConfiguration";
constexpr const char* apiGroup = "kubescheduler.config.k8s.io/";

/// Returns the contents of releases.yaml.
const Document& releaseTable();

/// Returns the minor releases that releases.yaml describes, oldest first.
std::vector<int> knownMinors();

struct Dialect {
  int minor = 0;
  /// The API version without its group, such as "v1beta3".
  std::string version;

  /// Returns the dialects of a release, newest first.
  static std::vector<Dialect> allOf(int minor);
  /// Returns the dialect that an `apiVersion` names. Fails if the release does not read that
  /// version.
  static Dialect named(int minor, const Document& apiVersion);

  /// v1beta2 decodes multiPoint and then ignores it. Its default plugins are listed at each
  /// extension point instead.
  bool hasMultiPoint() const { return version != "v1beta2"; }

  /// Returns whether a condition of releases.yaml holds for this dialect. An absent condition does
  /// not hold.
  bool meets(const Document& condition) const;
  /// Given a mapping from keys to conditions, returns the keys whose conditions hold.
  std::vector<std::string> keysMet(const Document& conditions) const;

  bool hasStruct(const std::string& name) const;
  /// Returns the type of each field of a struct, in the notation of fields.json.
  std::map<std::string, std::string> fieldsOf(const std::string& name) const;
};

}  // namespace schedcheck::scheduler_config
