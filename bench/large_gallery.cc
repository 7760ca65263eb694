// The engine's side of bench/search.py. Embeddings come as raw floats, end to end.

#include <atomic>
#include <chrono>
#include <fstream>
#include <print>
#include <thread>

#include "engine/parts.h"
#include "tool.h"
#include "wire/results.h"

namespace likeness {
namespace {

double Seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

bool Read(std::istream& file, std::vector<float>& embedding) {
  return static_cast<bool>(
      file.read(reinterpret_cast<char*>(embedding.data()), std::ssize(embedding) * 4));
}

// Each is a person, named by their number. Their crops are a few bytes.
void Fill(Engine& engine, std::istream& file) {
  NewSample sample = {.source = "made up",
                      .embedding = std::vector<float>(engine.model().dimensions),
                      .crop = "none"};
  engine.parts().enroller.Transact([&](Store& store) {
    for (std::size_t number = store.People().size(); Read(file, sample.embedding); ++number)
      store.AddSample(store.AddPerson(std::to_string(number)), sample);
  });
}

std::vector<EmbeddedFace> ReadFaces(const Engine& engine, std::istream& file) {
  std::vector<EmbeddedFace> faces;
  for (std::vector<float> embedding(engine.model().dimensions); Read(file, embedding);)
    faces.push_back({.embedding = embedding, .digest = engine.model().digest});
  return faces;
}

void Search(const Engine& engine, std::istream& file) {
  engine.PrepareToIdentify();
  for (const EmbeddedFace& face : ReadFaces(engine, file)) {
    Identification result;
    const double seconds = Seconds([&] { result = engine.Identify(face); });
    Json object = ToJson(result);
    object.update({{"threshold", result.threshold.score},
                   {"lead", engine.parts().judge.rule().ClearLead()},
                   {"seconds", seconds}});
    std::println("{}", Dump(object));
  }
}

// Enrols and removes each, with all of an enrolment's checks, while another thread searches.
void Change(Engine& engine, std::istream& file) {
  const std::vector<EmbeddedFace> faces = ReadFaces(engine, file);
  Gallery gallery(engine.options().gallery);
  engine.PrepareToIdentify();
  const std::jthread searches([&](const std::stop_token& stop) {
    for (std::size_t i = 0; !stop.stop_requested(); ++i)
      std::ignore = engine.Identify(faces[i % faces.size()]);
  });
  for (const EmbeddedFace& face : faces) {
    const NewSample sample = {
        .source = "guest", .embedding = face.embedding, .crop = std::string(15'000, '.')};
    const auto guest = [](Store& store) { return Person{.id = store.AddPerson("guest")}; };
    const double add =
        Seconds([&] { engine.parts().enroller.Commit(guest, {{"guest", "guest", sample}}, true); });
    const bool named = engine.Identify(face).person.value_or(Person()).name == "guest";
    const double remove = Seconds([&] { gallery.Remove("guest"); });
    std::println("{}", Dump({{"add", add},
                             {"remove", remove},
                             {"right", named && !engine.Identify(face).person}}));
  }
}

void Run(const std::string& job, const char* gallery, std::ifstream file) {
  Engine engine({.gallery = gallery, .model = "standard", .threads = 1});
  if (job == "fill") Fill(engine, file);
  if (job == "search") Search(engine, file);
  if (job == "change") Change(engine, file);
}

}  // namespace
}  // namespace likeness

int main(int argc, char** argv) {
  return likeness::RunTool(
      argc, argv, "large_gallery fill|search|change GALLERY EMBEDDINGS", 3, [](auto words) {
        likeness::Run(words[0], words[1], std::ifstream(words[2], std::ios::binary));
      });
}
