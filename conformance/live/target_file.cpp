#include "conformance/live/target_file.hpp"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/split.hpp>
#include <charconv>
#include <regex>

#include "conformance/cases/target.hpp"
#include "conformance/live/control_plane.hpp"
#include "model/data/input_paths.hpp"
#include "support/embedded.hpp"

namespace schedcheck::conformance {
namespace {

constexpr std::string_view readyMadeFolder = "conformance/targets/";

struct Folders : TargetFolders {
  /// The folder of a ready-made target, whose files are compiled in. It is empty for a file.
  std::string embedded;
};

/// Returns the text with {checkout} filled in.
std::string withCheckout(const Document& word, const Folders& folders) {
  if (word.text().find("{checkout}") == std::string::npos) return word.text();
  if (folders.checkout.empty())
    throw InputError("this target needs the scheduler's source tree; name it with --checkout DIR");
  return boost::replace_all_copy(word.text(), "{checkout}",
                                 std::filesystem::absolute(folders.checkout).string());
}

Command commandOf(const Document& words, const Folders& folders,
                  const std::filesystem::path& directory) {
  Command command;
  for (const Document& word : words.list()) command.push_back(withCheckout(word, folders));
  if (command.empty()) words.fail("a command is a list of words, and this one is empty");
  std::string& program = command[0];
  std::error_code ignored;
  if (program.find('/') != std::string::npos) {
    if (!exists(directory / program, ignored))
      words.list()[0].fail("there is no " + program + "; has it been built?");
  } else if (findProgram(program).empty()) {
    if (folders.kubeBin.empty() || !is_regular_file(folders.kubeBin / program, ignored))
      words.list()[0].fail(program + ": there is no such program on PATH, nor in --kube-bin");
    program = absolute(folders.kubeBin / program);
  }
  return command;
}

Value mappingOf(const Document& document) {
  static_cast<void>(document.map());
  return untyped(document);
}

/// Reads the referenced file or folder, and adds what it has read to `spec.files`.
std::vector<Document> documentsAt(const Document& reference, const Folders& folders,
                                  TargetSpec& spec) {
  const std::filesystem::path path = withCheckout(reference, folders);
  if (!folders.embedded.empty() && path.is_relative()) {
    const std::string file = folders.embedded / path;
    return parseDocuments(file, std::string(embeddedText(file)));
  }
  std::vector<Document> all;
  withLocation(reference.place, [&] {
    for (const std::string& file : filesAt(spec.directory / path)) {
      std::ranges::move(readDocuments(file), std::back_inserter(all));
      spec.files.push_back(file);
    }
  });
  if (all.empty()) reference.fail("there is no JSON or YAML in this folder");
  return all;
}

/// Reads the objects in the referenced files and folders. `onlyCrds` skips all other documents,
/// because a folder of CRDs often has a kustomization too.
void addObjects(const Document& references, bool onlyCrds, const Folders& folders,
                TargetSpec& spec) {
  for (const Document& reference : references.list()) {
    const std::size_t before = spec.objects.size();
    for (const Document& document : documentsAt(reference, folders, spec)) {
      if (onlyCrds && document.textOr("kind") != "CustomResourceDefinition") continue;
      const bool isList = document.required("kind").text() == "List";
      for (const Document& one : isList ? document["items"].list() : std::span(&document, 1)) {
        one.required("apiVersion");
        one.required("metadata").required("name");
        spec.objects.push_back(mappingOf(one));
      }
    }
    if (onlyCrds && spec.objects.size() == before)
      reference.fail("there is no CustomResourceDefinition in it");
  }
}

Value podTemplateOf(const Document& document) {
  document.allowKeys({"metadata", "spec"});
  return typed(document, *info(Kind::Pod).type, "podTemplate");
}

void requireGangPlaceholders(const Document& document) {
  static const std::regex unknown(R"(\{(?!(gang|min|requests|priorityClass)\})[A-Za-z]{1,40}\})");
  if (std::smatch found; std::regex_search(document.scalar, found, unknown))
    document.fail(found.str() + " is none of {gang}, {min}, {requests} and {priorityClass}");
  std::ranges::for_each(document.children, requireGangPlaceholders);
}

void readGang(const Document& file, TargetSpec& spec) {
  const Document& gang = file["gang"];
  gang.allowKeys({"objects", "podTemplate"});
  requireGangPlaceholders(gang);
  for (const Document& object : gang["objects"].list()) {
    object.required("apiVersion");
    object.required("kind");
    object.required("metadata").required("name");
    spec.gangObjects.push_back(mappingOf(object));
  }
  if (gang.has("podTemplate")) {
    podTemplateOf(gang["podTemplate"]);
    spec.gangPodTemplate = mappingOf(gang["podTemplate"]);
  }
  const bool isSpelled = !spec.gangObjects.empty() || !spec.gangPodTemplate.isNull();
  if (spec.capabilities.contains("gangs") && !isSpelled)
    file["capabilities"].fail("'gangs' needs the key 'gang', which says how to spell one");
  if (isSpelled && !spec.capabilities.contains("gangs"))
    gang.fail("no case would use this, since the capabilities lack 'gangs'");
}

void readProcessKeys(const Document& file, const Folders& folders, TargetSpec& spec) {
  constexpr int highestPort = 65535;
  spec.command = commandOf(file.required("command"), folders, spec.directory);
  for (const Document& companion : file["companions"].list())
    spec.companions.push_back(commandOf(companion, folders, spec.directory));
  for (const Document& variable : file["env"].map())
    spec.environment.push_back(variable.key + "=" + withCheckout(variable, folders));
  for (const Document& port : file["closedPorts"].list())
    spec.closedPorts.push_back(static_cast<int>(port.integer(1, highestPort)));
  spec.isParallel = file["parallel"].isTrue();
}

void readDeadlines(const Document& deadlines, TargetSpec& spec) {
  deadlines.allowKeys({"start", "rest", "retry", "quiet"});
  for (const auto& [key, seconds] : {std::pair{"start", &spec.startSeconds},
                                     {"rest", &spec.quiescenceSeconds},
                                     {"retry", &spec.retrySeconds},
                                     {"quiet", &spec.quietSeconds}}) {
    if (!deadlines.has(key)) continue;
    const std::string& text = deadlines[key].text();
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), *seconds);
    const bool isInRange = *seconds > 0 && *seconds <= longestWait;
    if (error != std::errc() || *end != '\0' || !isInRange)
      deadlines[key].fail(quote(text) + " is not a number of seconds, above 0 and up to " +
                          std::to_string(longestWait));
  }
  if (spec.quietSeconds >= spec.quiescenceSeconds)
    deadlines.fail("'quiet' has to be less than 'rest'");
}

