// cpp-httplib parses and writes the messages. Its own loop would give a client that sends a byte
// now and then all the time it likes, so connections.h takes that part.

#include "http/listener.h"

#include <glib.h>
#include <httplib.h>

#include <format>
#include <ranges>

#include "http/connections.h"
#include "likeness/error.h"

namespace likeness::http {
namespace {

constexpr std::size_t kMostParts = 64;

// One request and its answer.
struct Exchange {
  Connection& connection;
  const std::atomic<bool>& stop;
  // Whether nothing of the request is left unread, so that another may follow it.
  bool whole = false;
};

thread_local Exchange* exchange = nullptr;

Error TooLarge(std::size_t limit) {
  return {
      ErrorCode::kRequestTooLarge,
      std::format("the request is over the limit of {:g} MB, or of {} fields. Send a smaller one.",
                  static_cast<double>(limit) / 1e6, kMostParts)};
}

Body ReadBody(const httplib::Request& from, const httplib::Response& to,
              const httplib::ContentReader& reader, std::size_t limit) {
  if (from.get_header_value_u64("Content-Length") > limit) throw TooLarge(limit);
  Connection& connection = exchange->connection;
  connection.AwaitClient();
  Body body;
  std::size_t size = 0;
  const auto take = [&](const char* data, std::size_t count) {
    connection.Allow(count);
    (body.parts.empty() ? body.bytes : body.parts.back().content).append(data, count);
    return (size += count) <= limit;
  };
  const auto begin = [&](const httplib::FormData& part) {
    body.parts.push_back({.name = part.name, .filename = part.filename});
    return body.parts.size() <= kMostParts;
  };
  exchange->whole = from.is_multipart_form_data() ? reader(begin, take) : reader(take);
  connection.Hold();
  if (exchange->whole) return body;
  if (size > limit || body.parts.size() > kMostParts || to.status == 413) throw TooLarge(limit);
  throw Error(
      ErrorCode::kInvalidArgument,
      "the request's body is cut off, or is not what its Content-Type says. Send it again.");
}

Request ToRequest(const httplib::Request& from) {
  Request request = {.method = from.method == "HEAD" ? "GET" : from.method,
                     .client = from.remote_addr};
  const std::size_t mark = from.target.find('?');
  if (mark != std::string::npos) request.query = from.target.substr(mark + 1);
  for (const auto segment :
       from.target.substr(0, mark) | std::views::split('/') | std::views::drop(1)) {
    request.path.push_back(httplib::decode_path_component({segment.begin(), segment.end()}));
  }
  for (const auto& [name, value] : from.headers) {
    g_autofree const char* lower = g_ascii_strdown(name.c_str(), -1);
    request.headers[lower] = value;
  }
  if (!from.has_header("Transfer-Encoding"))
    request.length = from.get_header_value_u64("Content-Length");
  return request;
}

void Send(Reply reply, httplib::Response& to) {
  to.status = reply.status;
  for (const auto& [name, value] : reply.headers) to.set_header(name, value);
  if (!reply.stream) {
    exchange->connection.AwaitClient();
    exchange->connection.Allow(reply.body.size());
    if (!reply.type.empty()) to.set_content(std::move(reply.body), reply.type);
    return;
  }
  to.set_chunked_content_provider(
      reply.type, [stream = std::move(reply.stream)](std::size_t, httplib::DataSink& sink) {
        const auto ended = Attempt([&] {
          stream([&](std::string_view text) {
            return sink.is_writable() && (text.empty() || sink.write(text.data(), text.size()));
          });
          return true;
        });
        if (ended) sink.done();
        return ended.has_value();
      });
}

// Leaves the library nothing to route, cut into ranges, compress or read by itself.
void Simplify(httplib::Request& request) {
  exchange->connection.Hold();
  request.path = "/";
  request.ranges.clear();
  request.headers.erase("Accept-Encoding");
  request.headers.erase("Upgrade");
  request.body_consumed_ = true;
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding"))
    request.set_header("Content-Length", "0");
}

}  // namespace

std::vector<Part> ParseQuery(const std::string& query) {
  httplib::Params fields;
  httplib::detail::parse_query_text(query, fields);
  std::vector<Part> parts;
  for (const auto& [name, value] : fields) parts.push_back({name, value});
  return parts;
}

class Listener::Protocol final : httplib::Server {
 public:
  Protocol(const ListenerOptions& options, Listener::Handler handler)
      : handler_(std::move(handler)) {
    if (!options.certificate.empty()) LoadCertificate(options);
    Route();
    // Above our own limit, whose refusal says why. This one also counts a form's framing.
    set_payload_max_length(options.most_bytes + 1'000'000);
    // The library's default would let two servers share a port.
    set_socket_options(
        [](int socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });
    if (!bind_to_port(options.host, options.port) || ::listen(svr_sock_, SOMAXCONN) != 0) {
      throw Error(ErrorCode::kIo,
                  std::format("cannot listen on {}, port {}: it is in use, or is not this "
                              "machine's to take. Choose another --port or --host.",
                              options.host, options.port));
    }
    httplib::detail::get_local_ip_and_port(svr_sock_, address_, port_);
  }
  Protocol(const Protocol&) = delete;
  Protocol& operator=(const Protocol&) = delete;
  ~Protocol() override { close(svr_sock_); }

