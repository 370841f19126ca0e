// An opaque plugin does not say what it reads. So each field of each sample is given many values,
// and those are kept that the plugin's answers tell apart. A field may matter only once others are
// right, so each is tried in a few variants of the samples that the plugin answers differently.
#include <algorithm>

#include "checker/conduct.hpp"
#include "checker/derive.hpp"
#include "checker/environment.hpp"
#include "checker/fields.hpp"
#include "model/crd.hpp"
#include "model/defaults.hpp"
#include "model/json.hpp"
#include "reference/api_server.hpp"

namespace schedcheck {
namespace {

using Objects = std::vector<Object>;
/// What every opaque plugin says of every pending pod on every node.
using Answers = std::vector<std::pair<Code, Symbol>>;

constexpr std::size_t variantsTried = 128;
constexpr std::size_t mostVariants = 4;
/// How many edits of custom resources are kept although no answer depends on them: a hint may.
constexpr std::size_t mostIdleEdits = 8;

class Prober {
 public:
  Prober(const World& world, const Setup& setup, const search::Limits& limits)
      : objects_(world.objects), setup_(setup), limits_(limits), samples_(world.objects) {}

  std::vector<Change> run() {
    for (const Document& plugin : setup_.pluginFiles) {
      for (const Document& entry : plugin["vary"].list()) addVaried(entry);
    }
    std::vector<Field> fields;
    for (const Object& object : objects_)
      std::ranges::move(samples_.fieldsOf(object), std::back_inserter(fields));
    findVariants(fields);
    std::vector<const Field*> idle;
    for (const Field& field : fields) {
      if (!addEdits(field) && isCustom(field.object.kind) && field.path[0] != "metadata")
        idle.push_back(&field);
    }
    addIdleEdits(idle);
    for (const Object& object : objects_) addPresence(object);
    for (std::size_t kind = 0; kind < kindCount(); ++kind) addFirstOf(static_cast<Kind>(kind));
    return std::move(changes_);
  }

 private:
  const Object& sample(const Name& name) const {
    return *std::ranges::find(objects_, name, &Object::name);
  }

  Answers answersIn(const Objects& objects) const {
    Answers answers;
    const Cluster cluster = clusterOf(objects);
    const auto add = [&](const Status& status) { answers.emplace_back(status.code, status.rule); };
    for (const Object& given : objects_) {
      const auto pod = std::ranges::find(objects, given.name, &Object::name);
      if (limits_.isLate() || pod == objects.end() || !awaitsScheduling(*pod, setup_)) continue;
      for (const PluginPtr& plugin : setup_.profileOf(*pod)->plugins) {
        if (!plugin->isOpaque()) continue;
        const auto judge = plugin->judge(*pod, cluster);
        if (plugin->implements(Point::PreEnqueue)) add(judge->answer(Point::PreEnqueue, {}));
        for (const Value& node : cluster.all(Kind::Node).items()) {
          for (const Point point : {Point::Filter, Point::Reserve, Point::Permit}) {
            if (point == Point::Filter || plugin->implements(point))
              add(judge->answer(point, node));
            if (answers.back().first != Code::Success) break;
          }
        }
      }
    }
    return answers;
  }

  /// In each variant. None if an API server refuses the change to the samples.
  std::optional<std::vector<Answers>> effectOf(const Change& change) const {
    std::vector<Answers> effect;
    for (const Objects& variant : variants_) {
      const auto after = changed(variant, change, setup_.release);
      if (!after && effect.empty()) return std::nullopt;
      effect.push_back(answersIn(after.value_or(variant)));
    }
    return effect;
  }

