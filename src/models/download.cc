#include "models/download.h"

#include <curl/curl.h>

#include <array>
#include <memory>

#include "likeness/error.h"

namespace likeness {
namespace {

constexpr long kPatienceSeconds = 20;

std::size_t Append(const char* data, std::size_t size, std::size_t count, void* body) {
  static_cast<std::string*>(body)->append(data, size * count);
  return size * count;
}

}  // namespace

std::string Download(const std::string& address, std::size_t most_bytes) {
  const std::unique_ptr<CURL, void (*)(CURL*)> session(curl_easy_init(), curl_easy_cleanup);
  CURL* curl = session.get();
  std::string body;
  std::array<char, CURL_ERROR_SIZE> reason{};
  curl_easy_setopt(curl, CURLOPT_URL, address.c_str());
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kPatienceSeconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, kPatienceSeconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 100L);
  curl_easy_setopt(curl, CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(most_bytes));
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, reason.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, Append);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &body);
  if (const CURLcode status = curl_easy_perform(curl); status != CURLE_OK) {
    throw Error(ErrorCode::kDownloadFailed,
                reason[0] != '\0' ? reason.data() : curl_easy_strerror(status));
  }
  return body;
}

}  // namespace likeness
