// Nothing is known of a custom kind but its fields. So each field is given the values that a plugin
// may tell apart, and a new object is sought that changes what a plugin says of a pending pod.
#include <algorithm>

#include "checker/derive.hpp"
#include "checker/environment.hpp"
#include "model/expression/reads.hpp"

namespace schedcheck {
namespace {

/// No name or label can be this, so whatever it is compared with is a value to try.
constexpr const char* mark = "?";
/// How many objects are tried in the search for one that matters.
constexpr std::size_t mostCandidates = 4096;
/// How many values a list or a map is given.
constexpr std::size_t mostCollections = 16;

void addOnce(std::vector<Value>& values, const Value& value) {
  if (std::ranges::count(values, value) == 0) values.push_back(value);
}

void collectNumbers(const Value& value, std::set<Number>& numbers) {
  if (value.shape() == Value::Shape::Number) numbers.insert(value.number());
  for (const Value& item : value.items()) collectNumbers(item, numbers);
}

/// A value of the type in which every string is the mark, and every collection has one item.
Value marked(const Type& type) {
  if (type.shape == Type::Shape::String) return mark;
  if (type.shape == Type::Shape::List) return Value::list({marked(*type.element)});
  if (type.shape == Type::Shape::Map) return Value::map({{mark, marked(*type.element)}});
  Value::Entries fields;
  for (const auto& [name, inner] : type.fields) fields.emplace_back(name, marked(*inner));
  return type.shape == Type::Shape::Struct ? Value::record(fields) : Value(Number::of(1));
}

class CustomKind {
 public:
  CustomKind(Kind kind, const World& world, const Setup& setup, const search::Limits& limits)
      : kind_(kind), world_(world), setup_(setup), limits_(limits) {
    for (const Object& object : world.objects) {
      if (awaitsScheduling(object, setup)) pending_.push_back(&object);
      if (object.is(kind)) existing_.push_back(&object);
    }
  }

  std::vector<Change> derive(const Survey& survey) {
    if (pending_.empty()) return {};
    const Symbol space = info(kind_).namespaced ? pending_[0]->name.space : Symbol();
    std::vector<Name> names;
    std::ranges::copy_if(survey.lookedUp, std::back_inserter(names),
                         [&](const Name& name) { return name.kind == kind_; });
    if (survey.listedKinds.contains(kind_)) names.push_back({kind_, space, "new-1"});
    // The first round finds the keys that are read, and the second what they are compared with.
    for (int round = 0; round < 2; ++round) {
      for (const Name& name : names) probe(name);
      for (const Object* object : existing_) probe(object->name);
    }
    collectFields(*info(kind_).type, {});

    for (const Object* object : existing_) addEdits(*object);
    for (const Name& name : names) {
      if (std::ranges::count(existing_, name, &Object::name) == 0) addCreations(name);
    }
    return std::move(changes_);
  }

 private:
  /// The world's objects, with this one in the place of its namesake.
  std::vector<const Object*> objectsWith(const Object& object) const {
    std::vector<const Object*> objects{&object};
    for (const Object& other : world_.objects) {
      if (other.name != object.name) objects.push_back(&other);
    }
    return objects;
  }

  /// Sees what the plugins make of an object of this name that is all marks.
  void probe(const Name& name) {
    Value manifest = marked(*info(kind_).type);
    for (const Path& path : read_) {
      const Value& sibling = manifest.at({path.begin(), path.end() - 1})[mark];
      if (!sibling.isNull()) manifest = manifest.with(path, Value(sibling));
    }
    const Object object(merged(manifest, blankObject(name).manifest));
    const Cluster cluster(objectsWith(object));
    Reads reads;
    for (const Object* pod : pending_) {
      for (const PluginPtr& plugin : setup_.profileOf(*pod)->plugins)
        plugin->noteReads(*pod, cluster, reads);
    }
    strings_.merge(reads.compared[mark]);
    strings_.erase(mark);
    numbers_.merge(reads.bounds);
    noteReadPaths(object.manifest, reads, {});
  }

  void noteReadPaths(const Value& value, Reads& reads, Path path) {
    std::set<Symbol> keys = reads.keys[value.identity()];
    if (reads.whole.contains(value.identity()))
      keys.insert(value.keys().begin(), value.keys().end());
    path.emplace_back();
    for (const Symbol key : keys) {
      path.back() = key;
      read_.insert(path);
      if (value[key].isMap()) noteReadPaths(value[key], reads, path);
    }
  }

  /// Each number that is compared with, and those beside it.
  std::vector<Value> numbersFor(const Type& type) const {
    std::set<Number> numbers{Number{}};
    for (const Number bound : numbers_) {
      for (const int step : {-1, 0, 1}) numbers.insert(bound.ceiling() + Number::of(step));
    }
    for (const Object* object : existing_) collectNumbers(object->manifest, numbers);
    std::vector<Value> values;
    for (const Number number : numbers) {
      if (number < Number{} || (type.shape == Type::Shape::Integer && !number.isWhole())) continue;
      values.push_back(type.shape == Type::Shape::Quantity ? Value::quantity(number)
                                                           : Value(number));
    }
    return values;
  }

