#include "server/router.h"

#include <algorithm>
#include <format>
#include <ranges>

#include "server/compreface.h"
#include "video/source.h"

namespace likeness::server {
namespace {

using Texts = std::vector<std::string>;

constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

// What stands for the pattern's {name}, which is never empty; nothing if the path is another.
std::optional<std::string> Capture(const Texts& pattern, std::span<const std::string> path) {
  if (pattern.size() != path.size()) return std::nullopt;
  std::string target;
  for (const auto& [wanted, given] : std::views::zip(pattern, path)) {
    if (wanted.starts_with('{') && !given.empty()) {
      target = given;
    } else if (wanted != given) {
      return std::nullopt;
    }
  }
  return target;
}

int StatusOf(ErrorCode code) {
  switch (code) {
    using enum ErrorCode;
    case kInvalidArgument:
    case kInvalidName:
    case kInvalidData:
    case kUnreadableImage:
    case kNoLivenessModel:
      return 400;
    case kKeyNeeded:
      return 401;
    case kForbidden:
      return 403;
    case kNotFound:
    case kUnknownPerson:
      return 404;
    case kAmbiguousPerson:
    case kNameTaken:
    case kBadgeTaken:
    case kWrongPerson:
    case kDuplicatePerson:
    case kCameraUnavailable:
      return 409;
    case kImageTooLarge:
    case kRequestTooLarge:
      return 413;
    case kNoFace:
    case kAmbiguousFace:
    case kPoorImage:
      return 422;
    case kRateLimited:
      return 429;
    case kOverloaded:
    case kGalleryBusy:
    case kGalleryUnreachable:
      return 503;
    default:
      return 500;
  }
}

// The engine's advice names the command line's options.
std::string InApiTerms(std::string message) {
  constexpr auto kTerms = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"add --force", "add force=true"},
       {"with --face N", "with face=N"},
       {"Add --badge NUMBER", "Give one"},
       {"Run `likeness people list`", "GET /v1/people lists them"},
       {"`likeness detect` lists", "POST /v1/detect lists"}});
  for (const auto& [option, field] : kTerms) {
    if (const std::size_t at = message.rfind(option); at != std::string::npos)
      message.replace(at, option.size(), field);
  }
  return message;
}

// A misspelt field would turn a check off unnoticed.
void CheckFields(const Texts& known, const Fields& fields) {
  for (const std::string& name : fields.Names()) {
    if (std::ranges::contains(known, name)) continue;
    const auto list =
        known | std::views::join_with(std::string_view(", ")) | std::ranges::to<std::string>();
    throw Error(ErrorCode::kInvalidArgument,
                std::format("'{:.40}' is not a field of this route, which takes {}.", name,
                            known.empty() ? "none" : list));
  }
}

http::Reply Preflight() {
  return {.status = 204,
          .headers = {{"Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE"},
                      {"Access-Control-Allow-Headers",
                       "Authorization, Content-Type, Last-Event-ID, X-Api-Key"},
                      {"Access-Control-Max-Age", "600"}}};
}

}  // namespace

std::vector<Route> AllRoutes(bool compreface) {
  std::vector<Route> routes;
  for (const auto part : {GeneralRoutes, FaceRoutes, PeopleRoutes, LogRoutes, DoorRoutes})
    routes.append_range(part());
  if (compreface) {
    for (const auto part : {CompreFaceFaceRoutes, CompreFaceSubjectRoutes})
      routes.append_range(part());
  }
  return routes;
}

Texts FieldsOf(const Route& route) {
  return route.fields | std::views::split(' ') | std::ranges::to<Texts>();
}

Router::Router(Service& service, bool on_loopback, Server::Note note)
    : service_(service),
      note_(std::move(note)),
      guard_(service, on_loopback),
      lanes_(service.engine.options().threads, service.options, service.metrics) {
  for (const Route& route : AllRoutes(service.options.compreface))
    entries_.push_back({route, route.path | std::views::split('/') | std::views::drop(1) |
                                   std::ranges::to<Texts>()});
}

bool Router::IsCompreFace(const http::Request& request) const {
  return service_.options.compreface && !request.path.empty() && request.path[0] == "api";
}

