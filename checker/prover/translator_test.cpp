// Differential test of the translator against the evaluator. It pins a symbolic cluster to a random
// concrete one, and checks that random expressions have the value that the evaluator computes, and
// no other.
#include "checker/prover/translator.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "checker/prover/smt/solver.hpp"
#include "checker/prover/symbolic_cluster.hpp"
#include "checker/prover/testing.hpp"
#include "model/data/json.hpp"
#include "model/expression/evaluator.hpp"
#include "reference/plugins/compiled_plugin.hpp"
#include "reference/testing.hpp"

namespace schedcheck::prover {
namespace {

using Texts = std::vector<std::string>;

std::string oneOf(const Texts& texts) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::elementOf(texts));
}

/// A random generator for a context-free grammar. It replaces each <Name> in a form by one of the
/// forms of that name. <each Name> binds a new variable, which is among the forms of Name in the
/// rest of the form.
class Grammar {
 public:
  explicit Grammar(std::map<std::string, Texts> forms) : forms_(std::move(forms)) {}

  /// At depth 0 only the first two forms of each name are used, so their expansion must terminate.
  std::string expand(const std::string& form, int depth) {
    const std::size_t open = form.find('<');
    const std::size_t close = form.find('>', open);
    if (open == std::string::npos || close == std::string::npos) return form;
    const std::string name = form.substr(open + 1, close - open - 1);
    const std::string rest = form.substr(close + 1);
    if (name.starts_with("each ")) {
      Texts& forms = forms_.at(name.substr(5));
      const std::string variable = "v" + std::to_string(++variables_);
      forms.insert(forms.begin(), 2, variable);
      const std::string body = expand(rest, depth);
      forms.erase(forms.begin(), forms.begin() + 2);
      return form.substr(0, open) + variable + "," + body;
    }
    if (!forms_.contains(name))
      return form.substr(0, open + 1) + expand(form.substr(open + 1), depth);
    Texts forms = forms_.at(name);
    if (depth <= 0) forms.resize(2);
    const std::string first = expand(oneOf(forms), depth - 1);
    return form.substr(0, open) + first + expand(rest, depth);
  }

 private:
  std::map<std::string, Texts> forms_;
  int variables_ = 0;
};

