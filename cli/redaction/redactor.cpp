#include "cli/redaction/redactor.hpp"

#include <algorithm>
#include <deque>

#include "cli/redaction/model_reads.hpp"
#include "cli/redaction/plugin_reads.hpp"
#include "conformance/cases/scripted_plugin.hpp"
#include "model/api/crd.hpp"
#include "reference/plugins/compiled_plugin.hpp"
#include "reference/plugins/overlay.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "support/deadline.hpp"

namespace schedcheck::redaction {
namespace {

/// The key of an in-tree plugin's arguments in the tree. It differs from the plugin's name, because
/// a user's plugin file may have the same name and replace it.
std::string inTreeName(const std::string& plugin) {
  return "in-tree " + plugin;
}

/// The in-tree plugins. What any of them reads is kept, whether or not the profile enables it: the
/// controllers and the event handlers call some of them, and a finding may be replayed with other
/// plugins than its input had. Their overlays read no further fields, so those are not applied.
const std::deque<CompiledPlugin>& compiledInTreePlugins() {
  static const std::deque<CompiledPlugin> plugins = [] {
    std::deque<CompiledPlugin> all;
    for (const Document& file : inTreePluginFiles())
      all.emplace_back(file, Document(), std::vector<const Document*>());
    return all;
  }();
  return plugins;
}

/// Compiles each variant of the plugin file that a run can use: with the overlays of each release,
/// with those of the release without defects, and with each defect turned off alone, as it is
/// during bisection.
void compileVariants(const Document& file, std::span<const Release> releases,
                     std::deque<CompiledPlugin>& plugins) {
  std::set<std::vector<const Document*>> variants;
  const auto add = [&](const std::vector<const Document*>& overlays) {
    if (variants.insert(overlays).second) plugins.emplace_back(file, Document(), overlays);
  };
  try {
    for (const Release& release : releases) {
      const std::vector<const Document*> overlays = overlaysOf(file, release);
      add(overlays);
      add(overlaysOf(file, release.withoutDefects()));
      for (const Document& defect : file["defects"].map()) {
        std::vector<const Document*> others = overlays;
        std::erase(others, &defect);
        add(others);
      }
    }
  } catch (const InputError&) {
    // The error is reported later, when the plugin is loaded. If no profile enables the plugin, it
    // is never loaded, and the error does not matter.
    return;
  }
}

/// Records in `root` the arguments that each profile gives to the plugin, unless an earlier variant
/// of the plugin has done so. Returns `root`.
FieldNode& addArguments(const SchedulerConfig& config, const std::string& plugin, FieldNode& root) {
  if (root.count > 0) return root;
  for (const ProfileConfig& profile : config.profiles) {
    const auto given = profile.arguments.find(plugin);
    const bool isGiven = given != profile.arguments.end() && !given->second.isNull();
    root.add(isGiven ? given->second.value() : Value::map({}));
  }
  return root;
}

/// The model never calls an extender, so its URL and credentials are dropped. All that matters is
/// that there is one, and which verbs it has.
Value redactedExtender(const Value& extender) {
  Value kept = Value::map({{"urlPrefix", "http://redacted.invalid"}});
  for (const std::string verb : {"filter", "preempt", "bind"}) {
    if (!equalIgnoringEmpty(extender[verb + "Verb"], {})) kept = kept.with({verb + "Verb"}, verb);
  }
  return kept;
}

/// Whether the plugins for volumes and devices may apply to some pod. If not, they read nothing.
bool hasVolumesOrDevices(FieldTree& tree) {
  FieldNode& spec = tree.objects(Kind::Pod).field("spec");
  FieldNode& volume = spec.field("volumes").item();
  return spec.field("resourceClaims").count > 0 ||
         std::ranges::any_of(volume.type->fields, [&](const auto& source) {
           return source.first != "name" && volume.field(source.first).count > 0;
         });
}

void collectReadTexts(const FieldNode& node, bool isRead,
                      std::unordered_set<std::uint32_t>& texts) {
  isRead = isRead || node.need == Need::Content;
  if (isRead) texts.insert(node.texts.begin(), node.texts.end());
  for (const Value& value : node.schema["enum"].items()) texts.insert(textOf(value).number());
  for (const auto& [key, child] : node.fields) collectReadTexts(*child, isRead, texts);
  if (node.items) collectReadTexts(*node.items, isRead, texts);
}

}  // namespace

/// Builds the redacted copy of one object or one plugin's arguments. It tracks the path to the
/// current value only if there is an exemption to pass it to, since that is slow for a large input.
class Redactor::Walk {
 public:
  Walk(Redactor& redactor, const Exemption& exemption, std::string path, std::string field)
      : redactor_(redactor), exemption_(exemption), here_{std::move(path), std::move(field), {}} {}

