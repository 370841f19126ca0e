#include "checker/changes/probing.hpp"

#include <algorithm>

#include "checker/changes/samples.hpp"
#include "model/api/crd.hpp"
#include "model/api/defaults.hpp"
#include "model/data/json.hpp"
#include "reference/releases/api_server.hpp"
#include "support/algorithm.hpp"
#include "support/memo.hpp"

namespace schedcheck {
namespace {

constexpr std::size_t variantsTried = 128;
constexpr std::size_t mostVariants = 4;
/// How many fields of custom resources are varied although no answer depends on them: a hint may.
constexpr std::size_t mostIdleFields = 8;

/// The change with the types of its kind, so that an amount in a text becomes a quantity.
Change typedChange(const Change& loose) {
  return parseChange(documentOf("vary.json", toValue(loose)));
}

/// An API server takes a new selector of a ReplicationController only if its template matches.
Change withTemplateInStep(Change change, const Object& object) {
  const Value selector = change.body["spec"]["selector"];
  if (info(object.name.kind).name != "ReplicationController" || !object.spec().has("template"))
    return change;
  for (const auto& [key, value] : selector.entries()) {
    if (!value.isNull())
      change.body = change.body.with({"spec", "template", "metadata", "labels", key}, value);
  }
  return change;
}

class Prober {
 public:
  Prober(const Stage& stage, const Document& plugin)
      : objects_(stage.objects),
        setup_(stage.setup),
        plugin_(plugin["name"].text()),
        limits_(stage.limits),
        samples_(stage.objects) {
    for (const Document& entry : plugin["vary"].list()) addVaried(entry);
    for (const Object& object : objects_) {
      if (!stage.fixed.contains(object.name))
        std::ranges::move(samples_.fieldsOf(object), std::back_inserter(fields_));
    }
  }

  std::vector<Chosen> run(Limitations& limitations) {
    const std::vector<Objects> variants = findVariants();
    const Effects effects(setup_, plugin_, true, variants);
    const auto take = [&](const Proposal& proposal) {
      const std::size_t before = chosen_.size();
      std::ranges::move(choose(proposal, effects, limits_), std::back_inserter(chosen_));
      return chosen_.size() > before;
    };
    std::vector<const Field*> idle;
    for (const Field& field : fields_) {
      if (!take(proposalFor(field)) && isCustom(field.object.kind) && field.path[0] != "metadata")
        idle.push_back(&field);
    }
    // Fields that the sample has come first.
    std::ranges::stable_partition(idle, [&](const Field* field) {
      return !valueAt(sample(field->object).manifest, field->path).isNull();
    });
    std::vector<std::string> unvaried;
    for (std::size_t i = 0; i < idle.size(); ++i) {
      if (i < mostIdleFields) {
        take({proposalFor(*idle[i]).changes});
      } else {
        appendUnique(unvaried, info(idle[i]->object.kind).name + " " + pathText(idle[i]->path));
      }
    }
    if (!unvaried.empty())
      limitations.push_back({Limitation::Kind::UnvariedFields, plugin_, unvaried});
    Proposal creations{.changes = {}, .keepsIdle = false};
    for (const Object& object : objects_) {
      if (object.is(Kind::Namespace) || object.finished || object.terminating) continue;
      if (object.name.kind > Kind::Namespace)
        take({.changes = {Change::remove(object.name)}, .keepsIdle = false});
      for (const Objects& variant : variants)
        addCopies(*std::ranges::find(variant, object.name, &Object::name), creations);
    }
    for (std::size_t kind = 0; kind < kindCount(); ++kind)
      addFirstOf(static_cast<Kind>(kind), creations);
    take(creations);
    return std::move(chosen_);
  }

 private:
  const Object& sample(const ObjectKey& name) const {
    return *std::ranges::find(objects_, name, &Object::name);
  }

  Proposal proposalFor(const Field& field) const {
    Proposal proposal{
        {}, field.isAmount ? Proposal::Keep::Thresholds : Proposal::Keep::OnePerEffect, false};
    for (const Value& value : field.values) {
      const Object& object = sample(field.object);
      const Change change = withTemplateInStep(settingOf(object, field.path, value), object);
      const bool isLoose = field.isAmount && !isCustom(field.object.kind);
      try {
        proposal.changes.push_back(isLoose ? typedChange(change) : change);
      } catch (const InputError&) {
        continue;  // The field cannot hold that amount.
      }
    }
    return proposal;
  }

