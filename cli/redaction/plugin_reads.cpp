#include "cli/redaction/plugin_reads.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "reference/plugins/compiled_plugin.hpp"
#include "support/deadline.hpp"

namespace schedcheck::redaction {
namespace {

/// The number of an interned set of terms. The empty set is 0.
using TermsId = std::size_t;

/// One thing that an expression may evaluate to. Numbers and truth values need no term.
struct Term {
  enum class Form : std::uint8_t {
    /// A field of an object.
    Field,
    /// A field of the `old` or the `new` of a hint, which are revisions of one object.
    Revision,
    /// A field of the plugin's arguments, which no change alters.
    Argument,
    /// The text `text`.
    Literal,
    /// The text of `first` followed by that of `second`.
    Joined,
    /// A list whose items are `first`.
    List,
    /// The result of requests(), or one of its keys.
    Unknown,
  };

  Form form{};
  FieldNode* node = nullptr;
  std::uint32_t text = 0;
  TermsId first = 0;
  TermsId second = 0;

  auto operator<=>(const Term&) const = default;
};

using Form = Term::Form;
using Terms = std::set<Term>;
/// The values of the local variables.
using Frame = std::vector<TermsId>;

Term literalTerm(Symbol text) {
  return {.form = Form::Literal, .text = text.number()};
}

class ReadAnalysis {
 public:
  explicit ReadAnalysis(FieldTree& tree) : tree_(tree) { intern({}); }

  void run(const PluginText& plugin) {
    plugin_ = plugin;
    results_.clear();
    const CompiledPlugin& program = *plugin.program;
    for (const auto& [point, rules] : program.rules)
      apply(rules, concernsNode(point) ? Frame{object(Kind::Node)} : Frame());
    if (program.activate) evaluate(*program.activate, {object(Kind::Pod)});
    for (const auto& [message, test] : program.invalidArguments) evaluate(test, {});
    for (const auto& [registration, hint] : program.hints)
      evaluate(hint, revisions(program.registrations[registration].event.kind));
    for (const auto& [kind, activates] : program.copies) {
      if (activates) evaluate(*activates, revisions(kind));
    }
  }

 private:
  TermsId intern(Terms terms) {
    const auto [at, isNew] = ids_.try_emplace(std::move(terms), sets_.size());
    if (isNew) sets_.push_back(&at->first);
    return at->second;
  }

  const Terms& termsOf(TermsId id) const { return *sets_[id]; }

  TermsId united(TermsId left, TermsId right) {
    Terms terms = termsOf(left);
    terms.insert(termsOf(right).begin(), termsOf(right).end());
    return intern(std::move(terms));
  }

  TermsId listOf(TermsId items) { return intern({{.form = Form::List, .first = items}}); }
  TermsId object(Kind kind) { return intern({{Form::Field, &tree_.objects(kind)}}); }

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

  static Frame extended(Frame frame, TermsId local) {
    frame.push_back(local);
    return frame;
  }

  /// Getting at a scalar reads it, unless the expression only asks whether it is there.
  static Term reached(Form form, FieldNode& node, Need need = Need::Content) {
    node.require(node.isScalar() ? need : Need::Presence);
    return {form, &node};
  }

  TermsId field(TermsId owners, Symbol name, Need need) {
    Terms terms;
    for (const Term& owner : termsOf(owners)) {
      terms.insert(owner.node == nullptr ? owner
                                         : reached(owner.form, owner.node->field(name), need));
    }
    return intern(std::move(terms));
  }

  TermsId entries(TermsId maps, TermsId keys, Need need) {
    Terms terms;
    const bool isComputed = std::ranges::any_of(
        termsOf(keys), [](const Term& key) { return key.form != Form::Literal; });
    for (const Term& map : termsOf(maps)) {
      if (map.node == nullptr || !map.node->is(Type::Shape::Map)) continue;
      for (const Term& key : termsOf(keys)) {
        if (key.form == Form::Literal)
          terms.insert(reached(map.form, map.node->field(Symbol::fromNumber(key.text)), need));
      }
      if (!isComputed) continue;
      // The prover makes up its own objects, so a key that comes from one may be any argument's.
      for (const auto& [key, child] : map.node->fields) {
        ReadingDeadline::spend();
        if (map.form == Form::Argument || mayBe(keys, Symbol::fromNumber(key).text()))
          terms.insert(reached(map.form, *child, need));
      }
      // This entry stands for those that are absent, or that only a derived change adds.
      terms.insert(reached(map.form, map.node->field({}), need));
    }
    if (terms.empty()) terms.insert(literalTerm({}));
    return intern(std::move(terms));
  }