  /// Returns what is kept of the value, or none if it is dropped. That differs from a null value,
  /// which in a patch removes a field and so has to be kept like any other.
  std::optional<Value> redacted(const Value& value, FieldNode& node) {
    ReadingDeadline::spend();
    if (node.need == Need::Content) return value;
    if (node.need == Need::Nothing && !exemption_) return std::nullopt;
    if (value.size() == 0) return leaf(value, node);
    Value::Entries entries;
    std::vector<Value> items;
    for (std::size_t i = 0; i < value.size(); ++i) {
      const std::optional<Value> inner = child(value, i, node);
      if (inner && value.isMap()) entries.emplace_back(value.keys()[i], *inner);
      if (inner && value.isList()) items.push_back(*inner);
    }
    if (node.need == Need::Nothing && !entries.empty()) addRequired(value, node, entries);
    // An API server drops an empty map, but not an empty object.
    const bool staysEmpty = node.need != Need::Nothing && !node.is(Type::Shape::Map);
    if (entries.empty() && items.empty() && !staysEmpty) return std::nullopt;
    return value.isMap() ? Value::map(std::move(entries)) : Value::list(std::move(items));
  }

 private:
  /// An exemption can keep a part of an object that would have been dropped whole. The object then
  /// needs the other fields that its schema requires.
  void addRequired(const Value& value, FieldNode& node, Value::Entries& entries) {
    for (const Value& name : node.schema["required"].items()) {
      const Symbol key = name.symbol();
      if (!value.has(key) ||
          std::ranges::count(entries, key, &Value::Entries::value_type::first) > 0)
        continue;
      const FieldNode& field = node.field(key);
      entries.emplace_back(key, value[key].size() > 0
                                    ? leastValueOf(field.schema)
                                    : redactor_.placeholderFor(value[key], field));
    }
  }

  std::optional<Value> child(const Value& value, std::size_t i, FieldNode& node) {
    FieldNode& inner = value.isMap() ? node.field(value.keys()[i]) : node.item();
    if (!exemption_) return redacted(value.items()[i], inner);
    const UnreadValue outer = here_;
    here_.path += " " + (value.isMap() ? value.keys()[i].text() : std::to_string(i));
    here_.field += value.isMap() ? " " + value.keys()[i].text() : "";
    std::optional<Value> result = redacted(value.items()[i], inner);
    here_ = outer;
    return result;
  }

  std::optional<Value> leaf(const Value& value, const FieldNode& node) {
    std::optional<Value> result;
    if (node.need == Need::Presence) result = redactor_.placeholderFor(value, node);
    here_.value = value;
    return exemption_ && result != value && exemption_(here_) ? value : result;
  }

