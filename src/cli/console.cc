#include "cli/console.h"

#include <glib.h>
#include <indicators/progress_bar.hpp>
#include <unistd.h>

#include <format>
#include <iostream>

#include "core/pattern.h"

namespace likeness::cli {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

// A file name cannot forge a line, or send commands to the terminal.
std::string Printable(std::string_view line) {
  g_autofree const char* valid = g_utf8_make_valid(line.data(), std::ssize(line));
  std::string text;
  for (const char* at = valid; *at != '\0'; at = g_utf8_next_char(at)) {
    if (const gunichar letter = g_utf8_get_char(at); g_unichar_iscntrl(letter) != FALSE) {
      text += std::format("\\x{:02x}", letter);
    } else {
      text.append(at, g_utf8_next_char(at));
    }
  }
  return text;
}

}  // namespace

Console::Console(bool json) : json_(json) {}

Console::~Console() { ClearProgress(); }

bool Console::Write(const Json& object, const Lines& lines) {
  if (bar_shown_ && isatty(STDOUT_FILENO) != 0) ClearProgress();
  if (json_) {
    std::cout << Dump(object) << '\n';
  } else {
    for (const std::string& line : lines) std::cout << Printable(line) << '\n';
  }
  return std::cout.flush().good();
}

void Console::Print(const Json& object, const Lines& lines) {
  if (!Write(object, lines)) {
    throw Error(ErrorCode::kIo, "cannot write the results. Check the free space where they go.");
  }
}

void Console::Note(std::string_view line) {
  ClearProgress();
  std::cerr << "likeness: " + Printable(line) + "\n";
}

bool Console::Confirm(std::string_view question) const {
  if (json_ || isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) return true;
  std::cerr << question << " [y/N] ";
  std::string answer;
  std::getline(std::cin, answer);
  return !Match(R"(\s*y(es)?\s*)", answer).empty();
}

void Console::Fail(const Error& error, Json subject) {
  subject["error"] = ToJson(error);
  Write(subject, {});
  Note(error.what());
}

void Console::ShowProgress(std::size_t done, std::size_t total) { ShowStage("", done, total); }

void Console::ShowStage(const std::string& stage, std::size_t done, std::size_t total) {
  if (isatty(STDERR_FILENO) == 0 || done >= total) return;
  namespace option = indicators::option;
  if (!bar_) {
    bar_ = std::make_unique<indicators::ProgressBar>(
        option::BarWidth{30}, option::ShowElapsedTime{stage.empty()},
        option::ShowRemainingTime{stage.empty()}, option::Stream{std::cerr});
  } else if (Clock::now() < next_draw_) {
    return;
  }
  next_draw_ = Clock::now() + 100ms;
  bar_->set_option(option::MaxProgress{total});
  bar_->set_option(option::PostfixText{std::format("{}/{} {}", done, total, stage)});
  bar_->set_progress(done);
  bar_shown_ = true;
}

Progress Console::progress() {
  return [this](std::size_t done, std::size_t total) { ShowProgress(done, total); };
}

void Console::ClearProgress() {
  if (bar_shown_) std::cerr << "\r\x1b[K";
  bar_shown_ = false;
}

}  // namespace likeness::cli
