// The type checker for expressions, and the Module that holds the functions which they may call.
// Functions have no declared types: like a C++ template, each is checked once for every combination
// of argument types that it is called with.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/api/kind.hpp"
#include "model/api/pod_requests.hpp"
#include "model/expression/parser.hpp"

namespace schedcheck {

struct Function {
  Symbol name;
  std::vector<Symbol> parameters;
  Expr body;
  Document source;
  /// The body iterates over a list, so the evaluator memoizes its results.
  bool loops = false;
};

/// The variables that an expression may use, and the type that it must have.
struct Signature {
  std::vector<std::pair<Symbol, TypePtr>> parameters;
  TypePtr result;
  /// This is false for queueing hints and PreEnqueue. They run inside the queue, which has no
  /// access to nodes and assigned pods.
  bool seesSnapshot = true;
  /// An invariant looks at the scheduler from outside, and so also sees its assumed pods.
  bool isInvariant = false;
};

class Module {
 public:
  /// `arguments` is the type of the global `args`. `declared` are the custom kinds and plugin
  /// caches whose collections are visible in addition to the built-in ones.
  explicit Module(TypePtr arguments, std::span<const KindInfo> declared = {});

  /// Adds the entries of a `functions` mapping ("name(a, b): body"). A function replaces one of the
  /// same name from an earlier call.
  void define(const Document& functions);

  /// Checks all functions as far as that is possible without argument types. It must be called
  /// after the last `define`.
  void link();

  /// Parses and checks an expression. A function is checked anew for each set of argument types.
  /// `type`, if given, receives the type of the expression.
  Expr compile(const Document& source, const Signature& signature, TypePtr* type = nullptr);

  const Function& function(std::size_t index) const { return functions_[index]; }
  /// Returns the kind with the fields that this module may read, or null if the module does not
  /// know the kind.
  const KindInfo* find(Kind kind) const;
  const KindInfo* findCollection(const std::string& name) const;
  bool readsPendingPods() const { return readsPendingPods_; }

  /// What `requests` computes, which depends on the release.
  RequestSum requestSum = RequestSum::Largest;

 private:
  friend class TypeChecker;

  TypePtr arguments_;
  std::vector<KindInfo> kinds_;
  bool readsPendingPods_ = false;
  std::vector<Function> functions_;
  /// The result type of each call checked so far.
  std::map<std::string, TypePtr> instances_;
  /// The stack of functions that are being checked.
  std::vector<std::size_t> calling_;
  /// For each function, the depth of the calls below it.
  std::vector<std::size_t> heights_;
};

}  // namespace schedcheck
