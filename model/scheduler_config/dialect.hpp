// What one release of kube-scheduler knows, in one API version of its configuration.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/data/document.hpp"

namespace schedcheck::scheduler_config {

constexpr const char* rootKind = "KubeSchedulerConfiguration";
constexpr const char* apiGroup = "kubescheduler.config.k8s.io/";

/// The contents of releases.yaml.
const Document& releaseTable();

/// The minor releases that the table describes, oldest first.
std::vector<int> knownMinors();

struct Dialect {
  int minor = 0;
  /// Such as "v1beta3".
  std::string version;

  /// The dialects of a release, newest first.
  static std::vector<Dialect> allOf(int minor);
  /// The one that an `apiVersion` names. Fails if the release does not read that version.
  static Dialect named(int minor, const Document& apiVersion);

  /// v1beta2 decodes multiPoint and then ignores it. Its default plugins stand at each point.
  bool hasMultiPoint() const { return version != "v1beta2"; }

  /// Whether a condition of the table holds. One that is absent does not.
  bool meets(const Document& condition) const;
  /// The keys of a mapping of conditions whose conditions hold.
  std::vector<std::string> keysMet(const Document& conditions) const;

  bool hasStruct(const std::string& name) const;
  /// The type of each field of a struct, in the notation of fields.json.
  std::map<std::string, std::string> fieldsOf(const std::string& name) const;
};

}  // namespace schedcheck::scheduler_config
