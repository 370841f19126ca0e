#include "model/expression/type_checker.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

using Shape = Type::Shape;
using Types = std::vector<TypePtr>;

constexpr std::size_t maxCallDepth = 32;

const std::map<std::string, Op>& builtins() {
  static const std::map<std::string, Op> table{
      {"has", Op::Has},           {"size", Op::Size},
      {"sum", Op::Sum},           {"min", Op::Min},
      {"max", Op::Max},           {"ceil", Op::Ceil},
      {"distinct", Op::Distinct}, {"flatten", Op::Flatten},
      {"named", Op::Named},       {"requests", Op::Requests},
      {"isInt", Op::IsInt},       {"int", Op::Int},
      {"basename", Op::Basename}, {"startsWith", Op::StartsWith},
      {"contains", Op::Contains}, {"quantity", Op::Literal},
      {"first", Op::First},       {"deviceSelector", Op::DeviceSelector}};
  return table;
}

/// Returns whether CEL or its Kubernetes extensions have this function, which the subset lacks.
/// Such a name is reported as unsupported and not as a typo.
bool isOnlyInCel(const std::string& name) {
  static const std::set<std::string> names{
      "bool",          "bytes",      "charAt",     "compareTo", "double",    "duration",
      "dyn",           "endsWith",   "find",       "findAll",   "format",    "indexOf",
      "isGreaterThan", "isLessThan", "isQuantity", "isSorted",  "join",      "lastIndexOf",
      "lowerAscii",    "matches",    "orValue",    "replace",   "reverse",   "slice",
      "sort",          "split",      "string",     "substring", "timestamp", "trim",
      "type",          "uint",       "upperAscii", "url"};
  return names.contains(name);
}

/// Returns the most specific type that covers both, or null if there is none.
TypePtr unify(const TypePtr& left, const TypePtr& right) {
  if (left->shape == Shape::Any) return right;
  if (right->shape == Shape::Any) return left;
  if (left->isNumber() && right->isNumber()) return left->shape == Shape::Quantity ? left : right;
  if (left->shape != right->shape) return nullptr;
  if (left->shape == Shape::String) return Type::of(Shape::String);
  if (!left->element) return left->name == right->name ? left : nullptr;
  const TypePtr element = unify(left->element, right->element);
  if (!element) return nullptr;
  return left->shape == Shape::List ? Type::listOf(element) : Type::mapOf(element);
}

bool isNullLiteral(const Expr& expr) {
  return expr.op == Op::Literal && expr.literal.isNull();
}

bool loops(const Expr& expr) {
  return (expr.op >= Op::All && expr.op <= Op::Map) || std::ranges::any_of(expr.operands, loops);
}

/// Returns whether `type` is `part` or contains it at any depth.
bool includes(const TypePtr& type, const TypePtr& part) {
  return type->name == part->name || (type->element && includes(type->element, part)) ||
         std::ranges::any_of(type->fields,
                             [&](const auto& field) { return includes(field.second, part); });
}

/// Sets the flags of a node that depend on the types of its operands. A function's body is checked
/// once for each set of argument types, and its nodes accumulate the flags of all of them.
void recordTypeFlags(Expr& expr, const Types& types) {
  const TypePtr status = info(Kind::Pod).type->field("status");
  const TypePtr resources = info(Kind::Pod).type->field("spec")->field("resources");
  static const std::set<Symbol> requestParts{"resources", "allocatedResources", "overhead",
                                             "containerStatuses", "initContainerStatuses"};
  expr.readsRequestParts |= expr.op == Op::Field && requestParts.contains(expr.name);
  for (const TypePtr& type : types) {
    expr.joinsText |= expr.op == Op::Plus && type->shape == Shape::String;
    expr.readsPodConditions |=
        expr.op == Op::Field && expr.name == "conditions" && type->name == status->name;
    const bool byItem = expr.op == Op::Distinct || (expr.op == Op::In && &type != types.data());
    const TypePtr& compared = byItem ? type->element : type;
    if (!compared || (!byItem && expr.op != Op::Equal && expr.op != Op::NotEqual)) continue;
    expr.comparesLists |= compared->shape == Shape::List;
    expr.readsPodConditions |= includes(compared, status);
    expr.readsRequestParts |= includes(compared, resources);
  }
}

