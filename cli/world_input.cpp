#include "cli/world_input.hpp"

#include "cli/redaction/redactor.hpp"
#include "model/scheduler_config/acceptance.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "reference/releases/api_server.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {

search::Limits limitsFrom(const Arguments& arguments) {
  const std::chrono::duration<double> seconds(arguments.timeLimitSeconds);
  return search::Limits::ofCommand(
      std::chrono::duration_cast<search::Limits::Clock::duration>(seconds),
      arguments.memoryLimitBytes);
}

void requireAcceptedConfig(std::span<const Document> inputs, const std::vector<Document>& plugins,
                           std::span<const Release> releases) {
  scheduler_config::requireAllAccepted(inputs, plugins, mapToVector(releases, &Release::minor));
}

World readWorld(
    const std::vector<std::string>& paths, const Console& console,
    const std::vector<Document>& plugins,
    const std::function<std::vector<Release>(const std::set<std::string>&)>& releasesFor,
    const std::function<void(const std::vector<Document>&)>& declare, FieldPlaces* places) {
  WorldReader reader;
  const auto take = [&](const Document& document, const std::string& impliedKind) {
    const bool isTaken = reader.take(document, impliedKind);
    if (isTaken && places != nullptr) places->note(document, impliedKind);
    return isTaken;
  };
  const std::vector<Document> rest =
      readAll(paths, console, take, {"KnownFailures", "Scenario", "Target"});
  if (declare) declare(rest);
  std::set<std::string> versions = reader.kubeletVersions();
  for (const Document& document : rest) versions.merge(kubeletVersionsIn(document));
  const std::vector<Release> releases = releasesFor(versions);
  requireAcceptedConfig(rest, plugins, releases);
  return reader.finish(rest, completesPodLevel(releases.back()));
}

ReleaseChoice::ReleaseChoice(Arguments& arguments, const Console& console)
    : arguments_(arguments), console_(console) {
  if (arguments.selectsRelease()) releases();
}

const std::vector<Release>& ReleaseChoice::forNodes(const std::set<std::string>& versions) {
  selectReleaseOf(versions, "the newest node reports", arguments_);
  return releases();
}

const std::vector<Release>& ReleaseChoice::releases() {
  if (releases_.empty()) releases_ = releasesFrom(arguments_, console_);
  return releases_;
}

void noteChoiceOfRelease(const Arguments& arguments, Report& report) {
  report.releaseReason = releaseReasonOf(arguments);
  if (arguments.unmodelledVersion.empty()) return;
  report.limit({{Limitation::Kind::ReleaseNotModelled, arguments.unmodelledVersion}});
  report.verdict = report.computeVerdict();
}

void redact(World& world, const std::vector<Document>& plugins, std::span<const Release> releases) {
  redaction::Redactor(world, combinePlugins(plugins, world.plugins), releases).redact(world);
}

}  // namespace schedcheck