  void addVaried(const Document& entry) {
    const std::string& kind = entry.required("kind").text();
    Path path;
    for (const Document& step : entry.required("field").list()) path.emplace_back(step.text());
    const auto fail = [&](const std::string& cause) {
      throw InputError("cannot vary " + join(textsOf(entry["field"].value()), ".") + " of " +
                       quote(kind) + ": " + cause);
    };
    const std::size_t before = chosen_.size();
    for (const Object& object : objects_) {
      if (info(object.name.kind).name != kind || path.empty()) continue;
      for (const Document& value : entry["values"].list()) {
        const Change change = typedChange(settingOf(object, path, untyped(value)));
        const auto [after, refusal] = applyChange(change, &object);
        if (!after) fail(refusal);
        if (!alike(untyped(value), {}) && valueAt(after->manifest, path).isNull())
          fail(object.name.text() + " has no such place");
        // The user knows that it matters, whatever it does alone.
        chosen_.push_back({change, {.key = "", .resolves = true, .rules = {}}});
      }
    }
    if (chosen_.size() == before) fail("there is no value, or no sample of that kind");
  }

  /// Gives some of the fields other values, in a way that depends on the seed alone.
  Objects scrambled(Objects objects, const std::vector<Field>& fields, std::uint64_t seed) const {
    for (const Field& field : fields) {
      seed = mixHash(seed, field.values.size());
      const auto object = std::ranges::find(objects, field.object, &Object::name);
      if (!isCustom(field.object.kind) || field.path[0] == "metadata" || seed % 3 == 0) continue;
      const Value& value = field.values[(seed >> 8U) % field.values.size()];
      objects =
          changed(objects, settingOf(*object, field.path, value), setup_.release).value_or(objects);
    }
    return objects;
  }

  /// The samples come first. Among the others, those in which most is accepted are preferred.
  std::vector<Objects> findVariants() const {
    const auto answersIn = [&](const Objects& objects) {
      return Effects(setup_, plugin_, true, {objects}).present().key;
    };
    std::map<std::string, Objects> kinds;
    for (std::uint64_t seed = 1; seed <= variantsTried && !limits_.isExpired(); ++seed) {
      Objects objects = scrambled(objects_, fields_, seed);
      for (std::size_t i = 0; i < chosen_.size(); ++i) {
        if (mixHash(seed, i) % 2 == 0)
          objects = changed(objects, chosen_[i].change, setup_.release).value_or(objects);
      }
      kinds.try_emplace(answersIn(objects), objects);
    }
    kinds.erase(answersIn(objects_));
    std::vector<Objects> variants{objects_};
    for (const auto& [answers, objects] : kinds) {
      if (variants.size() < mostVariants) variants.push_back(objects);
    }
    return variants;
  }

  /// Under a new name, and under each that the samples speak of, in each pending pod's namespace.
  void addCopies(const Object& model, Proposal& creations) const {
    Object object = model.with({"metadata", "uid"}, {});
    std::vector<Symbol> names{model.name.name.text() + "-copy"};
    if (isCustom(model.name.kind)) std::ranges::copy(samples_.names(), std::back_inserter(names));
    std::set<Symbol> spaces{model.name.space};
    for (const Object& pod : objects_) {
      if (pod.isPending() && !model.name.space.empty()) spaces.insert(pod.name.space);
    }
    for (const Symbol name : names) {
      if (model.is(Kind::Node) && model.labels().has("kubernetes.io/hostname"))
        object = object.with({"metadata", "labels", "kubernetes.io/hostname"}, name);
      for (const Symbol space : spaces) {
        creations.changes.push_back(Change::create(withDefaults(
            object.with({"metadata", "name"}, name).with({"metadata", "namespace"}, space))));
      }
    }
  }

  /// A kind with a schema and no sample gets objects that are made up.
  void addFirstOf(Kind kind, Proposal& creations) const {
    if (!isCustom(kind) || info(kind).schema.isNull() ||
        std::ranges::any_of(objects_, [&](const Object& object) { return object.is(kind); }))
      return;
    const Value blank = blankObject({kind, info(kind).namespaced ? "default" : "", "new"}).manifest;
    const Object least(merged(leastValueOf(info(kind).schema), blank));
    const std::vector<Field> fields = samples_.fieldsOf(least);
    addCopies(least, creations);
    for (std::uint64_t seed = 1; seed <= variantsTried / 8; ++seed)
      addCopies(scrambled({least}, fields, seed).front(), creations);
  }

  const Objects& objects_;
  const SchedulerSetup& setup_;
  std::string plugin_;
  const search::Limits& limits_;
  Samples samples_;
  std::vector<Field> fields_;
  std::vector<Chosen> chosen_;
};

}  // namespace

std::vector<Chosen> probe(const Stage& stage, const Document& plugin, Limitations& limitations) {
  return Prober(stage, plugin).run(limitations);
}

}  // namespace schedcheck
