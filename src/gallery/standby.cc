#include "gallery/standby.h"

#include <format>

#include "core/deferred.h"

namespace likeness {
namespace {

using namespace std::chrono_literals;

// Between two questions to a quiet database, in case a notification was lost.
constexpr auto kHeartbeat = 250ms;
// A door waits this long for the database where it has the copy to turn to.
constexpr auto kDoorPatience = 500ms;
constexpr auto kFollowerPatience = 3s;
constexpr auto kBetweenExpiries = 10min;

bool IsAway(const Outcome<void>& outcome) {
  return !outcome && outcome.error().code() == ErrorCode::kGalleryUnreachable;
}

}  // namespace

// The database and the copy have the same tables and revisions, so a reader may change between
// them.
class Standby::Reader final : public Database {
 public:
  explicit Reader(Standby& standby)
      : standby_(standby),
        hasty_(OpenPostgres(standby.place_.address, kDoorPatience)),
        patient_(OpenPostgres(standby.place_.address, kUsualPatience)),
        copy_(OpenDatabase(standby.copy_.file())) {}

  [[nodiscard]] const std::string& name() const override { return patient_->name(); }
  [[nodiscard]] bool is_file() const override { return current_->is_file(); }

  void Run(const std::string& sql, std::span<const Value> values, const Visit& visit) override {
    current_->Run(sql, values, visit);
  }
  void Script(const std::string& sql) override { current_->Script(sql); }
  void Write(const Work& work) override { patient_->Write(work); }

  void Read(const Work& work) override {
    const Deferred back([&] { current_ = patient_.get(); });
    if (!standby_.away_) {
      if (standby_.Covers()) current_ = hasty_.get();
      const Outcome<void> read = Attempt([&] { current_->Read(work); });
      if (read) return;
      if (!IsAway(read)) throw read.error();
      standby_.Report(read);
    }
    current_ = copy_.get();
    copy_->Read([&] {
      if (!standby_.Covers() || !LocalCopy::IsWhole(*copy_))
        throw Error(ErrorCode::kGalleryUnreachable, standby_.Trouble());
      work();
    });
  }

 private:
  Standby& standby_;
  std::unique_ptr<Database> hasty_;
  std::unique_ptr<Database> patient_;
  std::unique_ptr<Database> copy_;
  Database* current_ = patient_.get();
};

Standby::Standby(GalleryPlace place, std::chrono::duration<double> grace)
    : place_(std::move(place)),
      grace_(grace),
      copy_(place_),
      changes_(Subscribe(place_.address, kFollowerPatience)),
      follower_([this](const std::stop_token& stop) { Work(stop); }) {}

Standby::~Standby() {
  follower_.request_stop();
  changes_->Wake();
}

std::unique_ptr<Store> Standby::OpenReader(std::optional<GalleryModel> model) {
  return std::make_unique<Store>(std::make_unique<Reader>(*this), place_.key, std::move(model));
}

void Standby::Add(const Event& event) {
  copy_.Spool(event);
  changes_->Wake();
}

bool Standby::Covers() const { return copy_.Age().value_or(grace_) < grace_; }

std::string Standby::Trouble() const {
  const std::scoped_lock lock(mutex_);
  if (!failure_) return {};
  if (!away_)
    return std::format("the standby copy or the events are held up: {}", failure_->what());
  if (!Covers())
    return std::format("doors stay shut until the database is back: {}", failure_->what());
  return std::format("doors decide from this machine's copy, for up to {:g} minutes: {}",
                     grace_ / 1min, failure_->what());
}

// The first cause of an outage stands for all of it. A busy or missing gallery is no trouble.
void Standby::Report(const Outcome<void>& outcome) {
  const std::scoped_lock lock(mutex_);
  if (away_ && IsAway(outcome)) return;
  away_ = IsAway(outcome);
  failure_.reset();
  if (!outcome && outcome.error().code() != ErrorCode::kGalleryBusy &&
      outcome.error().code() != ErrorCode::kGalleryNotFound)
    failure_ = outcome.error();
}

void Standby::Work(const std::stop_token& stop) {
  Store gallery(OpenPostgres(place_.address, kFollowerPatience), place_.key);
  // It soon gives way to another writer, so that the copy does not fall behind.
  Store log(OpenPostgres(place_.address, kDoorPatience), place_.key);
  auto next_expiry = std::chrono::steady_clock::now();
  for (bool last = false; !last;) {
    last = stop.stop_requested();
    if (last && away_) return;
    Report(Attempt([&] {
      std::ignore = FormatOf(gallery.database());
      if (away_) Report({});
      const Outcome<void> delivered = Attempt([&] { copy_.Deliver(last ? gallery : log); });
      copy_.Follow(gallery.database(), [&] { return stop.stop_requested(); });
      if (!delivered && !IsAway(delivered)) throw delivered.error();
      if (!delivered) copy_.Deliver(gallery);
      if (std::chrono::steady_clock::now() < next_expiry) return;
      next_expiry = std::chrono::steady_clock::now() + kBetweenExpiries;
      gallery.events().Expire();
    }));
    if (!stop.stop_requested()) changes_->Await(kHeartbeat);
  }
}

}  // namespace likeness