Function parseFunction(const Document& entry) {
  const Document header{
      .shape = Document::Shape::Scalar, .scalar = entry.key, .place = entry.keyPlace()};
  const Expr call = parseExpression(header);
  if (call.op != Op::Call ||
      std::ranges::count(call.operands, Op::Name, &Expr::op) != std::ssize(call.operands)) {
    header.fail("a function is declared as name(a, b)");
  }
  // A file's own function may have the name of one of the last two, and is then called instead.
  const auto builtin = builtins().find(call.name.text());
  if (builtin != builtins().end() && builtin->second < Op::First) {
    header.fail(quote(call.name.text()) + " is a built-in function");
  }
  Function function{call.name, {}, parseExpression(entry), entry, false};
  for (const Expr& parameter : call.operands) {
    if (!appendUnique(function.parameters, parameter.name))
      header.fail("two parameters are named " + quote(parameter.name.text()));
  }
  function.loops = loops(function.body);
  return function;
}

}  // namespace

/// Checks one expression, and resolves its names in place.
class TypeChecker {
 public:
  TypeChecker(Module& module, const Document& source, Signature signature)
      : module_(module),
        source_(source),
        locals_(std::move(signature.parameters)),
        seesSnapshot_(signature.seesSnapshot),
        isInvariant_(signature.isInvariant) {}

  TypePtr check(Expr& expr) {
    if (expr.op == Op::Name) resolveName(expr);
    if (expr.op == Op::Call) resolveCall(expr);
    if (expr.op == Op::Equal || expr.op == Op::NotEqual) resolveNullTest(expr);
    if (expr.op >= Op::All && expr.op <= Op::Map) return macro(expr);
    const Types types = mapToVector(expr.operands, [&](Expr& operand) { return check(operand); });
    recordTypeFlags(expr, types);
    if (expr.op == Op::Function) return call(expr, types);
    return expr.op < Op::Local ? operation(expr, types) : builtin(expr, types);
  }

  TypePtr require(const Expr& expr, const TypePtr& found, const TypePtr& wanted) const {
    TypePtr both = unify(found, wanted);
    if (!both) fail(expr, "expected " + wanted->name + ", found " + found->name);
    return both;
  }

  /// Checks a call with these argument types, and returns its result type.
  TypePtr call(const Expr& expr, const Types& types) {
    Function& callee = module_.functions_[expr.index];
    if (std::ranges::count(module_.calling_, expr.index) > 0) {
      fail(expr, "recursion is not supported: " + quote(callee.name.text()) + " calls itself");
    }
    Signature signature{{}, nullptr, seesSnapshot_, isInvariant_};
    std::string instance =
        callee.name.text() + (isInvariant_ ? "!" : "") + (seesSnapshot_ ? "(" : " (");
    for (std::size_t i = 0; i < types.size(); ++i) {
      signature.parameters.emplace_back(callee.parameters[i], types[i]);
      instance += types[i]->name + join(types[i]->allowed) + ";";
    }
    std::size_t& height = module_.heights_[expr.index];
    if (module_.calling_.size() + height >= maxCallDepth) {
      fail(expr, "calls are nested deeper than the limit of " + std::to_string(maxCallDepth));
    }
    if (!module_.instances_.contains(instance)) {
      module_.calling_.push_back(expr.index);
      TypeChecker inner(module_, callee.source, std::move(signature));
      try {
        module_.instances_[instance] = inner.check(callee.body);
      } catch (const InputError& error) {
        // A function from another file is in the built-in library, so the mistake is at the call.
        if (callee.source.place.source == source_.place.source) throw;
        fail(expr, "in " + quote(callee.name.text()) + ", at " + error.what());
      }
      height = inner.height_;
      module_.calling_.pop_back();
    }
    height_ = std::max(height_, height + 1);
    return module_.instances_[instance];
  }

 private:
  [[noreturn]] void fail(const Expr& expr, const std::string& cause) const {
    throw InputError(placeWithin(source_, expr.offset), cause);
  }

