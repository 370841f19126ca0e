#include "reference/overlay.hpp"

#include <algorithm>

namespace schedcheck {
namespace {

bool isFor(const Document& releases, const Release& release) {
  const std::string& text = releases.text();
  try {
    return release.isAmong(text);
  } catch (const InputError& error) {
    releases.fail(error.what());
  }
}

}  // namespace

std::vector<const Document*> overlaysOf(const Document& file, const Release& release) {
  std::vector<const Document*> overlays;
  for (const Document& overlay : file["history"].list()) {
    overlay.allowKeys({"releases", "functions", "events", "without", "unhinted"});
    if (isFor(overlay.required("releases"), release)) overlays.push_back(&overlay);
  }
  for (const Document& overlay : file["defects"].map()) {
    overlay.allowKeys({"functions", "events", "without", "unhinted"});
    if (std::ranges::count(defects(), overlay.key, &Defect::id) == 0) {
      throw InputError(overlay.keyPlace(), "unknown defect " + quote(overlay.key));
    }
    if (release.hasDefect(overlay.key)) overlays.push_back(&overlay);
  }
  return overlays;
}

Overlay::Overlay(const std::vector<const Document*>& overlays) {
  for (const Document* overlay : overlays) {
    for (const Document& event : (*overlay)["events"].map()) actions[event.key] = &event;
    for (const Document& rule : (*overlay)["without"].list()) droppedRules.insert(rule.text());
    if (overlay->has("unhinted")) unhinted = (*overlay)["unhinted"].boolean();
  }
}

}  // namespace schedcheck
