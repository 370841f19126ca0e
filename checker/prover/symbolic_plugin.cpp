#include "checker/prover/symbolic_plugin.hpp"

#include <algorithm>

namespace schedcheck::prover {
namespace {

/// Whether it can matter which item is the first that one of these rules applies to. Success
/// stands for a node set, which differs from item to item.
bool answersDiffer(const std::vector<Rule>& rules) {
  std::set<Code> codes;
  for (const Rule* rule : flattened(rules)) codes.insert(rule->status.code);
  return codes.size() > 1 || codes.contains(Code::Success);
}

}  // namespace

void Ruling::add(const Formula& condition, ExtensionPoint point, Code code, Symbol rule) {
  const Formula applies = open_ & condition;
  if (!applies.is(false)) refusals_.push_back({condition, applies, point, code, rule});
  open_ &= !condition;
}

Formula Ruling::is(Code code) const {
  Formula any;
  for (const Refusal& one : refusals_) any |= one.applies & (one.code == code);
  return any;
}

Formula Ruling::filtersOut(Code code) const {
  Formula any;
  for (const Refusal& one : refusals_) {
    if (one.point == ExtensionPoint::PreFilter || one.point == ExtensionPoint::Filter)
      any |= one.applies & (one.code == code);
  }
  return any;
}

Formula Ruling::rejects() const {
  return !(open_ | is(Code::Error) | is(Code::Wait));
}

Formula Ruling::rejectsAt(ExtensionPoint point) const {
  Formula any;
  for (const Refusal& one : refusals_)
    any |= one.applies & (one.point == point && isRejection(one.code));
  return any;
}

SymbolicPlugin::SymbolicPlugin(SymbolicCluster& scene, const SchedulerSetup& setup,
                               const Profile* profile, PluginPtr plugin,
                               const search::Limits& limits, const Sym& arguments)
    : scene_(scene),
      setup_(setup),
      profile_(profile),
      plugin_(std::move(plugin)),
      arguments_(arguments ? arguments : constant(program().arguments, program().argumentType)),
      translate_(scene.values, program().module, arguments_, limits) {}

bool SymbolicPlugin::runs(ExtensionPoint point) const {
  if (profile_ == nullptr) return plugin_->implements(point);
  return std::ranges::any_of(profile_->at(point),
                             [&](PluginId id) { return profile_->plugins[id] == plugin_; });
}

/// Calls `visit` with each rule in turn, and the condition under which it holds.
template <class Visit>
void SymbolicPlugin::visitRules(std::span<const Rule> rules, const View& view,
                                std::vector<Sym>& parameters, const Formula& reached,
                                const Visit& visit, bool isInLoop) {
  for (const Rule& rule : rules) {
    const Sym value = translate_(rule.condition, view, parameters, isInLoop);
    if (rule.inner.empty())
      visit(rule, scene_.theory.guarded(reached, scene_.theory.condition(value->truth)));
    if (answersDiffer(rule.inner)) translate_.relyOnOrderOf(value);
    for (const Item& item : value->items) {
      parameters.push_back(item.value);
      visitRules(rule.inner, view, parameters, reached & item.present, visit, true);
      parameters.pop_back();
    }
  }
}

void SymbolicPlugin::apply(ExtensionPoint point, const View& view, const Sym& node,
                           const Formula& asked, Ruling& ruling) {
  if (!runs(point) || asked.is(false)) return;
  std::vector<Sym> parameters;
  if (concernsNode(point)) parameters.push_back(node);
  visitRules(program().rules.at(point), view, parameters, asked,
             [&](const Rule& rule, const Formula& holds) {
               // Whatever PreEnqueue answers but Success gates the pod.
               const Code code =
                   point == ExtensionPoint::PreEnqueue ? Code::Unresolvable : rule.status.code;
               ruling.add(holds, point, code, rule.status.rule);
             });
}

SymbolicPlugin::PreFilter SymbolicPlugin::preFilter(const View& view, const Sym& node) {
  PreFilter result;
  if (!runs(ExtensionPoint::PreFilter)) return result;
  std::vector<Sym> parameters;
  Formula open = true;
  const auto visit = [&](const Rule& rule, const Formula& holds) {
    const Formula answers = open & holds;
    open &= !holds;
    const auto [code, name, seconds] = rule.status;
    if (rule.nodes) {
      Formula named;
      const Sym names = translate_(*rule.nodes, view, parameters);
      for (const Item& one : names->items)
        named |= one.present & scene_.values.strings.equal(one.value->text, nameOf(node));
      result.narrows |= answers;
      result.leavesOut |= answers & !named;
      result.ruling.add(answers & !named, ExtensionPoint::PreFilter, Code::Unresolvable, name);
    } else if (code == Code::Skip && setup_.release.has(Feature::PreFilterSkip)) {
      result.skips |= answers;
    } else {
      const bool fails = code == Code::Skip || code == Code::Pending;
      result.ruling.add(answers, ExtensionPoint::PreFilter, fails ? Code::Error : code, name);
    }
  };
  visitRules(program().rules.at(ExtensionPoint::PreFilter), view, parameters, true, visit);
  return result;
}

const Ruling& SymbolicPlugin::ruling(Moment moment, std::size_t node, bool evicting) {
  const auto [at, fresh] = rulings_.try_emplace({moment, node, evicting});
  Ruling& ruling = at->second;
  if (!fresh) return ruling;
  const Sym manifest = scene_.node(moment, node).value;
  const View& alone =
      scene_.view(moment, evicting ? Alteration::WithoutVictims : Alteration::None, node);
  const View& crowded =
      scene_.view(moment, evicting ? Alteration::Both : Alteration::WithNominees, node);

  apply(ExtensionPoint::PreEnqueue, alone, manifest, true, ruling);
  const PreFilter early = preFilter(alone, manifest);
  for (const auto& [condition, applies, point, code, rule] : early.ruling.refusals())
    ruling.add(condition, point, code, rule);
  Formula skips = early.skips;
  if (setup_.delivery.skipMindsNominees && !skips.is(false))
    skips &= preFilter(scene_.view(moment, Alteration::WithAllNominees), manifest).skips;
  if (scene_.script().bounds.nominees > 0)
    apply(ExtensionPoint::Filter, crowded, manifest, !skips, ruling);
  apply(ExtensionPoint::Filter, alone, manifest, !skips, ruling);
  apply(ExtensionPoint::Reserve, alone, manifest, true, ruling);
  apply(ExtensionPoint::Permit, alone, manifest, true, ruling);
  return ruling;
}

Formula SymbolicPlugin::filterAccepts(const View& view, const Sym& node) {
  Ruling ruling;
  apply(ExtensionPoint::Filter, view, node, true, ruling);
  return ruling.accepts();
}

Formula SymbolicPlugin::ask(const Expr& question, const Sym& before, const Sym& after) {
  return translate_(question, scene_.view(Moment::After), std::array{before, after})->truth;
}

}  // namespace schedcheck::prover