  void resolveName(Expr& expr) const {
    std::vector<std::string> known;
    for (expr.index = locals_.size(); expr.index-- > 0;) {
      known.push_back(locals_[expr.index].first.text());
      expr.op = Op::Local;
      if (locals_[expr.index].first == expr.name) return;
    }
    for (const auto& [name, op] : {std::pair{"pod", Op::Pod},
                                   {"args", Op::Arguments},
                                   {"pendingPods", Op::PendingPods},
                                   {"addedPods", Op::AddedPods},
                                   {"removedPods", Op::RemovedPods},
                                   {"assumedPods", Op::AssumedPods},
                                   {"waitingPods", Op::WaitingPods}}) {
      known.emplace_back(name);
      expr.op = op;
      const bool isShadowed = op >= Op::AssumedPods && module_.findCollection(name) != nullptr;
      if (expr.name == name && !isShadowed) return;
    }
    for (const KindInfo& kind : module_.kinds_ | std::views::reverse) {
      known.push_back(kind.collection);
      expr.op = Op::Collection;
      expr.index = static_cast<std::size_t>(kind.kind);
      if (expr.name == Symbol(kind.collection)) return;
    }
    if (expr.name == "node" || expr.name == "old" || expr.name == "new") {
      fail(expr, quote(expr.name.text()) + " is not known here: a rule about a node has 'node', " +
                     "a hint has 'old' and 'new', and a function has its parameters");
    }
    fail(expr, unknownNameMessage("name", expr.name.text(), known));
  }

  void resolveCall(Expr& expr) const {
    const auto& functions = module_.functions_;
    if (const auto at = std::ranges::find(functions, expr.name, &Function::name);
        at != functions.end()) {
      expr.op = Op::Function;
      expr.index = static_cast<std::size_t>(at - functions.begin());
      return arity(expr, at->parameters.size());
    }
    const auto builtin = builtins().find(expr.name.text());
    if (isOnlyInCel(expr.name.text()))
      fail(expr, "CEL's function " + quote(expr.name.text()) + " is not supported");
    if (builtin == builtins().end()) {
      std::vector<std::string> known;
      for (const auto& [name, op] : builtins()) known.push_back(name);
      for (const Function& function : functions) known.push_back(function.name.text());
      fail(expr, unknownNameMessage("or unsupported function", expr.name.text(), known));
    }
    expr.op = builtin->second;
    const bool isBinary = expr.op == Op::StartsWith || expr.op == Op::Contains;
    if (expr.op == Op::DeviceSelector) return arity(expr, 3);
    if (expr.op != Op::Named) arity(expr, isBinary ? 2 : 1);
    if (expr.op == Op::Literal) {
      const auto amount = parseQuantity(expr.operands[0].literal.text());
      if (!amount) fail(expr, "quantity takes a literal such as '500m' or '1Gi'");
      expr.literal = *amount;
      expr.operands.clear();
    }
  }

  void arity(const Expr& expr, std::size_t wanted) const {
    if (expr.operands.size() == wanted) return;
    fail(expr, quote(expr.name.text()) + " takes " + std::to_string(wanted) + " argument(s), not " +
                   std::to_string(expr.operands.size()));
  }

  static void resolveNullTest(Expr& expr) {
    const auto null = std::ranges::find_if(expr.operands, isNullLiteral);
    if (null == expr.operands.end()) return;
    expr.operands.erase(null);
    Expr test = expr;
    test.op = Op::IsNull;
    expr = expr.op == Op::Equal ? test : Expr{Op::Not, test.offset, {}, {}, 0, {test}};
  }

  /// Returns the type of a macro's variable: that of a list's items, or string for a map's keys.
  TypePtr memberOf(const Expr& expr, const TypePtr& type) const {
    if (type->shape == Shape::Map) return Type::of(Shape::String);
    return require(expr, type, Type::listOf(Type::of(Shape::Any)))->element;
  }

  TypePtr macro(Expr& expr) {
    const TypePtr member = memberOf(expr.operands[0], check(expr.operands[0]));
    locals_.emplace_back(expr.name, member);
    const TypePtr body = check(expr.operands[1]);
    locals_.pop_back();
    if (expr.op == Op::Map) return Type::listOf(body);
    const TypePtr truth = require(expr.operands[1], body, Type::of(Shape::Bool));
    return expr.op == Op::Filter ? Type::listOf(member) : truth;
  }

  TypePtr literal(const Expr& expr) const {
    switch (expr.literal.shape()) {
      case Value::Shape::Bool: return Type::of(Shape::Bool);
      case Value::Shape::Number: return Type::of(Shape::Integer);
      case Value::Shape::String: return Type::of(Shape::String);
      case Value::Shape::Map: return Type::mapOf(Type::of(Shape::Any));
      default: fail(expr, "null can only be compared with, by == or !=");
    }
  }

