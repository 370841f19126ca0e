// Makes a node suit a pod, by trying labels on it and asking the plugins.
#pragma once

#include <span>

#include "checker/survey.hpp"

namespace schedcheck {

struct Tailor {
  const Setup& setup;
  const Object& pod;
  /// What the node would join.
  std::span<const Object> objects;
  const search::Limits& limits;

  /// How many Filter plugins accept the pod on the node, were it added.
  std::ptrdiff_t approval(const Object& node) const;
  /// The node with the labels that most plugins accept, changed no more than that takes.
  Object bestLabelled(const Object& bare, const Vocabulary& vocabulary) const;
};

}  // namespace schedcheck
