#include "reference/plugins/effect_rule.hpp"

#include <algorithm>

namespace schedcheck {
namespace {

class EffectCompiler {
  using Shape = Type::Shape;
  using enum EffectVerb;

 public:
  EffectCompiler(Hook hook, Module& module)
      : hook_(hook), module_(module), signature_(signatureAt(pointOf(hook))) {}

  std::vector<EffectRule> compileAll(const Document& rules) {
    std::vector<EffectRule> compiled;
    for (const Document& rule : rules.list()) compiled.push_back(compile(rule));
    return compiled;
  }

 private:
  static TypePtr any() { return Type::of(Shape::Any); }

  Expr expression(const Document& source, const TypePtr& wanted, TypePtr* found = nullptr) {
    signature_.result = wanted;
    return module_.compile(source, signature_, found);
  }

  std::optional<Expr> optional(const Document& source, Shape shape) {
    return source.isNull() ? std::nullopt : std::optional(expression(source, Type::of(shape)));
  }

  EffectRule compile(const Document& source) {
    EffectRule rule;
    rule.name = source.textOr("name");
    rule.when = optional(source["when"], Shape::Bool);
    if (source.has("each") || source.has("choose")) {
      compileLoop(source, rule);
    } else if (source.has("assume") || source.has("restore")) {
      compileCacheEffect(source, rule);
    } else if (source.has("write")) {
      compileWrite(source, rule);
    } else if (source.has("timer")) {
      source.allowKeys({"name", "when", "timer"});
      rule.verb = StartTimer;
      rule.subject = expression(source["timer"], Type::of(Shape::Integer));
    } else {
      compilePodEffect(source, rule);
    }
    const bool isLocal = rule.verb == Assume || rule.verb == Restore || rule.verb == StartTimer;
    if (hook_ == Hook::PreEnqueue && !isLocal) {
      source.fail(
          "preEnqueue runs under the queue's lock, so it can only assume, restore and start a "
          "timer");
    }
    return rule;
  }

  void compileLoop(const Document& source, EffectRule& rule) {
    const bool chooses = source.has("choose");
    if (chooses) {
      source.allowKeys({"name", "when", "choose", "of", "count", "alike", "do"});
      if (hook_ != Hook::Reserve) source["choose"].fail("only the effects of reserve can choose");
    } else {
      source.allowKeys({"name", "when", "each", "of", "do"});
    }
    rule.form = chooses ? EffectRule::Form::Choose : EffectRule::Form::Each;
    TypePtr list;
    rule.subject = expression(source.required("of"), Type::listOf(any()), &list);
    rule.count = optional(source["count"], Shape::Integer);
    signature_.parameters.emplace_back("item", list->element);
    rule.alike = optional(source["alike"], Shape::Any);
    signature_.parameters.back() = {source[chooses ? "choose" : "each"].text(),
                                    chooses ? list : list->element};
    rule.inner = compileAll(source.required("do"));
    signature_.parameters.pop_back();
    if (rule.inner.empty()) source.fail("'do' is empty");
  }

  const KindInfo& cacheNamed(const Document& name) const {
    const KindInfo* cache = module_.findCollection(name.text());
    if (cache == nullptr || !cache->cacheOf)
      name.fail(quote(name.text()) + " is not one of the plugin's 'copies'");
    return *cache;
  }

  void compileCacheEffect(const Document& source, EffectRule& rule) {
    const bool assumes = source.has("assume");
    if (assumes) {
      source.allowKeys({"name", "when", "assume", "in", "set"});
    } else {
      source.allowKeys({"name", "when", "restore", "in"});
    }
    const KindInfo& cache = cacheNamed(source.required("in"));
    if (assumes && cache.cacheSource == CacheSource::Relay)
      source["in"].fail("a relay can assume only the reply to a write; use 'assumeIn'");
    rule.verb = assumes ? Assume : Restore;
    rule.cache = cache.kind;
    rule.subject = expression(source[assumes ? "assume" : "restore"], cache.type);
    if (source.has("set")) rule.set = compileSet(source["set"], cache.type);
  }

