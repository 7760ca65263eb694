#include "server/lanes.h"

#include <glib.h>

#include <future>

#include "core/deferred.h"
#include "video/source.h"

namespace likeness::server {
namespace {

constexpr std::size_t kSmallBody = 1'000'000;
// Of all the bodies that are in memory at once, small ones aside.
constexpr std::size_t kMostHeldBytes = 512'000'000;
// By then most clients have given up.
constexpr double kLongestWait = 10;

Later Overloaded() {
  return {ErrorCode::kOverloaded, "the server is too busy, and did nothing.", 1};
}

}  // namespace

Lanes::Lanes(int threads, const ServerOptions& options, Metrics& metrics) : metrics_(metrics) {
  if (threads == 0) threads = static_cast<int>(g_get_num_processors());
  const std::size_t upload = options.max_upload_mb * std::size_t{1'000'000};
  const auto workers = [&](int count) { return std::make_unique<Workers>(count, options.queue); };
  queues_ = {{{"quick", kSmallBody, nullptr},
              {"faces", upload, workers(threads)},
              {"enrolments", upload, workers(threads)},
              {"edits", kSmallBody, workers(1)},
              {"frames", upload, workers(threads)},
              {"lists", kSmallBody, workers(2)}}};
}

http::Reply Lanes::Run(Lane lane, const http::Request& request,
                       const std::function<http::Reply(http::Body)>& work) {
  const Queue& queue = queues_.at(std::to_underlying(lane));
  const std::size_t bytes = std::min(request.length.value_or(queue.most_bytes), queue.most_bytes);
  const std::size_t share = bytes > kSmallBody ? bytes : 0;
  const std::size_t held = held_bytes_ += share;
  const Deferred release([&] { held_bytes_ -= share; });
  if (share > 0 && held > kMostHeldBytes) throw Overloaded();

  http::Body body = request.read(queue.most_bytes);
  if (!queue.workers) return work(std::move(body));

  const double asked = LiveSeconds();
  const auto task = std::make_shared<std::packaged_task<http::Reply()>>([&] {
    const double started = LiveSeconds();
    if (started - asked > kLongestWait) throw Overloaded();
    const Deferred count([&] {
      metrics_.Add("work_seconds_total", {{"lane", queue.name}}, LiveSeconds() - started);
    });
    return work(std::move(body));
  });
  std::future reply = task->get_future();
  if (!queue.workers->Post([task] { (*task)(); })) throw Overloaded();
  metrics_.Add("queued_requests", {{"lane", queue.name}});
  reply.wait();
  metrics_.Add("queued_requests", {{"lane", queue.name}}, -1);
  return reply.get();
}

}  // namespace likeness::server
