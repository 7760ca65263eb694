#include "upkeep/destination.h"

#include <format>

#include "database/database.h"

namespace likeness {

namespace fs = std::filesystem;

void CheckDestination(const fs::path& gallery, const fs::path& file, bool replace) {
  const auto refuse = [&](const char* why) {
    throw Error(ErrorCode::kInvalidArgument, std::format("'{}' {}", PublicName(file), why));
  };
  if (file.empty() || IsPostgres(file) || (fs::exists(file) && !fs::is_regular_file(file)))
    refuse("is not a file. Name one.");
  if (!IsPostgres(gallery)) {
    const std::string own = fs::weakly_canonical(fs::absolute(gallery));
    for (const char* ending : {"", "-wal", "-shm", ".keys"}) {
      if (fs::weakly_canonical(fs::absolute(file)) == own + ending)
        refuse("is the gallery's own file. Name another.");
    }
  }
  if (!replace && fs::exists(file) && !fs::is_empty(file))
    refuse("exists. Name another file, or add --replace.");
}

}  // namespace likeness
