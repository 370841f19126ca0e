// Helpers for tests that give their input as YAML.
#pragma once

#include <string>

#include "model/api/object.hpp"
#include "model/data/json.hpp"
#include "support/testing.hpp"

namespace schedcheck {

/// One row of a table-driven test.
struct Example {
  std::string input;
  std::string expected;
};

/// Parses a single document. Error messages call its file "f".
inline Document yaml(const std::string& text) {
  return parseDocuments("f", text).at(0);
}

inline Object objectOf(const std::string& text) {
  const Document manifest = yaml(text);
  return parseObject(manifest, kindOf(manifest).value());
}

/// Returns a pod named "p". In error messages, its spec starts at line 2, column 7.
inline Object podWith(const std::string& spec, const std::string& status = "null") {
  return objectOf("kind: Pod\nspec: " + spec + "\nmetadata: {name: p, labels: {app: web}}\n" +
                  "status: " + status);
}

}  // namespace schedcheck
