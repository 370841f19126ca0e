// Evaluates a plugin's expressions on a concrete cluster, as the Evaluator does, and tracks which
// fields each value comes from (dynamic taint analysis). Along the way it records the plugin's
// reads, and the flips of each condition (see flip.hpp).
//
// The result should also cover what the plugin would read in a slightly different cluster. So no
// operator short-circuits, and each list is given one extra item that does not exist.
#pragma once

#include "checker/changes/flip.hpp"
#include "reference/plugins/compiled_plugin.hpp"

namespace schedcheck::tracing {

class Tracer {
 public:
  /// All the arguments must outlive the tracer, which adds what it finds to `reads`.
  Tracer(const CompiledPlugin& program, const Object& pod, const Snapshot& cluster, Depth depth,
         PluginReads& reads, const search::Limits& limits);

  /// Evaluates the expression, with the parameters as its first local variables.
  TracedValue operator()(const Expr& expr, std::vector<TracedValue> parameters = {});

  /// Returns the pod that is being scheduled.
  TracedValue pod();
  /// Returns the object with this key. Its value is null if the cluster has no such object.
  TracedValue object(const ObjectKey& name);
  /// Returns a placeholder for any object of the kind that the cluster does not have.
  TracedValue unknownObject(Kind kind) { return object({kind, {}, {}}); }
  /// Returns the list of all objects of the kind, with unknownObject as a potential item.
  TracedValue collection(Kind kind);
  /// Returns the items of a list, or the keys of a map.
  std::vector<ListItem> membersOf(const TracedValue& range);
  /// Records that each node's name is compared with the names in a PreFilter result.
  void compareWithNodeNames(const TracedValue& names);

 private:
  /// A memoized call. Its key holds addresses inside the arguments, so they are kept alive here.
  struct Call {
    std::vector<TracedValue> arguments;
    TracedValue result;
  };

  Location& rootFor(const ObjectKey& name, const Value& manifest);
  Location& childOf(Location& parent, Symbol step, const TypePtr& type, const Value& value);
  TracedValue valueOf(Location& at);
  TracedValue listOfObjects(Kind kind, const Value& manifests);
  TracedValue member(const TracedValue& owner, Symbol key);
  TracedValue presenceOf(const TracedValue& value);

  TracedValue trace(const Expr& expr);
  TracedValue traceOperator(const Expr& expr);
  TracedValue conditional(const Expr& expr);
  TracedValue contains(const TracedValue& wanted, const TracedValue& within);
  TracedValue quantify(const std::vector<ListItem>& members, std::vector<TracedValue> tests,
                       bool sought);
  TracedValue macro(const Expr& expr);
  TracedValue reduce(Op op, const TracedValue& list);
  TracedValue plus(const TracedValue& left, const TracedValue& right);
  TracedValue call(const Expr& expr);
  TracedValue lookUpByName(const Expr& expr);

  const CompiledPlugin& program_;
  const Object& pod_;
  const Snapshot& cluster_;
  Depth depth_;
  PluginReads& reads_;
  const search::Limits& limits_;
  FlipBuilder flipBuilder_;
  std::map<ObjectKey, Location> roots_;
  std::map<Kind, TracedValue> collections_;
  std::vector<TracedValue> locals_;
  /// The memoized calls of functions that loop, by the function and the identity of its arguments.
  std::map<std::vector<std::uint64_t>, Call> calls_;
};

}  // namespace schedcheck::tracing
