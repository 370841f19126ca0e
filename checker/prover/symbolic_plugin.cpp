#include "checker/prover/symbolic_plugin.hpp"

#include <algorithm>

namespace schedcheck::prover {
namespace {

/// True if it can matter which item of an `each` is the first that one of the rules applies to. A
/// rule with the code Success returns a node set, which can differ from item to item.
bool orderMatters(const std::vector<Rule>& rules) {
  std::set<Code> codes;
  for (const Rule* rule : flattened(rules)) codes.insert(rule->status.code);
  return codes.size() > 1 || codes.contains(Code::Success);
}

}  // namespace

void SymbolicStatus::add(const Formula& condition, ExtensionPoint point, Code code, Symbol rule) {
  const Formula applies = accepts_ & condition;
  if (!applies.is(false)) branches_.push_back({condition, applies, point, code, rule});
  accepts_ &= !condition;
}

Formula SymbolicStatus::is(Code code) const {
  return disjunction(branches_,
                     [&](const Branch& one) { return one.applies & (one.code == code); });
}

Formula SymbolicStatus::filtersOut(Code code) const {
  return disjunction(branches_, [&](const Branch& one) {
    const bool filters =
        one.point == ExtensionPoint::PreFilter || one.point == ExtensionPoint::Filter;
    return one.applies & (filters && one.code == code);
  });
}

Formula SymbolicStatus::rejects() const {
  return !(accepts_ | is(Code::Error) | is(Code::Wait));
}

Formula SymbolicStatus::rejectsAt(ExtensionPoint point) const {
  return disjunction(branches_, [&](const Branch& one) {
    return one.applies & (one.point == point && isRejection(one.code));
  });
}

SymbolicPlugin::SymbolicPlugin(SymbolicCluster& cluster, const SchedulerSetup& setup,
                               const Profile* profile, PluginPtr plugin,
                               const search::Limits& limits, const SymbolicPtr& arguments)
    : cluster_(cluster),
      setup_(setup),
      profile_(profile),
      plugin_(std::move(plugin)),
      arguments_(arguments ? arguments : constant(compiled().arguments, compiled().argumentType)),
      translate_(cluster.values, compiled().module, arguments_, limits) {}

bool SymbolicPlugin::runs(ExtensionPoint point) const {
  if (profile_ == nullptr) return plugin_->implements(point);
  return std::ranges::any_of(profile_->at(point),
                             [&](PluginId id) { return profile_->plugins[id] == plugin_; });
}

/// Unrolls each `each`, and calls `visit` with every innermost rule and the condition under which
/// it holds.
template <class Visit>
void SymbolicPlugin::visitRules(std::span<const Rule> rules, const View& view,
                                std::vector<SymbolicPtr>& parameters, const Formula& reached,
                                const Visit& visit, bool isInLoop) {
  for (const Rule& rule : rules) {
    const SymbolicPtr value = translate_(rule.condition, view, parameters, isInLoop);
    if (rule.inner.empty())
      visit(rule, cluster_.smt.guarded(reached, cluster_.smt.markCondition(value->truth)));
    if (orderMatters(rule.inner)) translate_.relyOnOrderOf(value);
    for (const Item& item : value->items) {
      parameters.push_back(item.value);
      visitRules(rule.inner, view, parameters, reached & item.present, visit, true);
      parameters.pop_back();
    }
  }
}

void SymbolicPlugin::apply(ExtensionPoint point, const View& view, const SymbolicPtr& node,
                           const Formula& isRun, SymbolicStatus& status) {
  if (!runs(point) || isRun.is(false)) return;
  std::vector<SymbolicPtr> parameters;
  if (concernsNode(point)) parameters.push_back(node);
  Formula applies = true;
  visitRules(compiled().rules.at(point), view, parameters, isRun,
             [&](const Rule& rule, const Formula& holds) {
               // Only the rule that stands for `applies` accepts a pod.
               if (rule.status.ok()) {
                 applies &= !holds;
                 return;
               }
               // Any code from PreEnqueue other than Success gates the pod.
               const Code code =
                   point == ExtensionPoint::PreEnqueue ? Code::Unresolvable : rule.status.code;
               status.add(applies & holds, point, code, rule.status.rule);
             });
}

SymbolicPlugin::PreFilter SymbolicPlugin::preFilter(const View& view, const SymbolicPtr& node) {
  PreFilter result;
  if (!runs(ExtensionPoint::PreFilter)) return result;
  std::vector<SymbolicPtr> parameters;
  Formula open = true;
  const auto visit = [&](const Rule& rule, const Formula& holds) {
    const Formula answers = open & holds;
    open &= !holds;
    const auto [code, name, seconds] = rule.status;
    if (rule.nodes) {
      const SymbolicPtr names = translate_(*rule.nodes, view, parameters);
      const Formula named = disjunction(names->items, [&](const Item& one) {
        return one.present & cluster_.values.strings.equal(one.value->text, nameOf(node));
      });
      result.narrows |= answers;
      result.leavesOut |= answers & !named;
      result.status.add(answers & !named, ExtensionPoint::PreFilter, Code::Unresolvable, name);
    } else if (code == Code::Skip && setup_.release.has(Feature::PreFilterSkip)) {
      result.skips |= answers;
    } else {
      const bool fails = code == Code::Skip || code == Code::Pending;
      result.status.add(answers, ExtensionPoint::PreFilter, fails ? Code::Error : code, name);
    }
  };
  visitRules(compiled().rules.at(ExtensionPoint::PreFilter), view, parameters, true, visit);
  return result;
}

const SymbolicStatus& SymbolicPlugin::status(Phase phase, std::size_t node, bool preempting) {
  const auto [at, fresh] = statuses_.try_emplace({phase, node, preempting});
  SymbolicStatus& status = at->second;
  if (!fresh) return status;
  const SymbolicPtr manifest = cluster_.node(phase, node).value;
  const View& plain = cluster_.view(
      phase, preempting ? SnapshotVariant::WithoutVictims : SnapshotVariant::None, node);
  const View& withNominated =
      cluster_.view(phase,
                    preempting ? SnapshotVariant::WithNominatedWithoutVictims
                               : SnapshotVariant::WithNominatedPods,
                    node);

  apply(ExtensionPoint::PreEnqueue, plain, manifest, true, status);
  const PreFilter early = preFilter(plain, manifest);
  for (const auto& [condition, applies, point, code, rule] : early.status.branches())
    status.add(condition, point, code, rule);
  Formula skips = early.skips;
  if (setup_.eventRules.skipConsidersNominatedPods && !skips.is(false))
    skips &= preFilter(cluster_.view(phase, SnapshotVariant::WithAllNominatedPods), manifest).skips;
  if (cluster_.spec().bounds.nominees > 0)
    apply(ExtensionPoint::Filter, withNominated, manifest, !skips, status);
  apply(ExtensionPoint::Filter, plain, manifest, !skips, status);
  apply(ExtensionPoint::Reserve, plain, manifest, true, status);
  apply(ExtensionPoint::Permit, plain, manifest, true, status);
  return status;
}

Formula SymbolicPlugin::filterAccepts(const View& view, const SymbolicPtr& node) {
  SymbolicStatus status;
  apply(ExtensionPoint::Filter, view, node, true, status);
  return status.accepts();
}

Formula SymbolicPlugin::ask(const Expr& expr, const SymbolicPtr& before, const SymbolicPtr& after) {
  return translate_(expr, cluster_.view(Phase::After), std::array{before, after})->truth;
}

}  // namespace schedcheck::prover
