#include "reference/plugins/compiled_plugin.hpp"

#include <algorithm>

#include "model/api/validation.hpp"
#include "reference/plugins/overlay.hpp"
#include "support/reflect.hpp"

namespace schedcheck {
namespace {

TypePtr argumentTypeOf(const Document& file) {
  static_cast<void>(file["args"].map());
  return parseType(file["args"], "args", namedTypes());
}

TypePtr truth() {
  return Type::of(Type::Shape::Bool);
}

Signature aboutChangeOf(const TypePtr& type) {
  return {{{"old", type}, {"new", type}}, truth(), false};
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

void addRules(CompiledPlugin& compiled, const Document& file, const Overlay& overlay) {
  for (const Document& section : file.map()) {
    const auto* name = std::ranges::find(pointNames, section.key);
    if (name == pointNames.end()) continue;
    const auto point = static_cast<ExtensionPoint>(name - pointNames.begin());
    compiled.rules[point] = compileRules(section, point, compiled.module);
    std::erase_if(compiled.rules[point], [&](const Rule& rule) {
      return overlay.droppedRules.contains(rule.status.rule);
    });
  }
  if (compiled.rules.empty() && !file.has("effects"))
    file.fail("the plugin has no rules, such as 'filter'");
  if (!file.has("activate")) return;
  if (!compiled.rules.contains(ExtensionPoint::Permit))
    file["activate"].fail("'activate' goes with 'permit'");
  compiled.activate =
      compiled.module.compile(file["activate"], {{{"other", info(Kind::Pod).type}}, truth()});
}

/// A hook with effects gives the plugin its extension point, even if there is no rule there.
void addEffects(CompiledPlugin& compiled, const Document& file, const Overlay& overlay) {
  using enum ExtensionPoint;
  static constexpr std::array points{PostFilter, Reserve, Permit,    PreBind,
                                     Bind,       Reserve, PreFilter, PreEnqueue};
  file["effects"].allowKeys({hookNames.begin(), hookNames.end()});
  for (const Document& section : file["effects"].map()) {
    const auto hook =
        static_cast<Hook>(std::ranges::find(hookNames, section.key) - hookNames.begin());
    std::vector<EffectRule>& rules = compiled.effects[hook];
    rules = compileEffects(section, hook, compiled.module);
    std::erase_if(rules,
                  [&](const EffectRule& one) { return overlay.droppedRules.contains(one.name); });
    if (hook != Hook::PostBind && hook != Hook::Timer) compiled.rules[points.at(toIndex(hook))];
  }
}

void addScope(CompiledPlugin& compiled, const Document& file) {
  for (const Document& entry : file["unsupported"].map())
    compiled.unsupported.emplace_back(entry.key, compiled.module.compile(entry, {{}, truth()}));
  if (!file.has("applies")) return;
  compiled.applies = compiled.module.compile(file["applies"], {{}, truth(), false});
  if (readsCluster(compiled, *compiled.applies))
    file["applies"].fail("'applies' can read only the pod and the arguments");
  for (auto& [point, rules] : compiled.rules) {
    if (point == ExtensionPoint::PostFilter) continue;
    // The expression is compiled anew, since its variables are numbered after those of the point.
    Signature signature = signatureAt(point);
    signature.result = truth();
    const Expr applies = compiled.module.compile(file["applies"], signature);
    const bool skips = point == ExtensionPoint::PreFilter || point >= ExtensionPoint::PreBind;
    rules.insert(
        rules.begin(),
        {{Op::Not, 0, {}, {}, 0, {applies}}, {skips ? Code::Skip : Code::Success, "skip"}, {}, {}});
  }
}

void addRegistration(CompiledPlugin& compiled, const Document& source, const Overlay& overlay) {
  source.allowKeys({"name", "resource", "actions", "queue"});
  const auto other = overlay.actions.find(source.textOr("name"));
  if (other != overlay.actions.end() && other->second->list().empty()) return;
  const auto narrowed = overlay.resources.find(source.textOr("name"));
  ClusterEvent event = parseEvent(
      narrowed == overlay.resources.end() ? source.required("resource") : *narrowed->second,
      other == overlay.actions.end() ? source.required("actions") : *other->second);
  // Another file's custom kind can have the name of the built-in kind that this one means.
  const auto builtIn = std::ranges::find(builtInKinds(), info(event.kind).name, &KindInfo::name);
  if (compiled.module.find(event.kind) == nullptr && builtIn != builtInKinds().end())
    event.kind = builtIn->kind;
  const KindInfo* kind = compiled.module.find(event.kind);
  if (kind == nullptr)
    source["resource"].fail("declare " + info(event.kind).name + " under 'kinds' in this file");
  if (source.has("queue")) {
    const TypePtr type =
        event.scope == Scope::Wildcard ? parseType({}, "an object of any kind", {}) : kind->type;
    compiled.hints[compiled.registrations.size()] =
        compiled.module.compile(source["queue"], aboutChangeOf(type));
  }
  compiled.registrations.push_back({event, source.has("queue") && !overlay.unhinted, source.place});
}

void addArguments(CompiledPlugin& compiled, const Document& file, const Document& given) {
  const std::string what = compiled.name + " args";
  compiled.arguments = typed(given, *compiled.argumentType, what);
  if (const auto error = findFieldError(compiled.arguments, *compiled.argumentType))
    error->locate(given).fail(what + ": " + error->text());
  for (const Document& check : file["invalidArgs"].map()) {
    compiled.invalidArguments.emplace_back(check.key,
                                           compiled.module.compile(check, {{}, truth(), false}));
  }
}

/// The kinds and caches that the files declare, each with the fields of all its declarations.
std::vector<KindInfo> kindsOfAll(const std::vector<Document>& plugins) {
  std::vector<KindInfo> kinds;
  for (const Document& file : plugins)
    std::ranges::move(declareKinds(file), std::back_inserter(kinds));
  for (KindInfo& kind : kinds) kind.type = info(originalOf(kind.kind)).type;
  return kinds;
}

}  // namespace

CompiledPlugin::CompiledPlugin(const Document& file, const Document& given,
                               const std::vector<const Document*>& overlays)
    : name(file.required("name").text()),
      declared(declareKinds(file, Overlay(overlays).sources)),
      argumentType(argumentTypeOf(file)),
      module(argumentType, declared) {
  module.define(libraryFunctions());
  module.define(file["functions"]);
  for (const Document* one : overlays) module.define((*one)["functions"]);
  const Overlay overlay(overlays);
  module.link();

  addRules(*this, file, overlay);
  addEffects(*this, file, overlay);
  addScope(*this, file);
  allowsParallelPreBind = file["parallelPreBind"].isTrue();
  if (!file.has("events")) registrations = defaultRegistrations();
  for (const Document& event : file["events"].list()) addRegistration(*this, event, overlay);
  for (const KindInfo& kind : declared) {
    if (!kind.cacheOf) continue;
    const Document& source = file["copies"][kind.collection]["activate"];
    pluginCaches[kind.kind] = source.isNull()
                                  ? std::nullopt
                                  : std::optional(module.compile(source, aboutChangeOf(kind.type)));
  }
  invariants = compileInvariants(file["invariants"], module);
  addArguments(*this, file, given);
}

CompiledPlugin::CompiledPlugin(const Document& ofWorld, const std::vector<Document>& plugins)
    : declared(kindsOfAll(plugins)),
      argumentType(argumentTypeOf({})),
      module(argumentType, declared) {
  module.define(libraryFunctions());
  module.define(ofWorld["functions"]);
  module.link();
  invariants = compileInvariants(ofWorld["invariants"], module);
}

bool readsCluster(const CompiledPlugin& compiled, const Expr& expr) {
  const auto reads = [&](const Expr& inner) { return readsCluster(compiled, inner); };
  return expr.op == Op::Collection || expr.op == Op::PendingPods ||
         std::ranges::any_of(expr.operands, reads) ||
         (expr.op == Op::Function && reads(compiled.module.function(expr.index).body));
}

const Document& libraryFunctions() {
  static const Document library = embeddedDocument("reference/plugins/library.yaml");
  return library["functions"];
}

}  // namespace schedcheck
