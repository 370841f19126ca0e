#include "reference/plugins/overlay.hpp"

#include <algorithm>

#include "model/framework/status.hpp"

namespace schedcheck {
namespace {

bool isFor(const Document& releases, const Release& release) {
  const std::string& text = releases.text();
  return withLocation(releases.place, [&] { return release.isAmong(text); });
}

void collectNames(const Document& list, std::vector<std::string>& names) {
  for (const Document& entry : list.list()) {
    if (entry.has("name")) names.push_back(entry["name"].text());
  }
}

/// Fails if the overlay names a registration or a rule that the file lacks. Such an overlay would
/// silently do nothing.
void checkNames(const Document& file, const Document& overlay) {
  std::vector<std::string> events;
  collectNames(file["events"], events);
  for (const char* section : {"events", "resources"}) {
    for (const Document& event : overlay[section].map()) {
      if (std::ranges::count(events, event.key) == 0)
        throw InputError(event.keyPlace(), unknownNameMessage("registration", event.key, events));
    }
  }
  std::vector<std::string> rules;
  for (const char* point : pointNames) collectNames(file[point], rules);
  for (const Document& hook : file["effects"].map()) collectNames(hook, rules);
  for (const Document& cache : overlay["sources"].map()) {
    if (!file["copies"].has(cache.key))
      throw InputError(cache.keyPlace(), "there is no such cache");
  }
  for (const Document& rule : overlay["without"].list()) {
    if (std::ranges::count(rules, rule.text()) == 0)
      rule.fail(unknownNameMessage("rule", rule.text(), rules));
  }
}

}  // namespace

std::vector<const Document*> overlaysOf(const Document& file, const Release& release) {
  std::vector<const Document*> overlays;
  for (const Document& overlay : file["history"].list()) {
    overlay.allowKeys(
        {"releases", "functions", "events", "resources", "sources", "without", "unhinted"});
    checkNames(file, overlay);
    if (isFor(overlay.required("releases"), release)) overlays.push_back(&overlay);
  }
  for (const Document& overlay : file["defects"].map()) {
    overlay.allowKeys({"functions", "events", "resources", "sources", "without", "unhinted"});
    if (std::ranges::count(defects(), overlay.key, &Defect::id) == 0) {
      throw InputError(overlay.keyPlace(), "unknown defect " + quote(overlay.key));
    }
    checkNames(file, overlay);
    if (release.hasDefect(overlay.key)) overlays.push_back(&overlay);
  }
  return overlays;
}

Overlay::Overlay(const std::vector<const Document*>& overlays) {
  for (const Document* overlay : overlays) {
    for (const Document& event : (*overlay)["events"].map()) actions[event.key] = &event;
    for (const Document& event : (*overlay)["resources"].map()) resources[event.key] = &event;
    for (const Document& rule : (*overlay)["without"].list()) droppedRules.insert(rule.text());
    for (const Document& cache : (*overlay)["sources"].map()) sources[cache.key] = &cache;
    if (overlay->has("unhinted")) unhinted = (*overlay)["unhinted"].boolean();
  }
}

}  // namespace schedcheck
