#include "cli/redaction/plugin_reads.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "reference/plugins/compiled_plugin.hpp"
#include "support/deadline.hpp"

namespace schedcheck::redaction {
namespace {

/// An abstract value: the number of an interned set of terms. The empty set is 0.
using TermsId = std::size_t;

/// One thing that an expression may evaluate to. Numbers and booleans are not tracked, and are
/// represented by the literal empty string.
struct Term {
  enum class Form : std::uint8_t {
    /// A field of an object.
    Field,
    /// A field of the `old` or the `new` of a hint, which are revisions of one object.
    Revision,
    /// A field of the plugin's arguments, which no change alters.
    Argument,
    /// The string whose Symbol has the number `text`.
    Literal,
    /// A string of `first` concatenated with a string of `second`.
    Joined,
    /// A list whose items are `first`.
    List,
    /// The result of requests(), or one of its keys, which may be any string.
    Unknown,
  };

  Form form{};
  /// The field, for the first three forms. It is null for the others.
  FieldNode* node = nullptr;
  std::uint32_t text = 0;
  TermsId first = 0;
  TermsId second = 0;

  bool isFieldOf(Type::Shape shape) const { return node != nullptr && node->is(shape); }
  auto operator<=>(const Term&) const = default;
};

using Form = Term::Form;
using Terms = std::set<Term>;
/// The abstract values of the local variables, by their index.
using Frame = std::vector<TermsId>;

Term literalTerm(Symbol text) {
  return {.form = Form::Literal, .text = text.number()};
}

/// The abstract interpreter. Its methods come in four groups: operations on abstract values, the
/// test whether a value may be a given string, narrowing by a condition, and evaluation.
class ReadAnalysis {
 public:
  explicit ReadAnalysis(FieldTree& tree) : tree_(tree) { intern({}); }

  /// Evaluates every expression of the plugin, with the variables that it has in a real run.
  void run(const AnalysedPlugin& plugin) {
    plugin_ = plugin;
    results_.clear();
    const CompiledPlugin& compiled = *plugin.compiled;
    for (const auto& [point, rules] : compiled.rules) apply(rules, frameAt(point));
    for (const auto& [hook, rules] : compiled.effects) apply(rules, frameAt(pointOf(hook)));
    for (const auto& [feature, test] : compiled.unsupported) evaluate(test, {});
    if (compiled.activate) evaluate(*compiled.activate, {object(Kind::Pod)});
    for (const auto& [message, test] : compiled.invalidArguments) evaluate(test, {});
    for (const auto& [registration, hint] : compiled.hints)
      evaluate(hint, revisions(compiled.registrations[registration].event.kind));
    for (const auto& [kind, activates] : compiled.pluginCaches) {
      if (activates) evaluate(*activates, revisions(kind));
    }
    for (const InvariantRule& invariant : compiled.invariants) {
      Frame frame;
      if (invariant.items) frame.push_back(members(evaluate(*invariant.items, {})));
      if (invariant.premise) evaluate(*invariant.premise, frame);
      evaluate(invariant.claim, frame);
    }
  }

 private:
  // Operations on abstract values.

  TermsId intern(Terms terms) {
    const auto [at, isNew] = ids_.try_emplace(std::move(terms), sets_.size());
    if (isNew) sets_.push_back(&at->first);
    return at->second;
  }

  const Terms& termsOf(TermsId id) const { return *sets_[id]; }

  TermsId unionOf(TermsId left, TermsId right) {
    Terms terms = termsOf(left);
    terms.insert(termsOf(right).begin(), termsOf(right).end());
    return intern(std::move(terms));
  }

  TermsId listWith(TermsId items) { return intern({{.form = Form::List, .first = items}}); }
  TermsId object(Kind kind) { return intern({{Form::Field, &tree_.objects(kind)}}); }

  /// The variables `old` and `new` of a hint for this kind.
  Frame revisions(Kind kind) {
    const TermsId revision = intern({{Form::Revision, &tree_.objects(kind)}});
    return {revision, revision};
  }

  void apply(const std::vector<Rule>& rules, const Frame& frame) {
    for (const Rule& rule : rules) {
      const TermsId value = evaluate(rule.condition, frame);
      if (rule.nodes) evaluate(*rule.nodes, frame);
      if (!rule.inner.empty()) apply(rule.inner, extended(frame, members(value)));
    }
  }

