#include "conformance/remote/plugins.hpp"

#include <boost/algorithm/string/case_conv.hpp>
#include <map>

#include "conformance/remote/client.hpp"
#include "conformance/remote/remote_plugin.hpp"
#include "model/api/crd.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

/// Guesses the plural as client-go does.
Value schemalessCrd(const std::string& kind, const std::string& apiVersion, bool isNamespaced) {
  std::string plural = boost::to_lower_copy(kind);
  if (plural.ends_with('y')) plural.back() = 'i';
  plural += plural.ends_with('s') || kind.ends_with('y') ? "es" : "s";
  const Value version = parseJson("version", R"({"served": true, "storage": true,
      "subresources": {"status": {}},
      "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}})");
  return Value::map(
      {{"apiVersion", "apiextensions.k8s.io/v1"},
       {"kind", "CustomResourceDefinition"},
       {"metadata", Value::map({{"name", plural + "." + groupOf(apiVersion)}})},
       {"spec",
        Value::map({{"group", groupOf(apiVersion)},
                    {"scope", isNamespaced ? "Namespaced" : "Cluster"},
                    {"names", Value::map({{"kind", kind}, {"plural", plural}})},
                    {"versions", Value::list({version.with(
                                     {"name"}, apiVersion.substr(apiVersion.find('/') + 1))})}})}});
}

/// Finds the first CRD and the first sample of each kind in some documents.
struct Kinds {
  std::map<std::string, const Document*> crds;
  std::map<std::string, const Document*> samples;

  void collect(const Document& document) {
    if (document.shape == Document::Shape::List) {
      for (const Document& item : document.children) collect(item);
    }
    if (document.shape != Document::Shape::Map) return;
    const std::string& kind = document["kind"].scalar;
    if (isCrd(document)) {
      crds.emplace(document.required("spec").required("names").required("kind").text(), &document);
    } else if (kind.empty() || kind.ends_with("List") ||
               document["apiVersion"].scalar == ownApiVersion) {
      for (const char* key : {"items", "objects", "changes", "steps", "create"})
        collect(document[key]);
    } else if (kind != "KubeSchedulerConfiguration" && document.has("apiVersion") &&
               document.has("metadata")) {
      samples.emplace(kind, &document);
    }
  }

  /// Returns a CRD for each custom kind. One that has only a sample gets a CRD without a schema.
  std::vector<Value> definitions() const {
    std::vector<Value> all;
    for (const auto& [name, crd] : crds) all.push_back(untyped(*crd));
    for (const auto& [name, sample] : samples) {
      const std::optional<Kind> kind = findKind(name);
      if (!crds.contains(name) && !namedTypes().contains(name) && (!kind || isCustom(*kind)))
        all.push_back(schemalessCrd(name, (*sample)["apiVersion"].text(),
                                    (*sample)["metadata"].has("namespace")));
    }
    return all;
  }

  /// Returns the custom kinds in the form of the `kinds` key of a Plugin document.
  Value entries() const {
    const auto isTaken = [](const std::string& name) { return namedTypes().contains(name); };
    Value all = Value::map({});
    for (const auto& [name, sample] : samples) {
      if (isTaken(name) || findKind(name)) continue;
      all = all.with({name}, Value::map({{"apiVersion", (*sample)["apiVersion"].text()},
                                         {"namespaced", (*sample)["metadata"].has("namespace")}}));
    }
    for (const auto& [name, crd] : crds) {
      if (isTaken(name))
        crd->fail("the kind " + quote(name) + " has the name of one of Kubernetes' own types");
      all = all.with(
          {name},
          kindEntryOf(*crd, samples.contains(name) ? samples.at(name)->textOr("apiVersion") : ""));
    }
    for (const auto& [name, entry] : all.entries())
      all = all.with({name, "collection"}, "all" + name.text());
    return all;
  }
};

}  // namespace

RemotePlugins::RemotePlugins(const std::string& command, double timeoutSeconds)
    : client_(std::make_shared<PluginClient>(command, timeoutSeconds)) {}

std::string RemotePlugins::release() const {
  return client_->hello().textOr("release");
}

std::vector<std::string> RemotePlugins::files() const {
  std::vector<std::string> paths;
  for (const Document& path : client_->hello()["files"].list()) paths.push_back(path.text());
  return paths;
}

std::vector<std::string> RemotePlugins::schedulerCommand() const {
  return textsOf(untyped(client_->hello()["scheduler"]));
}

std::vector<Document> RemotePlugins::declare(std::span<const Document> inputs) const {
  const Document& hello = client_->hello();
  std::vector<Document> own;
  for (const Document& path : hello["crds"].list())
    std::ranges::move(readDocuments(path.text()), std::back_inserter(own));
  Kinds kinds;
  for (const Document& document : inputs) kinds.collect(document);
  for (const Document& document : own) {
    if (isCrd(document) || document["kind"].scalar.ends_with("List")) kinds.collect(document);
  }
  const Value entries = kinds.entries();
  *crds_ = kinds.definitions();
  std::vector<Document> plugins;
  for (const Document& name : hello["plugins"].list()) {
    const Value declaration = Value::record({{"apiVersion", ownApiVersion},
                                             {"kind", "Plugin"},
                                             {"name", name.text()},
                                             {"remote", true},
                                             {"kinds", entries.size() > 0 ? entries : Value()},
                                             {"vary", untyped(hello["vary"])},
                                             {"exclude", untyped(hello["exclude"])}});
    Document& plugin = plugins.emplace_back(
        parseDocuments("the declaration of " + name.text() + ".json", indentedJson(declaration))
            .at(0));
    declareKinds(plugin);
    Source source = *plugin.place.source;
    source.origin = originOf(client_, name.text());
    plugin.place.source = std::make_shared<const Source>(std::move(source));
  }
  return plugins;
}

void RemotePlugins::clearCache() const {
  client_->clearCache();
}

void RemotePlugins::restartIfLost() const {
  client_->restartIfLost();
}

void RemotePlugins::setRepeatRequests(bool on) const {
  client_->setRepeatRequests(on);
}

}  // namespace schedcheck::conformance
