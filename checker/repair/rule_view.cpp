#include "checker/repair/rule_view.hpp"

#include <algorithm>

#include "checker/prover/api_invariants.hpp"
#include "support/algorithm.hpp"
#include "support/memo.hpp"
#include "support/reflect.hpp"

namespace schedcheck::repair {
namespace {

using Form = Term::Form;
using Terms = std::vector<TermPtr>;

/// Functions are inlined, so the work can grow exponentially with the depth of their calls.
constexpr std::size_t maxEvaluations = 200'000;
struct TooLarge {};

TermPtr share(Term term) {
  return std::make_shared<const Term>(std::move(term));
}

Term seen(const Phrase& before, const Phrase& after) {
  Term term{.form = Form::Seen, .text = {before, after}};
  term.identity = std::hash<std::string>()(before.text + "\n" + after.text);
  term.varies = before != after;
  return term;
}

TermPtr truth(const Phrase& before, const Phrase& after) {
  Term term = seen(before, after);
  term.isCondition = true;
  return share(term);
}

TermPtr truth(bool value) {
  return truth(Phrase::of(value), Phrase::of(value));
}

bool isConstant(const TermPtr& term, bool value) {
  return term->isSeen() && !term->varies && term->text[0].is(value);
}

bool givesCondition(Op op) {
  return op == Op::Not || op == Op::And || op == Op::Or || (op >= Op::Equal && op <= Op::In) ||
         op == Op::IsNull || op == Op::Has || op == Op::IsInt || op == Op::StartsWith ||
         op == Op::Contains;
}

bool givesNonNegative(Op op, const Terms& operands) {
  if (op == Op::Requests || op == Op::Size) return true;
  if (op == Op::Choose) return operands[1]->isNonNegative && operands[2]->isNonNegative;
  if (op == Op::Plus) return operands[0]->isNonNegative && operands[1]->isNonNegative;
  return (op == Op::Index || (op >= Op::Sum && op <= Op::Ceil)) && operands[0]->isNonNegative;
}

Term combined(Form form, Op op, const Terms& operands, Symbol name = {}) {
  Term term{.form = form, .op = op, .operands = operands};
  term.identity = mixHash(toIndex(op) + 1, std::hash<std::string>()(name.text()));
  for (const TermPtr& operand : operands) {
    term.identity = mixHash(term.identity, operand->identity);
    term.varies |= operand->varies;
  }
  term.isCondition = givesCondition(op) || (op == Op::Choose && operands[1]->isCondition);
  term.isNonNegative = givesNonNegative(op, operands);
  return term;
}

/// The term in the case that the lookup with this condition does or does not find the object.
TermPtr inCase(const TermPtr& term, const TermPtr& condition, bool isFound) {
  if (term->form != Form::Cases) return term;
  if (term->operands[0]->identity == condition->identity) return term->operands[isFound ? 1 : 2];
  return share(combined(Form::Cases, Op::Choose,
                        {term->operands[0], inCase(term->operands[1], condition, isFound),
                         inCase(term->operands[2], condition, isFound)}));
}

/// Calls `build` for each combination of the operands' cases.
TermPtr byCases(const Terms& operands, const std::function<TermPtr(const Terms&)>& build) {
  const auto split = std::ranges::find(operands, Form::Cases, &Term::form);
  if (split == operands.end()) return build(operands);
  const TermPtr condition = (*split)->operands[0];
  const auto given = [&](bool isFound) {
    return byCases(
        mapToVector(operands, [&](const TermPtr& one) { return inCase(one, condition, isFound); }),
        build);
  };
  return share(combined(Form::Cases, Op::Choose, {condition, given(true), given(false)}));
}

/// A Seen term that is computed from these operands.
Term seenFrom(const Term& shape, const Terms& operands, const std::function<Phrase(Side)>& write) {
  Term term = seen(write(Side::Before), write(Side::After));
  std::tie(term.isCondition, term.isNonNegative) =
      std::pair(shape.isCondition, shape.isNonNegative);
  for (const TermPtr& operand : operands)
    term.causes.insert(operand->causes.begin(), operand->causes.end());
  // A value is its own cause, unless it is a condition or a sum.
  if (term.varies && !term.isCondition && shape.op != Op::Plus)
    term.causes = {term.on(Side::After).text};
  return term;
}

std::vector<Phrase> textsOn(Side side, const Terms& terms) {
  return mapToVector(terms, [&](const TermPtr& one) { return one->on(side); });
}

TermPtr termForOneCase(Op op, const Terms& operands, Symbol name) {
  if (op == Op::And || op == Op::Or) {
    for (const std::size_t i : {0U, 1U}) {
      if (isConstant(operands[i], op == Op::And)) return operands[1 - i];
      if (isConstant(operands[i], op == Op::Or)) return operands[i];
    }
  }
  if (op == Op::Choose && isConstant(operands[0], true)) return operands[1];
  if (op == Op::Choose && isConstant(operands[0], false)) return operands[2];
  Term term = combined(Form::Applied, op, operands, name);
  if (!std::ranges::all_of(operands, &Term::isSeen)) return share(term);
  return share(seenFrom(term, operands,
                        [&](Side side) { return applied(op, name, textsOn(side, operands)); }));
}

TermPtr listTerm(std::vector<Items> items, Op op = Op::ListOf) {
  std::erase_if(items, [](const Items& some) { return isConstant(some.present, false); });
  Term term{.form = Form::List, .op = op, .isCondition = op == Op::Exists, .isNonNegative = true};
  for (const Items& some : items) {
    term.identity =
        mixHash(mixHash(term.identity + 1, some.present->identity), some.value->identity);
    term.varies |= some.present->varies || some.value->varies;
    term.isNonNegative &= some.value->isNonNegative;
  }
  term.items = std::move(items);
  return share(std::move(term));
}

class PartialEvaluator {
 public:
  PartialEvaluator(const CompiledPlugin& plugin, Kind kind, ChangeVerb verb)
      : plugin_(plugin), kind_(kind), verb_(verb) {
    const bool mayBeGated = plugin.rules.contains(ExtensionPoint::PreEnqueue);
    for (const auto& update : prover::ApiInvariants::get().updatesOf(*plugin.module.find(kind))) {
      if (update.needs != "gate" || mayBeGated)
        mutable_.insert(update.paths.begin(), update.paths.end());
    }
    if (verb != ChangeVerb::OwnUpdate) mutable_.insert("metadata.deletionTimestamp");
  }