std::string randomExpression() {
  Grammar grammar({
      {"Any", {"<Bool>", "<Number>", "<Text>", "<Texts>", "<Numbers>", "<Bool>", "<Labels>"}},
      {"Bool",
       {"<Node>.spec.unschedulable",
        "<Text> in <Labels>",
        "!(<Bool>)",
        "(<Bool> && <Bool>)",
        "(<Bool> || <Bool>)",
        "(<Bool> ? <Bool> : <Bool>)",
        "<Text> == <Text>",
        "<Texts> != <Texts>",
        "<Labels> == <Labels>",
        "<Number> < <Number>",
        "<Number> <= <Number>",
        "<Number> == <Number>",
        "<Number> > <Number>",
        "<Number> >= <Number>",
        "<Text> in <Texts>",
        "<Node> == null",
        "<Node>.spec.taints == <Node>.spec.taints",
        "<Pod>.spec.affinity == <Pod>.spec.affinity",
        "has(<Pod>.spec.priority)",
        "has(<Pod>.spec.affinity)",
        "has(<Node>.metadata.labels)",
        "isInt(<Text>)",
        "<Text>.startsWith(<Text>)",
        "<Text>.contains('a')",
        "<Pods>.exists(<each Pod> <Bool>)",
        "<Nodes>.all(<each Node> <Bool>)",
        "<Labels>.exists(<each Text> <Bool>)",
        "toleratesNode(<Pod>, <Node>)",
        "selectsNode(<Pod>, <Node>)",
        "requests(<Pod>) == requests(<Pod>)"}},
      {"Number",
       {"1", "<Pod>.spec.priority", "0.5", "(<Number> + <Number>)", "(<Number> - <Number>)",
        "(-<Number>)", "(<Bool> ? <Number> : <Number>)", "size(<Pods>)", "size(<Labels>)",
        "size(<Texts>)", "sum(<Numbers>)", "min(<Numbers>)", "max(<Numbers>)", "ceil(<Number>)",
        "int(<Text>)", "requests(<Pod>)['cpu']", "requests(<Pod>)['memory']",
        "size(requests(<Pod>))", "<Node>.status.allocatable['cpu']"}},
      {"Text",
       {"'a'", "<Pod>.spec.nodeName", "''", "'b'", "<Labels>[<Text>]", "<Labels>['a']",
        "<Node>.metadata.name", "<Pod>.metadata.namespace", "(<Text> + <Text>)",
        "(<Bool> ? <Text> : <Text>)"}},
      {"Labels",
       {"<Node>.metadata.labels", "<Pod>.metadata.labels", "<Pod>.spec.nodeSelector",
        "(<Bool> ? <Labels> : {})", "(<Bool> ? <Labels> : <Labels>)"}},
      {"Texts",
       {"[<Text>, <Text>]", "<Node>.spec.taints.map(t, t.effect)", "(<Texts> + <Texts>)",
        "<Texts>.distinct()", "<Pods>.map(<each Pod> <Text>)", "<Texts>.filter(<each Text> <Bool>)",
        "<Nodes>.map(<each Node> <Texts>).flatten()", "(<Bool> ? <Texts> : <Texts>)"}},
      {"Numbers",
       {"[<Number>]", "<Nodes>.map(n, size(podsOn(n)))", "<Pods>.map(<each Pod> <Number>)",
        "(<Numbers> + <Numbers>)", "<Numbers>.filter(<each Number> <Bool>)",
        "<Numbers>.distinct()"}},
      {"Pods", {"pods", "(pods + [pod])", "podsOn(<Node>)", "<Pods>.filter(<each Pod> <Bool>)"}},
      {"Nodes", {"nodes", "nodes", "<Nodes>.filter(<each Node> <Bool>)"}},
      {"Pod", {"pod", "pods.named('default', 'p0')", "(<Bool> ? <Pod> : <Pod>)"}},
      {"Node", {"nodes.named('n0')", "nodes.named('n1')", "nodes.named(<Text>)"}},
  });
  return grammar.expand("<Any>", 4);
}

Object randomObject(Kind kind, const std::string& name, const std::string& more = "") {
  Grammar grammar({
      {"Labels", {"{}", "{a: a}", "{a: '7', b: ab}", "{b: '', n0: n1}", "{a: b, b: '-1'}"}},
      {"Requests", {"{}", "{cpu: 1}", "{cpu: 1500m, memory: 2}", "{memory: 0}", "{cpu: 3}"}},
      {"Container", {"resources: {requests: <Requests>}", "image: x"}},
      {"Init", {"<Container>", "restartPolicy: Always, <Container>"}},
      {"Inits", {"[]", "[{name: i, <Init>}]", "[{name: i, <Init>}, {name: j, <Init>}]"}},
      {"Taint", {"{key: a, effect: NoSchedule}", "{key: b, value: a, effect: PreferNoSchedule}"}},
      {"Taints", {"[]", "[<Taint>]", "[<Taint>, {key: c, effect: NoExecute}]"}},
      {"Term",
       {"matchExpressions: [{key: a, operator: Gt, values: ['3']}]",
        "matchFields: [{key: metadata.name, operator: NotIn, values: [n0]}]"}},
      {"Spec",
       {"priority: 0", "priority: -2", "nodeSelector: <Labels>", "overhead: <Requests>",
        "resources: {requests: <Requests>}",
        "tolerations: [{key: a}, {operator: Exists, effect: NoExecute}]", "affinity: {}",
        "affinity: {nodeAffinity: <Required>}"}},
      {"Required",
       {"{requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{<Term>}]}}"}},
      {"Resize", {"[]", "[{type: PodResizePending, reason: Infeasible}]"}},
      {"Status",
       {"{}", "{}",
        "{conditions: <Resize>, containerStatuses: [{name: c, resources: {requests: <Requests>}, "
        "allocatedResources: <Requests>}]}"}},
  });
  const std::string rest =
      kind == Kind::Node
          ? "spec: {unschedulable: " + oneOf({"true", "false"}) +
                ", taints: <Taints>}, status: {allocatable: <Requests>}"
          : "spec: {" + more +
                "<Spec>, initContainers: <Inits>, containers: [{name: c, <Container>}, {name: d, "
                "<Container>}]}" +
                (more.empty() ? "" : ", status: <Status>");
  const std::string metadata = grammar.expand(name + ", uid: " + name + ", labels: <Labels>", 9);
  return makeObject(kind, metadata, grammar.expand(rest, 9));
}

