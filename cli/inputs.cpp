#include "cli/inputs.hpp"

#include <map>
#include <ostream>

#include "cli/report/text_format.hpp"
#include "model/api/kind.hpp"
#include "model/data/input_paths.hpp"

namespace schedcheck {

std::optional<Release> baselineFrom(const Arguments& arguments) {
  if (!arguments.releases.empty() || (arguments.baselineOf.empty() && arguments.defects.empty()))
    return std::nullopt;
  const std::string& id =
      arguments.baselineOf.empty() ? arguments.defects.front() : arguments.baselineOf;
  return Release::baselineOf(findDefect(id)).withGates(arguments.featureGates);
}

std::vector<Release> releasesFrom(const Arguments& arguments, const Console& console) {
  std::vector<Release> releases;
  if (const auto baseline = baselineFrom(arguments)) {
    releases.push_back(*baseline);
  } else {
    const auto names =
        expandReleases(arguments.releases.empty() ? defaultRelease : join(arguments.releases));
    std::map<std::string, std::vector<std::string>> lacking;
    for (const std::string& name : names) {
      std::vector<std::string> unavailable;
      releases.push_back(Release::named(name).withGates(arguments.featureGates, &unavailable));
      for (const std::string& setting : unavailable) lacking[setting].push_back(name);
    }
    for (const auto& [setting, where] : lacking) {
      // If no release has the gate, setting it strictly throws an error that says why.
      if (where.size() == names.size()) Release::named(where.back()).withGates(setting);
      console.err << "schedcheck: " << setting << " cannot be set in " << join(where) << "\n";
    }
  }
  for (Release& release : releases) {
    for (const std::string& id : arguments.defects) release = release.with(findDefect(id));
  }
  return releases;
}

Release oneRelease(const std::string& command, const Arguments& arguments, const Console& console) {
  const std::vector<Release> releases = releasesFrom(arguments, console);
  if (releases.size() > 1) throw InputError(command + " takes one release");
  return releases.front();
}

std::vector<Document> readAll(const std::vector<std::string>& paths, const Console& console,
                              const StreamingConsumer& consumer,
                              const std::set<std::string>& ignored) {
  Inputs inputs = readPaths(paths, consumer, ignored);
  if (!inputs.skipped.empty()) {
    console.err << "schedcheck: skipped these files, which hold no manifest: "
                << printable(joinTruncated(inputs.skipped)) << "\n";
  }
  return std::move(inputs.documents);
}

std::vector<Document> readPlugins(const Arguments& arguments) {
  std::vector<Document> plugins = readPaths(arguments.plugins).documents;
  for (const Document& plugin : plugins) {
    requireOwnKind(plugin, "Plugin");
    declareKinds(plugin);
  }
  return plugins;
}

std::optional<conformance::RemotePlugins> connect(Arguments& arguments) {
  if (arguments.adapter.empty()) return std::nullopt;
  conformance::RemotePlugins remote(arguments.adapter, arguments.timeoutSeconds);
  if (!arguments.selectsRelease() && !remote.release().empty())
    arguments.releases = {remote.release()};
  if (arguments.files.empty()) arguments.files = remote.files();
  return remote;
}

}  // namespace schedcheck
