// How fast a network learns with no data path: the same batch of random numbers at every step, and
// nothing mined. It prints one JSON object; bench/training.py runs it.

#include <chrono>
#include <iostream>
#include <span>

#include "models/pack.h"
#include "tool.h"
#include "train/architectures.h"
#include "train/learner.h"
#include "train/mining.h"

namespace likeness {
namespace {

// With the batch that `likeness train` gives that network.
double ImagesPerSecond(const std::string& name, std::size_t steps) {
  constexpr std::size_t kUntimedSteps = 4;
  Random random = RandomFor(1, Purpose::kBatch);
  Student student = {name == "koch" ? KochNetwork(random) : CompactNetwork(random)};
  if (name == "koch") student.head.assign(student.network.output().back() + 1, -4);
  if (name == "standard") {
    const std::string onnx = Pack::Open(ModelLibrary(), name).Read("embedder.onnx");
    student = {.network = Graph::FromOnnx(onnx).value_or(Graph({}, {})), .pretrained = true};
  }
  std::vector<std::int64_t> people(name == "compact" ? 72 : 32);
  for (std::int64_t i = 0; i < std::ssize(people); ++i) people[i] = i / 2;
  const Lesson lesson = name == "koch" ? Lesson(AllPairs(people)) : TripletLesson{{{0, 1, 2}}, 4};
  const std::int64_t side = student.network.input().at(2);
  std::vector<float> inputs(people.size() * 3 * side * side);
  for (float& value : inputs) value = static_cast<float>(Within(1, random));

  const std::unique_ptr<Learner> learner = Torch::Load().Teach(student, 0);
  std::chrono::steady_clock::time_point start;
  for (std::size_t step = 0; step < steps; ++step) {
    if (step == kUntimedSteps) start = std::chrono::steady_clock::now();
    learner->Step(
        inputs, [&](std::span<const float> /*outputs*/) { return Lesson(lesson); }, step, 1e-5);
  }
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  return static_cast<double>(people.size() * (steps - kUntimedSteps)) / time.count();
}

}  // namespace
}  // namespace likeness

int main(int argc, char** argv) {
  return likeness::RunTool(
      argc, argv, "bare_network compact|koch|standard STEPS", 2, [](auto words) {
        const double speed = likeness::ImagesPerSecond(words[0], std::stoul(words[1]));
        std::cout << R"({"images_per_second": )" << speed << "}\n";
      });
}
