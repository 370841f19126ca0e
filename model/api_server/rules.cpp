#include "model/api_server/rules.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <set>

#include "model/api/defaults.hpp"
#include "model/api_server/decoding.hpp"
#include "model/api_server/formats.hpp"
#include "model/api_server/procedures.hpp"
#include "model/data/json.hpp"
#include "model/expression/evaluator.hpp"
#include "support/algorithm.hpp"
#include "support/deadline.hpp"

namespace schedcheck {
namespace {

/// The struct that a rule checks, with the pod or pod template and the container that enclose it.
struct RuleContext {
  Value self;
  Value owner = {};
  Value container = {};

  RuleContext at(const Value& value, const ApiType& type) const {
    const bool isPod = type.name == "Pod" || type.name == "PodTemplateSpec";
    return {value, isPod ? value : owner, type.name == "Container" ? value : container};
  }
};

/// A check of one field, which is null if it is not set. The paths of its errors are relative to
/// the field.
using FieldCheck = std::function<FieldErrors(const Value&, const RuleContext&)>;

struct FieldRule {
  /// The path from the struct to the field. It is empty if the rule checks the struct itself.
  std::vector<const ApiField*> path;
  FieldCheck check;
};

std::vector<std::string> wordsOf(const std::string& text, char separator) {
  return filterToVector(splitOn(text, separator),
                        [](const std::string& word) { return !word.empty(); });
}

FieldErrors errorIf(bool isInvalid, const std::string& cause) {
  return isInvalid ? FieldErrors{{{}, cause}} : FieldErrors();
}

/// Applies a test to a single value, or to each value of a list or a map.
FieldCheck eachValue(const std::function<bool(const Value&)>& accepts, const std::string& cause) {
  return [=](const Value& field, const RuleContext&) {
    if (!field.isList() && !field.isMap())
      return errorIf(!field.isNull() && !accepts(field), cause);
    FieldErrors errors;
    for (std::size_t i = 0; i < field.size(); ++i) {
      if (!accepts(field.items()[i]))
        errors.push_back({{field.isMap() ? field.keys()[i].text() : std::to_string(i)}, cause});
    }
    return errors;
  };
}

FieldCheck eachKey(const Format& format) {
  return [&format](const Value& field, const RuleContext&) {
    FieldErrors errors;
    for (const Symbol key : field.keys()) {
      if (!format.accepts(key))
        errors.push_back({{key.text()}, std::string("the key ") + format.cause});
    }
    return errors;
  };
}

FieldCheck oneOfTexts(const std::vector<std::string>& choices) {
  return eachValue(
      [=](const Value& value) { return std::ranges::count(choices, value.text()) > 0; },
      "must be " + (choices.size() == 1 ? choices[0] : "one of " + join(choices)));
}

FieldCheck inRange(const std::string& range) {
  const std::size_t dots = range.find("..");
  const std::string least = range.substr(0, dots);
  const std::string most = range.substr(dots + 2);
  const auto accepts = [low = parseInteger(least).value(),
                        high = parseInteger(most)](const Value& one) {
    return one.number() >= low && one.number() <= high.value_or(one.number());
  };
  return eachValue(accepts, most.empty() ? "must be at least " + least
                                         : "must be from " + least + " to " + most);
}

/// Checks that no two items of a list agree in all the fields or, if no fields are given, are
/// equal. An item that has none of the fields is exempt, as a port without a name is.
FieldCheck uniqueBy(const std::vector<std::string>& fields) {
  return [=](const Value& list, const RuleContext&) {
    FieldErrors errors;
    std::set<std::string> seen;
    for (std::size_t i = 0; i < list.size() && list.size() > 1; ++i) {
      const Value& item = list.items()[i];
      const Value key = listOf(fields, [&](const std::string& field) {
        return field == "protocol" && !item.has(field) ? Value("TCP") : item[field];
      });
      const bool hasKey = fields.empty() || !std::ranges::all_of(key.items(), &Value::isNull);
      if (!hasKey || seen.insert(compactJson(fields.empty() ? item : key)).second) continue;
      errors.push_back({{std::to_string(i)},
                        fields.empty() ? "is there twice"
                                       : "an earlier item has the same " + join(fields, " and ")});
    }
    return errors;
  };
}

/// Checks that at most one source is set, or exactly one if `isRequired`. The sources of a struct
/// are its optional struct fields, apart from `others`.
FieldCheck oneSource(const ApiType& type, const std::vector<std::string>& others, bool isRequired) {
  std::vector<std::string> sources;
  for (const auto& [name, field] : type.fields) {
    if (field.isOptional && field.type->shape == ApiType::Shape::Struct &&
        std::ranges::count(others, name) == 0)
      sources.push_back(name);
  }
  return [=](const Value& self, const RuleContext&) {
    const std::vector<Symbol> given = filterToVector(
        self.keys(), [&](Symbol key) { return std::ranges::count(sources, key.text()) > 0; });
    if (given.size() > 1)
      return FieldErrors{{{given[1].text()}, "must not be set beside " + given[0].text()}};
    return errorIf(isRequired && given.empty(), "is missing one of " + joinTruncated(sources));
  };
}

/// Parses one check in the notation that the top of rules.yaml describes.
FieldCheck parseFieldCheck(const std::string& text, const ApiType& type) {
  const std::vector<std::string> words = wordsOf(text, ' ');
  const std::vector<std::string> rest(words.begin() + 1, words.end());
  if (text == "required")
    return [](const Value& field, const RuleContext&) {
      return errorIf(field.isNull(), "is missing");
    };
  if (words[0] == "is") return oneOfTexts(wordsOf(words.at(1), '|'));
  if (words[0] == "unique") return uniqueBy(rest);
  if (words[0] == "keys") return eachKey(*findFormat(words.at(1)));
  if (words[0] == "oneSource" || words[0] == "atMostOneSource")
    return oneSource(type, rest, words[0] == "oneSource");
  if (text.find("..") != std::string::npos) return inRange(text);
  if (const Format* format = findFormat(text)) return eachValue(format->accepts, format->cause);
  return
      [run = procedureNamed(text)](const Value& field, const RuleContext&) { return run(field); };
}

/// The compiled contents of rules.yaml.
class RuleBook {
 public:
  static const RuleBook& get() {
    static const RuleBook one;
    return one;
  }