  std::vector<Value> valuesOf(const Type& type) const {
    if (type.isNumber()) return numbersFor(type);
    if (type.shape == Type::Shape::Bool) return {true};
    if (!type.allowed.empty()) return {type.allowed.begin(), type.allowed.end()};
    std::vector<Value> values;
    if (type.shape == Type::Shape::String) {
      values.assign(strings_.begin(), strings_.end());
      addOnce(values, "other");
    } else if (type.shape == Type::Shape::Struct) {
      values.push_back(Value::map({}));
      for (const auto& [name, inner] : type.fields) {
        for (std::size_t i = 0, count = values.size(); i < count; ++i) {
          for (const Value& value : valuesOf(*inner)) {
            if (values.size() < mostCollections) values.push_back(values[i].with({name}, value));
          }
        }
      }
    } else {
      for (const Value& item : valuesOf(*type.element)) {
        values.push_back(type.shape == Type::Shape::List ? Value::list({item})
                                                         : Value::map({{"other", item}}));
      }
    }
    return values;
  }

  /// The fields and the keys that are read, each with its values.
  void collectFields(const Type& type, Path path) {
    static const std::set<Path> identity{{"apiVersion"},
                                         {"kind"},
                                         {"metadata", "name"},
                                         {"metadata", "namespace"},
                                         {"metadata", "uid"}};
    const Path parent = path;
    path.emplace_back();
    for (const Path& one : read_) {
      if (one.size() != path.size() || !std::equal(parent.begin(), parent.end(), one.begin()))
        continue;
      const TypePtr inner = type.shape == Type::Shape::Map ? type.element : type.field(one.back());
      if (!inner || identity.contains(one)) continue;
      path = one;
      if (one.back() == mark) path.back() = "other";
      const std::size_t before = fields_.size();
      if (inner->shape == Type::Shape::Struct || inner->shape == Type::Shape::Map)
        collectFields(*inner, one);
      if (fields_.size() == before) fields_.emplace_back(path, valuesOf(*inner));
    }
  }

  void addEdits(const Object& object) {
    for (const auto& [path, values] : fields_) {
      const Value& current = object.manifest.at(path);
      const auto set = [&](const Value& value) {
        changes_.push_back(Change::patch(
            object.name, mergePatch(object.manifest, object.manifest.with(path, value))));
      };
      if (!current.isNull()) set({});
      for (const Value& value : values) {
        if (value == current) continue;
        if (value.isList() && current.isList())
          changes_.push_back(Change::editList(object.name, {path, {}, value.items()[0]}));
        set(value);
      }
      for (const Value& item : current.isList() ? current.items() : std::span<const Value>())
        changes_.push_back(Change::editList(object.name, {path, item, {}}));
    }
  }

  /// What every plugin says of every pending pod on every node.
  std::vector<Code> verdicts(const std::vector<const Object*>& objects) const {
    const Cluster cluster(objects);
    std::vector<Code> codes;
    for (const Object* pod : pending_) {
      for (const PluginPtr& plugin : setup_.profileOf(*pod)->plugins) {
        const auto judge = plugin->judge(*pod, cluster);
        if (plugin->implements(Point::PreFilter)) codes.push_back(judge->preFilter().status.code);
        for (const Point point :
             {Point::PreEnqueue, Point::Filter, Point::Reserve, Point::Permit}) {
          for (const Value& node : cluster.all(Kind::Node).items()) {
            if (plugin->implements(point)) codes.push_back(judge->answer(point, node).code);
          }
        }
      }
    }
    return codes;
  }

  /// One new object for each set of verdicts that a new object can bring about. The first that
  /// changes none is there to be edited, and so is each that does.
  void addCreations(const Name& name) {
    std::set<std::vector<Code>> seen;
    for (std::size_t index = 0; index < mostCandidates && !limits_.isLate(); ++index) {
      Object object = blankObject(name);
      std::size_t rest = index;
      for (const auto& [path, values] : fields_) {
        const std::size_t choice = rest % (values.size() + 1);
        if (choice > 0) object = object.with(path, values[choice - 1]);
        rest /= values.size() + 1;
      }
      if (rest > 0) break;
      if (!seen.insert(verdicts(objectsWith(object))).second) continue;
      changes_.push_back(Change::create(object));
      addEdits(object);
    }
    changes_.push_back(Change::remove(name));
  }

  Kind kind_;
  const World& world_;
  const Setup& setup_;
  const search::Limits& limits_;
  std::vector<const Object*> pending_;
  std::vector<const Object*> existing_;
  std::set<Symbol> strings_;
  std::set<Number> numbers_;
  std::set<Path> read_;
  std::vector<std::pair<Path, std::vector<Value>>> fields_;
  std::vector<Change> changes_;
};

}  // namespace

std::vector<Change> deriveCustom(const World& world, const Setup& setup, const Survey& survey,
                                 const search::Limits& limits) {
  std::set<Kind> kinds = survey.listedKinds;
  for (const Name& name : survey.lookedUp) kinds.insert(name.kind);
  std::vector<Change> changes;
  for (const Kind kind : kinds) {
    if (isCustom(kind))
      std::ranges::move(CustomKind(kind, world, setup, limits).derive(survey),
                        std::back_inserter(changes));
  }
  return changes;
}

}  // namespace schedcheck
