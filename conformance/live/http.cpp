#include "conformance/live/http.hpp"

#include <httplib.h>

#include <thread>

#include "conformance/cases/target.hpp"
#include "conformance/process/process.hpp"

namespace schedcheck::conformance {

struct HttpsClient::Impl {
  httplib::SSLClient client;
};

HttpsClient::HttpsClient(int port, const std::filesystem::path& certificate,
                         const std::string& token)
    : impl_(new Impl{httplib::SSLClient(loopback, port)}) {
  httplib::SSLClient& client = impl_->client;
  client.set_ca_cert_path(certificate);
  client.set_keep_alive(true);
  client.set_tcp_nodelay(true);
  client.set_read_timeout(30);
  client.set_url_encode(false);
  if (!token.empty()) client.set_bearer_token_auth(token);
}

HttpsClient::~HttpsClient() = default;

Reply HttpsClient::send(const std::string& method, const std::string& path, const std::string& body,
                        const std::string& accept) {
  httplib::Request request;
  if (!accept.empty()) request.set_header("Accept", accept);
  request.method = method;
  request.path = path;
  request.body = body;
  request.set_header("Content-Type",
                     method == "PATCH" ? "application/merge-patch+json" : "application/json");
  const httplib::Result result = impl_->client.send(request);
  if (!result) return {0, "no answer (" + httplib::to_string(result.error()) + ")"};
  return {result->status, result->body};
}

struct HttpServer::Impl {
  std::unique_ptr<httplib::Server> server;
  int port = 0;
  std::jthread thread;
};

HttpServer::HttpServer(Handler handler, const std::filesystem::path& certificate,
                       const std::filesystem::path& key)
    : impl_(std::make_unique<Impl>()) {
  impl_->server = certificate.empty()
                      ? std::make_unique<httplib::Server>()
                      : std::make_unique<httplib::SSLServer>(certificate.c_str(), key.c_str());
  httplib::Server& server = *impl_->server;
  // A request that is blocked at a breakpoint occupies its thread, so there have to be several.
  server.new_task_queue = [] { return new httplib::ThreadPool(16); };
  // The destructor waits for open connections, and an API server outlives its webhook.
  server.set_keep_alive_max_count(certificate.empty() ? 1'000'000 : 1);
  server.set_tcp_nodelay(true).set_keep_alive_timeout(certificate.empty() ? 3600 : 1);
  server.Post(".*", [handler = std::move(handler)](const httplib::Request& request,
                                                   httplib::Response& response) {
    response.set_content(handler(request.path, request.body), "application/octet-stream");
  });
  impl_->port = server.bind_to_any_port(loopback);
  if (impl_->port < 0) throw TargetError("cannot listen on loopback");
  impl_->thread = std::jthread([&server] { server.listen_after_bind(); });
  while (!server.is_running()) std::this_thread::yield();
}

HttpServer::~HttpServer() {
  impl_->server->stop();
}

int HttpServer::port() const {
  return impl_->port;
}

Descriptor occupyPort(int port) {
  Descriptor holder(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int yes = 1;
  setsockopt(holder.number(), SOL_SOCKET, SO_REUSEPORT, &yes, sizeof yes);
  sockaddr_in address{
      AF_INET, htons(static_cast<std::uint16_t>(port)), {htonl(INADDR_LOOPBACK)}, {}};
  if (bind(holder.number(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0) {
    throw InputError("cannot keep port " + std::to_string(port) +
                     " closed: " + std::generic_category().message(errno));
  }
  return holder;
}

int freePort() {
  const Descriptor holder(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(holder.number(), generic, size) != 0 ||
      getsockname(holder.number(), generic, &size) != 0)
    throw TargetError("cannot listen on loopback");
  return ntohs(address.sin_port);
}

}  // namespace schedcheck::conformance