  /// The items of lists and the keys of maps. A list of objects may gain items during a run, so the
  /// set is empty only for a list that is empty in every run.
  TermsId members(TermsId ranges) {
    Terms terms;
    for (const Term& range : termsOf(ranges)) {
      if (range.form == Form::List) {
        terms.insert(termsOf(range.first).begin(), termsOf(range.first).end());
      } else if (range.node == nullptr) {
        terms.insert(range);
      } else if (range.node->is(Type::Shape::Map)) {
        range.node->requireEntries(Need::Presence);
        for (const auto& [key, child] : range.node->fields)
          terms.insert(literalTerm(Symbol::fromNumber(key)));
        terms.insert(literalTerm({}));
      } else if (range.form != Form::Argument) {
        terms.insert(reached(Form::Field, range.node->item()));
      } else if (range.node->count > 0) {
        terms.insert(reached(Form::Argument, range.node->item()));
      }
    }
    return intern(std::move(terms));
  }

  /// The size of a map, and whether it is empty, depend on all of its keys.
  void measure(TermsId values) {
    for (const Term& term : termsOf(values)) {
      if (term.node != nullptr && term.node->is(Type::Shape::Map))
        term.node->requireEntries(Need::Presence);
    }
  }

  static bool holds(const FieldNode& node, std::string_view text) {
    return node.texts.contains(Symbol(std::string(text)).number()) ||
           (node.type && std::ranges::count(node.type->allowed, text) > 0) ||
           std::ranges::any_of(node.madeUpPrefixes,
                               [&](const std::string& prefix) { return text.starts_with(prefix); });
  }

  bool fieldMayBe(const Term& term, std::string_view text) {
    const FieldNode& node = *term.node;
    if (term.form == Form::Argument)
      return holds(node, text) || (text.empty() && mayBeAbsent(node));
    if (text.empty() || holds(node, text)) return true;
    // A derived change gives a field the values that it is compared with.
    const auto others = comparedWith_.find(&node);
    if (others == comparedWith_.end() || !visiting_.insert(&node).second) return false;
    const bool may =
        std::ranges::any_of(others->second, [&](TermsId other) { return mayBe(other, text); });
    visiting_.erase(&node);
    return may;
  }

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