/// Returns the version that `--version` prints, such as "1.34.3", or an empty text if it prints
/// none.
std::string versionOf(const TargetSpec& spec) {
  const TemporaryFolder folder;
  Command command = spec.command;
  command.emplace_back("--version");
  try {
    const std::string text =
        outputOf({command, spec.directory.empty() ? folder.path() : spec.directory,
                  std::vector<std::string>(), folder.path() / "version"});
    const std::size_t start = text.find(" v1.");
    if (start == std::string::npos) return "";
    return text.substr(start + 2, text.find_first_not_of("0123456789.", start + 2) - start - 2);
  } catch (const TargetError& error) {
    throw InputError(std::string("cannot ask for the scheduler's version: ") + error.what());
  }
}

/// A scheduler that tells no version, such as a fork, is driven as the newest release is.
Version versionOrNewest(const std::string& version) {
  return Version::parse(version).value_or(
      Version{releaseRows().back().minor, releaseRows().back().patch});
}

/// Feature gates that the reference lacks are ignored, since the binary has more of them and
/// validates them itself.
Release nearestRelease(const Version& version, const std::string& featureGates) {
  std::vector<std::string> settings;
  boost::split(settings, featureGates, [](char letter) { return letter == ','; });
  std::erase_if(settings, [](const std::string& setting) {
    return std::ranges::count(features(), setting.substr(0, setting.find('=')),
                              &FeatureRow::name) == 0;
  });
  std::vector<std::string> ignoredGates;
  return Release::named(version.nearestRow().name()).withGates(join(settings, ","), &ignoredGates);
}

/// Gives a kube-scheduler its feature gates, and the capabilities that it has with them.
TargetSpec withGates(TargetSpec spec, const std::string& featureGates) {
  spec.capabilities = capabilitiesOf(nearestRelease(versionOrNewest(spec.version), featureGates),
                                     Visibility::Barrier);
  if (featureGates.empty()) return spec;
  spec.command.push_back("--feature-gates=" + featureGates);
  spec.name += " with " + featureGates;
  return spec;
}

}  // namespace

int minorOf(const std::string& version) {
  return versionOrNewest(version).minor;
}

std::vector<std::string> readyMadeTargets() {
  std::vector<std::string> names;
  for (const EmbeddedFile& file : embeddedFiles()) {
    if (file.path.starts_with(readyMadeFolder) && file.path.ends_with("/target.yaml"))
      names.push_back(std::filesystem::path(file.path).parent_path().filename());
  }
  std::ranges::sort(names);
  return names;
}

