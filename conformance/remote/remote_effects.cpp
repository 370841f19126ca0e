#include "conformance/remote/remote_effects.hpp"

#include "model/data/json.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck::conformance {
namespace {

/// A plugin that makes up ever new names would make the search start again without end.
constexpr std::size_t maxCreatedNames = 16;

class EffectInterner {
 public:
  EffectInterner(const EffectContext& context, ObjectSetId api)
      : context_(context), revisions_(context.revisions), api_(api) {}

  void add(const Value& effect) {
    using enum EffectVerb;
    if (effect.has("write"))
      return addWrite(parseChange(documentOf("write.json", effect["write"])));
    if (effect.has("bind")) return addBinding(effect);
    if (effect.has("nominate")) effects.push_back({Nominate, {}, 0, effect["nominate"].symbol()});
    for (const auto& [key, verb] :
         {std::pair{"activate", Activate}, {"allow", Allow}, {"reject", Reject}}) {
      if (!effect.has(key)) continue;
      if (const RevisionId pod = findPod(nameAt(effect[key]), effect["uid"]);
          pod != RevisionId::None)
        effects.push_back({verb, pod, 0, effect["plugin"].symbol()});
    }
  }

  InternedEffects effects;

 private:
  static ObjectKey nameAt(const Value& text) {
    return parseName(documentOf("effect.json", Value::map({{"name", text}}))["name"]);
  }

  /// Returns the first revision of a pod with this name and, unless that is null, this UID.
  RevisionId findPod(const ObjectKey& name, const Value& uid) const {
    for (const RevisionId id : revisions_.contents(revisions_.everything())) {
      const Revision& pod = revisions_[id];
      if (pod.name == name && (uid.isNull() || pod.manifest["metadata"]["uid"] == uid)) return id;
    }
    return RevisionId::None;
  }

  void addBinding(const Value& effect) {
    const RevisionId stored = revisions_.lookUp(api_, nameAt(effect["bind"]));
    const Symbol node = effect["node"].symbol();
    const RevisionId annotated = revisions_.revise(
        stored, revisions_[stored].with({"metadata", "annotations"}, effect["annotations"]));
    effects.push_back({EffectVerb::Bind, annotated, 0, node});
    api_ = revisions_.with(api_, revisions_.edit(annotated, Edit::Assign, node));
  }

  /// A pod that a plugin deletes is a victim, whose kubelet will finish the deletion.
  void addWrite(const Change& change) {
    const ObjectKey& name = change.target;
    const bool creates = change.verb == Change::Verb::Create;
    if (creates && name.kind == Kind::Pod) throw InputError("it is a new pod");
    context_.client.learn(context_.plugin, [&](HostTraits& traits) {
      traits.writes.insert(name.kind);
      if (creates && traits.creates.size() < maxCreatedNames) traits.creates.insert(name);
    });
    const RevisionId first = revisions_.firstRevision(name);
    if (first == RevisionId::None) throw InputError("it has created too many objects");
    const RevisionId before = revisions_.lookUp(api_, name);
    const auto [result, refusal] = applyChange(context_.release, change, revisions_.find(before));
    if (!refusal.empty()) throw InputError(refusal);
    RevisionId after =
        result ? revisions_.revise(latestOf(first, before), *result) : RevisionId::None;
    if (change.verb == Change::Verb::Terminate && name.kind == Kind::Pod)
      after = revisions_.edit(before, Edit::Preempt);
    effects.push_back({after == RevisionId::None ? EffectVerb::Delete : EffectVerb::Write,
                       latestOf(before, after)});
    api_ = revisions_.replace(api_, revisions_.objectIdOf(latestOf(before, after)), after);
  }

  const EffectContext& context_;
  const RevisionStore& revisions_;
  ObjectSetId api_;
};

}  // namespace

InternedEffects internEffects(const EffectContext& context, const Value& reported,
                              ObjectSetId api) {
  EffectInterner interner(context, api);
  for (const Value& effect : reported.items()) {
    try {
      interner.add(effect);
    } catch (const InputError& error) {
      context.client.recordLimitation(
          context.plugin, std::string("one of its writes cannot be followed: ") + error.what());
    }
  }
  return std::move(interner.effects);
}

}  // namespace schedcheck::conformance
