#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "likeness/error.h"
#include "likeness/parallel.h"
#include "wire/results.h"

namespace indicators {
class ProgressBar;
}  // namespace indicators

namespace likeness::cli {

using Lines = std::vector<std::string>;

// Results go to stdout; notes, failures and progress to stderr. For one thread at a time.
class Console {
 public:
  explicit Console(bool json);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  [[nodiscard]] bool json() const { return json_; }
  void UseJson(bool json = true) { json_ = json; }

  // One result, in the form that was asked for. Throws kIo if stdout does not take it.
  void Print(const Json& object, const Lines& lines);
  void Note(std::string_view line);
  // True at once unless someone is at a terminal to answer.
  [[nodiscard]] bool Confirm(std::string_view question) const;

  // With --json this is a result too, which begins with the fields of `subject`.
  void Fail(const Error& error, Json subject = Json::object());

  // Draws a bar, where stderr is a terminal.
  void ShowProgress(std::size_t done, std::size_t total);
  [[nodiscard]] Progress progress();
  // The same for a job of several stages, with `stage` in place of the bar's own times.
  void ShowStage(const std::string& stage, std::size_t done, std::size_t total);

 private:
  void ClearProgress();
  bool Write(const Json& object, const Lines& lines);

  bool json_;
  std::unique_ptr<indicators::ProgressBar> bar_;
  bool bar_shown_ = false;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace likeness::cli