RC_GTEST_PROP(Translator, AgreesWithTheEvaluatorOnRandomExpressionsAndClusters, ()) {
  const Object pod = randomObject(Kind::Pod, "p");
  std::vector<Object> objects;
  for (const std::string number : {"0", "1"}) {
    if (oneOf({"yes", "yes", "no"}) == "yes")
      objects.push_back(randomObject(Kind::Node, "n" + number));
    if (oneOf({"yes", "yes", "no"}) == "yes")
      objects.push_back(
          randomObject(Kind::Pod, "p" + number, "nodeName: " + oneOf({"n0", "n1"}) + ", "));
  }
  std::vector<const Object*> pointers;
  for (const Object& object : objects) pointers.push_back(&object);
  const Snapshot snapshot(pointers);

  Module module(Type::of(Type::Shape::Any));
  module.define(libraryFunctions());
  module.link();
  const search::Limits limits;
  // Only "a" is a literal key, so the solver has to find the other keys as values of variables.
  SymbolicCluster cluster({{},
                           Release::named(idealRelease),
                           {2, 2, 0, 1, 1, 2, 1, 2},
                           {{"string", {"a"}}},
                           {},
                           "default-scheduler"},
                          limits);
  Translator translate(cluster.values, module, null(), limits);
  struct Sample {
    std::string text;
    Expr expr;
    SymbolicPtr symbolic;
  };
  std::deque<Sample> samples;
  while (samples.size() < 4) {
    Sample& one = samples.emplace_back(Sample{randomExpression(), {}, {}});
    one.expr = module.compile(yaml(compactJson(one.text)), {{}, Type::of(Type::Shape::Any)});
    one.symbolic = translate(one.expr, cluster.view(Phase::Before));
  }
  cluster.symbolicObjects.freeze();

  Formula world = pinned(cluster.values, cluster.pod(Phase::Before), pod.manifest);
  for (const Kind kind : {Kind::Node, Kind::Pod}) {
    std::vector<Value> manifests;
    for (const Object& object : objects) {
      if (object.is(kind)) manifests.push_back(object.manifest);
    }
    world &= pinned(cluster.values, listOf(cluster.objects(Phase::Before, kind)),
                    Value::list(manifests));
  }
  Solver solver(cluster.smt);
  for (const Sample& one : samples) {
    const Value expected = Evaluator(module, pod.manifest, {}, snapshot)(one.expr);
    RC_LOG() << one.text << " is " << compactJson(expected) << "\n";
    const Formula agrees = pinned(cluster.values, one.symbolic, expected);
    RC_ASSERT(solver.check({world, agrees}, limits, 0) == SatResult::Sat);
    // The ceiling is over-approximated, so other values are possible too.
    if (one.text.find("ceil") == std::string::npos)
      RC_ASSERT(solver.check({world, !agrees}, limits, 0) == SatResult::Unsat);
  }
}

}  // namespace
}  // namespace schedcheck::prover