TargetSpec readTarget(const std::string& pathOrName, const TargetFolders& given) {
  std::error_code ignored;
  if (!given.checkout.empty() && !is_directory(given.checkout, ignored))
    throw InputError("--checkout " + given.checkout.string() + ": there is no such folder");
  const bool isFolder = std::filesystem::is_directory(pathOrName, ignored);
  const std::string path = pathOrName + (isFolder ? "/target.yaml" : "");
  const bool isReadyMade = !std::filesystem::exists(path, ignored) &&
                           std::ranges::count(readyMadeTargets(), pathOrName) > 0;
  if (!isReadyMade && pathOrName.find_first_of("./") == std::string::npos && pathOrName != "-" &&
      !std::filesystem::exists(path, ignored))
    throw InputError(pathOrName + ": there is no such file; the ready-made targets are " +
                     join(readyMadeTargets()));
  const Folders folders{given, isReadyMade ? std::string(readyMadeFolder) + pathOrName : ""};
  const std::vector<Document> documents =
      isReadyMade ? std::vector{embeddedDocument(folders.embedded + "/target.yaml")}
                  : readDocuments(path);
  if (documents.size() > 1) documents[1].fail("a target's file has one document");
  const Document& file = documents.front();
  requireOwnKind(file, "Target");
  file.allowKeys({"apiVersion", "kind", "name", "description", "command", "companions", "env",
                  "closedPorts", "parallel", "config", "configWith", "crds", "objects",
                  "podTemplate", "gang", "capabilities", "known", "rest", "deadlines"});
  TargetSpec spec{file.required("name").text(), {}};
  if (!isReadyMade) spec.directory = std::filesystem::absolute(path).parent_path();
  spec.files.push_back(path);
  const Document& config = file["config"];
  spec.config =
      mappingOf(config.shape == Document::Shape::Scalar ? documentsAt(config, folders, spec).front()
                                                        : config);
  addObjects(file["crds"], true, folders, spec);
  addObjects(file["objects"], false, folders, spec);
  spec.podTemplate = podTemplateOf(file["podTemplate"]);
  if (file.has("known")) {
    // These files are kept apart, since --write-known may update them.
    TargetSpec known{"", {}, {}, spec.directory};
    spec.knownFailures = documentsAt(file["known"], folders, known);
    if (!known.files.empty()) spec.knownFile = known.files.front();
  }
  spec.hasBarrier = file.has("rest") && file["rest"].oneOf({"quiet", "barrier"}) == 1;
  for (const Document& name : file["capabilities"].list())
    spec.capabilities.insert(
        parseCapability(name, spec.hasBarrier ? Visibility::Barrier : Visibility::Api));
  spec.capabilities.insert("restart");
  for (const Document& overlay : file["configWith"].map()) {
    if (config.isNull()) overlay.fail("there is no 'config' to merge this over");
    if (!spec.capabilities.contains(overlay.key))
      overlay.fail("the target does not claim the capability " + quote(overlay.key));
    spec.configWith.emplace_back(overlay.key, mappingOf(overlay));
  }
  readGang(file, spec);
  readDeadlines(file["deadlines"], spec);
  const bool takesConfig =
      spec.hasBarrier ||
      std::ranges::any_of(file.required("command").list(), [](const Document& word) {
        return word.text().find("{config}") != std::string::npos;
      });
  if (!takesConfig && (!config.isNull() || spec.capabilities.contains("config")))
    file["command"].fail("the command has no {config}, so it would never see a configuration");
  readProcessKeys(file, folders, spec);
  if (spec.hasBarrier) spec.version = versionOf(spec);
  spec.hasOwnPlugins = true;
  return spec;
}

TargetSpec kubeScheduler(const std::filesystem::path& folder, const std::string& featureGates) {
  TargetSpec spec{"", {locate("kube-scheduler", folder)}};
  spec.hasBarrier = true;
  spec.version = versionOf(spec);
  spec.name =
      "kube-scheduler " + (spec.version.empty()
                               ? "of unknown version, with the capabilities of " + defaultRelease()
                               : spec.version);
  if (minorOf(spec.version) < releaseRows().front().minor)
    throw InputError(spec.name + " is too old; the oldest that can be driven is " +
                     releaseRows().front().name());
  return withGates(std::move(spec), featureGates);
}

TargetSpec schedulerWithPlugins(Command command, const std::string& version,
                                const std::string& featureGates) {
  TargetSpec spec{"kube-scheduler " + version + " with the plugins", std::move(command)};
  spec.hasBarrier = spec.hasOwnPlugins = spec.inheritsEnvironment = true;
  spec.version = version;
  return withGates(std::move(spec), featureGates);
}

}  // namespace schedcheck::conformance
