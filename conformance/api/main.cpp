// The program api-answers, which is schedcheck's side of differential_test.py. Each line of stdin
// is a JSON request. Each reply is one line, which has either `refusal` or `pods`.
//
//   {"manifests": TEXT}               Returns the file's pods and pod templates after admission.
//   {"create": STEP, "patch": STEP}   Applies the two steps as a Scenario does. Returns no pods.
#include <iostream>

#include "model/data/json.hpp"
#include "model/scenario/world.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck {
namespace {

Value admittedPods(const std::string& text, const Release& release) {
  WorldReader reader;
  const auto rest = parseFile("manifests", text, std::bind_front(&WorldReader::take, &reader));
  World world = reader.finish(rest, completesPodLevel(release));
  for (const Workload& workload : world.workloads)
    world.objects.push_back(applyChange(Change::create(workload.pod), nullptr).after.value());
  std::vector<Value> pods;
  for (const Object& object : world.objects) {
    if (object.is(Kind::Pod))
      pods.push_back(knownPart(storedBy(release, object).manifest, *info(Kind::Pod).type));
  }
  return Value::list(std::move(pods));
}

void update(const Document& request, const Release& release) {
  const ChangeResult created = applyChange(release, parseChange(request["create"]), nullptr);
  const ChangeResult patched =
      applyChange(release, parseChange(request["patch"]), &created.after.value());
  if (!patched.refusal.empty()) throw InputError(patched.refusal);
}

Value answer(const Document& request, const Release& release) {
  try {
    if (request.has("manifests"))
      return Value::map({{"pods", admittedPods(request["manifests"].text(), release)}});
    update(request, release);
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
    const Document request = parseDocuments("request.json", line).at(0);
    std::cout << compactJson(answer(request, release)) << '\n' << std::flush;
  }
}