http::Reply Router::Run(const Route& route, const http::Request& request,
                        const std::string& target) {
  const Key key = guard_.Admit(request, route.needs, target);
  const bool compreface = IsCompreFace(request);
  return lanes_.Run(route.lane, request, [&](http::Body body) {
    const Texts known = FieldsOf(route);
    const Call call = {
        service_,
        request,
        key,
        SecretOf(request),
        target,
        {compreface ? MendQuery(request.query) : request.query, std::move(body),
         std::ranges::contains(known, "photo") ? "photo" : "", service_.options.max_megapixels}};
    // CompreFace's clients send strays. In a deletion, one is part of a name that was not escaped.
    if (route.needs != Needs::kNothing && (!compreface || route.method == "DELETE"))
      CheckFields(known, call.fields);
    const Author author("key " + key.name);
    return route.handle(call);
  });
}

http::Reply Router::Dispatch(const http::Request& request, std::string_view& label) {
  guard_.CheckSite(request);
  if (request.method == "OPTIONS" && guard_.IsFromFriend(request)) return Preflight();
  std::span path = request.path;
  // In a deletion, a last slash may stand before a name that is empty.
  if (path.size() > 1 && path.back().empty() && request.method != "DELETE")
    path = path.first(path.size() - 1);
  std::string methods;
  for (const auto& [route, pattern] : entries_) {
    const std::optional<std::string> target = Capture(pattern, path);
    if (!target) continue;
    if (route.method == request.method) {
      label = route.path;
      return Run(route, request, *target);
    }
    methods += std::format("{}{}", methods.empty() ? "" : ", ", route.method);
  }
  if (methods.empty()) {
    throw Error(ErrorCode::kNotFound,
                "there is no such route. /v1/openapi.yaml lists them; those under /api/v1 need "
                "--compreface.");
  }
  http::Reply reply = Fail(
      request, Error(ErrorCode::kInvalidArgument, std::format("this route takes {}.", methods)));
  reply.status = 405;
  reply.headers["Allow"] = methods;
  return reply;
}

http::Reply Router::Fail(const http::Request& request, const std::exception& failure) const {
  const Error cause = Error::From(failure);
  const int status = StatusOf(cause.code());
  // These name the server's files.
  const bool own_fault = status >= 500 && cause.code() != ErrorCode::kOverloaded;
  if (own_fault && !faults_.Repeats(cause.what())) note_(cause.what());
  const Error error(cause.code(), own_fault ? "the server could not do this. Its log says why."
                                            : InApiTerms(cause.what()));
  http::Reply reply = IsCompreFace(request) ? CompreFaceFailure(request, failure, error, status)
                                            : JsonReply({{"error", ToJson(error)}}, status);
  if (const auto* later = dynamic_cast<const Later*>(&failure); later != nullptr || status == 503)
    reply.headers["Retry-After"] = std::to_string(later != nullptr ? later->seconds() : 1);
  if (reply.status == 401) reply.headers["WWW-Authenticate"] = "Bearer";
  return reply;
}

http::Reply Router::Handle(const http::Request& request) {
  const double started = LiveSeconds();
  std::string_view label = "none";
  http::Reply reply;
  try {
    reply = Dispatch(request, label);
  } catch (const std::exception& failure) {
    reply = Fail(request, failure);
  }
  reply.headers.insert({{"Cache-Control", "no-store"},
                        {"Content-Security-Policy", kPolicy},
                        {"Cross-Origin-Opener-Policy", "same-origin"},
                        {"Referrer-Policy", "same-origin"},
                        {"X-Content-Type-Options", "nosniff"}});
  if (guard_.IsFromFriend(request)) {
    reply.headers.insert({{"Access-Control-Allow-Origin", request.Header("origin")},
                          {"Access-Control-Expose-Headers", "Retry-After"},
                          {"Vary", "Origin"}});
  }
  service_.metrics.Add("requests_total",
                       {{"route", label}, {"status", std::to_string(reply.status)}});
  service_.metrics.Observe("request_seconds", {{"route", label}}, LiveSeconds() - started);
  return reply;
}

}  // namespace likeness::server
