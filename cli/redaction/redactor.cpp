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

/// A file may replace an in-tree plugin, so their arguments are kept under different names.
std::string inTreeName(const std::string& plugin) {
  return "in-tree " + plugin;
}

/// All of them count, whatever the profile, since the controllers and the event handlers ask some,
/// and a finding may run with other plugins than its input. Their overlays read no other fields.
const std::deque<CompiledPlugin>& inTreePrograms() {
  static const std::deque<CompiledPlugin> programs = [] {
    std::deque<CompiledPlugin> all;
    for (const Document& file : inTreePluginFiles())
      all.emplace_back(file, Document(), std::vector<const Document*>());
    return all;
  }();
  return programs;
}

/// The texts that the file has on the releases, and as their defects are turned off one by one.
void compileVariants(const Document& file, std::span<const Release> releases,
                     std::deque<CompiledPlugin>& programs) {
  std::set<std::vector<const Document*>> variants;
  const auto add = [&](const std::vector<const Document*>& overlays) {
    if (variants.insert(overlays).second) programs.emplace_back(file, Document(), overlays);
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
    // Loading the plugin reports the error, unless no profile has the plugin.
    return;
  }
}

FieldNode& addArguments(const SchedulerConfig& config, const std::string& plugin, FieldNode& root) {
  if (root.count > 0) return root;
  for (const ProfileConfig& profile : config.profiles) {
    const auto given = profile.arguments.find(plugin);
    const bool isGiven = given != profile.arguments.end() && !given->second.isNull();
    root.add(isGiven ? given->second.value() : Value::map({}));
  }
  return root;
}

/// No extender is ever called. All that counts is that there is one, and what it would do.
Value redactedExtender(const Value& extender) {
  Value kept = Value::map({{"urlPrefix", "http://redacted.invalid"}});
  for (const std::string verb : {"filter", "preempt", "bind"}) {
    if (!alike(extender[verb + "Verb"], {})) kept = kept.with({verb + "Verb"}, verb);
  }
  return kept;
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

/// Rebuilds one value. It keeps track of where it is only if there is an exemption to ask.
class Redactor::Walk {
 public:
  Walk(Redactor& redactor, const Exemption& exemption, std::string place, std::string field)
      : redactor_(redactor), exemption_(exemption), here_{std::move(place), std::move(field), {}} {}

  /// None if nothing of it stays. A null in a patch removes something, and is a value like any
  /// other.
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
    // An API server drops an empty map, but not an empty object.
    const bool staysEmpty = node.need != Need::Nothing && !node.is(Type::Shape::Map);
    if (entries.empty() && items.empty() && !staysEmpty) return std::nullopt;
    return value.isMap() ? Value::map(std::move(entries)) : Value::list(std::move(items));
  }

 private:
  std::optional<Value> child(const Value& value, std::size_t i, FieldNode& node) {
    FieldNode& inner = value.isMap() ? node.field(value.keys()[i]) : node.item();
    if (!exemption_) return redacted(value.items()[i], inner);
    const UnreadValue outer = here_;
    here_.place += " " + (value.isMap() ? value.keys()[i].text() : std::to_string(i));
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
  addWorld(world, tree_);
  std::vector<PluginText> texts;
  for (const CompiledPlugin& program : inTreePrograms()) {
    FieldNode& root = tree_.arguments(inTreeName(program.name), program.argumentType);
    texts.push_back({&program, &addArguments(world.config, program.name, root)});
    // A real kube-scheduler validates them together.
    for (const auto& [key, type] : program.argumentType->fields) {
      if (root.find(key) != nullptr) root.field(key).require(Need::Content);
    }
  }
  for (const CompiledPlugin& program : own) {
    FieldNode& root = tree_.arguments(program.name, program.argumentType);
    texts.push_back({&program, &addArguments(world.config, program.name, root)});
  }
  FieldNode& preemption = tree_.arguments(inTreeName("DefaultPreemption"), nullptr);
  for (const Symbol key : {"minCandidateNodesAbsolute", "minCandidateNodesPercentage"})
    preemption.field(key).require(Need::Content);
  requirePluginReads(texts, tree_);
  requireModelReads(world, tree_);
}

Redactor::Redactor(const Scenario& scenario, std::span<const Release> releases)
    : Redactor(worldOf(scenario), conformance::pluginFilesOf(scenario), releases) {}

Value Redactor::placeholderFor(const Value& scalar, const FieldNode& node) {
  const bool isText = scalar.shape() == Value::Shape::String;
  // A truth value, and one of the choices that a type lists, tell nothing.
  const bool isChoice = node.schema.has("enum") || (node.type && !node.type->allowed.empty());
  if (isChoice || (isText ? isModelText(scalar.symbol()) : scalar.shape() != Value::Shape::Number))
    return scalar;
  const std::size_t number = numbers_.try_emplace(scalar, numbers_.size() + 1).first->second;
  Value placeholder = "redacted-" + std::to_string(number);
  if (!isText || isIntOrString(node.schema)) placeholder = Value::count(number);
  const bool isRefused =
      findSchemaFlaw(placeholder, node.schema) || node.schema["format"].text() == "date-time";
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

/// Only the body gets into a report. The parsed arguments stay, with their places for errors.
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

World worldOf(const Scenario& scenario) {
  World world;
  world.config = scenario.config;
  world.plugins = scenario.plugins;
  world.changes.emplace();
  for (const ScenarioStep& step : scenario.steps) {
    if (const auto* change = std::get_if<Change>(&step)) world.changes->push_back(*change);
  }
  return world;
}

}  // namespace schedcheck::redaction
