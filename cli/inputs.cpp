#include "cli/inputs.hpp"

#include "cli/output_folder.hpp"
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
      std::vector<std::string> passedOver;
      releases.push_back(Release::named(name).withGates(arguments.featureGates, &passedOver));
      for (const std::string& setting : passedOver) lacking[setting].push_back(name);
    }
    for (const auto& [setting, where] : lacking) {
      if (where.size() == names.size()) Release::named(where.back()).withGates(setting);
      console.err << "schedcheck: " << setting << " cannot be set in " << join(where) << "\n";
    }
  }
  for (Release& release : releases) {
    for (const std::string& id : arguments.defects) release = release.with(findDefect(id));
  }
  return releases;
}

std::map<std::string, std::string> flagsFor(const std::vector<Release>& releases,
                                            const Arguments& arguments) {
  std::map<std::string, std::string> all;
  for (const Release& release : releases) {
    // All but the last of these have been checked to be plain words.
    std::string& flags = all[release.name()];
    if (!arguments.releases.empty())
      flags += "--release " + release.name().substr(0, release.name().find(' ')) + " ";
    if (!arguments.baselineOf.empty()) flags += "--baseline-of " + arguments.baselineOf + " ";
    for (const std::string& id : arguments.defects) flags += "--defect " + id + " ";
    if (!release.gates().empty()) flags += "--feature-gates " + join(release.gates(), ",") + " ";
    if (!arguments.adapter.empty())
      flags += "--adapter " + printable(shellWord(arguments.adapter)) + " ";
  }
  return all;
}

Release oneRelease(const std::string& command, const Arguments& arguments, const Console& console) {
  const std::vector<Release> releases = releasesFrom(arguments, console);
  if (releases.size() > 1) throw InputError(command + " takes one release");
  return releases.front();
}

std::vector<Document> readAll(const std::vector<std::string>& paths, const Console& console,
                              const StreamingConsumer& taker,
                              const std::set<std::string>& ignored) {
  Inputs inputs = readPaths(paths, taker, ignored);
  if (!inputs.skipped.empty()) {
    console.err << "schedcheck: passed over, since they hold no manifest: "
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
  if (arguments.releases.empty() && arguments.defects.empty() && arguments.baselineOf.empty() &&
      !remote.release().empty())
    arguments.releases = {remote.release()};
  if (arguments.files.empty()) arguments.files = remote.files();
  return remote;
}

void prepareOutputs(const Arguments& arguments, const Console& console) {
  if (!arguments.out.empty()) {
    prepareDirectory(arguments.out);
    if (const std::vector<std::string> others = findingsIn(arguments.out); !others.empty()) {
      console.err << "schedcheck: left in " << printable(arguments.out)
                  << ", and not of this run: " << printable(joinTruncated(others)) << "\n";
    }
  }
  std::vector<std::string> taken = arguments.files;
  taken.insert(taken.end(), arguments.plugins.begin(), arguments.plugins.end());
  taken.insert(taken.end(), arguments.worlds.begin(), arguments.worlds.end());
  taken.insert(taken.end(), {arguments.config, arguments.target});
  for (const std::string* output : {&arguments.writeKnown, &arguments.junit, &arguments.html}) {
    // Only --write-known may take the place of the list that is read.
    if (output == &arguments.junit) taken.push_back(arguments.known);
    const std::string& file = *output;
    if (file.empty()) continue;
    if (file == "-") throw InputError("-: cannot write: standard output has the report");
    prepareFile(file);
    const auto isSame = [&](const std::string& other) {
      std::error_code ignored;
      return !std::filesystem::is_other(file, ignored) &&
             (file == other || std::filesystem::equivalent(file, other, ignored));
    };
    if (std::ranges::any_of(taken, isSame))
      throw InputError(file + ": cannot write: it is also an input, or another output");
    taken.push_back(file);
  }
}

void nameFiles(const std::vector<Scenario*>& scenarios, const Arguments& arguments) {
  if (arguments.out.empty()) return;
  std::vector<std::string> names;
  for (Scenario* scenario : scenarios) {
    scenario->name = freeName(arguments.out, scenario->name, ".json", names);
    names.push_back(scenario->name);
  }
}

void save(const Scenario& scenario, const Arguments& arguments) {
  if (arguments.out.empty()) return;
  addToFolder(arguments.out, scenario.name, ".json", indentedJson(toValue(scenario)) + "\n");
}

ProgressLine::~ProgressLine() {
  if (console_.interactive) console_.err << "\r\x1b[K" << std::flush;
}

void ProgressLine::show(const std::string& text) {
  const auto now = search::Limits::Clock::now();
  if (!console_.interactive || now < next_) return;
  next_ = now + std::chrono::milliseconds(100);
  console_.err << "\r\x1b[K" << printable(text) << std::flush;
}

}  // namespace schedcheck
