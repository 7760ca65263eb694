// An output that runs a program, such as a relay's.

#include <glib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <format>
#include <thread>

#include "gate/output.h"

namespace likeness {
namespace {

using namespace std::chrono_literals;

constexpr auto kLongestRun = 10s;

// Its status, once it has ended.
std::optional<int> WaitFor(pid_t child, std::chrono::seconds patience) {
  for (const auto end = Clock::now() + patience; Clock::now() < end;) {
    if (int status = 0; waitpid(child, &status, WNOHANG) != 0) return status;
    std::this_thread::sleep_for(10ms);
  }
  return std::nullopt;
}

class Command final : public Output {
 public:
  Command(const std::string& command, bool for_grants) : for_grants_(for_grants) {
    g_auto(GStrv) words = nullptr;
    if (g_shell_parse_argv(command.c_str(), nullptr, &words, nullptr) == FALSE) {
      Refuse("is blank, or has a quote that is never closed");
    }
    words_.assign(words, words + g_strv_length(words));
    if (g_autofree const char* found = g_find_program_in_path(words[0]); found == nullptr) {
      Refuse(std::format("names '{}', which is not a program that can be run", words_[0]));
    }
    for (const std::string& word : words_) {
      if (word == "&&" || word == "||" || word == "|" || word == ";" || word.starts_with('>')) {
        Refuse(std::format("holds '{}', and is run with no shell", word));
      }
    }
  }

  [[nodiscard]] std::string name() const override { return Name(); }
  [[nodiscard]] bool Takes(bool granted) const override { return granted == for_grants_; }

  void Deliver(const Message& message) override {
    const pid_t child = Start(message);
    const std::optional<int> status = WaitFor(child, kLongestRun);
    if (!status) {
      kill(-child, SIGTERM);
      if (!WaitFor(child, 1s)) {
        kill(-child, SIGKILL);
        waitpid(child, nullptr, 0);
      }
      throw Error(ErrorCode::kOutputFailed,
                  std::format("it was stopped after {} seconds", kLongestRun.count()));
    }
    if (g_autoptr(GError) error = nullptr; g_spawn_check_wait_status(*status, &error) == FALSE) {
      throw Error(ErrorCode::kOutputFailed, error->message);
    }
  }

 private:
  [[nodiscard]] std::string Name() const {
    return for_grants_ ? "the --on-grant command" : "the --on-refusal command";
  }

  [[noreturn]] void Refuse(std::string_view why) const {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("{} {}. Give a program and its arguments, or put them in a script.",
                            Name(), why));
  }

  // In a process group of its own, so that Ctrl-C does not leave a relay on. Its output goes to
  // stderr, and it cannot read the badges on stdin.
  [[nodiscard]] pid_t Start(const Message& message) const {
    g_auto(GStrv) environment = g_get_environ();
    for (const auto& [field, value] : message.fields.items()) {
      g_autofree const char* variable = g_ascii_strup(("LIKENESS_EVENT_" + field).c_str(), -1);
      const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
      environment =
          g_environ_setenv(environment, variable, value.is_null() ? "" : text.c_str(), TRUE);
    }
    std::vector<const char*> arguments(words_.size() + 1);
    std::ranges::transform(words_, arguments.begin(), &std::string::c_str);
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): these are flags.
    const auto flags = static_cast<GSpawnFlags>(G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD);
    const auto set_up = [](void*) {
      setsid();
      dup2(STDERR_FILENO, STDOUT_FILENO);
    };
    GPid child = 0;
    if (g_autoptr(GError) error = nullptr;
        g_spawn_async(nullptr, const_cast<char**>(arguments.data()), environment, flags, set_up,
                      nullptr, &child, &error) == FALSE) {
      throw Error(ErrorCode::kOutputFailed, error->message);
    }
    return child;
  }

  bool for_grants_;
  std::vector<std::string> words_;
};

}  // namespace

std::unique_ptr<Output> OpenCommand(const std::string& command, bool for_grants) {
  return std::make_unique<Command>(command, for_grants);
}

}  // namespace likeness
