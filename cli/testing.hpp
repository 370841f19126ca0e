// A test fixture that runs the whole program in the test's process, captures its output, and has a
// temporary folder for its files.
#pragma once

#include <gmock/gmock.h>

#include <sstream>

#include "cli/commands.hpp"
#include "conformance/process/process.hpp"
#include "model/data/document.hpp"

namespace schedcheck {

class WholeProgram : public testing::Test {
 protected:
  int run(std::vector<std::string> words, bool interactive = false) {
    out_.str("");
    err_.str("");
    return runProgram(std::move(words), {out_, err_, interactive});
  }

  std::string path(const std::string& name) const { return folder_.path() / name; }
  std::string file(const std::string& name, const std::string& text) const {
    return folder_.write(name, text);
  }
  Document json() const { return parseDocuments("report.json", out_.str()).at(0); }

  conformance::TemporaryFolder folder_;
  std::ostringstream out_;
  std::ostringstream err_;
};

constexpr const char* shopExample = "corpus/examples/shop.yaml";

constexpr const char* cleanNode = R"(apiVersion: v1
kind: Node
metadata:
  name: n1
  labels: {host: n1, rack: "7"}
status:
  allocatable: {cpu: "2", memory: 1Gi, pods: "10"}
  nodeInfo: {kubeletVersion: v1.34.3}
)";

constexpr const char* cleanWorkload = R"(apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
    spec:
      nodeSelector: {rack: "7"}
      containers:
        - name: web
          image: pause
          resources:
            requests: {cpu: "1", memory: 512Mi}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - {topologyKey: host, labelSelector: {matchLabels: {app: web}}}
            - {topologyKey: host, labelSelector: {matchLabels: {app: db}}}
)";

/// Has a small input with findings: one node, and a Deployment with two anti-affinity terms.
class SmallCluster : public WholeProgram {
 protected:
  /// Checks the input, and returns the count of states and the ids of the findings. If the check
  /// has no finding, it returns the error output instead.
  std::string outcomeOf(const std::string& input) {
    if (run({"check", input, "--json", "--changes", "1"}) != 1) return err_.str();
    const Document report = json();
    std::string text = report["stats"]["states"].text();
    for (const Document& finding : report["findings"].list()) text += " " + finding["id"].text();
    return text;
  }

  int checkWith(const std::vector<std::string>& more) {
    std::vector<std::string> words{"check", file("all.yaml", clean_), "--changes", "1"};
    words.insert(words.end(), more.begin(), more.end());
    return run(words);
  }

  std::string clean_ = std::string(cleanNode) + "---\n" + cleanWorkload;
};

}  // namespace schedcheck