  RuleView run() {
    RuleView view;
    if (kind_ == Kind::Node && verb_ != ChangeVerb::Delete)
      view.rejectsChangedNode = rejects(present());
    view.rejectsOtherNode = rejects(hidden("otherNode"));
    view.fieldsRead = std::move(fieldsRead_);
    return view;
  }

 private:
  bool isUpdate() const { return verb_ >= ChangeVerb::Update; }

  TermPtr hidden(const std::string& path = "") {
    return share({.form = Form::Hidden, .identity = mixHash(7, ++count_), .path = path});
  }

  /// The changed object, which is null on the side on which it does not exist.
  static TermPtr changed() {
    Term term = seen({"old"}, {"new"});
    term.path = "changed";
    return share(term);
  }

  /// The same where only a side on which it exists matters.
  TermPtr present() const {
    const Phrase name{verb_ == ChangeVerb::Add ? "new" : "old"};
    Term term = isUpdate() ? *changed() : seen(name, name);
    term.path = "changed";
    return share(term);
  }

  TermPtr exists() const {
    return truth(Phrase::of(verb_ != ChangeVerb::Add), Phrase::of(verb_ != ChangeVerb::Delete));
  }

  // The rules

  TermPtr rejects(const TermPtr& node) {
    TermPtr any = truth(false);
    for (const auto& [point, rules] : plugin_.rules) {
      if (point == ExtensionPoint::PostFilter || point >= ExtensionPoint::PreBind) continue;
      const Terms frame(concernsNode(point) ? 1 : 0, node);
      any = termFor(Op::Or, {any, rejects(rules, frame, node)});
    }
    return any;
  }

  /// An error counts as a rejection, since an earlier attempt may have ended in a real one.
  TermPtr rejects(std::span<const Rule> rules, const Terms& frame, const TermPtr& node) {
    if (rules.empty()) return truth(false);
    const Rule& rule = rules.front();
    TermPtr applies = evaluate(rule.condition, frame);
    TermPtr later = rejects(rules.subspan(1), frame, node);
    if (!rule.inner.empty()) {
      applies = overItems(Op::Exists, applies, "item", [&](const TermPtr& item) {
        return rejects(rule.inner, extended(frame, item), node);
      });
    } else if (rule.nodes) {
      const TermPtr name = field(field(node, "metadata"), "name");
      const TermPtr isListed = operate(Op::In, {}, {name, evaluate(*rule.nodes, frame)});
      // Filter has to agree with the set, so without later rules the set adds nothing.
      if (isConstant(later, false) && plugin_.rules.contains(ExtensionPoint::Filter)) return later;
      return termFor(Op::Choose, {applies, termFor(Op::Not, {isListed}), later});
    } else if (!isRejection(rule.status.code) && rule.status.code != Code::Error) {
      // The pod has been rejected, so a condition for skipping that does not change is false.
      return applies->varies ? termFor(Op::And, {termFor(Op::Not, {applies}), later}) : later;
    }
    return termFor(Op::Or, {applies, later});
  }

