#include "testing/stores.h"

#include <libpq-fe.h>
#include <unistd.h>

#include <csignal>
#include <format>
#include <fstream>

#include "likeness/upkeep.h"

namespace likeness::test {
namespace {

Words Joined(Words first, const Words& rest) {
  first.append_range(rest);
  return first;
}

}  // namespace

// PostgreSQL refuses to run as root.
PostgresServer::PostgresServer() {
  const fs::path& folder = folder_.path();
  fs::permissions(folder, fs::perms::all);
  WriteFile(folder / "password", kPassword);
  if (geteuid() == 0) {
    as_user_ = {"/usr/bin/setpriv", "--reuid=65534", "--regid=65534", "--clear-groups",
                "--pdeathsig=KILL"};
    // That user may not be let into the checkout.
    if (Background(Joined(as_user_, {Tool("bin/postgres"), "--version"}), {}, folder)
            .Finish()
            .status != 0)
      as_user_ = {"/usr/bin/unshare", "--map-user=65534", "--map-group=65534"};
  }
  const Ran made =
      Background(Joined(as_user_, {Tool("bin/initdb"), "--pgdata=data", "--username=doors",
                                   "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8",
                                   "--locale=C", "--no-sync"}),
                 {}, folder)
          .Finish();
  if (made.status != 0) throw std::runtime_error(made.err);
  Start();
}

PostgresServer::~PostgresServer() {
  if (process_) Crash();
}

std::string PostgresServer::Address(const std::string& password) const {
  return std::format("postgresql://doors:{}@127.0.0.1:{}/postgres", password, port_);
}

void PostgresServer::Start() {
  process_.emplace(Joined(as_user_, {Tool("bin/postgres"), "-D", "data", "-h", "127.0.0.1", "-k",
                                     "", "-p", std::to_string(port_)}),
                   std::map<std::string, std::string>(), folder_.path());
  if (!Eventually([&] { return PQping(Address().c_str()) == PQPING_OK; }))
    throw std::runtime_error(process_->Output().err);
}

void PostgresServer::Crash() {
  Signal(SIGCONT);
  if (process_) {
    process_->Signal(SIGQUIT);
    process_->Finish();
  }
  process_.reset();
}

// Each of them works in the data folder.
void PostgresServer::Signal(int signal) const {
  for (const fs::path& process : fs::directory_iterator("/proc")) {
    std::error_code other;
    int id = 0;
    if (fs::equivalent(process / "cwd", folder_.path() / "data", other) &&
        std::ifstream(process / "stat") >> id)
      kill(id, signal);
  }
}

ForEachStore::ForEachStore() {
  if (GetParam().starts_with("postgres")) place.address = server.emplace().Address();
  environment["LIKENESS_GALLERY"] = place.address;
  if (GetParam().ends_with("encrypted"))
    environment["LIKENESS_KEY_FILE"] = place.key.file = Put("key", NewGalleryKey());
}

std::vector<fs::path> FilesHolding(const fs::path& folder, std::string_view bytes) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() &&
        Attempt([&] { return Bytes(entry); }).value_or("").contains(bytes))
      files.push_back(entry);
  }
  return files;
}

}  // namespace likeness::test
