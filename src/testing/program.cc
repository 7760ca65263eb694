#include "testing/program.h"

#include <netinet/in.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <sstream>
#include <thread>

#include "core/digest.h"

namespace likeness::test {

std::vector<Json> Ran::Objects() const {
  std::vector<Json> objects;
  std::istringstream lines(out);
  for (std::string line; std::getline(lines, line);) objects.push_back(Json::parse(line));
  return objects;
}

Json Ran::Object() const {
  const std::vector<Json> objects = Objects();
  EXPECT_THAT(objects, SizeIs(1)) << err;
  return objects.at(0);
}

namespace {

GSubprocessLauncher* Launcher(int flags, const std::map<std::string, std::string>& environment,
                              const fs::path& folder) {
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): these are flags.
  GSubprocessLauncher* launcher = g_subprocess_launcher_new(static_cast<GSubprocessFlags>(flags));
  g_subprocess_launcher_set_cwd(launcher, folder.c_str());
  g_subprocess_launcher_set_child_setup(
      launcher, [](void*) { prctl(PR_SET_PDEATHSIG, SIGKILL); }, nullptr, nullptr);
  g_auto(GStrv) inherited = g_listenv();
  for (const std::string_view name : std::span(inherited, g_strv_length(inherited))) {
    if (!name.ends_with("SAN_OPTIONS")) g_subprocess_launcher_unsetenv(launcher, name.data());
  }
  for (const auto& [name, value] : environment) {
    g_subprocess_launcher_setenv(launcher, name.c_str(), value.c_str(), TRUE);
  }
  return launcher;
}

GSubprocess* Spawn(GSubprocessLauncher* launcher, const Words& command) {
  std::vector<const char*> argv(command.size() + 1);
  std::ranges::transform(command, argv.begin(), &std::string::c_str);
  g_autoptr(GError) error = nullptr;
  GSubprocess* process = g_subprocess_launcher_spawnv(launcher, argv.data(), &error);
  if (process == nullptr) throw std::runtime_error(error->message);
  return process;
}

int Status(GSubprocess* process) {
  return g_subprocess_get_if_exited(process) != FALSE ? g_subprocess_get_exit_status(process) : -1;
}

int OpenSocket() {
  const int descriptor = socket(AF_INET, SOCK_STREAM, 0);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "socket");
  return descriptor;
}

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

Background::Background(const Words& command, const std::map<std::string, std::string>& environment,
                       const fs::path& folder)
    : log_(folder / RandomId()) {
  g_autoptr(GSubprocessLauncher) launcher =
      Launcher(G_SUBPROCESS_FLAGS_STDIN_PIPE, environment, folder);
  g_subprocess_launcher_set_stdout_file_path(launcher, (log_ + ".out").c_str());
  g_subprocess_launcher_set_stderr_file_path(launcher, (log_ + ".err").c_str());
  process_ = Spawn(launcher, command);
}

Background::~Background() {
  g_subprocess_force_exit(process_);
  g_subprocess_wait(process_, nullptr, nullptr);
  g_object_unref(process_);
}

void Background::Type(const std::string& text) {
  EXPECT_TRUE(g_output_stream_write_all(g_subprocess_get_stdin_pipe(process_), text.data(),
                                        text.size(), nullptr, nullptr, nullptr));
}

void Background::Signal(int signal) { g_subprocess_send_signal(process_, signal); }

Ran Background::Output() const {
  const std::string out = Bytes(log_ + ".out");
  return {0, out.substr(0, out.rfind('\n') + 1), Bytes(log_ + ".err")};
}

bool Background::Shows(const std::string& text, int times) const {
  std::string all;
  const bool shown = Eventually([&] {
    const Ran ran = Output();
    all = ran.out + ran.err;
    int found = 0;
    for (auto at = all.find(text); at != std::string::npos; at = all.find(text, at + 1)) ++found;
    return found >= times;
  });
  EXPECT_TRUE(shown) << "waited for '" << text << "' in:\n" << all;
  return shown;
}

Ran Background::Finish() {
  g_output_stream_close(g_subprocess_get_stdin_pipe(process_), nullptr, nullptr);
  g_subprocess_wait(process_, nullptr, nullptr);
  Ran ran = Output();
  ran.status = Status(process_);
  return ran;
}

bool Eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 3000; ++tries) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return false;
}

int FreePort() {
  sockaddr_in address = Loopback(0);
  socklen_t size = sizeof address;
  const int holder = OpenSocket();
  EXPECT_EQ(bind(holder, reinterpret_cast<sockaddr*>(&address), size), 0);
  getsockname(holder, reinterpret_cast<sockaddr*>(&address), &size);
  close(holder);
  return ntohs(address.sin_port);
}

bool Listens(int port) {
  const sockaddr_in address = Loopback(port);
  const int caller = OpenSocket();
  const int result = connect(caller, reinterpret_cast<const sockaddr*>(&address), sizeof address);
  close(caller);
  return result == 0;
}

std::string Program() { return LIKENESS_PROGRAM; }

std::string Tool(const std::string& path) { return fs::path(LIKENESS_TOOLS) / path; }

GSubprocess* WithProgram::Start(const Words& arguments, int terminal) const {
  const int pipes =
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | (terminal < 0 ? G_SUBPROCESS_FLAGS_STDERR_PIPE : 0);
  g_autoptr(GSubprocessLauncher) launcher = Launcher(pipes, environment, Path(""));
  if (terminal >= 0) g_subprocess_launcher_take_stderr_fd(launcher, terminal);
  Words command = arguments;
  command.insert(command.begin(), LIKENESS_PROGRAM);
  return Spawn(launcher, command);
}

Background WithProgram::Launch(Words arguments) const {
  arguments.insert(arguments.begin(), LIKENESS_PROGRAM);
  return Beside(arguments);
}

std::string WithProgram::Code(Words arguments) {
  arguments.emplace_back("--json");
  const Ran ran = Run(arguments);
  EXPECT_EQ(ran.status, 2);
  const Json error = ran.Object().at("error");
  EXPECT_THAT(ran.err, HasSubstr(error.at("message").get<std::string>()));
  return error.at("code");
}

Ran WithProgram::Finish(GSubprocess* process) {
  g_autoptr(GSubprocess) owned = process;
  g_autofree char* out = nullptr;
  g_autofree char* err = nullptr;
  EXPECT_TRUE(g_subprocess_communicate_utf8(owned, nullptr, nullptr, &out, &err, nullptr));
  return {Status(owned), out != nullptr ? out : "", err != nullptr ? err : ""};
}

Json WithProgram::Do(Words arguments) {
  arguments.emplace_back("--json");
  const Ran ran = Run(arguments);
  EXPECT_EQ(ran.status, 0) << ran.err;
  return ran.Object();
}

}  // namespace likeness::test