  std::map<const ApiType*, std::vector<FieldRule>> ofStructs;
  /// The rules that apply only at the top level of a manifest, by kind.
  std::map<const ApiType*, std::vector<FieldRule>> ofManifests;

 private:
  RuleBook() : module_(Type::of(Type::Shape::Any)) {
    const Document file = embeddedDocument("model/api_server/rules.yaml");
    module_.define(file["functions"]);
    module_.link();
    for (const Document& entry : file["structs"].map()) {
      for (const std::string& name : wordsOf(entry.key, ' '))
        addRules(entry, apiStruct(name), ofStructs[&apiStruct(name)]);
    }
    for (const ApiType* kind : apiKinds()) {
      for (const Document& entry : file["manifests"].map()) {
        if (entry.key == "all" || std::ranges::count(wordsOf(entry.key, ' '), kind->name) > 0)
          addRules(entry, *kind, ofManifests[kind]);
      }
    }
  }

  void addRules(const Document& fields, const ApiType& type, std::vector<FieldRule>& rules) {
    for (const Document& entry : fields.map()) {
      for (const std::string& name : wordsOf(entry.key, ' ')) {
        std::vector<const ApiField*> path;
        for (const std::string& step : wordsOf(name, '.'))
          path.push_back(&(path.empty() ? type : *path.back()->type).fields.at(step));
        for (const Document& check : entry.isList() ? entry.list() : std::span(&entry, 1)) {
          if (check.isScalar()) {
            rules.push_back({path, parseFieldCheck(check.scalar, type)});
          }
          for (const Document& condition : check.children)
            rules.push_back({path, compileCondition(condition, type)});
        }
      }
    }
  }

