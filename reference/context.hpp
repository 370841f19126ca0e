// What the parts of the reference work on while they take one step.
#pragma once

#include "reference/framework/framework.hpp"
#include "reference/state.hpp"

namespace schedcheck {

struct Context {
  const Framework& framework;
  const Catalog& catalog;
  State& state;
  Journal& journal;

  bool has(Switch toggle) const { return framework.setup().release.has(toggle); }
  bool has(Feature feature) const { return framework.setup().release.has(feature); }
  const Delivery& delivery() const { return framework.setup().delivery; }

  /// Calls a plugin, and enters the call in the journal.
  Status call(Point point, PluginId plugin, RevId pod, Symbol node = {},
              ViewId snapshot = ViewId::Empty) const {
    return note(point, plugin, pod, node,
                framework.ask(point, plugin, pod, node, snapshot, state.listers));
  }

  /// Enters the answer of a plugin that the reference runs itself.
  Status note(Point point, PluginId plugin, RevId pod, Symbol node, Status status) const {
    journal.calls.push_back(
        {point, plugin, status.code, false, catalog.slotOf(pod), node, status.rule});
    return status;
  }
};

}  // namespace schedcheck