  void addVaried(const Document& entry) {
    const std::string& kind = entry.required("kind").text();
    Path path;
    for (const Document& step : entry.required("field").list()) path.emplace_back(step.text());
    const auto fail = [&](const std::string& cause) {
      throw InputError("cannot vary " + join(textsOf(entry["field"].value()), ".") + " of " +
                       quote(kind) + ": " + cause);
    };
    const std::size_t before = changes_.size();
    for (const Object& object : objects_) {
      if (info(object.name.kind).name != kind || path.empty()) continue;
      for (const Document& value : entry["values"].list()) {
        const Change loose = settingOf(object, path, carried(value));
        const Change change = parseChange(documentOf("vary.json", toValue(loose)));
        const auto [after, refusal] = applyChange(change, &object);
        if (!after) fail(refusal);
        if (!alike(carried(value), {}) && valueAt(after->manifest, path).isNull())
          fail(object.name.text() + " has no such place");
        changes_.push_back(change);
      }
    }
    if (changes_.size() == before) fail("there is no value, or no sample of that kind");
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
  void findVariants(const std::vector<Field>& fields) {
    std::map<Answers, Objects> kinds;
    for (std::uint64_t seed = 1; seed <= variantsTried; ++seed) {
      Objects objects = scrambled(objects_, fields, seed);
      for (std::size_t i = 0; i < changes_.size(); ++i) {
        if (mixHash(seed, i) % 2 == 0)
          objects = changed(objects, changes_[i], setup_.release).value_or(objects);
      }
      kinds.try_emplace(answersIn(objects), objects);
    }
    kinds.erase(answersIn(objects_));
    variants_.push_back(objects_);
    for (const auto& [answers, objects] : kinds) {
      if (variants_.size() < mostVariants) variants_.push_back(objects);
    }
    for (const Objects& variant : variants_) unchanged_.push_back(answersIn(variant));
  }

  /// One value for each effect, and none. Of amounts, the two on either side of each step and the
  /// largest, since a hint may go by how far an amount has moved. False if the field is idle.
  bool addEdits(const Field& field) {
    std::vector<std::pair<Value, std::vector<Answers>>> tried;
    std::set<std::vector<Answers>> effects;
    for (const Value& value : field.values) {
      if (const auto effect = effectOf(settingOf(sample(field.object), field.path, value))) {
        tried.emplace_back(value, *effect);
        effects.insert(*effect);
      }
    }
    if (effects.size() < 2) return false;
    for (std::size_t i = 0; i < tried.size(); ++i) {
      const auto& [value, effect] = tried[i];
      const bool isFirst = effects.erase(effect) > 0;
      const bool isLast =
          i + 1 == tried.size() || tried[i + 1].first.isNull() || tried[i + 1].second != effect;
      if (isFirst || value.isNull() || (field.isAmount && isLast))
        changes_.push_back(settingOf(sample(field.object), field.path, value));
    }
    return true;
  }

  /// Fields that the sample has come first.
  void addIdleEdits(std::vector<const Field*> idle) {
    const auto current = [&](const Field* field) {
      return valueAt(sample(field->object).manifest, field->path);
    };
    std::ranges::stable_partition(idle,
                                  [&](const Field* field) { return !current(field).isNull(); });
    const std::size_t most = changes_.size() + mostIdleEdits;
    for (const Field* field : idle) {
      for (const Value& value : field->values) {
        const Change change = settingOf(sample(field->object), field->path, value);
        if (changes_.size() == most || value == current(field) ||
            !changed(objects_, change, setup_.release))
          continue;
        changes_.push_back(change);
        break;
      }
    }
  }

  /// The object is kept if it has an effect that no other new object has had.
  void addCreation(const Object& object) {
    if (findFlaw(object)) return;
    const auto effect = effectOf(Change::create(object));
    if (!effect || *effect == unchanged_ || !creations_.insert(*effect).second) return;
    changes_.push_back(Change::create(object));
    changes_.push_back(Change::remove(object.name));
  }

  /// Under a new name, and under each that the samples speak of, in each pending pod's namespace.
  void addCopies(const Object& model) {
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
        addCreation(withDefaults(
            object.with({"metadata", "name"}, name).with({"metadata", "namespace"}, space)));
      }
    }
  }

  /// The object goes, comes back as in each variant, and gets company.
  void addPresence(const Object& object) {
    if (object.is(Kind::Namespace) || object.finished || object.terminating) return;
    const bool isOther = !object.is(Kind::Pod) && !object.is(Kind::Node);
    const bool matters = isOther && effectOf(Change::remove(object.name)) != unchanged_;
    if (matters) changes_.push_back(Change::remove(object.name));
    for (const Objects& variant : variants_) {
      const Object& version = *std::ranges::find(variant, object.name, &Object::name);
      if (matters) changes_.push_back(Change::create(version));
      addCopies(version);
    }
  }

  /// A kind with a schema and no sample gets objects that are made up.
  void addFirstOf(Kind kind) {
    if (!isCustom(kind) || info(kind).schema.isNull() ||
        std::ranges::any_of(objects_, [&](const Object& object) { return object.is(kind); }))
      return;
    const Value blank = blankObject({kind, info(kind).namespaced ? "default" : "", "new"}).manifest;
    const Object least(merged(leastValueOf(info(kind).schema), blank));
    const std::vector<Field> fields = samples_.fieldsOf(least);
    addCopies(least);
    for (std::uint64_t seed = 1; seed <= variantsTried / 8; ++seed)
      addCopies(scrambled({least}, fields, seed).front());
  }

  const Objects& objects_;
  const Setup& setup_;
  const search::Limits& limits_;
  Samples samples_;
  std::vector<Objects> variants_;
  std::vector<Answers> unchanged_;
  std::set<std::vector<Answers>> creations_;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> deriveByProbing(const World& world, const Setup& setup,
                                    const search::Limits& limits) {
  return setup.hasOpaquePlugin ? Prober(world, setup, limits).run() : std::vector<Change>();
}

}  // namespace schedcheck