  FieldCheck compileCondition(const Document& condition, const ApiType& type) {
    const Signature signature{{{"self", typeOf(type)},
                               {"owner", typeOf(apiStruct("Pod"))},
                               {"container", typeOf(apiStruct("Container"))}},
                              Type::of(Type::Shape::Bool),
                              false};
    const Expr& expr = conditions_.emplace_back(module_.compile(condition, signature));
    return [this, &expr, cause = condition.key](const Value&, const RuleContext& enclosing) {
      static const Snapshot none;
      const std::array parameters{enclosing.self, enclosing.owner, enclosing.container};
      return errorIf(Evaluator(module_, {}, {}, none)(expr, parameters).truth(), cause);
    };
  }

  /// Converts an API type to the type that expressions see.
  TypePtr typeOf(const ApiType& api) {
    using enum ApiType::Shape;
    switch (api.shape) {
      case Bool: return Type::of(Type::Shape::Bool);
      case Int32:
      case Int64: return Type::of(Type::Shape::Integer);
      case Quantity: return Type::of(Type::Shape::Quantity);
      case List: return Type::listOf(typeOf(*api.element));
      case Map: return Type::mapOf(typeOf(*api.element));
      case Struct: break;
      default: return Type::of(Type::Shape::String);
    }
    if (const auto known = structs_.find(&api); known != structs_.end()) return known->second;
    Type type{Type::Shape::Struct, api.name, nullptr, {}, {}};
    for (const auto& [name, field] : api.fields)
      type.fields.emplace_back(name, typeOf(*field.type));
    return structs_[&api] = std::make_shared<const Type>(std::move(type));
  }

  Module module_;
  std::deque<Expr> conditions_;
  std::map<const ApiType*, TypePtr> structs_;
};

/// Applies the rules to a value and everything in it. It walks the earlier revision in parallel,
/// skips the parts that are unchanged, and reports only errors that the earlier revision does not
/// have.
class RuleWalk {
 public:
  FieldErrors errors;

  void apply(const std::vector<FieldRule>& rules, const RuleContext& now,
             const RuleContext& earlier) {
    for (const FieldRule& rule : rules) {
      const FieldErrors found = run(rule, now);
      if (found.empty()) continue;
      const FieldErrors old = earlier.self.isNull() ? FieldErrors() : run(rule, earlier);
      for (const FieldError& error : found) {
        const auto isSame = [&](const FieldError& one) { return one.text() == error.text(); };
        if (std::ranges::any_of(old, isSame)) continue;
        std::vector<std::string> path = path_;
        for (const ApiField* step : rule.path) path.push_back(step->name.text());
        errors.push_back(error.under(std::move(path)));
      }
    }
  }

  void visit(const ApiType& type, const RuleContext& now, const RuleContext& earlier) {
    ReadingDeadline::spend();
    if (!earlier.self.isNull() && now.self == earlier.self) return;
    if (type.shape == ApiType::Shape::List) return visitItems(*type.element, now, earlier);
    if (!type.choices.empty() && std::ranges::count(type.choices, now.self.text()) == 0) {
      std::vector<std::string> choices = type.choices;
      std::erase(choices, "");
      errors.push_back({path_, "must be one of " + join(choices)});
    }
    if (type.shape != ApiType::Shape::Struct) return;
    for (const auto& [name, field] : type.fields) {
      const Value& value = now.self[field.name];
      // A struct that is not optional is there even if the manifest leaves it out.
      const bool isImplied = !field.isOptional && field.type->shape == ApiType::Shape::Struct;
      // An API server drops the status of a new object, unless that is a node.
      if ((isUnset(value, field) && !isImplied) || (name == "status" && type.name != "Node"))
        continue;
      path_.push_back(name);
      visit(*field.type, now.at(value, *field.type),
            earlier.at(earlier.self[field.name], *field.type));
      path_.pop_back();
    }
    const auto rules = RuleBook::get().ofStructs.find(&type);
    if (rules != RuleBook::get().ofStructs.end()) apply(rules->second, now, earlier);
  }

