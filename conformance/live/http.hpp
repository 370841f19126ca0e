// HTTP on loopback. The library's header stays in the source file.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

namespace schedcheck::conformance {

constexpr const char* loopback = "127.0.0.1";

struct Reply {
  /// 0 if there was no answer, and then the body says why.
  int status = 0;
  std::string body;

  bool ok() const { return status / 100 == 2; }
};

/// Trusts no server but one that has this certificate. Threads take turns at it.
class HttpsClient {
 public:
  HttpsClient(int port, const std::filesystem::path& certificate, const std::string& token = "");
  ~HttpsClient();

  /// The body is JSON; that of a PATCH is a merge patch.
  Reply send(const std::string& method, const std::string& path, const std::string& body = "",
             const std::string& accept = "");

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// Answers each POST with JSON, in a thread of its own.
class HttpServer {
 public:
  using Handler = std::function<std::string(const std::string& path, const std::string& body)>;

  explicit HttpServer(Handler handler);
  ~HttpServer();

  int port() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// One that was free a moment ago.
int freePort();

}  // namespace schedcheck::conformance