  Redactor& redactor_;
  const Exemption& exemption_;
  UnreadValue here_;
};

Redactor::Redactor(const World& world, const std::vector<Document>& plugins,
                   std::span<const Release> releases) {
  std::deque<CompiledPlugin> own;
  for (const Document& file : plugins) {
    if (!file.has("remote")) compileVariants(file, releases, own);
  }
  if (world.config.invariants.has("invariants")) own.emplace_back(world.config.invariants, plugins);
  addWorld(world, tree_);
  std::vector<AnalysedPlugin> analysed;
  const bool hasStorage = hasVolumesOrDevices(tree_);
  for (const CompiledPlugin& compiled : compiledInTreePlugins()) {
    FieldNode& root = tree_.arguments(inTreeName(compiled.name), compiled.argumentType);
    addArguments(world.config, compiled.name, root);
    if (!compiled.applies || hasStorage) analysed.push_back({&compiled, &root});
    // All declared arguments of an in-tree plugin are kept, read or not, because a real
    // kube-scheduler validates them against each other.
    for (const auto& [key, type] : compiled.argumentType->fields) {
      if (root.find(key) != nullptr) root.field(key).require(Need::Content);
    }
  }
  for (const CompiledPlugin& compiled : own) {
    FieldNode& root = tree_.arguments(compiled.name, compiled.argumentType);
    analysed.push_back({&compiled, &addArguments(world.config, compiled.name, root)});
  }
  FieldNode& preemption = tree_.arguments(inTreeName("DefaultPreemption"), nullptr);
  for (const Symbol key : {"minCandidateNodesAbsolute", "minCandidateNodesPercentage"})
    preemption.field(key).require(Need::Content);
  requirePluginReads(analysed, tree_);
  requireModelReads(world, tree_);
}

Redactor::Redactor(const Scenario& scenario, std::span<const Release> releases)
    : Redactor(worldOf(scenario), conformance::pluginFilesOf(scenario), releases) {}

Value Redactor::placeholderFor(const Value& scalar, const FieldNode& node) {
  const bool isText = scalar.shape() == Value::Shape::String;
  // A boolean or an enum value gives no secret away, so it needs no placeholder.
  const bool isChoice = node.schema.has("enum") || (node.type && !node.type->allowed.empty());
  if (isChoice || (isText ? isModelText(scalar.symbol()) : scalar.shape() != Value::Shape::Number))
    return scalar;
  const std::size_t number = numbers_.try_emplace(scalar, numbers_.size() + 1).first->second;
  Value placeholder = "redacted-" + std::to_string(number);
  if (!isText || isIntOrString(node.schema)) placeholder = Value::count(number);
  const bool isRefused =
      findSchemaError(placeholder, node.schema) || node.schema["format"].text() == "date-time";
  return isRefused ? leastValueOf(node.schema) : placeholder;
}

void Redactor::redact(Object& object, const Exemption& exemption) {
  Change change = Change::create(object);
  redact(change, exemption);
  object = Object(change.body);
}

void Redactor::redact(Change& change, const Exemption& exemption) {
  if (change.body.isNull()) return;
  Walk walk(*this, exemption, change.target.text(), info(change.target.kind).name);
  change.body =
      walk.redacted(change.body, tree_.objects(change.target.kind)).value_or(Value::map({}));
}

/// Redacts only `config.body`, which is all that a report shows of the configuration. The parsed
/// arguments stay as they are, since error messages need their source locations.
void Redactor::redact(SchedulerConfig& config, const Exemption& exemption) {
  const auto redactedEntry = [&](const Value& entry) {
    const std::string name = textOf(entry["name"]).text();
    const bool isInTree =
        !tree_.byPlugin.contains(name) && tree_.byPlugin.contains(inTreeName(name));
    FieldNode& root = tree_.arguments(isInTree ? inTreeName(name) : name, nullptr);
    const auto kept = Walk(*this, exemption, name, name).redacted(entry["args"], root);
    return entry.with({"args"}, kept && kept->size() > 0 ? *kept : Value());
  };
  const auto edit = [](const Value& owner, Symbol key, const auto& editItem) {
    return owner.has(key) ? owner.with({key}, listOf(owner[key].items(), editItem)) : owner;
  };
  config.body = edit(config.body, "extenders", redactedExtender);
  config.body = edit(config.body, "profiles", [&](const Value& profile) {
    return edit(profile, "pluginConfig", redactedEntry);
  });
}

void Redactor::redact(World& world, const Exemption& exemption) {
  redact(world.config, exemption);
  for (Object& object : world.objects) redact(object, exemption);
  for (Workload& workload : world.workloads) {
    redact(workload.pod, exemption);
    for (Object& claim : workload.claims) redact(claim, exemption);
    if (workload.selector.isNull()) continue;
    Object replicaSet = replicaSetOf(workload);
    redact(replicaSet, exemption);
    workload.selector = replicaSet.spec()["selector"];
  }
  if (!world.changes) return;
  for (Change& change : *world.changes) redact(change, exemption);
}

void Redactor::redact(Scenario& scenario, const Exemption& exemption) {
  redact(scenario.config, exemption);
  for (ScenarioStep& step : scenario.steps) {
    if (auto* change = std::get_if<Change>(&step)) redact(*change, exemption);
  }
}

std::unordered_set<std::uint32_t> Redactor::readTexts() const {
  std::unordered_set<std::uint32_t> texts;
  for (const auto& [kind, root] : tree_.byKind) collectReadTexts(root, false, texts);
  for (const auto& [plugin, root] : tree_.byPlugin) collectReadTexts(root, false, texts);
  return texts;
}

std::vector<Change> changesIn(const Scenario& scenario) {
  std::vector<Change> changes;
  for (const ScenarioStep& step : scenario.steps) {
    if (const auto* change = std::get_if<Change>(&step)) changes.push_back(*change);
  }
  return changes;
}

World worldOf(const Scenario& scenario) {
  World world;
  world.config = scenario.config;
  world.plugins = scenario.plugins;
  world.changes = changesIn(scenario);
  return world;
}

}  // namespace schedcheck::redaction
