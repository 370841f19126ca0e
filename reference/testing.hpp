// Short ways to write objects and plugins in tests.
#pragma once

#include <string>
#include <vector>

#include "model/api/defaults.hpp"
#include "model/data/document.hpp"
#include "support/testing.hpp"

namespace schedcheck {

inline Document yaml(const std::string& text) {
  return parseDocuments("test.yaml", text).at(0);
}

/// `rest` continues the manifest in YAML's flow style, as in "spec: {priority: 1}".
inline Object makeObject(Kind kind, const std::string& metadata, const std::string& rest = "") {
  return asCreated(parseObject(yaml("{metadata: {name: " + metadata + "}, " + rest + "}"), kind));
}

inline Document pluginFile(const std::string& name, const std::string& body) {
  return yaml("apiVersion: schedcheck/v1\nkind: Plugin\nname: " + name + "\n" + body);
}

}  // namespace schedcheck