  TypePtr field(const Expr& expr, const TypePtr& owner) const {
    if (owner->shape == Shape::Any) return owner;
    if (owner->shape != Shape::Struct) {
      fail(expr, owner->name + " has no fields" +
                     (owner->shape == Shape::Map ? "; write ['" + expr.name.text() + "']" : ""));
    }
    TypePtr type = owner->field(expr.name);
    if (!type)
      fail(expr, unknownNameMessage(owner->name + " field", expr.name.text(), owner->fieldNames()));
    return type;
  }

  /// Fails on a string literal that the enum on the other side of a comparison can never hold,
  /// since that is a typo.
  void checkAllowed(const Expr& expr, const Type& other) const {
    const std::string& text = expr.literal.text();
    if (expr.op == Op::Literal && !text.empty() && !other.allowed.empty() &&
        std::ranges::count(other.allowed, text) == 0) {
      fail(expr, unknownNameMessage("value", text, other.allowed));
    }
  }

  /// Unifies the types of the operands from `first` on with `wanted`, and returns the result.
  TypePtr allOf(const Expr& expr, const Types& types, TypePtr wanted, std::size_t first = 0) const {
    for (std::size_t i = first; i < types.size(); ++i) {
      wanted = require(expr.operands[i], types[i], wanted);
    }
    return wanted;
  }

  TypePtr operation(const Expr& expr, const Types& types) const {
    const TypePtr any = Type::of(Shape::Any);
    switch (expr.op) {
      case Op::Literal: return literal(expr);
      case Op::ListOf: return Type::listOf(allOf(expr, types, any));
      case Op::Field: return field(expr, types[0]);
      case Op::Index:
        if (types[0]->shape == Shape::List) fail(expr, "indexing a list is not supported");
        require(expr.operands[1], types[1], Type::of(Shape::String));
        return require(expr.operands[0], types[0], Type::mapOf(any))->element;
      case Op::Not:
      case Op::And:
      case Op::Or: return allOf(expr, types, Type::of(Shape::Bool));
      case Op::Choose:
        require(expr.operands[0], types[0], Type::of(Shape::Bool));
        return allOf(expr, types, any, 1);
      case Op::Equal:
      case Op::NotEqual:
        checkAllowed(expr.operands[0], *types[1]);
        checkAllowed(expr.operands[1], *types[0]);
        allOf(expr, types, any);
        break;
      case Op::In:
        require(expr.operands[0], types[0], memberOf(expr.operands[1], types[1]));
        if (expr.operands[1].op != Op::ListOf) break;
        for (const Expr& item : expr.operands[1].operands) checkAllowed(item, *types[0]);
        break;
      case Op::Plus: {
        TypePtr sum = allOf(expr, types, any);
        if (sum->shape == Shape::Bool || sum->shape >= Shape::Map) {
          fail(expr, "+ takes numbers, strings or lists, not " + sum->name);
        }
        return sum;
      }
      case Op::Negate:
      case Op::Minus: return allOf(expr, types, Type::of(Shape::Integer));
      default: allOf(expr, types, Type::of(Shape::Integer));
    }
    return Type::of(Shape::Bool);
  }

  TypePtr global(const Expr& expr) const {
    const Kind kind = expr.op == Op::Collection ? static_cast<Kind>(expr.index) : Kind::Pod;
    if (!seesSnapshot_ && (kind == Kind::Node || kind == Kind::Pod)) {
      fail(expr, quote(expr.name.text()) + " is the snapshot, which only a scheduling cycle has; " +
                     "hints and preEnqueue cannot read it");
    }
    return Type::listOf(module_.find(kind)->type);
  }

  TypePtr named(Expr& expr, const Types& types) const {
    if (types.empty() || expr.operands[0].op != Op::Collection) {
      fail(expr, "named looks in a collection, as in namespaces.named('default')");
    }
    const KindInfo& kind = *module_.find(static_cast<Kind>(expr.operands[0].index));
    if (expr.operands.size() != (kind.namespaced ? 3 : 2)) {
      fail(expr, "write " + kind.collection +
                     (kind.namespaced ? ".named(namespace, name)" : ".named(name)"));
    }
    allOf(expr, types, Type::of(Shape::String), 1);
    return kind.type;
  }