  void apply(const std::vector<EffectRule>& rules, const Frame& frame) {
    for (const EffectRule& rule : rules) {
      const TermsId subject = evaluate(rule.subject, frame);
      // An expression of the rule has at most one more variable: an item, or the stored object.
      const TermsId item = rule.inner.empty() ? subject : members(subject);
      for (const Expr* expr : expressionsOf(rule)) {
        const bool isInner =
            (rule.alike && expr == &*rule.alike) ||
            (rule.written && expr != &rule.subject && (!rule.when || expr != &*rule.when));
        evaluate(*expr, isInner ? extended(frame, item) : frame);
      }
      apply(rule.inner, extended(frame, rule.form == EffectRule::Form::Choose ? subject : item));
    }
  }

  Frame frameAt(ExtensionPoint point) {
    Frame frame(signatureAt(point).parameters.size(), scalar());
    if (concernsNode(point)) frame.front() = object(Kind::Node);
    if (point == ExtensionPoint::PostFilter) frame.front() = listWith(object(Kind::Node));
    return frame;
  }

  static Frame extended(Frame frame, TermsId local) {
    frame.push_back(local);
    return frame;
  }

  /// Marks a field as accessed, and returns its term. A scalar gets `need`, which is Presence if
  /// the expression only tests whether it is set. A list, map or struct only has to be present,
  /// since its contents are marked when they are accessed themselves.
  static Term accessed(Form form, FieldNode& node, Need need = Need::Content) {
    node.require(node.isScalar() ? need : Need::Presence);
    return {form, &node};
  }

  TermsId field(TermsId owners, Symbol name, Need need) {
    Terms terms;
    for (const Term& owner : termsOf(owners)) {
      terms.insert(owner.node == nullptr ? owner
                                         : accessed(owner.form, owner.node->field(name), need));
    }
    return intern(std::move(terms));
  }

  /// Evaluates `map[key]`, and marks each entry that the key may name.
  TermsId entries(TermsId maps, TermsId keys, Need need) {
    Terms terms;
    const bool isComputed = std::ranges::any_of(
        termsOf(keys), [](const Term& key) { return key.form != Form::Literal; });
    for (const Term& map : termsOf(maps)) {
      if (!map.isFieldOf(Type::Shape::Map)) continue;
      for (const Term& key : termsOf(keys)) {
        if (key.form == Form::Literal)
          terms.insert(accessed(map.form, map.node->field(Symbol::fromNumber(key.text)), need));
      }
      if (!isComputed) continue;
      // A computed key keeps every entry of a map in the arguments, because the key may come from
      // an object that the prover invents, and not from the input.
      for (const auto& [key, child] : map.node->fields) {
        ReadingDeadline::spend();
        if (map.form == Form::Argument || mayBe(keys, Symbol::fromNumber(key).text()))
          terms.insert(accessed(map.form, *child, need));
      }
      // The entry with the empty key stands for the entries that are absent from the input,
      // including those that a derived change may add.
      terms.insert(accessed(map.form, map.node->field({}), need));
    }
    if (terms.empty()) terms.insert(literalTerm({}));
    return intern(std::move(terms));
  }

  /// The values that a loop variable takes: the items of a list, or the keys of a map. A list in an
  /// object may gain items during a run, so the result is empty only for a list that is empty in
  /// every run, such as one that the arguments do not set.
  TermsId members(TermsId ranges) {
    Terms terms;
    for (const Term& range : termsOf(ranges)) {
      if (range.form == Form::List) {
        terms.insert(termsOf(range.first).begin(), termsOf(range.first).end());
      } else if (range.node == nullptr) {
        terms.insert(range);
      } else if (range.node->is(Type::Shape::Map)) {
        range.node->requireKeys();
        for (const auto& [key, child] : range.node->fields)
          terms.insert(literalTerm(Symbol::fromNumber(key)));
        terms.insert(literalTerm({}));
      } else if (range.form != Form::Argument || range.node->count > 0) {
        // The items of a list in `old` and in `new` need not correspond, so they are plain fields.
        terms.insert(accessed(range.form == Form::Argument ? Form::Argument : Form::Field,
                              range.node->item()));
      }
    }
    return intern(std::move(terms));
  }

  /// Keeps all keys of each map among the values, since its size and whether it is empty depend on
  /// them.
  void requireSize(TermsId values) {
    for (const Term& term : termsOf(values)) {
      if (term.isFieldOf(Type::Shape::Map)) term.node->requireKeys();
    }
  }

  // Whether an abstract value may be a given string. A wrong "yes" only keeps a field needlessly,
  // while a wrong "no" would drop a field that is read.

