// Evaluates a plugin's expressions as the Evaluator does, and follows each value back to the fields
// that it comes from. No operator stops early, and every list is given one more item that is not
// there, so that the result covers what would be read in a cluster that is slightly different.
#pragma once

#include "checker/changes/flip.hpp"
#include "reference/plugins/compiled_plugin.hpp"

namespace schedcheck::tracing {

class Tracer {
 public:
  /// All of them must outlive it.
  Tracer(const CompiledPlugin& program, const Object& pod, const Snapshot& cluster, Depth depth,
         ReadSet& reads, const search::Limits& limits);

  Traced operator()(const Expr& expr, std::vector<Traced> parameters = {});

  Traced pod();
  /// It is null if the cluster has no such object.
  Traced object(const ObjectKey& name);
  /// An object of the kind that the cluster does not have.
  Traced unknownObject(Kind kind) { return object({kind, {}, {}}); }
  Traced collection(Kind kind);
  /// The items of a list, or the keys of a map.
  std::vector<Member> membersOf(const Traced& range);
  /// A node set is compared with the name of every node.
  void compareWithNodeNames(const Traced& names);

 private:
  struct Call {
    std::vector<Traced> arguments;
    Traced result;
  };

  Location& rootFor(const ObjectKey& name, const Value& manifest);
  Location& childOf(Location& parent, Symbol step, const TypePtr& type, const Value& value);
  Traced valueOf(Location& at);
  Traced listOfObjects(Kind kind, const Value& manifests);
  Traced member(const Traced& owner, Symbol key);
  Traced presenceOf(const Traced& value);

  Traced trace(const Expr& expr);
  Traced test(const Expr& expr);
  Traced choose(const Expr& expr);
  Traced contains(const Traced& wanted, const Traced& within);
  Traced quantify(const std::vector<Member>& members, std::vector<Traced> tests, bool sought);
  Traced macro(const Expr& expr);
  Traced reduce(Op op, const Traced& list);
  Traced plus(const Traced& left, const Traced& right);
  Traced call(const Expr& expr);
  Traced named(const Expr& expr);

  const CompiledPlugin& program_;
  const Object& pod_;
  const Snapshot& cluster_;
  Depth depth_;
  ReadSet& reads_;
  const search::Limits& limits_;
  Flipper flipper_;
  std::map<ObjectKey, Location> roots_;
  std::map<Kind, Traced> collections_;
  std::vector<Traced> locals_;
  /// By the function and what identifies its arguments.
  std::map<std::vector<std::uint64_t>, Call> calls_;
};

}  // namespace schedcheck::tracing
