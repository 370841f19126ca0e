// Our side of differential_test.py. Each line of the standard input is a question in JSON, and gets
// one line in answer, which has `refusal` or else `pods`:
//
//   {"manifests": TEXT}                  the pods and templates of the file, once they are admitted
//   {"create": STEP, "patch": STEP}      no pods; the two steps are taken as in a Scenario
#include <iostream>

#include "model/data/json.hpp"
#include "model/scenario/world.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck {
namespace {

Value admittedPods(const std::string& text, const Release& release) {
  WorldReader reader;
  const auto rest = parseFile("manifests", text, std::bind_front(&WorldReader::take, &reader));
  World world = reader.finish(rest);
  for (const Workload& workload : world.workloads)
    world.objects.push_back(applyChange(Change::create(workload.pod), nullptr).after.value());
  std::vector<Value> pods;
  for (const Object& object : world.objects) {
    if (object.is(Kind::Pod))
      pods.push_back(knownPart(storedBy(release, object).manifest, *info(Kind::Pod).type));
  }
  return Value::list(std::move(pods));
}

void update(const Document& question, const Release& release) {
  const ChangeResult created = applyChange(release, parseChange(question["create"]), nullptr);
  const ChangeResult patched =
      applyChange(release, parseChange(question["patch"]), &created.after.value());
  if (!patched.refusal.empty()) throw InputError(patched.refusal);
}

Value answer(const Document& question, const Release& release) {
  try {
    if (question.has("manifests"))
      return Value::map({{"pods", admittedPods(question["manifests"].text(), release)}});
    update(question, release);
    return Value::map({{"pods", Value::list({})}});
  } catch (const InputError& error) {
    return Value::map({{"refusal", error.what()}});
  }
}

}  // namespace
}  // namespace schedcheck

int main(int count, char** words) {
  using namespace schedcheck;
  if (count != 2) {
    std::cerr << "usage: api-answers RELEASE\n";
    return 2;
  }
  const Release release = Release::named(words[1]);
  for (std::string line; std::getline(std::cin, line);) {
    const Document question = parseDocuments("question.json", line).at(0);
    std::cout << compactJson(answer(question, release)) << '\n' << std::flush;
  }
}
