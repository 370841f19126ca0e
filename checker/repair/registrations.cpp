#include "checker/repair/registrations.hpp"

#include <algorithm>
#include <ranges>

#include "model/data/yaml_editor.hpp"
#include "support/algorithm.hpp"
#include "support/reflect.hpp"

namespace schedcheck::repair {
namespace {

/// The hints for some changes of one kind, with the actions that each is for.
using HintsByVerb = std::map<ChangeVerb, std::pair<ActionType, Phrase>>;

ActionType actionsOf(ClusterEvent event, ChangeVerb verb) {
  const bool isOwn = verb == ChangeVerb::OwnUpdate;
  if (isOwn ? event.kind != Kind::Pod || event.scope == Scope::AssignedPod
            : event.scope == Scope::UnschedulablePod)
    return 0;
  return event.actions &
         std::array{action::add, action::remove, action::update, action::update}.at(toIndex(verb));
}

Phrase isAbsent(ChangeVerb verb) {
  return applied(Op::IsNull, {}, {{verb == ChangeVerb::Add ? "old" : "new"}});
}

/// Lets the hint for updates serve for additions or deletions too, where the usual idiom can say
/// that: `fits(new) && (old == null || !fits(old))`.
void mergeIntoUpdate(HintsByVerb& hints) {
  const auto update = hints.find(ChangeVerb::Update);
  if (update == hints.end()) return;
  auto& [actions, merged] = update->second;
  for (const ChangeVerb verb : {ChangeVerb::Add, ChangeVerb::Delete}) {
    const auto other = hints.find(verb);
    if (other == hints.end()) continue;
    const Phrase& own = other->second.second;
    const std::vector<Phrase> shared = conjunctsOf(own);
    std::vector<Phrase> rest = conjunctsOf(merged);
    const auto isShared = [&](const Phrase& one) { return std::ranges::count(shared, one) > 0; };
    if (std::erase_if(rest, isShared) != shared.size()) continue;
    Phrase onlyForUpdate = Phrase::of(true);
    for (const Phrase& one : rest) onlyForUpdate = onlyForUpdate & one;
    merged = own & (isAbsent(verb) | onlyForUpdate);
    actions |= other->second.first;
    hints.erase(other);
  }
}

class RegistrationWriter {
 public:
  RegistrationWriter(const Document& file, const CompiledPlugin& plugin, Needs needs,
                     std::vector<Repair::Hint>& written)
      : file_(file), plugin_(plugin), needs_(std::move(needs)), written_(written), editor_(file) {}

  std::string run() {
    // An overlay may change what a registration is for, so in a file with overlays all stay.
    if (!file_.has("history") && !file_.has("defects")) {
      for (std::size_t i = 0; i < file_["events"].list().size(); ++i)
        replaceIfTooStrict(file_["events"].list()[i], plugin_.registrations[i]);
    }
    std::map<Kind, HintsByVerb> byKind;
    for (const auto& [change, need] : needs_) {
      if (need.actions != 0)
        byKind[change.first][change.second] = {need.actions, hintFor(change, need.precision)};
    }
    std::vector<Value> entries;
    for (auto& [kind, hints] : byKind) {
      mergeIntoUpdate(hints);
      for (const auto& [verb, one] : hints) {
        const ClusterEvent event{kind, Scope::Whole, one.first};
        note(event, one.second, false);
        entries.push_back(Value::record({{"resource", event.resource()},
                                         {"actions", strings(event.actionNames())},
                                         {"queue", Value::textOrNull(written_.back().queue)}}));
      }
    }
    editor_.append(file_, "events", entries);
    return editor_.text();
  }

 private:
  Phrase hintFor(std::pair<Kind, ChangeVerb> change, Precision precision) const {
    const auto [kind, verb] = change;
    Phrase hint = deriveHint(plugin_, kind, verb, precision);
    if (kind != Kind::Pod || verb < ChangeVerb::Update) return hint;
    // A file may have a function of this name that means something else.
    const bool isRedefined = std::ranges::any_of(file_["functions"].map(), [](const Document& one) {
      return one.key.starts_with("isSelf(");
    });
    const Phrase isSelf = isRedefined
                              ? applied(Op::Equal, {}, {{"new.metadata.uid"}, {"pod.metadata.uid"}})
                              : Phrase{"isSelf(new)"};
    return (verb == ChangeVerb::OwnUpdate ? isSelf : !isSelf) & hint;
  }

  void note(ClusterEvent event, const Phrase& hint, bool isReplacement) {
    using enum Repair::Hint::Basis;
    const bool isAlways = hint.is(true) || hint.text.ends_with("isSelf(new)");
    written_.push_back({event, hint.is(true) ? "" : hint.text,
                        isAlways        ? Always
                        : hint.isCoarse ? Fields
                                        : Rule,
                        isReplacement});
  }

  void replaceIfTooStrict(const Document& entry, const Registration& registration) {
    const ClusterEvent event = registration.event;
    if (!registration.hasFunction || event.scope == Scope::Wildcard) return;
    HintsByVerb hints;
    std::vector<std::pair<Need*, ActionType>> served;
    for (const ChangeVerb verb :
         {ChangeVerb::Add, ChangeVerb::Delete, ChangeVerb::Update, ChangeVerb::OwnUpdate}) {
      const ActionType actions = actionsOf(event, verb);
      if (actions == 0) continue;
      Need& need = needs_[{event.kind, verb}];
      const bool isTooStrict = (need.actions & actions) != 0;
      const Phrase hint = hintFor({event.kind, verb}, need.precision);
      // Where the author's hint is right, it is not given up for a coarse one.
      if (!isTooStrict && (hint.isCoarse || hint.is(true))) return;
      if (isTooStrict) served.emplace_back(&need, actions);
      hints[verb] = {actions, hint};
    }
    if (served.empty()) return;
    // A plain Update is needed for changes that emit no more specific action.
    for (const auto& [need, actions] : served) {
      if (need->actions != action::update || actions == action::update)
        need->actions &= static_cast<ActionType>(~actions);
    }
    const Phrase whole = asOneHint(std::move(hints));
    editor_.set(entry, "queue", whole.text);
    note(event, whole, true);
  }

  static Phrase asOneHint(HintsByVerb hints) {
    if (const auto own = hints.extract(ChangeVerb::OwnUpdate)) {
      auto& [actions, hint] =
          hints.try_emplace(ChangeVerb::Update, 0, Phrase::of(false)).first->second;
      hint = own.mapped().second | hint;
    }
    mergeIntoUpdate(hints);
    std::optional<Phrase> whole;
    for (const auto& [verb, one] : hints | std::views::reverse) {
      const bool isCoarse = one.second.isCoarse || (whole && whole->isCoarse);
      whole = whole ? applied(Op::Choose, {}, {isAbsent(verb), one.second, *whole}) : one.second;
      whole->isCoarse = isCoarse;
    }
    return whole.value();
  }

  const Document& file_;
  const CompiledPlugin& plugin_;
  Needs needs_;
  std::vector<Repair::Hint>& written_;
  YamlEditor editor_;
};

}  // namespace

std::string withRegistrations(const Document& file, const CompiledPlugin& plugin, Needs needs,
                              std::vector<Repair::Hint>& hints) {
  return RegistrationWriter(file, plugin, std::move(needs), hints).run();
}

}  // namespace schedcheck::repair
