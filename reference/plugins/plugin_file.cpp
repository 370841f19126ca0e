#include "reference/plugins/plugin_file.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <ranges>

#include "model/data/json.hpp"
#include "reference/plugins/compiled_plugin.hpp"
#include "reference/plugins/overlay.hpp"
#include "reference/plugins/remote_plugin.hpp"
#include "reference/releases/api_server.hpp"
#include "support/embedded.hpp"

namespace schedcheck {
namespace {

class FileCycle final : public PluginCycle {
 public:
  FileCycle(const CompiledPlugin& compiled, const Object& pod, const Snapshot& cluster)
      : compiled_(compiled),
        pod_(pod.manifest),
        cluster_(cluster),
        evaluate_(compiled.module, pod.manifest, compiled.arguments, cluster) {}

  PreFilterResult preFilter() override {
    return applyRules(compiled_.rules.at(ExtensionPoint::PreFilter), evaluate_, {});
  }

  Status run(ExtensionPoint point, const Value& node) override {
    Status status =
        applyRules(compiled_.rules.at(point), evaluate_, parametersAt(point, node, circumstances))
            .status;
    if (point == ExtensionPoint::PreBind) status.seconds = longestWait(node);
    // A file cannot evict, so its PostFilter never makes a pod schedulable.
    if (point == ExtensionPoint::PostFilter && status.ok()) status.code = Code::Unschedulable;
    return status;
  }

  bool activates(const Object& other) override {
    return compiled_.activate && evaluate_(*compiled_.activate, {&other.manifest, 1}).truth();
  }

  std::vector<Effects> effects(Hook hook, const Value& node, const StoredObjects& stored) override {
    if (compiled_.applies && !evaluate_(*compiled_.applies).truth()) return {{}};
    return applyEffects(compiled_.effects.at(hook),
                        {compiled_.module, pod_, compiled_.arguments, cluster_, stored},
                        parametersAt(pointOf(hook), node, circumstances));
  }

 private:
  std::uint16_t longestWait(const Value& node) {
    const std::vector<Value> parameters =
        parametersAt(ExtensionPoint::PreBind, node, circumstances);
    std::uint16_t longest = 0;
    for (const Rule* rule : flattened(compiled_.rules.at(ExtensionPoint::PreBind))) {
      if (rule->seconds)
        longest = std::max(longest, secondsOf(evaluate_(*rule->seconds, parameters)));
    }
    return longest;
  }

  const CompiledPlugin& compiled_;
  Value pod_;
  const Snapshot& cluster_;
  Evaluator evaluate_;
};

class FilePlugin final : public Plugin {
 public:
  explicit FilePlugin(CompiledPlugin compiled) : compiled_(std::move(compiled)) {}

  const std::string& name() const override { return compiled_.name; }
  const CompiledPlugin* compiled() const override { return &compiled_; }
  bool implements(ExtensionPoint point) const override { return compiled_.rules.contains(point); }
  const std::vector<Registration>& registrations() const override {
    return compiled_.registrations;
  }
  bool readsPendingPods() const override { return compiled_.module.readsPendingPods(); }

  std::vector<Invariant> invariants() const override { return invariantsOf(compiled_); }

  bool hasEffects(Hook hook) const override { return compiled_.effects.contains(hook); }

  bool allowsParallelPreBind() const override { return compiled_.allowsParallelPreBind; }

  bool waitsAtPreBind() const override {
    return implements(ExtensionPoint::PreBind) &&
           std::ranges::any_of(flattened(compiled_.rules.at(ExtensionPoint::PreBind)),
                               [](const Rule* rule) { return rule->status.code == Code::Wait; });
  }

  bool appliesTo(const Object& pod) const override {
    static const Snapshot nothing;
    return !compiled_.applies || Evaluator(compiled_.module, pod.manifest, compiled_.arguments,
                                           nothing)(*compiled_.applies)
                                     .truth();
  }

  std::vector<std::string> unsupported(const Object& pod, const Snapshot& cluster) const override {
    Evaluator evaluate(compiled_.module, pod.manifest, compiled_.arguments, cluster);
    std::vector<std::string> all;
    for (const auto& [what, isNeeded] : compiled_.unsupported) {
      if (evaluate(isNeeded).truth()) all.push_back(what);
    }
    return all;
  }

  std::vector<Kind> pluginCaches() const override {
    const auto kinds = std::views::keys(compiled_.pluginCaches);
    return {kinds.begin(), kinds.end()};
  }

  std::unique_ptr<PluginCycle> beginCycle(const Object& pod,
                                          const Snapshot& cluster) const override {
    return std::make_unique<FileCycle>(compiled_, pod, cluster);
  }

  bool hint(std::size_t registration, const Object& pod, const Value& before, const Value& after,
            const Snapshot& listers) const override {
    return evaluateOnChange(compiled_.hints.at(registration), pod, before, after, listers);
  }

  bool activatesOnCacheUpdate(Kind cache, const Object& pod, const Value& before,
                              const Value& after, const Snapshot& listers) const override {
    const auto own = compiled_.pluginCaches.find(cache);
    return own != compiled_.pluginCaches.end() && own->second &&
           evaluateOnChange(*own->second, pod, before, after, listers);
  }

