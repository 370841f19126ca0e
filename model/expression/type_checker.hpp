// A set of functions that may call each other, and the type checker for expressions over them.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/api/kind.hpp"
#include "model/expression/parser.hpp"

namespace schedcheck {

struct Function {
  Symbol name;
  std::vector<Symbol> parameters;
  Expr body;
  Document source;
  /// It walks a list, so its results are worth remembering.
  bool loops = false;
};

/// What an expression is given, and what it must give.
struct Signature {
  std::vector<std::pair<Symbol, TypePtr>> parameters;
  TypePtr result;
  /// Hints and PreEnqueue run inside the queue, which has no nodes and no placed pods.
  bool seesSnapshot = true;
};

class Module {
 public:
  /// `arguments` is the type of the global `args`. `declared` has collections of its own.
  explicit Module(TypePtr arguments, std::span<const KindInfo> declared = {});

  /// Adds the entries of a `functions` mapping ("name(a, b): body"). One with the name of an
  /// earlier one takes its place.
  void define(const Document& functions);

  /// Checks the functions as far as that is possible without a call. It follows the last define.
  void link();

  /// Parses and checks an expression. A function is checked anew for each set of argument types.
  /// `type`, if given, receives the type of the expression.
  Expr compile(const Document& source, const Signature& signature, TypePtr* type = nullptr);

  const Function& function(std::size_t index) const { return functions_[index]; }
  /// The kind with the fields that this module may read; null if it does not know the kind.
  const KindInfo* find(Kind kind) const;
  bool readsPendingPods() const { return readsPendingPods_; }

 private:
  friend class TypeChecker;

  TypePtr arguments_;
  std::vector<KindInfo> kinds_;
  bool readsPendingPods_ = false;
  std::vector<Function> functions_;
  /// The result type of each call checked so far.
  std::map<std::string, TypePtr> instances_;
  std::vector<std::size_t> calling_;
  std::vector<std::size_t> heights_;
};

}  // namespace schedcheck