  [[nodiscard]] int port() const { return port_; }
  [[nodiscard]] const std::string& address() const { return address_; }

  void Run(const std::atomic<bool>& stop) {
    ServeConnections(svr_sock_, stop, [&](Connection& connection) {
      constexpr time_t kSeconds = Connection::kPatience.count();
      if (!tls_) {
        Converse(httplib::detail::SocketStream(connection.socket, kSeconds, 0, kSeconds, 0),
                 connection, stop);
        return;
      }
      auto* session = httplib::tls::create_session(tls_->tls_context(), connection.socket);
      if (httplib::tls::accept_nonblocking(session, connection.socket, kSeconds, 0, nullptr)) {
        Converse(
            httplib::detail::SSLSocketStream(connection.socket, session, kSeconds, 0, kSeconds, 0),
            connection, stop);
        httplib::tls::shutdown(session, false);
      }
      httplib::tls::free_session(session);
    });
  }

 private:
  void LoadCertificate(const ListenerOptions& options) {
    // With no password given, OpenSSL would ask for one on the terminal.
    tls_.emplace(options.certificate.c_str(), options.private_key.c_str(), nullptr, nullptr,
                 "none");
    if (tls_->is_valid() &&
        SSL_CTX_check_private_key(static_cast<SSL_CTX*>(tls_->tls_context())) == 1)
      return;
    throw Error(ErrorCode::kInvalidArgument,
                std::format("cannot use '{}' and '{}' for TLS. Give a certificate and its own key, "
                            "as readable PEM files with no password.",
                            options.certificate.string(), options.private_key.string()));
  }

  void Route() {
    const auto with_body = [this](const httplib::Request& from, httplib::Response& to,
                                  const httplib::ContentReader& reader) {
      Answer(from, to, [&](std::size_t limit) { return ReadBody(from, to, reader, limit); });
    };
    Post("/", with_body).Put("/", with_body).Patch("/", with_body).Delete("/", with_body);
    set_pre_routing_handler([this](const httplib::Request& from, httplib::Response& to) {
      for (const char* method : {"POST", "PUT", "PATCH", "DELETE"}) {
        if (from.method == method) return HandlerResponse::Unhandled;
      }
      Answer(from, to, [](std::size_t) { return Body(); });
      return HandlerResponse::Handled;
    });
    set_post_routing_handler([](const httplib::Request& from, httplib::Response& to) {
      exchange->whole =
          exchange->whole && !exchange->stop && from.get_header_value("Connection") != "close";
      to.headers.erase("Connection");
      if (exchange->whole) return;
      to.headers.erase("Keep-Alive");
      to.set_header("Connection", "close");
    });
  }

  void Answer(const httplib::Request& from, httplib::Response& to,
              std::function<Body(std::size_t)> read) const {
    Request request = ToRequest(from);
    exchange->whole = request.length == 0;
    request.read = std::move(read);
    Send(handler_(request), to);
  }

  void Converse(httplib::Stream&& stream, Connection& connection, const std::atomic<bool>& stop) {
    std::string client;
    int client_port = 0;
    stream.get_remote_ip_and_port(client, client_port);
    for (bool closed = false; !closed; connection.AwaitRequest()) {
      Exchange current = {connection, stop};
      exchange = &current;
      const auto answered = Attempt([&] {
        return process_request(stream, client, client_port, address_, port_, false, closed,
                               Simplify);
      });
      exchange = nullptr;
      if (!answered.value_or(false) || !current.whole) return;
    }
  }

  Listener::Handler handler_;
  std::optional<httplib::SSLServer> tls_;  // For its certificate alone.
  std::string address_;
  int port_ = 0;
};

Listener::Listener(const ListenerOptions& options, Handler handler)
    : protocol_(std::make_unique<Protocol>(options, std::move(handler))) {}

Listener::~Listener() = default;

int Listener::port() const { return protocol_->port(); }

bool Listener::on_loopback() const {
  return protocol_->address().starts_with("127.") || protocol_->address() == "::1";
}

void Listener::Run(const std::atomic<bool>& stop) { protocol_->Run(stop); }

}  // namespace likeness::http
