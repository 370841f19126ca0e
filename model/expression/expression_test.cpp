#include <gtest/gtest.h>

#include "model/api/defaults.hpp"
#include "model/api/testing.hpp"
#include "model/expression/evaluator.hpp"

namespace schedcheck {
namespace {

const Object& thePod() {
  static const Object pod =
      asCreated(podWith("{containers: [{resources: {requests: {cpu: 1500m}}}]}"));
  return pod;
}

const Snapshot& theSnapshot() {
  static const Object a = objectOf("{kind: Node, metadata: {name: a, labels: {size: '8'}}}");
  static const Object b = objectOf("{kind: Node, metadata: {name: b}}");
  static const Object assigned = asCreated(podWith("{nodeName: a}"));
  static const Snapshot cluster(std::vector{&a, &b, &assigned, &thePod()});
  return cluster;
}

/// Evaluates the expression `e` of a file that may also have `functions`. Returns the result as
/// JSON, or the error message.
std::string outcome(const std::string& text, bool seesSnapshot = true,
                    DynamicReadSet* reads = nullptr) {
  try {
    const Document file = yaml(text);
    Module module(parseType(yaml("{limit: int}"), "args", {}));
    module.define(file["functions"]);
    module.link();
    const Expr expr = module.compile(file["e"], {{}, Type::of(Type::Shape::Any), seesSnapshot});
    return compactJson(Evaluator(module, thePod().manifest, yaml("{limit: 3}").value(),
                                 theSnapshot(), reads)(expr));
  } catch (const InputError& error) {
    return error.what();
  }
}

void expectFiles(const std::vector<Example>& table) {
  for (const auto& [file, expected] : table) EXPECT_EQ(outcome(file), expected) << file;
}

/// Each expression starts at line 2, column 2.
void expectExpressions(const std::vector<Example>& table) {
  for (const auto& [text, expected] : table) EXPECT_EQ(outcome("e: |\n " + text), expected) << text;
}

// A filter by equality over a long list uses an index, unless a read set is being recorded.
TEST(Expressions, GiveTheSameWithAnIndexAsWithout) {
  std::string items = "{k: a, n: 0}";
  for (std::size_t i = 1; i < 50; ++i)
    items += ", {k: " + std::array<std::string, 3>{"a", "b", "null"}.at(i % 3) +
             ", n: " + std::to_string(i) + "}";
  const Value arguments = yaml("{items: [" + items + "]}").value();
  Module module(parseType(yaml("{items: [{k: string, n: int}]}"), "args", {}));
  module.link();
  for (const std::string condition :
       {"x.k == key", "key == x.k && x.n > 20", "x.k == key || x.n == 1", "x.k == x.k",
        "x.k == (args.items.exists(y, y.k == key) ? 'a' : 'b')"}) {
    const Document source = yaml("|\n ['a', 'b', '', 'c', 'a'].map(key, args.items.filter(x, " +
                                 condition + ").map(x, x.n))");
    const Expr expr = module.compile(source, {{}, Type::of(Type::Shape::Any), true});
    DynamicReadSet reads;
    const Value plain = Evaluator(module, {}, arguments, theSnapshot(), &reads)(expr);
    EXPECT_EQ(compactJson(Evaluator(module, {}, arguments, theSnapshot())(expr)),
              compactJson(plain));
    EXPECT_GT(plain.items()[4].size(), 5U) << condition;
  }
}

TEST(Expressions, BindAsCelDoes) {
  expectExpressions({{"true || false && false", "true"},
                     {"(true || false) && false", "false"},
                     {"!true || true", "true"},
                     {"5 - 2 - 1", "2"},
                     {"-2 + 5", "3"},
                     {"1 + 1 < 3 == true", "true"},
                     {"1 + 1 in [2] && 2 >= 2", "true"},
                     {"false || true ? 1 : 2 + 1", "1"},
                     {"false ? 1 : false ? 2 : 3", "3"},
                     {"-[1, 2].size()", "-2"},
                     {"1 // one\n + 1", "2"}});
}

TEST(Expressions, ComputeExactlyWithNumbersStringsAndLists) {
  expectExpressions({{"0.1 + 0.2 == 0.3", "true"},
                     {"2 <= 1 || 1 > 2 || 1 != 1", "false"},
                     {R"('a\'' + "b")", R"("a'b")"},
                     {"[1] + [] + [2,]", "[1,2]"},
                     {"[[1]] == [[1]]", "true"},
                     {"args.limit", "3"},
                     {"pod.metadata.labels['app']", R"("web")"},
                     {"'app' in pod.metadata.labels", "true"},
                     {"'web' in pod.metadata.labels", "false"}});
}

TEST(Expressions, HaveTheseBuiltins) {
  expectExpressions({{"has(pod.spec.containers) && !has(pod.spec.affinity)", "true"},
                     {"[size(nodes), size(pods), pod.metadata.labels.size()]", "[2,1,1]"},
                     {"[sum([1, 2.5]), min([2, -1]), max([-2, -1])]", "[3.5,-1,-1]"},
                     {"ceil(1.001)", "2"},
                     {"distinct(['b', 'a', 'b'])", R"(["b","a"])"},
                     {"flatten([[1], [], [2, 3]])", "[1,2,3]"},
                     {"nodes.named('b').metadata.name", R"("b")"},
                     {"pods.named('default', 'p').spec.nodeName", R"("a")"},
                     {"requests(pod)['cpu']", "1.5"},
                     {"[isInt('-7'), isInt('7.0')]", "[true,false]"},
                     {"int('-7')", "-7"},
                     {"['abc'.startsWith('ab'), 'abc'.startsWith('b'), 'abc'.contains('b')]",
                      "[true,false,true]"},
                     {"quantity('1.5Ki')", "1536"}});
}

TEST(Expressions, HaveMacrosOverListsAndTheKeysOfMaps) {
  expectExpressions({{"[[1, 2].all(x, x > 1), [1, 2].exists(x, x > 1)]", "[false,true]"},
                     {"[1, 2, 3].filter(x, x != 2).map(x, x + x)", "[2,6]"},
                     {"pod.metadata.labels.map(key, key)", R"(["app"])"},
                     {"[1, 2].map(x, [10].map(y, x + y))", "[[11],[12]]"},
                     {"[1].map(pod, [2].map(pod, pod) + [pod])", "[[2,1]]"}});
}

TEST(Expressions, AreTotalSinceWhatIsMissingIsEmpty) {
  for (const char* truth :
       {"pod.spec.affinity.nodeAffinity == null", "null != pod.spec",
        "nodes.named('absent').metadata.labels['a'] == ''", "pod.spec.priority + 1 == 1",
        "!pod.spec.hostNetwork", "pod.spec.tolerations == [] && pod.spec.nodeSelector == {}",
        "pod.spec.tolerations.all(t, false) && !pod.spec.tolerations.exists(t, true)",
        "sum([]) == 0 && min([]) == 0 && max([]) == 0", "int('x') == 0",
        "pod.spec.nodeName + pod.spec.nodeName == ''", "size(addedPods + removedPods) == 0",
        "size(requests(pods.named('no', 'no'))) == 0", "9223372036854775807 + 1 > 0"}) {
    expectExpressions({{truth, "true"}});
  }
}

TEST(Expressions, OfTheWrongTypeAreRefusedAtThePlace) {
  expectExpressions(
      {{"1 + 'a'", "f:2:6: expected int, found string"},
       {"true && 1", "f:2:10: expected bool, found int"},
       {"'a' < 'b'", "f:2:2: expected int, found string"},
       {"true ? 1 : 'a'", "f:2:13: expected int, found string"},
       {"true + true", "f:2:7: + takes numbers, strings or lists, not bool"},
       {"nodes.all(n, n)", "f:2:15: expected bool, found Node"},
       {"requests(nodes.named('a'))", "f:2:17: expected Pod, found Node"},
       {"pod.metadata.labels.app", "f:2:22: map of string has no fields; write ['app']"},
       {"pod.kind == null", "f:2:11: only an object can be null, not string; use has()"},
       {"[null]", "f:2:3: null can only be compared with, by == or !="},
       {"has(pod)", "f:2:2: has takes a field, as in has(pod.spec)"},
       {"size()", "f:2:2: 'size' takes 1 argument(s), not 0"},
       {"pods.named('p')", "f:2:7: write pods.named(namespace, name)"},
       {"quantity('1GB')", "f:2:2: quantity takes a literal such as '500m' or '1Gi'"}});
}

TEST(Expressions, WithAnUnknownNameAreToldTheNearest) {
  expectExpressions(
      {{"size(nodez)", "f:2:7: unknown name 'nodez'; did you mean 'nodes'?"},
       {"pod.spec.nodename", "f:2:11: unknown Pod.spec field 'nodename'; did you mean 'nodeName'?"},
       {"'a'.startWith('a')",
        "f:2:6: unknown or unsupported function 'startWith'; did you mean 'startsWith'?"},
       {"pod.status.phase == 'Runing'", "f:2:22: unknown value 'Runing'; did you mean 'Running'?"},
       {"pod.status.phase in ['Faild']", "f:2:23: unknown value 'Faild'; did you mean 'Failed'?"}});
}

TEST(Expressions, OutsideTheSubsetAreRefusedByName) {
  expectExpressions(
      {{"2 * 3", "f:2:4: the operator * is not supported"},
       {"(2 % 3)", "f:2:5: the operator % is not supported"},
       {"nodes[0]", "f:2:7: indexing a list is not supported"},
       {"pod.?spec", "f:2:6: optional selection is not supported; a missing field is empty"},
       {"{'a': 1}", "f:2:2: a map literal other than {} is not supported"},
       {"nodes.exists_one(n, true)", "f:2:8: exists_one is not supported"},
       {"nodes.map(n, true, n)",
        "f:2:8: a macro with more than a variable and one expression is not supported"},
       {R"('a\n')", "f:2:4: this escape sequence is not supported"},
       {"1Gi",
        "f:2:2: '1Gi' is not supported: a number has 64 bits and at most three decimals, and a "
        "quantity is written quantity('1Gi')"}});
}

TEST(Expressions, ThatAreBrokenAreRefusedAtThePlace) {
  expectExpressions({{"1 +", "f:2:5: expected a value, found the end of the expression"},
                     {"(1", "f:2:4: expected ')', found the end of the expression"},
                     {"1 = 1", "f:2:4: expected an operator, found '= 1'"},
                     {"1 + 'a", "f:2:6: the string does not end"},
                     {std::string(100'000, '('),
                      "f:2:102: the expression is nested deeper than the limit of 100"}});
  expectFiles({{R"(e: "1\0 + 1")", "f:1:4: expected an operator, found '  + 1'"},
               {"e: [1]", "f:1:4: e: expected a string, found a list"}});
}

TEST(Expressions, AreLocatedHoweverYamlQuotesOrFoldsThem) {
  const std::vector<Example> table{{"e: 1 + true", "1:8"},
                                   {"e: 1 +\n  2 +\n  true", "3:3"},
                                   {"e: >-\n  -1 +\n\n    2 + true\n", "4:9"},
                                   {"e: > # 1 + true\n  1 + true\n", "2:7"},
                                   {"e: |\r\n  1 +\r\n  true\r\n", "3:3"},
                                   {"e: 'int(''1'') + true'", "1:18"},
                                   {R"(e: "int(\"1\") + true")", "1:18"},
                                   {R"(e: "1 +\ttrue")", "1:10"},
                                   {"e: &t1 \"1 + true\"", "1:13"},
                                   {"{\"e\": \"1 +\n  true\"}", "2:3"}};
  for (const auto& [file, place] : table)
    EXPECT_EQ(outcome(file), "f:" + place + ": expected int, found bool") << file;
}

TEST(Expressions, DoNotLoseALineThatYamlFoldsIntoAComment) {
  expectFiles({{"e: >\n  true // so far\n  && false\n",
                "f:2:8: YAML folds the next line into this comment; write the expression after |"},
               {"e: >\n  true &&\n  false // at last\n", "false"}});
}

TEST(Expressions, InTheQueueCannotReadTheSnapshotEvenThroughAFunction) {
  EXPECT_EQ(outcome("e: size(namespaces)", false), "0");
  EXPECT_EQ(outcome("e: f()\nfunctions:\n f(): size(pods)", false),
            "f:3:12: 'pods' is the snapshot, which only a scheduling cycle has; hints and "
            "preEnqueue cannot read it");
}

TEST(Functions, AreCheckedForEachCallAndKeepTheirOwnVariables) {
  expectFiles(
      {{"e: twice(1) == 2 && 'a'.twice() == 'aa'\nfunctions:\n twice(x): x + x", "true"},
       {"e: twice(true)\nfunctions:\n twice(x): x + x",
        "f:3:14: + takes numbers, strings or lists, not bool"},
       {"e: |\n [1, 2].map(a, f(a, [5].map(b, a + b)))\nfunctions:\n f(n, l): l.map(x, x + n)",
        "[[7],[9]]"},
       {"e: |\n [f(1), f(2), f(1)]\nfunctions:\n f(n): sum([1].map(x, x + n))", "[2,3,2]"}});
}

TEST(Functions, ThatAreMalformedAreRefusedEvenIfNothingCallsThem) {
  const std::vector<Example> table{
      {"f(): f()", "f:3:7: recursion is not supported: 'f' calls itself"},
      {"f(): g()\n g(): f()", "f:4:7: recursion is not supported: 'f' calls itself"},
      {"f(): 1\n f(a): 2", "f:4:2: 'f' is defined twice"},
      {"f(a, a): a", "f:3:2: two parameters are named 'a'"},
      {"f: 1", "f:3:2: a function is declared as name(a, b)"},
      {"size(a): 1", "f:3:2: 'size' is a built-in function"}};
  for (const auto& [functions, refusal] : table)
    EXPECT_EQ(outcome("e: 1\nfunctions:\n " + functions), refusal);
}

TEST(Functions, CallEachOtherUpToTheLimit) {
  const auto chain = [](int length) {
    std::string file = "e: f" + std::to_string(length) + "()\nfunctions:\n f1(): 1\n";
    for (int i = 2; i <= length; ++i)
      file += " f" + std::to_string(i) + "(): f" + std::to_string(i - 1) + "()\n";
    return outcome(file);
  };
  EXPECT_EQ(chain(32), "1");
  EXPECT_EQ(chain(33), "f:35:9: calls are nested deeper than the limit of 32");
}

TEST(DynamicReadSet, IncludeWhatAnOperatorCouldHaveSkipped) {
  DynamicReadSet reads;
  EXPECT_EQ(outcome("e: true || pod.metadata.labels['app'] == 'db' || nodes.exists(n, "
                    "int(n.metadata.labels['size']) > 4)",
                    true, &reads),
            "true");
  const Value& pod = thePod().manifest;
  EXPECT_EQ(reads.collections, std::set{Kind::Node});
  EXPECT_TRUE(reads.touchedBy(pod, pod.with({"metadata", "labels", "app"}, "db")));
  EXPECT_FALSE(reads.touchedBy(pod, pod.with({"metadata", "labels", "other"}, "db")));
}

}  // namespace
}  // namespace schedcheck
