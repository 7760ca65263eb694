#include "testing/program.h"

#include <sstream>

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

GSubprocess* WithProgram::Start(const Words& arguments, int terminal) const {
  const int pipes =
      G_SUBPROCESS_FLAGS_STDOUT_PIPE | (terminal < 0 ? G_SUBPROCESS_FLAGS_STDERR_PIPE : 0);
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): these are flags.
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(static_cast<GSubprocessFlags>(pipes));
  if (terminal >= 0) g_subprocess_launcher_take_stderr_fd(launcher, terminal);
  g_subprocess_launcher_set_cwd(launcher, Path("").c_str());
  g_auto(GStrv) inherited = g_listenv();
  for (const std::string_view name : std::span(inherited, g_strv_length(inherited))) {
    if (!name.ends_with("SAN_OPTIONS")) g_subprocess_launcher_unsetenv(launcher, name.data());
  }
  for (const auto& [name, value] : environment) {
    g_subprocess_launcher_setenv(launcher, name.c_str(), value.c_str(), TRUE);
  }
  std::vector<const char*> argv = {LIKENESS_PROGRAM};
  for (const std::string& argument : arguments) argv.push_back(argument.c_str());
  argv.push_back(nullptr);
  return g_subprocess_launcher_spawnv(launcher, argv.data(), nullptr);
}

Ran WithProgram::Finish(GSubprocess* process) {
  g_autoptr(GSubprocess) owned = process;
  g_autofree char* out = nullptr;
  g_autofree char* err = nullptr;
  EXPECT_TRUE(g_subprocess_communicate_utf8(owned, nullptr, nullptr, &out, &err, nullptr));
  const bool exited = g_subprocess_get_if_exited(owned) != FALSE;
  return {exited ? g_subprocess_get_exit_status(owned) : -1, out != nullptr ? out : "",
          err != nullptr ? err : ""};
}

Json WithProgram::Do(Words arguments) {
  arguments.emplace_back("--json");
  const Ran ran = Run(arguments);
  EXPECT_EQ(ran.status, 0) << ran.err;
  return ran.Object();
}

}  // namespace likeness::test