 private:
  static FieldErrors run(const FieldRule& rule, const RuleContext& enclosing) {
    const Value* value = &enclosing.self;
    for (const ApiField* step : rule.path) value = &(*value)[step->name];
    const bool isAbsent = !rule.path.empty() && isUnset(*value, *rule.path.back());
    return rule.check(isAbsent ? Value() : *value, enclosing);
  }

  void visitItems(const ApiType& type, const RuleContext& now, const RuleContext& earlier) {
    const auto items = now.self.items();
    const auto old = earlier.self.items();
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (std::ranges::count(old, items[i]) > 0) continue;
      path_.push_back(std::to_string(i));
      visit(type, now.at(items[i], type),
            earlier.at(old.size() == items.size() ? old[i] : Value(), type));
      path_.pop_back();
    }
  }

  std::vector<std::string> path_;
};

/// Returns a pod spec as the StatefulSet controller completes it. The controller adds a volume for
/// each claim, and overwrites the hostname and the subdomain.
Value asOfStatefulSet(const Value& podSpec, const Value& claims) {
  Value volumes = podSpec["volumes"];
  for (const Value& claim : claims.items()) {
    const Value name = nameOf(claim);
    volumes = replacedOrAppended(volumes, Value::map({{"name", name}}),
                                 [&](const Value& volume) { return volume["name"] == name; });
  }
  return podSpec.with({"volumes"}, volumes).with({"hostname"}, {}).with({"subdomain"}, {});
}

/// Returns the manifest with what an API server and a controller fill in before validation.
Value asValidated(Value manifest, const std::string& kind) {
  const Value metadata = manifest["metadata"];
  if (!metadata.has("name") && metadata.has("generateName")) {
    constexpr std::size_t longestPrefix = 58;
    manifest = manifest.with({"metadata", "name"},
                             metadata["generateName"].text().substr(0, longestPrefix) + "xxxxx");
  }
  // Unlike the other optional enums, a StorageClass's reclaimPolicy may be empty.
  if (manifest["reclaimPolicy"] == Value("")) return manifest.with({"reclaimPolicy"}, {});
  if (kind == "Pod") return withPodLevelDefaults(withPodDefaults(manifest), false);
  const Path path = kind == "CronJob" ? Path{"spec", "jobTemplate", "spec", "template"}
                                      : Path{"spec", "template"};
  Value pod = manifest.at(path);
  if (pod.isNull()) return manifest;
  if (kind == "StatefulSet")
    pod =
        pod.with({"spec"}, asOfStatefulSet(pod["spec"], manifest["spec"]["volumeClaimTemplates"]));
  return manifest.with(path, withPodLevelDefaults(withPodDefaults(pod), false));
}

}  // namespace

FieldErrors validateManifest(const Value& manifest, const ApiType& kind) {
  const RuleContext root = RuleContext().at(asValidated(manifest, kind.name), kind);
  RuleWalk walk;
  walk.apply(RuleBook::get().ofManifests.at(&kind), root, {});
  walk.visit(kind, root, {});
  return std::move(walk.errors);
}

std::optional<FieldError> findNewFieldError(const Object* before, const Object& after) {
  const KindInfo& kind = info(originalOf(after.name.kind));
  // Only the metadata of a custom resource is validated here.
  static const ApiType custom{.shape = ApiType::Shape::Struct,
                              .name = "",
                              .fields = {{"metadata", {"metadata", &apiStruct("ObjectMeta")}}}};
  const ApiType& type = isCustom(kind.kind) ? custom : apiStruct(kind.name);
  RuleWalk walk;
  walk.visit(type, RuleContext().at(after.manifest, type),
             RuleContext().at(before == nullptr ? Value() : before->manifest, type));
  for (FieldError& error : walk.errors) {
    if (!error.cause.starts_with("is missing") && isModelled(error.path, *kind.type))
      return std::move(error);
  }
  return std::nullopt;
}

bool isModelled(std::span<const std::string> path, const Type& type) {
  if (path.empty()) return true;
  const TypePtr inner = type.element ? type.element : type.field(path.front());
  return inner && isModelled(path.subspan(1), *inner);
}

}  // namespace schedcheck