  /// Placeholders keep the values of one field apart, so they serve for a comparison within that
  /// field. Two revisions differ only where a change touches them, which is kept in any case.
  void compare(TermsId left, TermsId right) {
    const Terms& all = termsOf(united(left, right));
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

  /// Whether a test of the text against `other` can come out as `truth`.
  bool mayYield(Op op, std::string_view text, TermsId other, bool truth) {
    const Terms& terms = termsOf(other);
    const bool isFixed = terms.size() == 1 && terms.begin()->text != 0;
    if (!truth && !isFixed) return true;
    bool may = op == Op::Equal && mayBe(other, text);
    for (std::size_t start = 0; op != Op::Equal && start <= text.size(); ++start) {
      for (std::size_t size = 0; !may && start + size <= text.size(); ++size)
        may = mayBe(other, text.substr(start, size));
      if (op == Op::StartsWith) break;
    }
    return may == truth;
  }

  /// Whether the condition can come out as `truth` while the local variable is this text.
  bool mayYield(const Expr& condition, bool truth, const Frame& frame, std::size_t local,
                std::string_view text) {
    const auto isLocal = [&](const Expr& expr) {
      return expr.op == Op::Local && expr.index == local;
    };
    const auto part = [&](std::size_t i, bool wanted) {
      return mayYield(condition.operands[i], wanted, frame, local, text);
    };
    const std::vector<Expr>& operands = condition.operands;
    const auto at = std::ranges::find_if(operands, isLocal);
    const auto side = static_cast<std::size_t>(at - operands.begin());
    switch (condition.op) {
      case Op::Not: return part(0, !truth);
      case Op::And:
      case Op::Or:
        return truth == (condition.op == Op::And) ? part(0, truth) && part(1, truth)
                                                  : part(0, truth) || part(1, truth);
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

  /// Keeps of the keys that a loop goes through those for which the condition can be `truth`. So
  /// `k.startsWith('a/') && labels[k] == 'b'` reads only the labels with that prefix.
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
    return std::ranges::any_of(termsOf(values), [](const Term& term) {
      return term.node != nullptr && term.node->is(Type::Shape::Map);
    });
  }

  const Function& functionOf(const Expr& call) const {
    return plugin_.program->module.function(call.index);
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

  /// Recognizes `size(list) > 0 && ...` of a list that the arguments leave empty.
  bool isNeverTrue(const Expr& condition, const Frame& frame) {
    const std::vector<Expr>& operands = condition.operands;
    if (condition.op == Op::And) return isNeverTrue(operands[0], frame);
    return condition.op == Op::Greater && operands[0].op == Op::Size &&
           operands[1].op == Op::Literal && operands[1].literal.number() >= Number{} &&
           evaluate(operands[0].operands[0], frame) == listOf(0);
  }

  TermsId loop(const Expr& expr, const Frame& frame) {
    const TermsId items = members(evaluate(expr.operands[0], frame));
    const bool givesList = expr.op == Op::Map || expr.op == Op::Filter;
    if (termsOf(items).empty()) return givesList ? listOf(items) : scalar();
    const Frame inner = extended(frame, items);
    const TermsId body = evaluate(expr.operands[1], inner);
    if (!givesList) return scalar();
    if (expr.op == Op::Filter && isNeverTrue(expr.operands[1], inner)) return listOf(0);
    return listOf(expr.op == Op::Map ? body : narrowed(inner, expr.operands[1], true).back());
  }

  /// Stands for a number, a truth value or an empty value.
  TermsId scalar() { return intern({literalTerm({})}); }

  TermsId plus(TermsId left, TermsId right) {
    const auto isList = [](const Term& term) {
      return term.form == Form::List || (term.node != nullptr && term.node->is(Type::Shape::List));
    };
    if (std::ranges::any_of(termsOf(united(left, right)), isList))
      return listOf(united(members(left), members(right)));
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

  /// For the operators that evaluate each operand once, with the caller's variables.
  TermsId operate(const Expr& expr, const Frame& values) {
    switch (expr.op) {
      case Op::Field: return field(values[0], expr.name, Need::Content);
      case Op::Index: return entries(values[0], values[1], Need::Content);
      case Op::In: return contains(values[0], values[1]);
      case Op::Plus: return plus(values[0], values[1]);
      case Op::Named: return members(values[0]);
      case Op::Requests: return intern({{Form::Unknown}});
      case Op::Flatten: return listOf(members(members(values[0])));
      case Op::ListOf: {
        TermsId items = 0;
        for (const TermsId value : values) items = united(items, value);
        return listOf(items);
      }
      case Op::Distinct: compare(members(values[0]), members(values[0])); return values[0];
      case Op::Equal:
      case Op::NotEqual: compare(values[0], values[1]); break;
      case Op::Size: measure(values[0]); break;
      case Op::Sum:
      case Op::Min:
      case Op::Max: members(values[0]); break;
      default: break;
    }
    return scalar();
  }

  TermsId evaluate(const Expr& expr, const Frame& frame) {
    const auto given = [&](std::size_t i, bool truth) {
      return evaluate(expr.operands[i], narrowed(frame, expr.operands[0], truth));
    };
    switch (expr.op) {
      case Op::Literal: return intern({literalTerm(expr.literal.symbol())});
      case Op::Local: return frame[expr.index];
      case Op::Pod: return object(Kind::Pod);
      case Op::Arguments: return intern({{Form::Argument, plugin_.arguments}});
      case Op::Collection: return listOf(object(static_cast<Kind>(expr.index)));
      case Op::PendingPods:
      case Op::AddedPods:
      case Op::RemovedPods: return listOf(object(Kind::Pod));
      case Op::Function: return call(expr, frame);
      case Op::All:
      case Op::Exists:
      case Op::Filter:
      case Op::Map: return loop(expr, frame);
      case Op::And:
      case Op::Or:
        evaluate(expr.operands[0], frame);
        given(1, expr.op == Op::And);
        return scalar();
      case Op::Choose: {
        evaluate(expr.operands[0], frame);
        const TermsId first = given(1, true);
        return united(first, given(2, false));
      }
      case Op::Has: {
        const Expr& access = expr.operands[0];
        measure(field(evaluate(access.operands[0], frame), access.name, Need::Presence));
        return scalar();
      }
      default: return operate(expr, operandsOf(expr, frame));
    }
  }

  FieldTree& tree_;
  PluginText plugin_{};
  std::map<Terms, TermsId> ids_;
  std::deque<const Terms*> sets_;
  /// By function and arguments.
  std::map<std::pair<std::size_t, Frame>, TermsId> results_;
  std::map<const FieldNode*, std::set<TermsId>> comparedWith_;
  std::set<const FieldNode*> visiting_;
};

}  // namespace

void requirePluginReads(const std::vector<PluginText>& plugins, FieldTree& tree) {
  ReadAnalysis analysis(tree);
  // The first round finds what each field is compared with, which a key in the second may be.
  for (int round = 0; round < 2; ++round) {
    for (const PluginText& plugin : plugins) analysis.run(plugin);
  }
}

}  // namespace schedcheck::redaction