  /// Whether the string occurs in the field in the input, is one of its enum values, or may be
  /// generated for it.
  static bool mayHold(const FieldNode& node, std::string_view text) {
    return node.texts.contains(Symbol(std::string(text)).number()) ||
           (node.type && std::ranges::count(node.type->allowed, text) > 0) ||
           std::ranges::any_of(node.generatedPrefixes,
                               [&](const std::string& prefix) { return text.starts_with(prefix); });
  }

  bool fieldMayBe(const Term& term, std::string_view text) {
    const FieldNode& node = *term.node;
    if (term.form == Form::Argument)
      return mayHold(node, text) || (text.empty() && mayBeAbsent(node));
    if (text.empty() || mayHold(node, text)) return true;
    // A derived change gives a field the values that it is compared with.
    const auto others = comparedWith_.find(&node);
    if (others == comparedWith_.end() || !visiting_.insert(&node).second) return false;
    const bool may =
        std::ranges::any_of(others->second, [&](TermsId other) { return mayBe(other, text); });
    visiting_.erase(&node);
    return may;
  }

  /// Whether some profile leaves this argument unset, in which case it reads as the empty string.
  static bool mayBeAbsent(const FieldNode& node) {
    if (node.parent == nullptr || node.parent->items.get() == &node) return false;
    return node.count < node.parent->count || mayBeAbsent(*node.parent);
  }

  bool mayBe(const Term& term, std::string_view text) {
    ReadingDeadline::spend();
    if (term.node != nullptr) return fieldMayBe(term, text);
    if (term.form == Form::Literal) return Symbol::fromNumber(term.text).text() == text;
    if (term.form != Form::Joined) return term.form == Form::Unknown;
    for (std::size_t split = 0; split <= text.size(); ++split) {
      if (mayBe(term.second, text.substr(split)) && mayBe(term.first, text.substr(0, split)))
        return true;
    }
    return false;
  }

  bool mayBe(TermsId texts, std::string_view text) {
    return std::ranges::any_of(termsOf(texts), [&](const Term& term) { return mayBe(term, text); });
  }

  /// Marks what a test for equality reads. Scalars were marked when they were accessed, so for them
  /// it only records the comparison. For maps and structs there are three cases:
  /// - Two different fields need their contents.
  /// - The same field of two objects needs only placeholders, since those preserve equality.
  /// - The same field of `old` and `new` needs nothing. They differ only where a change touched the
  ///   object, and what a change touches is kept in any case.
  void compare(TermsId left, TermsId right) {
    const Terms& all = termsOf(unionOf(left, right));
    if (std::ranges::count(all, Form::List, &Term::form) > 0)
      return compare(members(left), members(right));
    std::set<const FieldNode*> nodes;
    for (const Term& term : all) {
      if (term.node != nullptr) nodes.insert(term.node);
    }
    const bool isOneField = nodes.size() == 1;
    const bool isOneObject =
        isOneField && std::ranges::count(all, Form::Revision, &Term::form) == std::ssize(all);
    for (const auto& [one, other] : {std::pair{left, right}, std::pair{right, left}}) {
      for (const Term& term : termsOf(one)) {
        if (term.node == nullptr) continue;
        if (term.node->isScalar()) {
          comparedWith_[term.node].insert(other);
        } else if (!isOneObject) {
          term.node->requireThroughout(isOneField ? Need::Presence : Need::Content);
        }
      }
    }
  }

  // Narrowing: ruling out values of a variable by the condition that guards an expression.

  /// Whether `text == other`, `text.startsWith(other)` or `text.contains(other)`, as `op` says, can
  /// evaluate to `truth`.
  bool mayYield(Op op, std::string_view text, TermsId other, bool truth) {
    const Terms& terms = termsOf(other);
    const bool isConstant = terms.size() == 1 && terms.begin()->text != 0;
    if (!truth && !isConstant) return true;
    bool may = op == Op::Equal && mayBe(other, text);
    for (std::size_t start = 0; op != Op::Equal && start <= text.size(); ++start) {
      for (std::size_t size = 0; !may && start + size <= text.size(); ++size)
        may = mayBe(other, text.substr(start, size));
      if (op == Op::StartsWith) break;
    }
    return may == truth;
  }

