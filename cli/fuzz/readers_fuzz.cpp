// The libFuzzer target for the code that parses a user's input. The environment variable
// SCHEDCHECK_FUZZ selects what is fuzzed: `files`, `expressions` or `protocol`. Bad input has to
// end in an InputError, and any other exception is a bug.
#include <cstdlib>
#include <map>
#include <sstream>

#include "checker/replay/replay.hpp"
#include "checker/workloads/controllers.hpp"
#include "conformance/adapter/adapter_target.hpp"
#include "conformance/cases/corpus.hpp"
#include "conformance/reference/reference_target.hpp"
#include "model/data/json.hpp"
#include "model/scheduler_config/acceptance.hpp"
#include "properties/node_verdicts.hpp"
#include "reference/plugins/plugin_file.hpp"

namespace schedcheck {
namespace {

const Release& fuzzedRelease() {
  static const Release release = Release::named(defaultRelease());
  return release;
}

/// Runs every plugin for every pending pod on every node, so that the parsed fields are also used.
void runAllPlugins(const World& world, const SchedulerSetup& setup) {
  const Snapshot cluster = snapshotOf(world.objects);
  for (const Object& pod : world.objects) {
    if (!pod.isPending() || setup.profileOf(pod) == nullptr) continue;
    const NodeVerdicts results(*setup.profileOf(pod), pod, cluster);
    for (const Value& node : cluster.all(Kind::Node).items()) results.on(node);
  }
}

void fuzzFile(const std::string& text) {
  WorldReader reader;
  const std::vector<Document> rest =
      parseFile("input", text, std::bind_front(&WorldReader::take, &reader));
  scheduler_config::requireAllAccepted(rest, {}, {});
  for (const Document& document : rest) {
    if (document.shape == Document::Shape::Map && document["kind"].scalar == "Scenario")
      validate(conformance::parseCase(document));
  }
  World world = reader.finish(rest);
  static const SchedulerSetup plain(fuzzedRelease(), {}, {});
  std::optional<SchedulerSetup> own;
  if (!world.config.body.isNull() || !world.plugins.empty())
    own.emplace(fuzzedRelease(), world.config, world.plugins);
  runControllers(world, own ? *own : plain,
                 {search::Limits::Clock::now() + std::chrono::seconds(1)});
  runAllPlugins(world, own ? *own : plain);
}

/// Makes the text the `reject` expression of a plugin's only rule, and evaluates it.
void fuzzExpression(const std::string& text) {
  static const World world =
      parseWorld(std::vector{embeddedDocument("corpus/worlds/affinity.yaml")});
  static const Document skeleton = parseDocuments("plugin", R"(
    {apiVersion: schedcheck/v1, kind: Plugin, name: Fuzzed, filter: [{name: rule, reject: "true"}]})")
                                       .at(0);
  Document file = skeleton;
  file.children.back().children.at(0).children.back().scalar = text;
  const PluginPtr plugin = loadPlugin(file, {}, fuzzedRelease());
  const Snapshot cluster = snapshotOf(world.objects);
  for (const Object& pod : world.objects) {
    if (pod.isPending())
      plugin->beginCycle(pod, cluster)
          ->run(ExtensionPoint::Filter, cluster.all(Kind::Node).items()[0]);
  }
}

void fuzzProtocol(const std::string& text) {
  std::istringstream in(text);
  std::ostringstream out;
  conformance::serve(*conformance::referenceTarget(fuzzedRelease(), {}), in, out);
}

}  // namespace
}  // namespace schedcheck

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace schedcheck;
  static const std::map<std::string, void (*)(const std::string&)> readers{
      {"files", fuzzFile}, {"expressions", fuzzExpression}, {"protocol", fuzzProtocol}};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing sets a variable
  static const char* const name = std::getenv("SCHEDCHECK_FUZZ");
  try {
    readers.at(name == nullptr ? "files" : name)(std::string(data, data + size));
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
