#include "server/service.h"

#include <cmath>
#include <format>

#include "core/names.h"
#include "video/source.h"

namespace likeness::server {

Later::Later(ErrorCode code, const std::string& cause, double wait)
    : Error(code, std::format("{} Try again in {} s.", cause, std::ceil(wait))),
      seconds_(static_cast<int>(std::ceil(wait))) {}

void News::Tell() {
  const std::scoped_lock lock(mutex_);
  ++count_;
  told_.notify_all();
}

std::uint64_t News::Await(std::uint64_t seen) {
  std::unique_lock lock(mutex_);
  told_.wait_for(lock, std::chrono::milliseconds(250), [&] { return count_ != seen; });
  return count_;
}

bool Service::Claim(const Person& person, const std::function<bool()>& verify) {
  const auto refuse_if_slowed = [&] {
    if (const double wait = claims.Wait(person.id, LiveSeconds()); wait > 0)
      throw Later(ErrorCode::kRateLimited, "too many claims to be this person have failed.", wait);
  };
  refuse_if_slowed();
  const bool passed = verify();
  refuse_if_slowed();  // Others may have failed meanwhile.
  if (passed) {
    claims.Forgive(person.id);
  } else {
    claims.Strike(person.id, LiveSeconds());
  }
  return passed;
}

RemoteDoor& Service::Door(const std::string& name) const {
  const std::string canonical = CanonicalName(name);
  for (RemoteDoor* door : doors) {
    if (door->settings().door == canonical) return *door;
  }
  throw Error(
      ErrorCode::kNotFound,
      std::format("this server runs no door called '{}'. GET /v1/doors lists them.", canonical));
}

}  // namespace likeness::server
