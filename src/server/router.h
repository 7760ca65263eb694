#pragma once

#include <vector>

#include "core/repeats.h"
#include "server/guard.h"
#include "server/lanes.h"
#include "server/route.h"

namespace likeness::server {

[[nodiscard]] std::vector<Route> AllRoutes(bool compreface);
[[nodiscard]] std::vector<std::string> FieldsOf(const Route& route);

// Takes a request through its checks and its queue to its route. Safe on several threads.
class Router {
 public:
  Router(Service& service, bool on_loopback, Server::Note note);

  // A failure is a reply too.
  [[nodiscard]] http::Reply Handle(const http::Request& request);

 private:
  struct Entry {
    Route route;
    std::vector<std::string> path;
  };

  [[nodiscard]] http::Reply Dispatch(const http::Request& request, std::string_view& label);
  [[nodiscard]] http::Reply Run(const Route& route, const http::Request& request,
                                const std::string& target);
  [[nodiscard]] http::Reply Fail(const http::Request& request, const std::exception& failure) const;
  [[nodiscard]] bool IsCompreFace(const http::Request& request) const;

  Service& service_;
  Server::Note note_;
  std::vector<Entry> entries_;
  Guard guard_;
  Lanes lanes_;
  mutable RepeatFilter faults_;
};

}  // namespace likeness::server