  void compileWrite(const Document& source, EffectRule& rule) {
    source.allowKeys({"name", "when", "write", "failIf", "set", "assumeIn"});
    if (hook_ == Hook::Reserve || hook_ == Hook::Permit)
      source["write"].fail("reserve and permit cannot write; write in preBind");
    TypePtr type;
    rule.verb = Write;
    rule.subject = expression(source["write"], any(), &type);
    rule.written = findKind(type->name);
    if (!rule.written) source["write"].fail("expected an API object, found " + type->name);
    signature_.parameters.emplace_back("stored", type);
    rule.failIf = optional(source["failIf"], Shape::Bool);
    rule.set = compileSet(source.required("set"), type);
    signature_.parameters.pop_back();
    if (!source.has("assumeIn")) return;
    const KindInfo& cache = cacheNamed(source["assumeIn"]);
    if (cache.cacheOf != rule.written) source["assumeIn"].fail("that cache holds another kind");
    rule.cache = cache.kind;
  }

  void compilePodEffect(const Document& source, EffectRule& rule) {
    for (const auto& [key, verb] :
         {std::pair{"activate", Activate}, {"allow", Allow}, {"reject", Reject}}) {
      if (!source.has(key)) continue;
      source.allowKeys({"name", "when", key});
      rule.verb = verb;
      rule.subject = expression(source[key], Type::listOf(info(Kind::Pod).type));
      return;
    }
    source.allowKeys({"name", "when", "each", "choose", "assume", "restore", "write", "activate",
                      "allow", "reject", "timer"});
    source.fail("the effect says nothing to do");
  }

  PatchTemplate compileSet(const Document& source, const TypePtr& type) {
    for (const Document& field : source.map()) {
      const bool renames = field.key == "metadata" &&
                           (field.isScalar() || field.has("name") || field.has("namespace") ||
                            field.has("uid") || field.has("deletionTimestamp"));
      if (renames || field.key == "kind" || field.key == "apiVersion")
        field.fail("an effect cannot change an object's kind, name, UID or deletion timestamp");
    }
    return compileTemplate(source, type);
  }

  PatchTemplate compileTemplate(const Document& source, const TypePtr& type) {
    PatchTemplate result;
    if (source.isScalar()) result.value = expression(source, type);
    if (source.isNull() || source.isScalar()) return result;
    result.isList = source.isList();
    if (type->shape < Shape::List || result.isList != (type->shape == Shape::List))
      source.fail("expected " + type->name);
    for (const Document& part : source.children) {
      const TypePtr inner = type->element ? type->element : type->field(part.key);
      if (!inner)
        part.fail(unknownNameMessage(type->name + " field", part.key, type->fieldNames()));
      TypePtr found = inner;
      if (result.isList && part.isScalar()) expression(part, any(), &found);
      const bool isSpliced = found != inner && found->shape == Shape::List;
      PatchTemplate& compiled =
          result.parts.emplace_back(compileTemplate(part, isSpliced ? type : inner));
      std::tie(compiled.key, compiled.isSpliced) = std::pair(Symbol(part.key), isSpliced);
    }
    return result;
  }

  Hook hook_;
  Module& module_;
  Signature signature_;
};

void addExpressions(const PatchTemplate& patch, std::vector<const Expr*>& all) {
  if (patch.value) all.push_back(&*patch.value);
  for (const PatchTemplate& part : patch.parts) addExpressions(part, all);
}

}  // namespace

ExtensionPoint pointOf(Hook hook) {
  if (hook == Hook::PostFilter) return ExtensionPoint::PostFilter;
  if (hook == Hook::PreEnqueue) return ExtensionPoint::PreEnqueue;
  return hook == Hook::Timer ? ExtensionPoint::PreFilter : ExtensionPoint::Reserve;
}

std::vector<EffectRule> compileEffects(const Document& rules, Hook hook, Module& module) {
  return EffectCompiler(hook, module).compileAll(rules);
}

void forEachEffect(std::span<const EffectRule> rules,
                   const std::function<void(const EffectRule&)>& visit) {
  for (const EffectRule& rule : rules) {
    visit(rule);
    forEachEffect(rule.inner, visit);
  }
}

std::vector<const Expr*> expressionsOf(const EffectRule& rule) {
  std::vector<const Expr*> all{&rule.subject};
  for (const std::optional<Expr>* one : {&rule.when, &rule.count, &rule.alike, &rule.failIf}) {
    if (*one) all.push_back(&**one);
  }
  if (rule.set) addExpressions(*rule.set, all);
  return all;
}

}  // namespace schedcheck
