#include "likeness/parallel.h"

#include <glib.h>

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace likeness::internal {
namespace {

using Delivery = std::function<void()>;
using Work = std::function<Delivery(std::size_t)>;

// How far each thread may run ahead of the oldest result that is not yet delivered.
constexpr std::size_t kLeadPerThread = 16;

thread_local bool inside_map = false;

class OrderedRun {
 public:
  OrderedRun(std::size_t count, std::size_t lead, const Work& work)
      : count_(count), lead_(lead), work_(work) {}

  // Takes items until none is left.
  void Serve() {
    inside_map = true;
    std::unique_lock lock(mutex_);
    while (true) {
      moved_.wait(lock, [&] { return failure_ || started_ < delivered_ + lead_; });
      if (failure_ || started_ == count_) break;
      const std::size_t item = started_++;
      lock.unlock();
      Delivery delivery = Do(item);
      lock.lock();
      finished_.emplace(item, std::move(delivery));
      DeliverWhatIsDue(lock);
    }
    inside_map = false;
  }

  void RethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  [[nodiscard]] Delivery Do(std::size_t item) const {
    try {
      return work_(item);
    } catch (...) {
      return [failure = std::current_exception()] { std::rethrow_exception(failure); };
    }
  }

  // The due item leaves `finished_` before it is counted, which keeps other threads out meanwhile.
  void DeliverWhatIsDue(std::unique_lock<std::mutex>& lock) {
    while (const auto due = finished_.extract(delivered_)) {
      lock.unlock();
      try {
        due.mapped()();
        lock.lock();
        ++delivered_;
      } catch (...) {
        lock.lock();
        failure_ = std::current_exception();
      }
      moved_.notify_all();
    }
  }

  const std::size_t count_;
  const std::size_t lead_;
  const Work& work_;
  std::mutex mutex_;
  std::condition_variable moved_;
  std::size_t started_ = 0;
  std::size_t delivered_ = 0;
  std::map<std::size_t, Delivery> finished_;
  std::exception_ptr failure_;
};

}  // namespace

void RunInOrder(std::size_t count, int threads, const Work& work) {
  const std::size_t wanted = threads > 0 ? threads : g_get_num_processors();
  const std::size_t workers = std::min(count, wanted);
  if (workers <= 1 || inside_map) {
    for (std::size_t i = 0; i < count; ++i) work(i)();
    return;
  }
  OrderedRun run(count, workers * kLeadPerThread, work);
  {
    std::vector<std::jthread> helpers;
    helpers.reserve(workers - 1);
    for (std::size_t i = 1; i < workers; ++i) helpers.emplace_back([&run] { run.Serve(); });
    run.Serve();
  }
  run.RethrowFailure();
}

}  // namespace likeness::internal
