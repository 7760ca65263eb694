#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace likeness::http {

// A field of a form or of a query.
struct Part {
  std::string name;
  std::string content;
  std::string filename;
};

// A multipart form has `parts`, and any other body `bytes`.
struct Body {
  std::string bytes;
  std::vector<Part> parts;
};

struct Request {
  std::string method;
  // Between the slashes, each decoded by itself.
  std::vector<std::string> path;
  // As it was sent.
  std::string query;
  // By their names in lower case.
  std::map<std::string, std::string> headers;
  std::string client;
  // None for a body in chunks.
  std::optional<std::size_t> length;
  // Call it once at most. Throws kRequestTooLarge past `limit` bytes, or kInvalidArgument.
  std::function<Body(std::size_t limit)> read;

  [[nodiscard]] std::string Header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
  }
};

// False once the client has gone.
using Write = std::function<bool(std::string_view)>;

struct Reply {
  int status = 200;
  std::string type;
  std::string body;
  std::map<std::string, std::string> headers;
  // Writes the body in pieces, for as long as it likes. If it throws, the client sees it cut off.
  std::function<void(const Write&)> stream;
};

[[nodiscard]] std::vector<Part> ParseQuery(const std::string& query);

}  // namespace likeness::http