  // Lists

  static Terms extended(Terms frame, const TermPtr& item) {
    frame.push_back(item);
    return frame;
  }

  TermPtr collection(Kind kind) {
    std::vector<Items> items{{{}, hidden(), hidden()}};
    if (originalOf(kind) == kind_ && verb_ != ChangeVerb::OwnUpdate) {
      // A pod may be left out of the snapshot, as a victim or because its node is gone.
      items.push_back(
          {{}, kind_ == Kind::Pod ? termFor(Op::And, {hidden(), exists()}) : exists(), present()});
    } else if (kind == Kind::Pod && kind_ == Kind::Node && !isUpdate()) {
      items.push_back({{}, termFor(Op::And, {hidden(), exists()}), hidden("podOnChanged")});
    }
    return listTerm(std::move(items));
  }

  std::vector<Items> itemsOf(const TermPtr& list, Symbol name) {
    if (list->form == Form::List) return list->items;
    if (list->isSeen()) return itemsOfSeen(*list, name);
    std::vector<Items> items;
    if (list->op == Op::Choose) {
      for (const std::size_t i : {1U, 2U}) {
        const TermPtr taken = i == 1 ? list->operands[0] : termFor(Op::Not, {list->operands[0]});
        for (Items& some : itemsOf(list->operands[i], name)) {
          some.present = termFor(Op::And, {taken, some.present});
          items.push_back(std::move(some));
        }
      }
    } else if (list->op == Op::Plus) {
      for (const TermPtr& part : list->operands)
        std::ranges::move(itemsOf(part, name), std::back_inserter(items));
    } else {
      items.push_back(
          {{}, termFor(Op::Call, {hidden(), list}), termFor(Op::Call, {hidden(), list})});
    }
    return items;
  }

  std::vector<Items> itemsOfSeen(const Term& list, Symbol name) {
    const Variable variable = variableNumber(++count_, name);
    Term item = seen(variable.placeholder, variable.placeholder);
    item.isNonNegative = list.isNonNegative;
    const auto isIn = [&](Side side) {
      return applied(Op::In, {}, {variable.placeholder, list.on(side)});
    };
    const Phrase yes = Phrase::of(true);
    if (!list.varies) return {{{{variable, list.text[0]}}, truth(true), share(item)}};
    return {{{{variable, list.text[0]}}, truth(yes, isIn(Side::After)), share(item), Side::Before},
            {{{variable, list.text[1]}}, truth(isIn(Side::Before), yes), share(item), Side::After}};
  }

  using Body = std::function<TermPtr(const TermPtr& item)>;

  TermPtr overItems(Op op, const TermPtr& range, Symbol name, const Body& body) {
    return byCases({range},
                   [&](const Terms& one) { return overItemsOfOneCase(op, one[0], name, body); });
  }

  TermPtr overItemsOfOneCase(Op op, const TermPtr& list, Symbol name, const Body& body) {
    if (list->isSeen() && list->varies && !list->path.empty())
      appendUnique(fieldsRead_, list->text);
    std::vector<Items> items = itemsOf(list, name);
    Terms results = mapToVector(items, [&](const Items& some) { return body(some.value); });
    if (list->isSeen() && results[0]->isSeen()) {
      const Term shape{.isCondition = op <= Op::Exists,
                       .isNonNegative = op == Op::Map && results[0]->isNonNegative};
      return share(seenFrom(shape, {list, results[0]}, [&](Side side) {
        return loop(op, list->on(side), items[0].variables[0].first, results[0]->on(side));
      }));
    }
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (op == Op::Filter) {
        items[i].present = termFor(Op::And, {items[i].present, results[i]});
      } else {
        items[i].value = op == Op::All ? termFor(Op::Not, {results[i]}) : results[i];
      }
    }
    const TermPtr result = listTerm(std::move(items), op <= Op::Exists ? Op::Exists : Op::ListOf);
    return op == Op::All ? termFor(Op::Not, {result}) : result;
  }

  TermPtr flatten(const TermPtr& lists) {
    std::vector<Items> all;
    for (const Items& outer : itemsOf(lists, "xs")) {
      for (Items& inner : itemsOf(outer.value, "x")) {
        if (outer.side && inner.side && outer.side != inner.side) continue;
        inner.variables.insert(inner.variables.begin(), outer.variables.begin(),
                               outer.variables.end());
        inner.present = termFor(Op::And, {outer.present, inner.present});
        inner.side = inner.side ? inner.side : outer.side;
        all.push_back(std::move(inner));
      }
    }
    return listTerm(std::move(all));
  }