  void noteReads(const Object& pod, const Snapshot& cluster, DynamicReadSet& reads) const override {
    if (!appliesTo(pod)) return;
    Evaluator evaluate(compiled_.module, pod.manifest, compiled_.arguments, cluster, &reads);
    for (const auto& [point, rules] : compiled_.rules) {
      if (!concernsNode(point)) {
        applyRules(rules, evaluate, parametersAt(point, {}), true);
        continue;
      }
      reads.collections.insert(Kind::Node);
      for (const Value& node : cluster.all(Kind::Node).items()) {
        applyRules(rules, evaluate, parametersAt(point, node), true);
      }
    }
  }

 private:
  bool evaluateOnChange(const Expr& expr, const Object& pod, const Value& before,
                        const Value& after, const Snapshot& listers) const {
    Evaluator evaluate(compiled_.module, pod.manifest, compiled_.arguments, listers);
    return evaluate(expr, std::array{before, after}).truth();
  }

  CompiledPlugin compiled_;
};

const Document* inTreeFileOf(const std::string& name) {
  const auto& files = inTreePluginFiles();
  const auto file =
      std::ranges::find(files, name, [](const Document& one) { return one["name"].text(); });
  return file == files.end() ? nullptr : &*file;
}

}  // namespace

PluginPtr loadPlugin(const Document& file, const Document& arguments, const Release& release,
                     ArgumentCheck check) {
  requireOwnKind(file, "Plugin");
  if (const Remote* remote = remoteOf(file)) {
    ProfileConfig profile;
    profile.arguments[file["name"].text()] = arguments;
    return remote->load(profile, {file["name"].text()});
  }
  if (file.has("remote")) {
    file["remote"].fail(file.textOr("name") +
                        " runs in a process of its own; give `check` or `replay` its --adapter");
  }
  file.allowKeys({"apiVersion",      "kind",      "name",       "description", "args",
                  "invalidArgs",     "kinds",     "copies",     "functions",   "preEnqueue",
                  "preFilter",       "filter",    "postFilter", "reserve",     "permit",
                  "activate",        "preBind",   "bind",       "events",      "history",
                  "defects",         "effects",   "applies",    "unsupported", "releases",
                  "parallelPreBind", "invariants"});
  for (const Document& section : file.map()) {
    // An empty section is ambiguous: leaving `events` out registers for everything, and an empty
    // list for nothing.
    if (section.isNull())
      throw InputError(section.keyPlace(), quote(section.key) + " has no value");
  }
  static_cast<void>(file.textOr("description"));
  if (!describes(file, release))
    file["releases"].fail("the file does not describe release " + release.name());
  CompiledPlugin compiled(file, arguments, overlaysOf(file, release));
  compiled.module.requestSum = requestSumOf(release);
  const Snapshot nothing;
  for (const auto& [message, invalid] : compiled.invalidArguments) {
    if (check == ArgumentCheck::Made &&
        Evaluator(compiled.module, {}, compiled.arguments, nothing)(invalid).truth()) {
      (arguments.isNull() ? file : arguments).fail(compiled.name + " args: " + message);
    }
  }
  return std::make_shared<const FilePlugin>(std::move(compiled));
}

bool describes(const Document& file, const Release& release) {
  return !file.has("releases") || withLocation(file["releases"].place, [&] {
    return release.isAmong(file["releases"].text());
  });
}

bool hasFilterDefect(const std::string& name, const Release& release) {
  const Document* file = inTreeFileOf(name);
  return file != nullptr &&
         std::ranges::any_of((*file)["defects"].map(), [&](const Document& overlay) {
           return findDefect(overlay.key).altersFilter && release.hasDefect(overlay.key);
         });
}

PluginPtr loadInTreePlugin(const std::string& name, const Document& arguments,
                           const Release& release) {
  const Document* file = inTreeFileOf(name);
  if (file == nullptr || !describes(*file, release)) return nullptr;
  // Bisecting a finding builds dozens of releases that differ in at most one plugin, so compiled
  // plugins are cached.
  static std::mutex mutex;
  static std::map<std::tuple<std::string, std::string, std::vector<const Document*>, RequestSum>,
                  PluginPtr>
      loaded;
  const std::scoped_lock lock(mutex);
  PluginPtr& plugin = loaded[{name, compactJson(arguments.value()), overlaysOf(*file, release),
                              requestSumOf(release)}];
  if (!plugin) plugin = loadPlugin(*file, arguments, release);
  return plugin;
}

const std::vector<Document>& inTreePluginFiles() {
  static const std::vector<Document> files = [] {
    std::vector<Document> documents;
    for (const EmbeddedFile& file : embeddedFiles()) {
      if (file.path.starts_with("reference/plugins/in_tree/")) {
        documents.push_back(embeddedDocument(std::string(file.path)));
      }
    }
    return documents;
  }();
  return files;
}

std::vector<Document> combinePlugins(const std::vector<Document>& given,
                                     const std::vector<Document>& embedded) {
  std::vector<Document> all = given;
  std::ranges::copy_if(embedded, std::back_inserter(all), [&](const Document& file) {
    return std::ranges::none_of(
        given, [&](const Document& other) { return other.textOr("name") == file.textOr("name"); });
  });
  return all;
}

}  // namespace schedcheck
