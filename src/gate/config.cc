// Reads a gate's TOML file.

// A debug build would abort on some bad keys, which the parser goes on to report.
#define TOML_ASSERT(...) static_assert(true)
#include <toml++/toml.h>

#include <algorithm>
#include <format>

#include "core/files.h"
#include "core/pattern.h"
#include "database/database.h"
#include "likeness/gate.h"
#include "video/source.h"

namespace likeness {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void Refuse(const std::string& message) {
  throw Error(ErrorCode::kInvalidArgument, message);
}

// As it would be written on the command line.
std::string ToText(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* flag = value.as_boolean()) return flag->get() ? "on" : "off";
  if (value.is_number()) return std::format("{}", value.value_or(0.0));
  const toml::array* list = value.as_array();
  if (list == nullptr || !std::ranges::all_of(*list, &toml::node::is_number)) {
    Refuse("the value must be text, a number, true, false or a list of numbers.");
  }
  std::string text;
  for (const toml::node& item : *list) text += (text.empty() ? "" : ",") + ToText(item);
  return text;
}

void Set(DoorSettings& door, const std::string& name, const std::string& text) {
  const auto setting = std::ranges::find(AllDoorSettings(), name, &DoorSetting::name);
  if (setting == AllDoorSettings().end()) {
    Refuse("there is no such setting here. `likeness gate --help` lists them.");
  }
  setting->parse(door, text);
}

template <class Value>
Value Exactly(const toml::node& value, const char* kind) {
  if (const std::optional<Value> exact = value.value<Value>()) return *exact;
  Refuse(std::format("the value must be {}.", kind));
}

class ConfigFile {
 public:
  explicit ConfigFile(const fs::path& file) : file_(file) {
    try {
      root_ = toml::parse(ReadText(file));
    } catch (const toml::parse_error& failure) {
      // The parser's own words may quote a password.
      Refuse(std::format(
          "'{}' is not TOML at line {}, column {}. Put text in quotes, and give each setting once.",
          file.string(), failure.source().begin.line, failure.source().begin.column));
    }
  }

  // Settings above the first [[doors]] hold for each of them.
  [[nodiscard]] GateConfig Read(DoorSettings common) const {
    GateConfig config;
    const toml::array* doors = root_["doors"].as_array();
    if (doors != nullptr && !doors->is_array_of_tables()) doors = nullptr;
    if (doors != nullptr && doors->size() > 1) common.badges = BadgeInput::kNone;
    ForEach(root_, [&](const std::string& name, const toml::node& value) {
      if (&value != doors && !SetEngine(config.engine, name, value)) SetDoor(common, name, value);
    });
    if (doors == nullptr) return {config.engine, {common}};
    for (const toml::node& table : *doors) {
      DoorSettings& door = config.doors.emplace_back(common);
      ForEach(*table.as_table(), [&](const std::string& name, const toml::node& value) {
        SetDoor(door, name, value);
      });
    }
    return config;
  }

 private:
  void ForEach(const toml::table& table, const auto& visit) const {
    for (const auto& [key, value] : table) {
      std::string name(key.str());
      std::ranges::replace(name, '_', '-');
      try {
        visit(name, value);
      } catch (const Error& error) {
        Refuse(std::format("'{}', line {}, {}: {}", file_.string(), key.source().begin.line,
                           key.str(), error.what()));
      }
    }
  }

  // A path in the file starts from the file's folder.
  [[nodiscard]] fs::path Path(const toml::node& value) const {
    const auto path = Exactly<std::string>(value, "a path in quotes");
    return path.empty() ? fs::path() : file_.parent_path() / path;
  }

  bool SetEngine(EngineOptions& engine, const std::string& name, const toml::node& value) const {
    if (name == "gallery") {
      const std::string text = ToText(value);
      engine.gallery = IsPostgres(text) ? fs::path(text) : Path(value);
    } else if (name == "key-file") {
      engine.key.file = Path(value);
    } else if (name == "offline-minutes") {
      engine.offline_minutes = Exactly<double>(value, "a number");
    } else if (name == "models") {
      engine.models_folder = Path(value);
    } else if (name == "model") {
      engine.model = Exactly<std::string>(value, "a name in quotes");
    } else if (name == "threads") {
      engine.threads = Exactly<int>(value, "a whole number");
    } else if (name == "false-accept-rate") {
      engine.false_accept_rate = Exactly<double>(value, "a number");
    } else {
      return false;
    }
    return true;
  }

  void SetDoor(DoorSettings& door, const std::string& name, const toml::node& value) const {
    const std::string text = ToText(value);
    const bool is_path =
        name == "annotate" || name == "mqtt-ca" || (name == "camera" && !IsLive(text));
    Set(door, name, is_path ? Path(value).string() : text);
  }

  fs::path file_;
  toml::table root_;
};

}  // namespace

GateConfig ReadGateConfig(const fs::path& file,
                          const std::map<std::string, std::string>& overrides) {
  const DoorSettings defaults = {.badges = BadgeInput::kStdin};
  GateConfig config = file.empty() ? GateConfig{{}, {defaults}} : ConfigFile(file).Read(defaults);
  constexpr double kOfflineMinutes = 5;
  config.engine.offline_minutes = config.engine.offline_minutes.value_or(kOfflineMinutes);
  for (const auto& [name, text] : overrides) {
    try {
      for (DoorSettings& door : config.doors) Set(door, name, text);
    } catch (const Error& error) {
      Refuse(std::format("--{}: {}", name, WithoutPasswords(error.what())));
    }
  }
  return config;
}

}  // namespace likeness