  TypePtr builtin(Expr& expr, const Types& types) const {
    const TypePtr any = Type::of(Shape::Any);
    switch (expr.op) {
      case Op::Local: return locals_[expr.index].second;
      case Op::Pod: return info(Kind::Pod).type;
      case Op::Arguments: return module_.arguments_;
      case Op::PendingPods:
        module_.readsPendingPods_ |= !isInvariant_;
        return Type::listOf(info(Kind::Pod).type);
      case Op::AssumedPods:
      case Op::WaitingPods:
        if (!isInvariant_) {
          fail(expr, "only an invariant can read " + quote(expr.name.text()) +
                         "; in a rule or an effect, 'pods' includes those pods");
        }
        return Type::listOf(info(Kind::Pod).type);
      case Op::Collection:
      case Op::AddedPods:
      case Op::RemovedPods: return global(expr);
      case Op::IsNull:
        if (types[0]->shape != Shape::Struct && types[0]->shape != Shape::Any) {
          fail(expr, "only an object can be null, not " + types[0]->name + "; use has()");
        }
        break;
      case Op::Has:
        if (expr.operands[0].op != Op::Field) fail(expr, "has takes a field, as in has(pod.spec)");
        break;
      case Op::Size: memberOf(expr.operands[0], types[0]); return Type::of(Shape::Integer);
      case Op::Sum:
      case Op::Min:
      case Op::Max: return allOf(expr, types, Type::listOf(Type::of(Shape::Integer)))->element;
      case Op::Ceil: return allOf(expr, types, Type::of(Shape::Integer));
      case Op::Distinct: return allOf(expr, types, Type::listOf(any));
      case Op::Flatten: return allOf(expr, types, Type::listOf(Type::listOf(any)))->element;
      case Op::Named: return named(expr, types);
      case Op::Requests:
        allOf(expr, types, info(Kind::Pod).type);
        return Type::mapOf(Type::of(Shape::Quantity));
      case Op::First: return allOf(expr, types, Type::listOf(any))->element;
      case Op::DeviceSelector:
        require(expr.operands[2], types[2],
                info(Kind::ResourceSlice).type->field("spec")->field("devices")->element);
        return allOf(expr, {types[0], types[1]}, Type::of(Shape::String));
      case Op::Basename: return allOf(expr, types, Type::of(Shape::String));
      default: allOf(expr, types, Type::of(Shape::String));
    }
    return Type::of(expr.op == Op::Int ? Shape::Integer : Shape::Bool);
  }

  Module& module_;
  const Document& source_;
  std::vector<std::pair<Symbol, TypePtr>> locals_;
  bool seesSnapshot_;
  bool isInvariant_;
  /// How deep the calls below this expression go.
  std::size_t height_ = 0;
};

Module::Module(TypePtr arguments, std::span<const KindInfo> declared)
    : arguments_(std::move(arguments)), kinds_(builtInKinds().begin(), builtInKinds().end()) {
  kinds_.insert(kinds_.end(), declared.begin(), declared.end());
}

const KindInfo* Module::findCollection(const std::string& name) const {
  const auto at = std::ranges::find(kinds_.rbegin(), kinds_.rend(), name, &KindInfo::collection);
  return at == kinds_.rend() ? nullptr : &*at;
}

const KindInfo* Module::find(Kind kind) const {
  const auto at = std::ranges::find(kinds_.rbegin(), kinds_.rend(), kind, &KindInfo::kind);
  return at == kinds_.rend() ? nullptr : &*at;
}

void Module::define(const Document& functions) {
  std::vector<Symbol> defined;
  for (const Document& entry : functions.map()) {
    Function function = parseFunction(entry);
    if (!appendUnique(defined, function.name))
      throw InputError(entry.keyPlace(), quote(function.name.text()) + " is defined twice");
    const auto earlier = std::ranges::find(functions_, function.name, &Function::name);
    if (earlier == functions_.end()) {
      functions_.push_back(std::move(function));
    } else {
      *earlier = std::move(function);
    }
  }
}

void Module::link() {
  heights_.assign(functions_.size(), 0);
  for (std::size_t i = 0; i < functions_.size(); ++i) {
    const Types unknownTypes(functions_[i].parameters.size(), Type::of(Shape::Any));
    // An invariant may read everything. Each real caller checks the function again.
    TypeChecker(*this, functions_[i].source, {{}, nullptr, true, true})
        .call({Op::Function, 0, {}, {}, i, {}}, unknownTypes);
  }
}

Expr Module::compile(const Document& source, const Signature& signature, TypePtr* type) {
  Expr expr = parseExpression(source);
  TypeChecker checker(*this, source, signature);
  const TypePtr found = checker.require(expr, checker.check(expr), signature.result);
  if (type != nullptr) *type = found;
  return expr;
}

}  // namespace schedcheck
