#include "train/loop.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <format>
#include <future>
#include <numbers>
#include <ranges>
#include <thread>
#include <tuple>
#include <utility>

namespace likeness {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TrainingCheck, step, training_loss, validation_loss,
                                   validation_error)

namespace {

using Clock = std::chrono::steady_clock;
using Ending = TrainingSummary::Ending;

// The rate rises over these, however many steps follow. So their speed can decide how many fit in
// the time budget, and a run that is given that number goes the same way.
constexpr std::size_t kWarmUpSteps = 20;
// The first steps are slow, while LibTorch chooses its kernels.
constexpr std::size_t kUntimedSteps = 4;
// Of a time budget; the rest is for checks.
constexpr double kShareForSteps = 0.85;

constexpr std::size_t kChecks = 20;
constexpr std::size_t kMostStepsUnchecked = 250;
// For each face that a check embeds, so many are trained on.
constexpr std::size_t kTrainedPerExamined = 5;
constexpr int kPatience = 8;
// No network starts anywhere near this loss.
constexpr double kWildLoss = 1000;

double SecondsSince(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

bool AreFinite(std::span<const float> values) {
  return Eigen::ArrayXf::Map(values.data(), std::ssize(values)).allFinite();
}

// All of a run that is not in its weights.
struct RunState {
  std::size_t step = 0;
  std::size_t planned = 0;
  std::size_t batch = 0;
  double loss_since_check = 0;
  std::vector<TrainingCheck> checks;
  std::size_t best = 0;  // Of `checks`.
  double seconds = 0;
  double seconds_stepping = 0;
  double seconds_untimed = 0;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RunState, step, planned, batch, loss_since_check, checks, best,
                                   seconds, seconds_stepping, seconds_untimed)

// Draws each step's batch while the steps before it are learned.
class Feeder {
 public:
  Feeder(const Course& course, int seed, std::size_t step)
      : course_(course), seed_(seed), step_(step) {}

  Batch Next() {
    // One thread draws faster than eight learn.
    while (ahead_.size() < 2 + (std::thread::hardware_concurrency() / 8)) {
      ahead_.push_back(std::async(std::launch::async, [this, step = step_++] {
        Random random = RandomFor(seed_, Purpose::kBatch, step);
        return course_.Draw(random);
      }));
    }
    Batch batch = ahead_.front().get();
    ahead_.pop_front();
    return batch;
  }

 private:
  const Course& course_;
  int seed_;
  std::size_t step_;
  std::deque<std::future<Batch>> ahead_;
};

class Loop {
 public:
  Loop(const Job& job, const Course& course, Student& student, Learner& learner,
       const Workshop& workshop, nlohmann::json notes, const TrainingObserver& observer)
      : job_(job),
        recipe_(job.options.recipe),
        course_(course),
        student_(student),
        learner_(learner),
        workshop_(workshop),
        notes_(std::move(notes)),
        observer_(observer),
        exam_(course.Exam()) {
    for (const std::span<float> values : student.Values()) best_.emplace_back(values.size());
  }

  TrainingSummary Run() {
    if (workshop_.HasCheckpoint()) {
      state_ = workshop_.Notes().at("run");
      workshop_.Restore(Everything());
    }
    earlier_seconds_ = state_.seconds;
    if (state_.checks.empty()) {
      state_.planned = recipe_.steps ? *recipe_.steps : course_.pace().steps;
      Check();
    }
    Feeder feeder(course_, job_.seed(), state_.step);
    while (state_.step < state_.planned && !NoGain() && !OutOfTime()) {
      Step(feeder);
      if (state_.step == kWarmUpSteps) FitPlanToBudget();
      if (state_.step > kWarmUpSteps && state_.step % StepsPerCheck() == 0) Check();
      Tell({});
    }
    if (state_.checks.back().step != state_.step) Check();
    for (auto [values, best] : std::views::zip(student_.Values(), best_))
      std::ranges::copy(best, values.begin());

    const Ending early = NoGain() ? Ending::kNoGain : Ending::kOutOfTime;
    return {.seed = job_.seed(),
            .planned_steps = state_.planned,
            .steps = state_.step,
            .best_step = state_.checks[state_.best].step,
            .ending = state_.step == state_.planned ? Ending::kFinished : early,
            .checks = state_.checks,
            .seconds = Seconds(),
            .images_per_second =
                state_.step == 0 ? 0 : static_cast<double>(state_.batch) / SecondsPerStep()};
  }

 private:
  [[nodiscard]] double Seconds() const { return earlier_seconds_ + SecondsSince(start_); }

  [[nodiscard]] double SecondsPerStep() const {
    if (state_.step <= kUntimedSteps)
      return state_.seconds_stepping / static_cast<double>(state_.step);
    return (state_.seconds_stepping - state_.seconds_untimed) /
           static_cast<double>(state_.step - kUntimedSteps);
  }

  [[nodiscard]] double SecondsAllowed() const {
    return (60 * recipe_.minutes.value_or(INFINITY)) - Seconds();
  }

  [[nodiscard]] bool OutOfTime() const { return state_.step > 0 && SecondsAllowed() <= 0; }

  [[nodiscard]] bool NoGain() const {
    return std::cmp_greater(state_.checks.size() - state_.best,
                            recipe_.patience.value_or(kPatience));
  }

  [[nodiscard]] std::size_t StepsPerCheck() const {
    return std::max({std::min(state_.planned / kChecks, kMostStepsUnchecked),
                     kTrainedPerExamined * exam_.labels.size() / state_.batch, kWarmUpSteps});
  }

  void FitPlanToBudget() {
    const double room = std::max(0.0, kShareForSteps * SecondsAllowed() / SecondsPerStep());
    if (!recipe_.steps && room < static_cast<double>(state_.planned - state_.step))
      state_.planned = state_.step + static_cast<std::size_t>(room);
  }

  // After the warm-up it falls to nothing, along half a cosine wave.
  [[nodiscard]] double Rate() const {
    const double peak = recipe_.learning_rate.value_or(course_.pace().rate);
    if (state_.step < kWarmUpSteps)
      return peak * static_cast<double>(state_.step + 1) / kWarmUpSteps;
    const double along = static_cast<double>(state_.step - kWarmUpSteps) /
                         static_cast<double>(state_.planned - kWarmUpSteps);
    return peak * (1 + std::cos(std::numbers::pi * along)) / 2;
  }

  [[noreturn]] void Diverged(std::string_view how) const {
    throw Error(ErrorCode::kTrainingDiverged,
                std::format("training diverged at step {}: {}. The last good checkpoint stays. "
                            "Repeat the command with --resume --learning-rate {:.2g}, or lower.",
                            state_.step, how,
                            std::min(recipe_.learning_rate.value_or(course_.pace().rate) / 4,
                                     course_.pace().rate)));
  }

  [[nodiscard]] Rows Checked(std::span<const float> outputs) const {
    if (!AreFinite(outputs)) Diverged("the network's outputs are no longer numbers");
    Rows rows = ToRows(outputs, student_.network.output().back());
    if (state_.step > 0 && (rows.rowwise() - rows.row(0)).isZero(1e-6F))
      Diverged("the network gives the same for every face");
    return rows;
  }

  void Step(Feeder& feeder) {
    const Clock::time_point start = Clock::now();
    const Batch batch = feeder.Next();
    const auto teach = [&](std::span<const float> outputs) {
      Random random = RandomFor(job_.seed(), Purpose::kLesson, state_.step);
      return course_.Teach(batch, Checked(outputs), random);
    };
    const double loss = learner_.Step(batch.inputs, teach, state_.step, Rate());
    if (!(loss < kWildLoss)) Diverged(std::format("the loss is {:.3g}", loss));
    state_.loss_since_check += loss;
    state_.batch = batch.labels.size();
    state_.seconds_stepping += SecondsSince(start);
    if (++state_.step == kUntimedSteps) state_.seconds_untimed = state_.seconds_stepping;
  }

  void Check() {
    constexpr std::size_t kFacesAtOnce = 16;
    std::vector<float> values;
    const std::size_t chunk = kFacesAtOnce * exam_.inputs.size() / exam_.labels.size();
    for (const auto inputs : exam_.inputs | std::views::chunk(chunk))
      values.append_range(learner_.Run(inputs));
    const Rows outputs = Checked(values);
    Random random = RandomFor(job_.seed(), Purpose::kLesson);
    TrainingCheck check = {
        .step = state_.step,
        .validation_loss = learner_.Loss(values, course_.Teach(exam_, outputs, random)),
        .validation_error = course_.ErrorOn(exam_, outputs, student_)};
    if (!std::isfinite(check.validation_loss)) Diverged("the validation loss is not a number");
    if (!state_.checks.empty()) {
      check.training_loss = std::exchange(state_.loss_since_check, 0) /
                            static_cast<double>(check.step - state_.checks.back().step);
    }
    state_.checks.push_back(check);
    // The untrained start is no candidate: a run that only does harm is to show it.
    const auto badness = [](const TrainingCheck& one) {
      return std::tuple(one.step == 0, one.validation_error, one.validation_loss);
    };
    const double lowest = std::ranges::min(state_.checks, {}, badness).validation_error;
    if (badness(check) <= badness(state_.checks[state_.best]) ||
        check.validation_error < lowest + course_.pace().chance) {
      state_.best = state_.checks.size() - 1;
      for (auto [now, best] : std::views::zip(student_.Values(), best_))
        std::ranges::copy(now, best.begin());
    }
    Save();
    Tell(check);
  }

  Workshop::Values Everything() {
    Workshop::Values all = student_.Values();
    all.append_range(learner_.Moments());
    all.append_range(best_);
    return all;
  }

  void Save() {
    const Workshop::Values all = Everything();
    if (!std::ranges::all_of(all, AreFinite)) Diverged("the weights are no longer numbers");
    state_.seconds = Seconds();
    notes_["run"] = state_;
    workshop_.Save(notes_, all);
  }

  void Tell(const std::optional<TrainingCheck>& check) {
    TrainingProgress progress = {TrainingProgress::Stage::kTraining, state_.step, state_.planned};
    progress.check = check;
    if (state_.step > 0) {
      const double left = static_cast<double>(state_.planned - state_.step) * SecondsPerStep() *
                          (state_.step > kWarmUpSteps ? Seconds() / state_.seconds_stepping : 1);
      progress.seconds_left = std::max(0.0, std::min(left, SecondsAllowed()));
    }
    if (observer_(progress)) return;
    if (!check) Save();
    throw Error(ErrorCode::kInterrupted,
                std::format("stopped at step {} of {}. Repeat the command with --resume to go on, "
                            "or delete its checkpoint and faces with `likeness models remove {}`.",
                            state_.step, state_.planned, job_.options.name));
  }

  const Job& job_;
  const TrainingRecipe& recipe_;
  const Course& course_;
  Student& student_;
  Learner& learner_;
  const Workshop& workshop_;
  nlohmann::json notes_;
  const TrainingObserver& observer_;
  const Batch exam_;
  RunState state_;
  std::vector<std::vector<float>> best_;
  Clock::time_point start_ = Clock::now();
  double earlier_seconds_ = 0;
};

}  // namespace

TrainingSummary RunLoop(const Job& job, const Course& course, Student& student, Learner& learner,
                        const Workshop& workshop, const nlohmann::json& notes,
                        const TrainingObserver& observer) {
  return Loop(job, course, student, learner, workshop, notes, observer).Run();
}

}  // namespace likeness
