// The namespaces that every cluster has, and that an API server refuses to delete. Upstream's
// NamespaceLifecycle admission plugin calls them immortal.
#pragma once

#include <algorithm>
#include <array>

#include "support/symbol.hpp"

namespace schedcheck {

constexpr std::array immortalNamespaces{"default", "kube-system", "kube-public"};

inline bool isImmortalNamespace(Symbol name) {
  return std::ranges::count(immortalNamespaces, name.text()) > 0;
}

}  // namespace schedcheck
