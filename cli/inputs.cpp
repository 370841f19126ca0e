#include "cli/inputs.hpp"

#include <algorithm>
#include <map>
#include <ostream>
#include <regex>

#include "cli/report/text_format.hpp"
#include "model/api/kind.hpp"
#include "model/data/input_paths.hpp"
#include "support/algorithm.hpp"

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
        expandReleases(arguments.releases.empty() ? defaultRelease() : join(arguments.releases));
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

void selectReleaseOf(const std::set<std::string>& versions, const std::string& source,
                     Arguments& arguments) {
  std::optional<Version> newest;
  for (const std::string& text : versions) newest = std::max(newest, Version::parse(text));
  if (arguments.selectsRelease()) return;
  static const std::regex otherMajor(R"(v?[02-9]\.[1-9]?\d\.\d.{0,200})");
  for (const std::string& text : versions) {
    if (std::regex_match(text, otherMajor) && !text.starts_with("v0.0.0"))
      arguments.unmodelledVersion = text;
  }
  if (!newest) return;
  const ReleaseRow& row = newest->nearestRow();
  arguments.releases = {row.name()};
  arguments.releaseReason = source + " " + newest->text();
  if (row.version() != newest->text())
    arguments.releaseReason += ", and the nearest modelled release is " + row.version();
  if (row.minor != newest->minor) arguments.unmodelledVersion = newest->text();
}

std::set<std::string> kubeletVersionsIn(const Document& document) {
  std::set<std::string> versions;
  if (document.key == "kubeletVersion" && document.shape == Document::Shape::Scalar)
    versions.insert(document.scalar);
  for (const Document& child : document.children) versions.merge(kubeletVersionsIn(child));
  return versions;
}

void selectReleasesOfScenarios(const std::vector<Document>& scenarios, Arguments& arguments) {
  if (arguments.selectsRelease()) return;
  std::vector<std::string> names;
  std::string reason;
  for (const Document& scenario : scenarios) {
    Arguments own;
    if (scenario.shape == Document::Shape::Map && scenario.has("release")) {
      try {
        own.releases = {Release::named(scenario["release"].text()).name()};
      } catch (const InputError& error) {
        scenario["release"].fail(error.what());
      }
      own.releaseReason = "the scenario names it";
    }
    selectReleaseOf(kubeletVersionsIn(scenario), "the newest node reports", own);
    if (!own.unmodelledVersion.empty()) {
      scenario.fail("its nodes run Kubernetes " + own.unmodelledVersion +
                    ", which is not modelled; name a release with --release");
    }
    appendUnique(names, own.releases.empty() ? defaultRelease() : own.releases[0]);
    if (reason.empty()) reason = own.releaseReason;
  }
  if (reason.empty()) return;
  arguments.releases = names;
  arguments.releaseReason = names.size() == 1 ? reason : "the scenarios are about these releases";
}

std::string releaseReasonOf(const Arguments& arguments) {
  if (arguments.selectsRelease()) return arguments.releaseReason;
  return "nothing names a release, and the newest is " + releaseRows().back().version();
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
  if (!arguments.selectsRelease() && !remote.release().empty()) {
    // An adapter may name a minor release, or any patch of it.
    const bool hasPatch =
        std::ranges::count(remote.release(), '.') > 1 && !remote.release().ends_with("ideal");
    if (hasPatch) selectReleaseOf({remote.release()}, "the adapter reports", arguments);
    if (!arguments.selectsRelease() || !arguments.unmodelledVersion.empty()) {
      arguments.releases = {remote.release()};
      arguments.releaseReason = "the adapter reports it";
    }
  }
  if (arguments.files.empty()) arguments.files = remote.files();
  return remote;
}

}  // namespace schedcheck
