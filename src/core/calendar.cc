#include "core/calendar.h"

#include <glib.h>

#include <format>

#include "core/pattern.h"
#include "likeness/error.h"

namespace likeness {
namespace {

namespace chrono = std::chrono;

bool IsDay(const std::string& text) {
  const auto parts = Match(R"((\d{4})-(\d\d)-(\d\d))", text);
  return !parts.empty() &&
         (chrono::year(std::stoi(parts[1])) / std::stoi(parts[2]) / std::stoi(parts[3])).ok();
}

std::string Format(chrono::sys_time<chrono::milliseconds> time) {
  return std::format("{:%FT%T}Z", time);
}

}  // namespace

std::string IsoTime(chrono::system_clock::time_point time) {
  return Format(chrono::floor<chrono::milliseconds>(time));
}

std::int64_t UnixSeconds(const std::string& time) {
  g_autoptr(GDateTime) parsed = g_date_time_new_from_iso8601(time.c_str(), nullptr);
  return parsed != nullptr ? g_date_time_to_unix(parsed) : 0;
}

std::string ParseTime(const std::string& text, bool day_end) {
  if (const auto age = Match(R"((\d{1,5})(?:(d)|(h)|m))", text); !age.empty()) {
    const int hours = age[2].empty() ? 1 : 24;
    const chrono::minutes unit(age[2].empty() && age[3].empty() ? 1 : 60 * hours);
    return IsoTime(chrono::system_clock::now() - (std::stoi(age[1]) * unit));
  }
  std::string full = text;
  if (IsDay(text)) full += day_end ? "T23:59:59.999" : "T00:00:00";
  if (const auto minute = Match(R"((.{10}[T ]\d\d:\d\d)(Z|[+-].*)?)", text); !minute.empty()) {
    full = minute[1] + ":00" + minute[2];
  }
  g_autoptr(GTimeZone) local = g_time_zone_new_local();
  g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(full.c_str(), local);
  if (time == nullptr) {
    throw Error(ErrorCode::kInvalidArgument,
                std::format("'{}' is not a time. Write it as 2030-01-31, 2030-01-31T08:15, or an "
                            "age such as 7d, 12h or 30m.",
                            text));
  }
  return Format(chrono::round<chrono::milliseconds>(chrono::sys_time<chrono::microseconds>(
      chrono::microseconds(g_date_time_to_unix_usec(time)))));
}

std::string Today() {
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  g_autofree const char* day = g_date_time_format(now, "%F");
  return day;
}

void CheckDay(const std::string& day) {
  if (IsDay(day)) return;
  throw Error(ErrorCode::kInvalidArgument,
              std::format("'{}' is not a day. Write it as year-month-day: 2030-01-31.", day));
}

}  // namespace likeness