  /// Whether the condition can evaluate to `truth` while the variable `local` is this string. The
  /// answer is true for any condition that the analysis does not understand.
  bool mayYield(const Expr& condition, bool truth, const Frame& frame, std::size_t local,
                std::string_view text) {
    const auto isLocal = [&](const Expr& expr) {
      return expr.op == Op::Local && expr.index == local;
    };
    const auto operandMayYield = [&](std::size_t i, bool wanted) {
      return mayYield(condition.operands[i], wanted, frame, local, text);
    };
    const std::vector<Expr>& operands = condition.operands;
    const auto at = std::ranges::find_if(operands, isLocal);
    const auto side = static_cast<std::size_t>(at - operands.begin());
    switch (condition.op) {
      case Op::Not: return operandMayYield(0, !truth);
      case Op::And:
      case Op::Or:
        return truth == (condition.op == Op::And)
                   ? operandMayYield(0, truth) && operandMayYield(1, truth)
                   : operandMayYield(0, truth) || operandMayYield(1, truth);
      case Op::Equal:
      case Op::NotEqual:
        return at == operands.end() ||
               mayYield(Op::Equal, text, evaluate(operands[1 - side], frame),
                        truth == (condition.op == Op::Equal));
      case Op::StartsWith:
      case Op::Contains:
        return side != 0 || mayYield(condition.op, text, evaluate(operands[1], frame), truth);
      case Op::In:
        return side != 0 || !truth || isMap(evaluate(operands[1], frame)) ||
               mayBe(members(evaluate(operands[1], frame)), text);
      case Op::Function:
        return at == operands.end() || mayYield(functionOf(condition).body, truth,
                                                operandsOf(condition, frame), side, text);
      default: return true;
    }
  }

  /// Removes from each variable the strings for which the condition cannot evaluate to `truth`. As
  /// a result, `k.startsWith('a/') && labels[k] == 'b'` reads only the labels with that prefix.
  Frame narrowed(const Frame& frame, const Expr& condition, bool truth) {
    Frame result = frame;
    for (std::size_t local = 0; local < frame.size(); ++local) {
      Terms terms = termsOf(frame[local]);
      const auto isRuledOut = [&](const Term& term) {
        if (term.text == 0) return false;
        Frame withKey = frame;
        withKey[local] = intern({term});
        return !mayYield(condition, truth, withKey, local, Symbol::fromNumber(term.text).text());
      };
      if (std::erase_if(terms, isRuledOut) == 0) continue;
      terms.insert(literalTerm({}));
      result[local] = intern(std::move(terms));
    }
    return result;
  }

  bool isMap(TermsId values) const {
    return std::ranges::any_of(termsOf(values),
                               [](const Term& term) { return term.isFieldOf(Type::Shape::Map); });
  }

  // Evaluation.

  const Function& functionOf(const Expr& call) const {
    return plugin_.compiled->module.function(call.index);
  }

  Frame operandsOf(const Expr& expr, const Frame& frame) {
    Frame values;
    for (const Expr& operand : expr.operands) values.push_back(evaluate(operand, frame));
    return values;
  }

  TermsId call(const Expr& expr, const Frame& frame) {
    const std::pair key(expr.index, operandsOf(expr, frame));
    if (const auto known = results_.find(key); known != results_.end()) return known->second;
    const TermsId result = evaluate(functionOf(expr).body, key.second);
    return results_[key] = result;
  }

  /// Recognizes the condition `size(list) > 0 && ...` for a list that is empty in every run, as one
  /// that is built from an unset argument is.
  bool isNeverTrue(const Expr& condition, const Frame& frame) {
    const std::vector<Expr>& operands = condition.operands;
    if (condition.op == Op::And) return isNeverTrue(operands[0], frame);
    return condition.op == Op::Greater && operands[0].op == Op::Size &&
           operands[1].op == Op::Literal && operands[1].literal.number() >= Number{} &&
           evaluate(operands[0].operands[0], frame) == listWith(0);
  }

  TermsId loop(const Expr& expr, const Frame& frame) {
    const TermsId items = members(evaluate(expr.operands[0], frame));
    const bool givesList = expr.op == Op::Map || expr.op == Op::Filter;
    if (termsOf(items).empty()) return givesList ? listWith(items) : scalar();
    const Frame inner = extended(frame, items);
    const TermsId body = evaluate(expr.operands[1], inner);
    if (!givesList) return scalar();
    if (expr.op == Op::Filter && isNeverTrue(expr.operands[1], inner)) return listWith(0);
    return listWith(expr.op == Op::Map ? body : narrowed(inner, expr.operands[1], true).back());
  }

  /// The abstract value of a number, a boolean or an empty value.
  TermsId scalar() { return intern({literalTerm({})}); }

