#include "model/scheduler_config/dialect.hpp"

#include <sstream>

#include "support/algorithm.hpp"

namespace schedcheck::scheduler_config {
namespace {

const Document& generatedStructs() {
  static const Document schema = embeddedDocument("model/scheduler_config/fields.json");
  return schema["structs"];
}

bool isPresent(const std::string& name, const Dialect& dialect) {
  const Document& condition = releaseTable()["conditions"][name];
  return condition.isNull() || dialect.meets(condition);
}

}  // namespace

const Document& releaseTable() {
  static const Document table = embeddedDocument("model/scheduler_config/releases.yaml");
  return table;
}

std::vector<int> knownMinors() {
  return mapToVector(releaseTable()["releases"].list(),
                     [](const Document& minor) { return std::stoi(minor.text()); });
}

std::vector<Dialect> Dialect::allOf(int minor) {
  return mapToVector(Dialect{minor, ""}.keysMet(releaseTable()["versions"]),
                     [&](const std::string& name) { return Dialect{minor, name}; });
}

Dialect Dialect::named(int minor, const Document& apiVersion) {
  std::vector<std::string> names;
  for (const Dialect& dialect : allOf(minor)) {
    if (names.emplace_back(apiGroup + dialect.version) == apiVersion.text()) return dialect;
  }
  apiVersion.fail("apiVersion " + quote(apiVersion.text()) + " is not " + join(names, " or "));
}

bool Dialect::meets(const Document& condition) const {
  if (condition.isNull()) return false;
  std::istringstream words(condition.text());
  for (std::string word; words >> word;) {
    const std::size_t dots = word.find("..");
    if (dots == std::string::npos) {
      if (word != version) return false;
    } else if ((dots > 0 && minor < std::stoi(word)) ||
               (!word.ends_with("..") && minor > std::stoi(word.substr(dots + 2)))) {
      return false;
    }
  }
  return true;
}

std::vector<std::string> Dialect::keysMet(const Document& conditions) const {
  std::vector<std::string> keys;
  for (const Document& condition : conditions.map()) {
    if (meets(condition)) keys.push_back(condition.key);
  }
  return keys;
}

bool Dialect::hasStruct(const std::string& name) const {
  return generatedStructs().has(name) && isPresent(name, *this);
}

std::map<std::string, std::string> Dialect::fieldsOf(const std::string& name) const {
  std::map<std::string, std::string> fields;
  for (const Document* structs : {&generatedStructs(), &releaseTable()["removedFields"]}) {
    for (const Document& field : (*structs)[name].map()) {
      if (isPresent(name + "." + field.key, *this)) fields[field.key] = field.text();
    }
  }
  return fields;
}

}  // namespace schedcheck::scheduler_config
