#pragma once

#include <string>
#include <vector>

#include "server/route.h"

namespace likeness::server {

// Stands for every stranger.
inline constexpr const char* kUnknownSubject = "unknown";

// A refusal with a status and a number of CompreFace's own.
class CompreFaceError : public Error {
 public:
  CompreFaceError(int status, int number, const std::string& message)
      : Error(ErrorCode::kInvalidArgument, message), status_(status), number_(number) {}
  [[nodiscard]] int status() const { return status_; }
  [[nodiscard]] int number() const { return number_; }

 private:
  int status_;
  int number_;
};

// `error` and `status` are what /v1 would say of `failure`.
[[nodiscard]] http::Reply CompreFaceFailure(const http::Request& request,
                                            const std::exception& failure, const Error& error,
                                            int status);

// The JavaScript SDK joins options with '?'.
[[nodiscard]] std::string MendQuery(const std::string& query);

// The sample whose id is in the path, or the error that says there is none. Any other is thrown.
[[nodiscard]] Outcome<OwnedSample> FindExample(const Call& call);

[[nodiscard]] Photo ImageOf(const Call& call, const std::string& field);

// The detector's confidence on CompreFace's scale, where a clear face has 0.99 or more.
[[nodiscard]] double Probability(const Face& face);
// The places, from 0, of the faces that reach `det_prob_threshold`. Throws kNoFace if none does,
// and with `single` kAmbiguousFace if several do.
[[nodiscard]] std::vector<int> ProbableFaces(const Call& call, const std::vector<Face>& faces,
                                             bool single);

}  // namespace likeness::server