  TermsId plus(TermsId left, TermsId right) {
    const auto isList = [](const Term& term) {
      return term.form == Form::List || term.isFieldOf(Type::Shape::List);
    };
    if (std::ranges::any_of(termsOf(unionOf(left, right)), isList))
      return listWith(unionOf(members(left), members(right)));
    return intern({{.form = Form::Joined, .first = left, .second = right}});
  }

  TermsId contains(TermsId wanted, TermsId within) {
    if (isMap(within)) {
      entries(within, wanted, Need::Presence);
    } else {
      compare(wanted, members(within));
    }
    return scalar();
  }

  /// Evaluates an operator that binds no variable and does not short-circuit. `values` are its
  /// operands, already evaluated.
  TermsId operate(const Expr& expr, const Frame& values) {
    switch (expr.op) {
      case Op::Field: return field(values[0], expr.name, Need::Content);
      case Op::Index: return entries(values[0], values[1], Need::Content);
      case Op::In: return contains(values[0], values[1]);
      case Op::Plus: return plus(values[0], values[1]);
      case Op::DeviceSelector: {
        const TermsId attributes = field(values[2], "attributes", Need::Content);
        compare(attributes, attributes);
        return intern({{Form::Unknown}});
      }
      case Op::First:
      case Op::Named: return members(values[0]);
      case Op::Requests:
      case Op::Basename: return intern({{Form::Unknown}});
      case Op::Flatten: return listWith(members(members(values[0])));
      case Op::ListOf: {
        TermsId items = 0;
        for (const TermsId value : values) items = unionOf(items, value);
        return listWith(items);
      }
      case Op::Distinct: compare(members(values[0]), members(values[0])); return values[0];
      case Op::Equal:
      case Op::NotEqual: compare(values[0], values[1]); break;
      case Op::Size: requireSize(values[0]); break;
      case Op::Sum:
      case Op::Min:
      case Op::Max: members(values[0]); break;
      default: break;
    }
    return scalar();
  }

  TermsId evaluate(const Expr& expr, const Frame& frame) {
    // This evaluates operand i on the assumption that operand 0 came out as `truth`.
    const auto assuming = [&](std::size_t i, bool truth) {
      return evaluate(expr.operands[i], narrowed(frame, expr.operands[0], truth));
    };
    switch (expr.op) {
      case Op::Literal: return intern({literalTerm(expr.literal.symbol())});
      case Op::Local: return frame[expr.index];
      case Op::Pod: return object(Kind::Pod);
      case Op::Arguments: return intern({{Form::Argument, plugin_.arguments}});
      case Op::Collection: return listWith(object(static_cast<Kind>(expr.index)));
      case Op::PendingPods:
      case Op::AssumedPods:
      case Op::WaitingPods:
      case Op::AddedPods:
      case Op::RemovedPods: return listWith(object(Kind::Pod));
      case Op::Function: return call(expr, frame);
      case Op::All:
      case Op::Exists:
      case Op::Filter:
      case Op::Map: return loop(expr, frame);
      case Op::And:
      case Op::Or:
        evaluate(expr.operands[0], frame);
        assuming(1, expr.op == Op::And);
        return scalar();
      case Op::Choose: {
        evaluate(expr.operands[0], frame);
        const TermsId first = assuming(1, true);
        return unionOf(first, assuming(2, false));
      }
      case Op::Has: {
        const Expr& access = expr.operands[0];
        requireSize(field(evaluate(access.operands[0], frame), access.name, Need::Presence));
        return scalar();
      }
      default: return operate(expr, operandsOf(expr, frame));
    }
  }

  FieldTree& tree_;
  AnalysedPlugin plugin_{};
  std::map<Terms, TermsId> ids_;
  std::deque<const Terms*> sets_;
  /// The memoized results of the current plugin's functions, by function index and arguments.
  std::map<std::pair<std::size_t, Frame>, TermsId> results_;
  /// For each scalar field, the values that some plugin compares it with.
  std::map<const FieldNode*, std::set<TermsId>> comparedWith_;
  /// The fields that fieldMayBe() is working on, so that it does not follow a cycle of comparisons.
  std::set<const FieldNode*> visiting_;
};

}  // namespace

void requirePluginReads(const std::vector<AnalysedPlugin>& plugins, FieldTree& tree) {
  ReadAnalysis analysis(tree);
  // The first round records what each field is compared with. A derived change can give the field
  // those values, so the second round takes them into account where the field is used as a map key.
  for (int round = 0; round < 2; ++round) {
    for (const AnalysedPlugin& plugin : plugins) analysis.run(plugin);
  }
}

}  // namespace schedcheck::redaction
