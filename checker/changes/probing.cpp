#include "checker/changes/probing.hpp"

#include <algorithm>
#include <ranges>

#include "checker/changes/exclusions.hpp"
#include "checker/changes/sample_values.hpp"
#include "checker/prover/mutability.hpp"
#include "model/api/crd.hpp"
#include "model/api/defaults.hpp"
#include "model/data/json.hpp"
#include "reference/plugins/remote_plugin.hpp"
#include "reference/releases/api_server.hpp"
#include "support/algorithm.hpp"
#include "support/memo.hpp"

namespace schedcheck {
namespace {

/// How many random variants of the cluster are generated, and how many clusters are kept for
/// probing, the input included.
constexpr std::size_t variantsTried = 128;
constexpr std::size_t maxVariants = 4;
/// At most this many fields of custom resources are varied although no answer depends on them. They
/// are worth varying because a hint may depend on them.
constexpr std::size_t maxUnusedFields = 8;

/// Parses the change again with the schema of its kind, so that an amount in a string becomes a
/// quantity.
Change typedChange(const Change& loose) {
  return parseChange(documentOf("vary.json", toValue(loose)));
}

/// Copies the labels that the change puts in a ReplicationController's selector into its pod
/// template, because an API server refuses a selector that does not match the template. The
/// selectors of the other built-in kinds with a template are immutable.
Change withMatchingTemplate(Change change, const Object& object) {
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
  Prober(const ChangeContext& context, const Document& plugin)
      : objects_(context.objects),
        setup_(context.setup),
        plugin_(plugin["name"].text()),
        limits_(context.limits),
        samples_(context.objects, remoteOf(plugin)->constants()) {
    for (const Document& entry : plugin["vary"].list()) addVaried(entry);
    for (const Object& object : objects_) {
      if (!context.frozen.contains(object.name))
        std::ranges::move(samples_.fieldsOf(object), std::back_inserter(fields_));
    }
  }

  std::vector<SelectedChange> run(Limitations& limitations) {
    const std::vector<Objects> variants = findVariants();
    const EffectEvaluator effects(setup_, plugin_, true, variants);
    // The plugin need not cope with an excluded object, so it is not even probed with one. An
    // excluded update is probed, since it shows the forms in which an object can be created.
    const Exclusions exclusions(setup_, objects_);
    const auto take = [&](CandidateGroup group) {
      std::erase_if(group.changes, [&](const Change& one) {
        return one.verb == Change::Verb::Create && exclusions.exclude(one);
      });
      const std::size_t before = selected_.size();
      std::ranges::move(selectByEffect(group, effects, limits_), std::back_inserter(selected_));
      return selected_.size() > before;
    };
    std::vector<const FieldValues*> unused;
    for (const FieldValues& field : fields_) {
      if (take(candidatesFor(field))) {
        // A new instance may treat an absent value like some other, while a cache keeps its entry.
        const Object& object = sample(field.object);
        if (!valueAt(object.manifest, field.path).isNull())
          take({{patchToSet(object, field.path, {})}, CandidateGroup::Keep::All, false});
      } else if (isCustom(field.object.kind) && field.path[0] != "metadata") {
        unused.push_back(&field);
      }
    }
    // The fields that are set in their sample are varied first.
    std::ranges::stable_partition(unused, [&](const FieldValues* field) {
      return !valueAt(sample(field->object).manifest, field->path).isNull();
    });
    for (const FieldValues* field : unused | std::views::take(maxUnusedFields))
      take({candidatesFor(*field).changes});
    std::vector<std::string> unvaried;
    for (const FieldValues* field : unused | std::views::drop(maxUnusedFields))
      appendUnique(unvaried, info(field->object.kind).name + " " + pathText(field->path));
    if (!unvaried.empty())
      limitations.push_back({Limitation::Kind::UnvariedFields, plugin_, unvaried});
    CandidateGroup creations{.changes = {}, .keepsNoOps = false};
    for (const Object& object : objects_) {
      if (object.is(Kind::Namespace) || object.finished || object.terminating) continue;
      if (object.name.kind > Kind::Namespace)
        take({.changes = {Change::remove(object.name)}, .keepsNoOps = false});
      for (const Objects& variant : variants)
        addCopies(*findObject(variant, object.name), creations);
    }
    // An object can also be created in the form that an update has given it.
    for (const auto& [change, effect] : selected_) {
      if (change.verb != Change::Verb::Patch || !effect.resolves || change.target.kind == Kind::Pod)
        continue;
      if (const auto after = admitted(setup_.release, change, &sample(change.target)))
        addCopies(*after, creations);
    }
    for (std::size_t kind = 0; kind < kindCount(); ++kind)
      addFromSchema(static_cast<Kind>(kind), creations);
    take(creations);
    return std::move(selected_);
  }

 private:
  const Object& sample(const ObjectKey& name) const { return *findObject(objects_, name); }

  CandidateGroup candidatesFor(const FieldValues& field) const {
    CandidateGroup group{
        {},
        field.isAmount ? CandidateGroup::Keep::Thresholds : CandidateGroup::Keep::OnePerEffect,
        false};
    for (const Value& value : field.values) {
      const Object& object = sample(field.object);
      const Change change = withMatchingTemplate(patchToSet(object, field.path, value), object);
      const bool isLoose = field.isAmount && !isCustom(field.object.kind);
      try {
        group.changes.push_back(isLoose ? typedChange(change) : change);
      } catch (const InputError&) {
        continue;  // The field cannot hold that amount.
      }
    }
    return group;
  }

  /// Adds the changes for one entry of the plugin's `vary` list: each value, in each object of the
  /// kind.
  void addVaried(const Document& entry) {
    const std::string& kind = entry.required("kind").text();
    Path path;
    for (const Document& step : entry.required("field").list()) path.emplace_back(step.text());
    const auto fail = [&](const std::string& cause) {
      throw InputError("cannot vary " + join(textsOf(entry["field"].value()), ".") + " of " +
                       quote(kind) + ": " + cause);
    };
    const std::size_t before = selected_.size();
    for (const Object& object : objects_) {
      if (info(object.name.kind).name != kind || path.empty()) continue;
      for (const Document& value : entry["values"].list()) {
        const Change change = typedChange(patchToSet(object, path, untyped(value)));
        const auto [after, refusal] = applyChange(change, &object);
        if (!after) fail(refusal);
        if (!equalIgnoringEmpty(untyped(value), {}) && valueAt(after->manifest, path).isNull())
          fail(object.name.text() + " has no such place");
        // The user says that the field matters, so the change is kept whatever its effect.
        selected_.push_back({change, {.signature = "", .resolves = true, .rules = {}}});
      }
    }
    if (selected_.size() == before) fail("there is no value, or no sample of that kind");
  }

  /// Gives pseudo-random values to about two thirds of the fields of custom resources, metadata
  /// aside. The result depends only on the seed.
  Objects randomized(Objects objects, const std::vector<FieldValues>& fields,
                     std::uint64_t seed) const {
    for (const FieldValues& field : fields) {
      seed = mixHash(seed, field.values.size());
      const Object* object = findObject(objects, field.object);
      if (!isCustom(field.object.kind) || field.path[0] == "metadata" || seed % 3 == 0) continue;
      const Value& value = field.values[(seed >> 8U) % field.values.size()];
      objects = changed(objects, patchToSet(*object, field.path, value), setup_.release)
                    .value_or(objects);
    }
    return objects;
  }

  /// Returns the clusters to probe in: the input, and then random variants that each get different
  /// answers from the plugin. An acceptance sorts before any rejection in a signature, so the
  /// variants in which the first nodes are accepted are preferred.
  std::vector<Objects> findVariants() const {
    const auto answersIn = [&](const Objects& objects) {
      return EffectEvaluator(setup_, plugin_, true, {objects}).baseline().signature;
    };
    std::map<std::string, Objects> byAnswers;
    for (std::uint64_t seed = 1; seed <= variantsTried && !limits_.isExpired(); ++seed) {
      Objects objects = randomized(objects_, fields_, seed);
      for (std::size_t i = 0; i < selected_.size(); ++i) {
        if (mixHash(seed, i) % 2 == 0)
          objects = changed(objects, selected_[i].change, setup_.release).value_or(objects);
      }
      byAnswers.try_emplace(answersIn(objects), objects);
    }
    byAnswers.erase(answersIn(objects_));
    std::vector<Objects> variants{objects_};
    std::ranges::copy(byAnswers | std::views::values | std::views::take(maxVariants - 1),
                      std::back_inserter(variants));
    return variants;
  }

  /// Proposes copies of the object, in its own namespace and in that of each pending pod. A copy
  /// gets a new name. A custom resource is also copied under each name that occurs in the samples,
  /// because the plugin may look that name up.
  void addCopies(const Object& model, CandidateGroup& creations) const {
    Object object = model.with({"metadata", "uid"}, {});
    std::vector<Symbol> names{model.name.name.text() + "-copy"};
    if (isCustom(model.name.kind)) std::ranges::copy(samples_.names(), std::back_inserter(names));
    std::set<Symbol> spaces{model.name.ns};
    for (const Object& pod : objects_) {
      if (pod.isPending() && !model.name.ns.empty()) spaces.insert(pod.name.ns);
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

  /// Proposes objects of a custom kind that has a schema but no sample: the minimal valid object,
  /// and random variants of it.
  void addFromSchema(Kind kind, CandidateGroup& creations) const {
    if (!isCustom(kind) || info(kind).schema.isNull() ||
        std::ranges::any_of(objects_, [&](const Object& object) { return object.is(kind); }))
      return;
    const Value blank = blankObject({kind, info(kind).namespaced ? "default" : "", "new"}).manifest;
    const Object least(merged(leastValueOf(info(kind).schema), blank));
    const std::vector<FieldValues> fields = samples_.fieldsOf(least);
    addCopies(least, creations);
    for (std::uint64_t seed = 1; seed <= variantsTried / 8; ++seed)
      addCopies(randomized({least}, fields, seed).front(), creations);
  }

  const Objects& objects_;
  const SchedulerSetup& setup_;
  std::string plugin_;
  const search::Limits& limits_;
  SampleValues samples_;
  std::vector<FieldValues> fields_;
  std::vector<SelectedChange> selected_;
};

}  // namespace

std::vector<SelectedChange> probe(const ChangeContext& context, const Document& plugin,
                                  Limitations& limitations) {
  return Prober(context, plugin).run(limitations);
}

}  // namespace schedcheck