  // Operators

  bool mayChange(const std::string& path) const {
    const std::string dotted = path.substr(path.find('.') + 1) + ".";
    return std::ranges::any_of(mutable_, [&](const std::string& one) {
      return dotted.starts_with(one + ".") || one.starts_with(dotted);
    });
  }

  TermPtr field(const TermPtr& owner, Symbol name) {
    return byCases({owner}, [&](const Terms& one) {
      Term term = *termFor(Op::Field, one, name);
      if (one[0]->path.empty()) return share(term);
      const std::string path = one[0]->path + "." + name.text();
      // A nominated pod looks assigned to the rules, but not to a hint.
      if (kind_ == Kind::Pod && verb_ != ChangeVerb::OwnUpdate &&
          (path == "changed.spec.nodeName" || path == "changed.status.nominatedNodeName"))
        return hidden();
      if (term.isSeen() && isUpdate() && !mayChange(path)) {
        const Phrase fixed = verb_ == ChangeVerb::OwnUpdate
                                 ? Phrase{"pod" + path.substr(path.find('.'))}
                                 : term.text[1];
        term = seen(fixed, fixed);
      }
      term.path = path;
      return share(term);
    });
  }

  TermPtr lookUp(const Expr& expr, const Terms& frame) {
    const auto kind = static_cast<Kind>(expr.operands[0].index);
    Terms key{share({.form = Form::Hidden, .identity = mixHash(11, toIndex(kind))})};
    TermPtr isFound = truth(true);
    for (std::size_t i = 1; i < expr.operands.size(); ++i) {
      key.push_back(evaluate(expr.operands[i], frame));
      const Symbol part = i + 1 == expr.operands.size() ? "name" : "namespace";
      const TermPtr own = field(field(present(), "metadata"), part);
      isFound = termFor(Op::And, {isFound, operate(Op::Equal, {}, {own, key.back()})});
    }
    TermPtr other = termFor(Op::Call, key);
    if (originalOf(kind) != kind_ || verb_ == ChangeVerb::OwnUpdate) return other;
    const bool isFixed = !isFound->varies && isFound->form != Form::Cases;
    return share(
        combined(isFixed ? Form::Cases : Form::Applied, Op::Choose, {isFound, changed(), other}));
  }

  /// Knows what the special objects have to do with each other.
  TermPtr knownRelation(Op op, const Terms& operands) const {
    if (op == Op::IsNull && operands[0]->path == "changed")
      return operands[0]->varies ? termFor(Op::Not, {exists()}) : truth(false);
    if (op != Op::Equal && op != Op::NotEqual) return nullptr;
    const std::set paths{operands[0]->path, operands[1]->path};
    if (!paths.contains("podOnChanged.spec.nodeName")) return nullptr;
    if (paths.contains("otherNode.metadata.name")) return truth(op == Op::NotEqual);
    return paths.contains("changed.metadata.name") ? truth(op == Op::Equal) : nullptr;
  }

  TermPtr operateOnOneCase(Op op, Symbol name, const Terms& operands) {
    if (TermPtr known = knownRelation(op, operands)) return known;
    TermPtr plain = termFor(op, operands, name);
    for (const TermPtr& one : operands) {
      if (!one->isSeen() || !one->varies || one->path.empty()) continue;
      appendUnique(fieldsRead_, plain->isSeen() && op == Op::Requests ? plain->text : one->text);
    }
    if (plain->isSeen() || plain->op != op) return plain;
    const auto isAny = [](const TermPtr& /*item*/) { return truth(true); };
    if (op == Op::In && (operands[1]->varies || operands[1]->form == Form::List)) {
      return overItems(Op::Exists, operands[1], "k", [&](const TermPtr& item) {
        return operate(Op::Equal, {}, {item, operands[0]});
      });
    }
    if ((op == Op::Greater || op == Op::Equal) && operands[0]->op == Op::Size &&
        operands[1]->isSeen() && operands[1]->text[0].text == "0") {
      const TermPtr hasAny = overItems(Op::Exists, operands[0]->operands[0], "x", isAny);
      return op == Op::Greater ? hasAny : termFor(Op::Not, {hasAny});
    }
    if (op == Op::Flatten) return flatten(operands[0]);
    if (op == Op::ListOf)
      return listTerm(
          mapToVector(operands, [](const TermPtr& one) { return Items{{}, truth(true), one}; }));
    if (op >= Op::Size && op <= Op::Max)
      return termFor(op, {listTerm(itemsOf(operands[0], "x"))}, name);
    if (op != Op::Distinct) return plain;
    // Whether an item is the first with its value depends on that value.
    return overItems(Op::Filter, operands[0], "x",
                     [&](const TermPtr& item) { return termFor(Op::Call, {hidden(), item}); });
  }

