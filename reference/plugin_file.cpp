#include "reference/plugin_file.hpp"

#include <algorithm>
#include <map>
#include <mutex>

#include "model/embedded.hpp"
#include "model/json.hpp"
#include "model/validation.hpp"
#include "reference/overlay.hpp"
#include "reference/rule.hpp"

namespace schedcheck {
namespace {

constexpr const char* libraryPath = "reference/plugins/library.yaml";

TypePtr argumentType(const Document& file) {
  static_cast<void>(file["args"].map());
  return parseType(file["args"], "args", namedTypes());
}

/// A plugin that lists no events is woken by all of these, as upstream's legacy plugins are.
std::vector<Registration> defaultRegistrations() {
  std::vector<Registration> all;
  for (const Kind kind : {Kind::Pod, Kind::Node, Kind::PersistentVolume,
                          Kind::PersistentVolumeClaim, Kind::CSINode, Kind::StorageClass}) {
    all.push_back({{kind, Scope::Whole, action::all}, false});
  }
  return all;
}

class FilePlugin final : public Plugin {
 public:
  FilePlugin(const Document& file, const Document& arguments,
             const std::vector<const Document*>& overlays)
      : name_(file.required("name").text()), module_(argumentType(file)) {
    static const Document library = embeddedDocument(libraryPath);
    module_.define(library["functions"]);
    module_.define(file["functions"]);
    for (const Document* one : overlays) module_.define((*one)["functions"]);
    const Overlay overlay(overlays);
    module_.link();

    for (const Document& section : file.map()) {
      const auto* point = std::ranges::find(pointNames, section.key);
      if (point == pointNames.end()) continue;
      const auto which = static_cast<Point>(point - pointNames.begin());
      rules_[which] = compileRules(section, which, module_);
      std::erase_if(rules_[which], [&](const Rule& rule) {
        return overlay.droppedRules.contains(rule.status.rule);
      });
    }
    if (rules_.empty()) file.fail("the plugin has no rules, such as 'filter'");
    if (file.has("activate")) {
      if (!rules_.contains(Point::Permit)) file["activate"].fail("'activate' goes with 'permit'");
      activate_ = module_.compile(file["activate"], {{{"other", info(Kind::Pod).type}}, truth()});
    }
    if (!file.has("events")) registrations_ = defaultRegistrations();
    for (const Document& event : file["events"].list()) addRegistration(event, overlay);
    readArguments(file, arguments);
  }

  const std::string& name() const override { return name_; }
  bool implements(Point point) const override { return rules_.contains(point); }
  const std::vector<Registration>& registrations() const override { return registrations_; }

  std::unique_ptr<Judge> judge(const Object& pod, const Cluster& cluster) const override {
    return std::make_unique<FileJudge>(*this, pod, cluster);
  }

  bool hint(std::size_t registration, const Object& pod, const Value& before, const Value& after,
            const Cluster& listers) const override {
    const std::array objects{before, after};
    return Evaluator(module_, pod.manifest, arguments_, listers)(hints_.at(registration), objects)
        .truth();
  }

  void noteReads(const Object& pod, const Cluster& cluster, Reads& reads) const override {
    Evaluator evaluate(module_, pod.manifest, arguments_, cluster, &reads);
    for (const auto& [point, rules] : rules_) {
      if (!concernsNode(point)) {
        applyRules(rules, evaluate, {}, true);
        continue;
      }
      reads.collections.insert(Kind::Node);
      for (const Value& node : cluster.all(Kind::Node).items()) {
        applyRules(rules, evaluate, {node}, true);
      }
    }
  }

 private:
  class FileJudge final : public Judge {
   public:
    FileJudge(const FilePlugin& plugin, const Object& pod, const Cluster& cluster)
        : plugin_(plugin), evaluate_(plugin.module_, pod.manifest, plugin.arguments_, cluster) {}

    PreFilterResult preFilter() override {
      return applyRules(plugin_.rules_.at(Point::PreFilter), evaluate_, {});
    }

