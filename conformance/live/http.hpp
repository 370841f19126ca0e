// An HTTPS client and an HTTP server for the loopback interface. They wrap cpp-httplib, so that
// only one source file includes its large header.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "conformance/process/process.hpp"

namespace schedcheck::conformance {

constexpr const char* loopback = "127.0.0.1";

struct Reply {
  /// The HTTP status. It is 0 if no response came, and the body then says why.
  int status = 0;
  std::string body;

  bool ok() const { return status / 100 == 2; }
};

/// Trusts only a server that has the given certificate. It is thread-safe, and sends one request at
/// a time.
class HttpsClient {
 public:
  HttpsClient(int port, const std::filesystem::path& certificate, const std::string& token = "");
  ~HttpsClient();

  /// The body is JSON. For PATCH it is a JSON merge patch.
  Reply send(const std::string& method, const std::string& path, const std::string& body = "",
             const std::string& accept = "");

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// Listens on a free port, and answers each POST by calling the handler on a background thread.
/// With a certificate and its key, it serves HTTPS.
class HttpServer {
 public:
  using Handler = std::function<std::string(const std::string& path, const std::string& body)>;

  explicit HttpServer(Handler handler, const std::filesystem::path& certificate = {},
                      const std::filesystem::path& key = {});
  ~HttpServer();

  int port() const;

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

/// Returns a port that was free a moment ago. Another process may take it before the caller does.
int freePort();

/// Binds the port on loopback without listening, so that no other program can listen on it on every
/// interface. Several callers can do so at once. Throws InputError if another program has the port.
Descriptor occupyPort(int port);

}  // namespace schedcheck::conformance