  TermPtr operate(Op op, Symbol name, const Terms& operands) {
    return byCases(operands, [&](const Terms& some) { return operateOnOneCase(op, name, some); });
  }

  bool reads(const Expr& expr, const std::set<Op>& names) const {
    return names.contains(expr.op) ||
           std::ranges::any_of(expr.operands, [&](const Expr& one) { return reads(one, names); }) ||
           (expr.op == Op::Function && reads(plugin_.module.function(expr.index).body, names));
  }

  /// The hint keeps the call if it can, since the function's name says what it means.
  TermPtr call(const Expr& expr, const Terms& arguments) {
    const Expr& body = plugin_.module.function(expr.index).body;
    TermPtr result = evaluate(body, arguments);
    if (!result->isSeen() && !std::ranges::all_of(arguments, &Term::isSeen)) {
      Term marked = *result;
      marked.isOfUnseenArgument = true;
      return share(std::move(marked));
    }
    if (!result->isSeen() || body.op == Op::Literal || isConstant(result, true) ||
        isConstant(result, false) || !std::ranges::all_of(arguments, &Term::isSeen) ||
        reads(body, {Op::Collection, Op::PendingPods, Op::AddedPods, Op::RemovedPods}) ||
        (verb_ == ChangeVerb::OwnUpdate && result->varies && reads(body, {Op::Pod})))
      return result;
    Term term = seenFrom(*result, {result}, [&](Side side) {
      std::vector<Phrase> texts = textsOn(result->varies ? side : Side::After, arguments);
      if (!result->varies && verb_ == ChangeVerb::OwnUpdate)
        std::ranges::replace(texts, Phrase{"new"}, Phrase{"pod"});
      return applied(Op::Function, expr.name, texts);
    });
    return share(std::move(term));
  }

  TermPtr evaluate(const Expr& expr, const Terms& frame) {
    if (++count_ > maxEvaluations) throw TooLarge();
    const auto operands = [&] {
      return mapToVector(expr.operands, [&](const Expr& one) { return evaluate(one, frame); });
    };
    switch (expr.op) {
      case Op::Literal: {
        Term term = seen(literalOf(expr.literal), literalOf(expr.literal));
        term.isCondition = expr.literal.shape() == Value::Shape::Bool;
        term.isNonNegative = true;
        return share(term);
      }
      case Op::Local: return frame[expr.index];
      case Op::Pod:
        return verb_ == ChangeVerb::OwnUpdate ? changed() : share(seen({"pod"}, {"pod"}));
      case Op::Arguments: return share(seen({"args"}, {"args"}));
      case Op::Collection: return collection(static_cast<Kind>(expr.index));
      case Op::PendingPods: return hidden();
      case Op::AddedPods:
      case Op::RemovedPods: return collection(Kind::Pod);
      case Op::Field: return field(operands()[0], expr.name);
      case Op::Named: return lookUp(expr, frame);
      case Op::Function:
        return byCases(operands(), [&](const Terms& some) { return call(expr, some); });
      case Op::All:
      case Op::Exists:
      case Op::Filter:
      case Op::Map:
        return overItems(
            expr.op, evaluate(expr.operands[0], frame), expr.name,
            [&](const TermPtr& item) { return evaluate(expr.operands[1], extended(frame, item)); });
      default: return operate(expr.op, expr.name, operands());
    }
  }

  const CompiledPlugin& plugin_;
  Kind kind_;
  ChangeVerb verb_;
  /// The dotted paths of the fields that an update can change.
  std::set<std::string> mutable_;
  std::vector<std::array<Phrase, 2>> fieldsRead_;
  std::size_t count_ = 0;
};

}  // namespace

TermPtr termFor(Op op, const std::vector<TermPtr>& operands, Symbol name) {
  return byCases(operands, [&](const Terms& some) { return termForOneCase(op, some, name); });
}

std::optional<RuleView> viewOfRules(const CompiledPlugin& plugin, Kind kind, ChangeVerb verb) {
  try {
    return PartialEvaluator(plugin, kind, verb).run();
  } catch (const TooLarge&) {
    return std::nullopt;
  }
}

}  // namespace schedcheck::repair