    Status answer(Point point, const Value& node) override {
      std::vector<Value> parameters;
      if (concernsNode(point)) parameters.push_back(node);
      Status status = applyRules(plugin_.rules_.at(point), evaluate_, std::move(parameters)).status;
      // A file cannot evict, so its PostFilter never makes a pod schedulable.
      if (point == Point::PostFilter && status.ok()) status.code = Code::Unschedulable;
      return status;
    }

    bool activates(const Object& other) override {
      return evaluate_(plugin_.activate_, {&other.manifest, 1}).truth();
    }

   private:
    const FilePlugin& plugin_;
    Evaluator evaluate_;
  };

  static TypePtr truth() { return Type::of(Type::Shape::Bool); }

  void addRegistration(const Document& source, const Overlay& overlay) {
    source.allowKeys({"name", "resource", "actions", "queue"});
    const auto other = overlay.actions.find(source.textOr("name"));
    if (other != overlay.actions.end() && other->second->list().empty()) return;
    const Event event =
        parseEvent(source.required("resource"),
                   other == overlay.actions.end() ? source.required("actions") : *other->second);
    if (source.has("queue")) {
      const TypePtr type = event.scope == Scope::Wildcard
                               ? parseType({}, "an object of any kind", {})
                               : info(event.kind).type;
      hints_[registrations_.size()] =
          module_.compile(source["queue"], {{{"old", type}, {"new", type}}, truth(), false});
    }
    registrations_.push_back({event, source.has("queue") && !overlay.unhinted});
  }

  void readArguments(const Document& file, const Document& arguments) {
    const TypePtr type = argumentType(file);
    arguments_ = typed(arguments, *type, name_ + " args");
    if (const auto flaw = findFlaw(arguments_, *type)) {
      flaw->locate(arguments).fail(name_ + " args: " + flaw->text());
    }
    const Cluster nothing;
    for (const Document& check : file["invalidArgs"].map()) {
      const Expr invalid = module_.compile(check, {{}, truth(), false});
      if (Evaluator(module_, {}, arguments_, nothing)(invalid).truth()) {
        (arguments.isNull() ? file : arguments).fail(name_ + " args: " + check.key);
      }
    }
  }

  std::string name_;
  Module module_;
  Value arguments_;
  std::map<Point, std::vector<Rule>> rules_;
  Expr activate_;
  std::vector<Registration> registrations_;
  std::map<std::size_t, Expr> hints_;
};

}  // namespace

PluginPtr loadPlugin(const Document& file, const Document& arguments, const Release& release) {
  requireOwnKind(file, "Plugin");
  file.allowKeys({"apiVersion", "kind", "name", "description", "args", "invalidArgs", "functions",
                  "preEnqueue", "preFilter", "filter", "postFilter", "reserve", "permit",
                  "activate", "preBind", "bind", "events", "history", "defects"});
  for (const Document& section : file.map()) {
    // No events at all and an empty list of them mean opposite things.
    if (section.isNull())
      throw InputError(section.keyPlace(), quote(section.key) + " has no value");
  }
  static_cast<void>(file.textOr("description"));
  return std::make_shared<const FilePlugin>(file, arguments, overlaysOf(file, release));
}

PluginPtr loadInTreePlugin(const std::string& name, const Document& arguments,
                           const Release& release) {
  const auto& files = inTreePluginFiles();
  const auto file =
      std::ranges::find(files, name, [](const Document& one) { return one["name"].text(); });
  if (file == files.end()) return nullptr;
  // Naming the defect behind a finding takes dozens of releases that differ in one plugin or none.
  static std::mutex mutex;
  static std::map<std::tuple<std::string, std::string, std::vector<const Document*>>, PluginPtr>
      loaded;
  const std::scoped_lock lock(mutex);
  PluginPtr& plugin = loaded[{name, compactJson(arguments.value()), overlaysOf(*file, release)}];
  if (!plugin) plugin = loadPlugin(*file, arguments, release);
  return plugin;
}

const std::vector<Document>& inTreePluginFiles() {
  static const std::vector<Document> files = [] {
    std::vector<Document> documents;
    for (const EmbeddedFile& file : embeddedFiles()) {
      if (file.path.starts_with("reference/plugins/") && file.path != libraryPath) {
        documents.push_back(embeddedDocument(std::string(file.path)));
      }
    }
    return documents;
  }();
  return files;
}

}  // namespace schedcheck
