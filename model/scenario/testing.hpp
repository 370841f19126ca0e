// Helpers for tests that read manifests into a World.
#pragma once

#include <gmock/gmock.h>

#include "model/api/testing.hpp"
#include "model/scenario/world.hpp"

namespace schedcheck {

/// Reads the text as `check` reads a file named "f".
inline World readManifests(const std::string& text) {
  WorldReader reader;
  const auto rest = parseFile("f", text, std::bind_front(&WorldReader::take, &reader));
  return reader.finish(rest);
}

inline std::string refusalOfManifests(const std::string& text) {
  return refusalOf([&] { readManifests(text); });
}

/// Returns the manifest of a pod "p" with one container. The arguments are extra fields.
inline std::string podManifest(const std::string& spec, const std::string& container = "",
                               const std::string& metadata = "") {
  return "---\n{apiVersion: v1, kind: Pod, metadata: {name: p, labels: {app: web}, " + metadata +
         "},\n spec: {containers: [{name: a, image: i, " + container + "}],\n " + spec + "}}\n";
}

/// Returns the manifest of a workload "w" of the group apps. The last three arguments are extra
/// fields.
inline std::string appManifest(const std::string& kind, const std::string& spec,
                               const std::string& podSpec = "", const std::string& metadata = "") {
  return "---\n{apiVersion: apps/v1, kind: " + kind + ", metadata: {name: w, " + metadata +
         "}, spec: {selector: {matchLabels: {app: w}},\n template: {metadata: {labels: {app: w}}, "
         "spec: {containers: [{name: a, image: i}],\n " +
         podSpec + "}},\n " + spec + "}}\n";
}

/// Returns each entry of `world.unknown` as "OBJECT: WHAT", with a "!" in front if it affects pods.
inline std::vector<std::string> unknownInputOf(const World& world) {
  std::vector<std::string> lines;
  for (const auto& [object, what, affectsPods] : world.unknown)
    lines.push_back((affectsPods ? "!" : "") + object + ": " + what);
  return lines;
}

/// Expects the error for each input to contain the expected text, which is "accepted" for no error.
inline void expectRefusals(const std::vector<Example>& table) {
  for (const auto& [input, expected] : table)
    EXPECT_THAT(refusalOfManifests(input), testing::HasSubstr(expected)) << input;
}

}  // namespace schedcheck
