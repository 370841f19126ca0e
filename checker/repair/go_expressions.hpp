// Translates expressions into Go over the types of k8s.io/api. Like the evaluator, the result never
// fails: it reads a missing value as empty. Each function of the plugin file becomes a method.
#pragma once

#include <set>

#include "checker/repair/go_types.hpp"
#include "reference/plugins/compiled_plugin.hpp"

namespace schedcheck::repair {

struct GoValue {
  std::string code;
  std::string type;
  /// The precedence of its outermost operator, as Go numbers them. An operand has 6.
  int precedence = 6;
  bool mayBeNil = false;
};

class GoTranslator {
 public:
  explicit GoTranslator(const CompiledPlugin& plugin) : plugin_(plugin) {}

  /// `frame` has the variables that the expression was compiled with.
  GoValue translate(const Expr& expr, const std::vector<GoValue>& frame);

  GoTypes types;
  /// The methods that have been needed so far, and the kinds whose listers they read.
  std::string methods;
  std::set<Kind> listed;
  bool readsArguments = false;

 private:
  using Values = std::vector<GoValue>;

  GoValue field(const GoValue& owner, Symbol key);
  GoValue has(const GoValue& owner, Symbol key);
  GoValue loop(const Expr& expr, const Values& frame);
  GoValue call(const Expr& expr, Values arguments);
  GoValue lookUp(const Expr& expr, const Values& frame);
  /// Returns statements that return the expression, and sets their type.
  std::string returning(const Expr& expr, const Values& frame, std::string& type);
  bool mayTestForNull(const Expr& expr, std::size_t local) const;
  bool readsPod(const Expr& expr) const;

  const CompiledPlugin& plugin_;
  /// By a function's name and the types of its arguments: the method's name and type.
  std::map<std::string, GoValue> instances_;
  std::set<std::string> methodNames_;
};

/// The name of the field of `Hints` that has the lister of the kind.
std::string listerOf(const KindInfo& kind);
/// The name by which client-go knows the objects of a built-in kind, such as "CSINodes".
std::string goPluralOf(const KindInfo& kind);

}  // namespace schedcheck::repair
