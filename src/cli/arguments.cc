// The whole command line, and its help.

#include "cli/arguments.h"

#include <CLI/CLI.hpp>
#include <glib.h>

#include <format>
#include <functional>
#include <iostream>
#include <sstream>

#include "cli/commands.h"
#include "cli/outline.h"
#include "core/files.h"
#include "core/pattern.h"
#include "likeness/gate.h"

namespace likeness::cli {
namespace {

constexpr const char* kOverview = R"(Examples:
  likeness verify passport.jpg selfie.jpg
  likeness enroll "Ada Lovelace" ada.jpg
  likeness identify door.jpg
  likeness gate --camera 0 --on-grant ./open-door
  likeness serve

Options go after the command. `likeness COMMAND --help` lists them, with examples.
Exit status: 0 done or matched, 1 `verify` did not match, 2 an error.)";

// No option takes a passphrase, since others can read a command line. A pipe can be read only once.
void ReadSecret(const char* variable, GalleryKey& key) {
  if (const char* passphrase = g_getenv(variable)) key.passphrase = passphrase;
  if (std::filesystem::is_fifo(key.file)) {
    key = {.passphrase = ReadFile(key.file, ErrorCode::kGalleryLocked)};
    if (key.empty())
      throw Error(ErrorCode::kGalleryLocked, "the key's pipe was empty. Check what feeds it.");
  }
}

CommandOutline Outline(const CLI::App& app, const std::string& path = "likeness") {
  CommandOutline outline = {app.get_name(), path, app.get_description(), app.get_footer()};
  for (const CLI::Option* option : app.get_options()) {
    const bool positional = option->get_lnames().empty();
    outline.options.push_back(
        {.name = positional ? option->get_name(true) : "--" + option->get_lnames().front(),
         .value = positional || option->get_expected_max() == 0 ? "" : option->get_type_name(),
         .help = option->get_description(),
         .variable = option->get_envname(),
         .common = option->get_group() == "COMMON" || option == app.get_help_ptr()});
  }
  for (const CLI::App* child : app.get_subcommands({}))
    outline.commands.push_back(Outline(*child, path + ' ' + child->get_name()));
  return outline;
}

Command Printing(std::string text) {
  return [text = std::move(text)](const Arguments&, Console&) {
    return (std::cout << text).flush() ? kDone : kFailed;
  };
}

class CommandLine {
 public:
  explicit CommandLine(Arguments& arguments) : arguments_(arguments) {
    app_.set_version_flag("--version", "likeness " LIKENESS_VERSION);
    app_.get_formatter()->enable_footer_formatting(false);
    app_.require_subcommand(0, 1);
    AddDecisions();
    AddBatches();
    AddGate();
    AddServer();
    AddPeople();
    AddModels();
    AddEvaluate();
    AddCalibration();
    AddGallery();
    AddTraining();
    AddAid();
    app_.footer(kOverview);
  }

  Command Parse(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      app_.exit(request);
      return [](const Arguments&, Console&) { return kDone; };
    } catch (const std::exception& failure) {
      // An error may come before --json is read.
      arguments_.json = std::ranges::contains(std::span(argv, argc), std::string_view("--json"));
      const std::string cause = WithoutPasswords(failure.what());
      throw Error(
          ErrorCode::kInvalidArgument,
          std::format("{}{} Run `{} --help`.", cause, cause.ends_with('.') ? "" : ".", Path()));
    }
    if (!format_.empty()) arguments_.json = format_ == "json";
    ReadSecret("LIKENESS_PASSPHRASE", arguments_.engine.key);
    ReadSecret("LIKENESS_NEW_PASSPHRASE", arguments_.new_key);
    if (chosen_) return chosen_;
    std::cerr << app_.help();
    return [](const Arguments&, Console&) { return kFailed; };
  }

 private:
  [[nodiscard]] std::string Path() const {
    std::string path = "likeness";
    for (const CLI::App* app = &app_; !app->get_subcommands().empty();) {
      app = app->get_subcommands().front();
      path += " " + app->get_name();
    }
    return path;
  }

  CLI::App* Add(CLI::App& parent, const char* name, const char* summary, const Command& command,
                const char* examples) {
    CLI::App* app = parent.add_subcommand(name, summary);
    app->footer(std::string("Examples:\n") + examples);
    app->callback([this, command] { chosen_ = command; });

    const auto shared = [&](const char* flag, auto& value, const char* variable, const char* type,
                            const char* help) {
      app->add_option(flag, value, help)->envname(variable)->type_name(type)->group("COMMON");
    };
    EngineOptions& engine = arguments_.engine;
    shared("--gallery", engine.gallery, "LIKENESS_GALLERY", "FILE",
           "The enrolled people: a file or a postgresql:// address; by default likeness/gallery.db "
           "in the XDG data folder");
    shared("--key-file", engine.key.file, "LIKENESS_KEY_FILE", "FILE",
           "Opens an encrypted gallery, as does LIKENESS_PASSPHRASE");
    shared("--model", engine.model, "LIKENESS_MODEL", "PACK",
           "By default the gallery's own; else standard; else dlib");
    shared("--threads", engine.threads, "LIKENESS_THREADS", "N", "By default one a core");
    shared("--false-accept-rate", engine.false_accept_rate, "LIKENESS_FALSE_ACCEPT_RATE", "RATE",
           "How often a stranger may pass, such as 0.0001; by default the pack's rate");
    app->add_flag("--json", arguments_.json, "Print one JSON object a line")
        ->envname("LIKENESS_JSON")
        ->group("COMMON");
    return app;
  }

  void AddFaceChoice(CLI::App* app) {
    app->add_option("--face", arguments_.faces,
                    "Which face to take, numbered as by `likeness detect`. For several photos with "
                    "several faces give a number for each, as in 2,1; 0 is the main face")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("N");
  }

  void AddDecisions() {
    CLI::App* verify = Add(app_, "verify", "Tell whether two photos show one person", RunVerify,
                           "  likeness verify passport.jpg selfie.jpg\n"
                           "  likeness verify --person \"Ada Lovelace\" door.jpg\n"
                           "  likeness verify a.jpg group.jpg --face 2 --false-accept-rate 1e-5\n"
                           "  likeness verify a.jpg b.jpg --metric euclidean_l2 --threshold 1.1");
    verify
        ->add_option("photos", arguments_.photos, "Two photos; or with --person a photo or a video")
        ->required();
    verify->add_option("--person", arguments_.person, "The enrolled person that the photo claims")
        ->type_name("NAME");
    AddFaceChoice(verify);
    verify->add_flag("--liveness", arguments_.liveness,
                     "Refuse the last photo if it shows a print or a screen");
    const auto [metric, threshold] = AddExperiment(
        verify, "Decide by this, with no promised error rate; a distance matches at or under it");
    metric->needs(threshold);

    CLI::App* enroll = Add(app_, "enroll", "Add a person, or more photos of one", RunEnroll,
                           "  likeness enroll \"Ada Lovelace\" ada.jpg\n"
                           "  likeness enroll --from staff/     (run it again to resume)\n"
                           "  likeness enroll --csv staff.csv --sync --dry-run\n"
                           "  likeness enroll \"Ada Lovelace\" --camera 0");
    CLI::Option* name = enroll->add_option("name", arguments_.name, "The person's name or id");
    CLI::Option* photos = enroll->add_option("photos", arguments_.photos,
                                             "Photos or folders; all are taken, or none");
    AddFaceChoice(enroll);
    enroll->add_option("--from", arguments_.from, "Everyone in DIR/Name/*.jpg and DIR/Name.jpg")
        ->type_name("DIR")
        ->excludes(name, "--face");
    enroll
        ->add_option("--camera", arguments_.camera,
                     "Take the photo from a camera or video, as for `gate`")
        ->type_name("SOURCE")
        ->needs(name)
        ->excludes(photos, "--face");
    CLI::Option* list = enroll
                            ->add_option("--csv", arguments_.staff_list,
                                         "A staff list with the columns id, name, badge and photo")
                            ->type_name("FILE")
                            ->excludes(name, "--face", "--from");
    enroll->add_flag("--dry-run", arguments_.staff.dry_run, "Show what the list would change")
        ->needs(list);
    enroll->add_flag("--sync", arguments_.staff.sync, "Suspend staff who are no longer in the list")
        ->needs(list);
    enroll
        ->add_option("--max-suspended", arguments_.staff.most_suspended,
                     "Refuse a list that suspends more; by default half the staff, or 10")
        ->type_name("N")
        ->needs("--sync");
    enroll->add_flag("--force", arguments_.force,
                     "Take a photo that is poor, unlike the person, or like someone else (twins)");
  }

  void AddBatches() {
    CLI::App* identify = Add(app_, "identify", "Name each face, or call it unknown", RunIdentify,
                             "  likeness identify door.jpg\n  likeness identify photos/ --annotate "
                             "marked/ --json\n  likeness identify lobby.mp4 --liveness");
    identify->add_flag("--liveness", arguments_.liveness, "Give no name to a print or a screen");
    identify
        ->add_option("--neighbours", arguments_.engine.neighbours,
                     "Let the so many nearest samples that pass vote; 1 by default")
        ->type_name("K");
    identify
        ->add_option("--known", arguments_.known,
                     "Search among DIR/Name.jpg and DIR/Name/*.jpg, with no gallery")
        ->type_name("DIR");
    AddText(identify, "--format", "WORD", "csv prints path,name lines, as face_recognition does",
            [this](const std::string& text) {
              arguments_.csv = text == "csv";
              format_ = text;
            })
        ->check(CLI::IsMember({"text", "json", "csv"}));
    identify->add_option("--annotate", arguments_.output_folder, "Save copies with boxes and names")
        ->type_name("DIR");
    for (CLI::App* app : {identify,
                          Add(app_, "detect", "Find and number the faces", RunDetect,
                              "  likeness detect group.jpg"),
                          Add(app_, "embed", "Print each face's embedding", RunEmbed,
                              "  likeness embed photos/ --main-face --json > embeddings.jsonl")}) {
      app->add_option("photos", arguments_.photos,
                      app == identify ? "Photos, folders or videos" : "Photos or folders")
          ->required();
      app->add_flag("--main-face", arguments_.main_face,
                    "Only the face that leads in size and nearness to the centre; faster");
    }
  }

  // An option whose text goes to `take`.
  static CLI::Option* AddText(CLI::App* app, const std::string& flag, const char* type,
                              const char* help,
                              const std::function<void(const std::string&)>& take) {
    return app->add_option_function<std::string>(flag, take, help)->type_name(type);
  }

  void AddDoorSettings(CLI::App* app) {
    app->add_option("--config", arguments_.config,
                    "A TOML file that holds any of these settings, for one door or several")
        ->type_name("FILE");
    app->add_option("--offline-minutes", arguments_.engine.offline_minutes,
                    "How long doors keep deciding while PostgreSQL is away; 5 by default")
        ->envname("LIKENESS_OFFLINE_MINUTES")
        ->type_name("N");
    for (const DoorSetting& setting : AllDoorSettings()) {
      AddText(app, std::string("--") + setting.name, setting.value, setting.help,
              [this, &setting](const std::string& text) {
                arguments_.door_settings[setting.name] = text;
              });
    }
    app->get_option("--camera")->envname("LIKENESS_CAMERA");
    app->get_option("--webhook-secret")->envname("LIKENESS_WEBHOOK_SECRET");
    app->get_option("--mqtt")->envname("LIKENESS_MQTT");
  }

  void AddGate() {
    CLI::App* gate = Add(app_, "gate", "Watch a door, and open it for the right people", RunGate,
                         "  likeness gate --camera 0 --on-grant ./open-door\n"
                         "  likeness gate --camera clip.mp4 --annotate seen.mp4\n"
                         "  likeness gate --config gate.toml --test-output\n\n"
                         "LIKENESS_CAMERA, LIKENESS_WEBHOOK_SECRET and LIKENESS_MQTT keep "
                         "passwords off the command line.\n"
                         "An emergency exit must never depend on Likeness.");
    AddDoorSettings(gate);
    gate->add_flag("--test-output", arguments_.test_output,
                   "Send each output a test, which opens the door, and end");

    CLI::App* events = Add(app_, "events", "Show the gates' decisions", RunEvents,
                           "  likeness events --person Ada --since 7d\n"
                           "  likeness events --decision denied --csv > refusals.csv");
    EventFilter& filter = arguments_.filter;
    events->add_option("--person", filter.person, "Those that name them, or may have been them")
        ->type_name("NAME");
    events->add_option("--door", filter.door)->type_name("NAME");
    AddText(events, "--decision", "WORD", "", [&](const std::string& text) {
      filter.granted = text == "granted";
    })->check(CLI::IsMember({"granted", "denied"}));
    AddText(events, "--reason", "WORD",
            "match, unknown, ambiguous, spoof, poor_image, not_allowed or manual",
            [&](const std::string& text) { filter.reason = ParseReason(text); });
    events
        ->add_option("--since", filter.since,
                     "2030-01-31, 2030-01-31T08:15 (local), or an age: 7d, 12h, 30m")
        ->type_name("TIME");
    events->add_option("--until", filter.until, "Likewise, and inclusive")->type_name("TIME");
    events->add_option("--limit", filter.limit, "Only the newest")->type_name("N");
    events->add_flag("--csv", arguments_.csv, "Print CSV that is safe to open in a spreadsheet");
    events
        ->add_option("--crops", arguments_.output_folder,
                     "Save the faces of a gate with --keep-faces on")
        ->type_name("DIR");

    Add(app_, "audit", "Show who changed the gallery", RunAudit, "  likeness audit --limit 20")
        ->add_option("--limit", filter.limit, "Only the newest")
        ->type_name("N");
  }

  void AddServer() {
    CLI::App* serve = Add(
        app_, "serve", "Run the web page, the HTTP API and any doors", RunServe,
        "  likeness serve\n"
        "  likeness serve --config gate.toml --host 0.0.0.0 --tls-cert cert.pem --tls-key key.pem\n"
        "  likeness serve --compreface\n\n"
        "The first start prints a sign-in link. A door with no --camera takes a browser's.");
    ServerOptions& server = arguments_.server;
    const auto option = [&](const char* flag, auto& value, const char* type, const char* help) {
      return serve->add_option(flag, value, help)->type_name(type);
    };
    option("--host", server.host, "ADDRESS",
           "Where to listen; by default 127.0.0.1, this machine alone");
    option("--port", server.port, "N", "By default 8000; 0 for any that is free");
    option("--tls-cert", server.tls_cert, "FILE",
           "Serve HTTPS, with this PEM certificate and its chain");
    option("--tls-key", server.tls_key, "FILE", "The certificate's private key");
    option("--allow-origin", server.allowed_origins, "URL",
           "A website that may call from a browser, or a proxy's address; give it once for each")
        ->delimiter(',');
    serve->add_flag("--compreface", server.compreface,
                    "Also answer CompreFace's API, under /api/v1");
    option("--queue", server.queue, "N", "Requests of one kind that may wait; by default 128");
    option("--max-upload", server.max_upload_mb, "MB", "Of one request; by default 32");
    option("--max-megapixels", server.max_megapixels, "N", "Of one photo; by default 64");
    serve->add_flag("--routes", arguments_.routes,
                    "List the routes and the keys that they need, and end");
    AddDoorSettings(serve);

    CLI::App& keys = *app_.add_subcommand("keys", "Make, list or revoke the server's keys");
    keys.require_subcommand(1);
    keys.footer("Examples:\n  likeness keys add reception --role admin");
    CLI::App* add =
        Add(keys, "add", "Make a key, and print it this once", RunKeysAdd,
            "  likeness keys add reception --role admin\n  likeness keys add tablet --door lobby");
    Key& key = arguments_.key;
    AddText(add, "--role", "ROLE", "recognise (the default) or admin",
            [&key](const std::string& text) { key.role = ParseRole(text); });
    add->add_option("--door", key.door, "Its frames and badges can open this door")
        ->type_name("NAME");
    Add(keys, "list", "List the keys", RunKeysList, "  likeness keys list");
    CLI::App* revoke =
        Add(keys, "revoke", "End a key at once", RunKeysRevoke, "  likeness keys revoke tablet");
    for (CLI::App* app : {add, revoke})
      app->add_option("name", key.name, "Who or what holds it")->required();
  }

  void AddAccess(CLI::App* app) {
    AccessChange& access = arguments_.access;
    // An empty value, as from a variable that is unset, must not lift a limit.
    const auto unless = [](const std::string& text, const char* nothing) {
      if (text.empty())
        throw CLI::ValidationError(
            std::format("a value is empty; to clear one, give `{}`", nothing));
      return text == nothing ? "" : text;
    };
    AddText(app, "--badge", "NUMBER", "As the reader types it, or none",
            [&, unless](const std::string& text) { access.badge = unless(text, "none"); });
    AddText(app, "--valid-until", "DAY", "The last day, as 2030-01-31, or none",
            [&, unless](const std::string& text) { access.valid_until = unless(text, "none"); });
    AddText(app, "--doors", "A,B", "The doors that they may use, or all",
            [&, unless](const std::string& text) {
              std::istringstream doors(unless(text, "all"));
              std::vector<std::string>& names = access.doors.emplace();
              for (std::string door; std::getline(doors, door, ',');) names.push_back(door);
            });
    AddText(app, "--mode", "MODE",
            "face (as each door asks), badge+face (for twins) or badge (with no face)",
            [&](const std::string& text) { access.mode = ParseMode(text); });
  }

  CLI::Option* AddOutput(CLI::App* app, const char* help) {
    app->add_flag("--replace", arguments_.replace, "Write over a file that exists");
    return app->add_option("file", arguments_.file, help);
  }

  void AddPeople() {
    CLI::App& people = *app_.add_subcommand("people", "List, show, change or remove people");
    people.require_subcommand(1);
    people.footer("Examples:\n  likeness people list\n  likeness people remove Ada");
    Add(people, "list", "List everyone", RunPeopleList, "  likeness people list --json");
    CLI::App* show = Add(people, "show", "Show one person's samples", RunPeopleShow,
                         "  likeness people show Ada --crops ada/");
    show->add_option("--crops", arguments_.output_folder, "Save the stored face crops")
        ->type_name("DIR");
    CLI::App* add = Add(people, "add", "Add a person who enters by badge, with no photo",
                        RunPeopleAdd, "  likeness people add \"Grace Hopper\" --badge 1042");
    add->add_option("name", arguments_.name, "The person's name")->required();
    AddAccess(add);
    CLI::App* set =
        Add(people, "set", "Change where, when and how a person may enter", RunPeopleSet,
            "  likeness people set Ada --suspend\n"
            "  likeness people set Ada --badge 1815 --mode badge+face --doors lobby,lab");
    AddAccess(set);
    set->add_flag_callback(
        "--suspend", [this] { arguments_.access.suspended = true; }, "Refuse them at every door");
    set->add_flag_callback(
           "--resume", [this] { arguments_.access.suspended = false; }, "End a suspension")
        ->excludes("--suspend");
    CLI::App* rename = Add(people, "rename", "Change a name; the id stays", RunPeopleRename,
                           "  likeness people rename Ada \"Ada Lovelace\"");
    CLI::App* remove = Add(people, "remove", "Erase a person from the gallery", RunPeopleRemove,
                           "  likeness people remove Ada");
    remove->add_flag("--yes,-y", arguments_.yes, "Do not ask at a terminal");
    CLI::App* own = Add(people, "export", "Give all that is held on a person", RunExport,
                        "  likeness people export Ada ada.jsonl");
    for (CLI::App* app : {show, set, rename, remove}) {
      app->add_option("name", arguments_.name, "The person's name or id")->required();
    }
    AddText(own, "name", "TEXT", "The person's name or id", [this](const std::string& text) {
      arguments_.person = text;
    })->required();
    AddOutput(own, "By default stdout");
    rename->add_option("new-name", arguments_.new_name)->required();
  }

  void AddModels() {
    CLI::App& models = *app_.add_subcommand("models", "List, get, add or remove model packs");
    models.require_subcommand(1);
    models.footer(
        "Examples:\n  likeness models get standard\n\n"
        "LIKENESS_MODELS names the packs' folder; by default likeness/models in the XDG data "
        "folder.");
    Add(models, "list", "List the packs and their licences", RunModelsList,
        "  likeness models list");
    CLI::App* get = Add(models, "get", "Download and install a published pack", RunModelsGet,
                        "  likeness models get standard\n"
                        "  likeness models get standard --from downloads/");
    CLI::App* add =
        Add(models, "add", "Make a pack of your own 112 x 112 ONNX embedder", RunModelsAdd,
            "  likeness models add arcface arcface.onnx --mean 127.5 --std 127.5\n"
            "  likeness models add mobile MobileFaceNet.onnx --scale 255 \\\n"
            "      --mean 0.485,0.456,0.406 --std 0.229,0.224,0.225\n\n"
            "The model is given (pixel / scale - mean) / std, for pixels of 0 to 255.");
    CLI::App* remove = Add(models, "remove", "Delete an installed pack", RunModelsRemove,
                           "  likeness models remove arcface");
    for (CLI::App* app : {get, add, remove}) {
      app->add_option("name", arguments_.name, "The pack's name")->required();
    }
    get->add_option("--from", arguments_.from, "A folder or mirror that has the published files")
        ->type_name("DIR|URL");
    add->add_option("file", arguments_.onnx, "The ONNX file")->required();
    for (CLI::Option* option :
         {add->add_option("--mean", arguments_.mean, "One value, or one for each channel"),
          add->add_option("--std", arguments_.deviation, "One value, or one for each channel")}) {
      option->required()->delimiter(',')->allow_extra_args(false);
    }
    add->add_option("--scale", arguments_.scale, "255 for a model that takes pixels of 0 to 1")
        ->capture_default_str();
    add->add_option("--channels", arguments_.channels, "The order that the model takes")
        ->transform(CLI::IsMember({"rgb", "bgr"}, CLI::ignore_case))
        ->capture_default_str();
  }

  // Returns --metric and --threshold.
  std::pair<CLI::Option*, CLI::Option*> AddExperiment(CLI::App* app, const char* threshold_help) {
    return {
        AddText(app, "--metric", "NAME",
                "For experiments: cosine, euclidean or manhattan; with _l2, as in euclidean_l2, "
                "on embeddings of unit length",
                [this](const std::string& text) { arguments_.metric = ParseMetric(text); }),
        app->add_option("--threshold", arguments_.threshold, threshold_help)->type_name("VALUE")};
  }

  void AddEvaluate() {
    CLI::App* evaluate =
        Add(app_, "evaluate", "Measure error rates on labelled photos", RunEvaluate,
            "  likeness evaluate staff/ --report report.html\n"
            "  likeness evaluate --pairs lfw/pairs.txt --images lfw/images\n"
            "  likeness evaluate --pairs pairs.csv --metric euclidean --threshold 0.6\n"
            "  likeness evaluate --embeddings faces.npy --labels names.txt\n"
            "  likeness evaluate --liveness frames/");
    std::string& source = arguments_.source;
    CLI::Option* any = evaluate->add_option(
        "source", source,
        "A folder of Name/*.jpg, a CSV of photo,person, or either of the next two");
    CLI::Option* pairs = evaluate->add_option("--pairs", source,
                                              "A CSV of a,b,same, or a list like LFW's pairs.txt");
    CLI::Option* ready =
        evaluate->add_option("--embeddings", source, "A CSV of person,v1,v2,... or a .npy file");
    pairs->type_name("FILE")->excludes(any);
    ready->type_name("FILE")->excludes(any, pairs);
    DatasetOptions& dataset = arguments_.dataset;
    evaluate
        ->add_option("--images", dataset.images, "Where a list's photos are; by default beside it")
        ->type_name("DIR");
    evaluate->add_option("--labels", dataset.labels, "Whose each row of a .npy file is")
        ->type_name("FILE");
    evaluate->add_option("--groups", dataset.groups, "A CSV of person,group, for rates by group")
        ->type_name("FILE");
    evaluate
        ->add_option("--samples", arguments_.samples,
                     "Photos of each person that searches enrol; 1 by default")
        ->type_name("N")
        ->check(CLI::Range(1, 1000).description(""));
    AddExperiment(evaluate, "A raw threshold to judge as well");
    evaluate
        ->add_option("--report", arguments_.report,
                     "Write a page with charts and the worst mistakes")
        ->type_name("FILE.html");
    evaluate->add_flag("--no-cache", arguments_.no_cache, "Neither read nor keep embeddings");
    evaluate
        ->add_option("--liveness", arguments_.from,
                     "Measure liveness on the photos in live/ and attack/")
        ->type_name("DIR")
        ->excludes(any, pairs, ready, "--report", "--metric", "--threshold", "--groups");

    CLI::App& cache = *app_.add_subcommand("cache", "Clear the embeddings that `evaluate` keeps");
    cache.require_subcommand(1);
    cache.footer("Examples:\n  likeness cache clear");
    Add(cache, "clear", "Delete them all", RunCacheClear, "  likeness cache clear");
  }

  void AddCalibration() {
    CLI::App* calibrate =
        Add(app_, "calibrate", "Fit the thresholds to your site's photos", RunCalibrate,
            "  likeness calibrate site/ --dry-run\n"
            "  likeness calibrate site/                    (stored with the gallery)\n"
            "  likeness calibrate site/ --model arcface    (stored with a pack from `models add`)");
    CLI::Option* folder =
        calibrate->add_option("folder", arguments_.source,
                              "As Name/*.jpg or Name.jpg: 5 people or more, and for a pack 30");
    calibrate->add_flag("--dry-run", arguments_.dry_run,
                        "Show before and after, and store nothing");
    calibrate
        ->add_flag("--reset", arguments_.reset, "Return the gallery to its pack's own thresholds")
        ->excludes(folder, "--dry-run");
  }

  void AddGallery() {
    CLI::App& gallery =
        *app_.add_subcommand("gallery", "Check, back up, move or encrypt the gallery");
    gallery.require_subcommand(1);
    gallery.footer("Examples:\n  likeness gallery check\n  likeness gallery backup monday.db");
    Add(gallery, "check", "List look-alikes and bad samples, and explain today's threshold",
        RunGalleryCheck, "  likeness gallery check");
    AddOutput(Add(gallery, "backup", "Copy it to one file, even while it is in use",
                  RunGalleryBackup, "  likeness gallery backup nightly.db --replace"),
              "Encrypted if the gallery is")
        ->required();
    CLI::App* restore = Add(gallery, "restore", "Put a backup in its place", RunGalleryRestore,
                            "  likeness gallery restore nightly.db --replace");
    restore->add_option("file", arguments_.file, "From `gallery backup`")->required();
    restore->add_flag("--replace", arguments_.replace, "Even if the gallery has people or events");
    AddOutput(Add(gallery, "export", "Write it as JSON Lines, unencrypted", RunExport,
                  "  likeness gallery export all.jsonl"),
              "By default stdout");
    CLI::App* imports =
        Add(gallery, "import", "Add an export, or face_recognition's encodings", RunGalleryImport,
            "  likeness gallery import all.jsonl --gallery postgresql://db.example/doors\n"
            "  likeness gallery import encodings.npy --labels names.txt");
    imports
        ->add_option("file", arguments_.file,
                     "From `gallery export`, or - for stdin; or encodings as .npy or .csv")
        ->required();
    imports->add_option("--labels", arguments_.dataset.labels, "Whose each row of a .npy file is")
        ->type_name("FILE");
    imports->add_flag("--force", arguments_.force,
                      "Take encodings that are unlike their person, or like someone else");
    Add(gallery, "reembed", "Move everyone to the pack of --model, from their crops",
        RunGalleryReembed,
        "  likeness gallery reembed --model standard     (run it again to resume)")
        ->add_flag("--drop-unusable", arguments_.drop_unusable,
                   "Erase the photos that cannot be moved");
    Add(gallery, "encrypt", "Encrypt it, or change its key", RunGalleryEncrypt,
        "  likeness gallery encrypt --key-file gallery.key     (makes the file)\n"
        "  likeness gallery encrypt --key-file gallery.key --new-key-file next.key\n\n"
        "LIKENESS_PASSPHRASE and LIKENESS_NEW_PASSPHRASE stand in for the files.")
        ->add_option("--new-key-file", arguments_.new_key.file,
                     "The key to change to; made if it is not there")
        ->type_name("FILE");
    Add(gallery, "new-key", "Print a line for a key file", RunGalleryNewKey,
        "  likeness gallery new-key >> gallery.key");
    Add(gallery, "set", "Change what it keeps", RunGallerySet, "  likeness gallery set --crops off")
        ->add_option("--crops", arguments_.keep_crops,
                     "Off erases the face crops, and with them the way to another pack")
        ->required()
        ->type_name("on|off");
  }

  // An option that takes one of a few words.
  template <class Enum>
  static void AddChoice(CLI::App* app, const char* flag, std::optional<Enum>& value,
                        const std::map<std::string, Enum>& words, const char* help) {
    AddText(app, flag, "WORD", help, [&value, words](const std::string& text) {
      value = words.at(text);
    })->check(CLI::IsMember(words));
  }

  CLI::App* AddMethod(CLI::App& train, const char* name, TrainingMethod method, const char* summary,
                      const char* from, const char* examples) {
    using enum TrainingMethod;
    CLI::App* app = Add(train, name, summary, std::bind_front(RunTrain, method), examples);
    TrainingRecipe& recipe = arguments_.recipe;
    const auto option = [&](const char* flag, auto& value, const char* type, const char* help) {
      return app->add_option(flag, value, help)->type_name(type);
    };
    CLI::Option* source = option("source", arguments_.source, "DIR",
                                 "As Name/*.jpg, or a CSV of photo,person: 10 people or more")
                              ->required();
    option("--name", arguments_.name, "PACK", "Of the new pack")->required();
    option("--from", recipe.from, "PACK", from);
    option("--minutes", recipe.minutes, "N", "The most time for training itself");
    option("--seed", recipe.seed, "N", "1 by default");
    option("--report", arguments_.report, "FILE.html", "A copy of the page about the run");
    if (method == kLiveness) {
      source->description("Holds live/ and attack/, with 4 people or more in each");
    } else {
      option("--images", arguments_.dataset.images, "DIR",
             "Where a list's photos are; by default beside it");
    }
    if (method == kMetric) {
      source->description("As Name/*.jpg, a list of photos or of pairs, or features (.npy or CSV)");
      return app;
    }
    option("--steps", recipe.steps, "N", "By default as many as suit the photos and the time");
    option("--learning-rate", recipe.learning_rate, "RATE", "At its peak");
    option("--patience", recipe.patience, "N",
           "Stop after so many checks with no gain; 8 by default");
    app->add_flag_callback(
        "--no-augment", [&recipe] { recipe.augment = false; }, "Train on the faces as they are");
    app->add_flag("--resume", arguments_.resume, "Go on from the checkpoint of this name");
    if (method == kLiveness) return app;
    option("--people", recipe.people, "P", "In each batch");
    option("--photos", recipe.photos, "K", "Of each person in a batch");
    return app;
  }

  void AddMetric(CLI::App& train) {
    CLI::App* app =
        AddMethod(train, "metric", TrainingMethod::kMetric,
                  "A metric on descriptors or embeddings, with no network",
                  "Learn on this pack's embeddings; ready features must have come from it",
                  "  likeness train metric people/ --name classic\n"
                  "  likeness train metric people/ --name plain --descriptors hsv --learner itml\n"
                  "  likeness train metric pairs.txt --images lfw/ --name tuned --from dlib\n"
                  "  likeness train metric faces.npy --labels names.txt --name mine");
    MetricRecipe& recipe = arguments_.metric_recipe;
    AddText(app, "--learner", "NAME", "sub-sml (the default), itml, kissme, cosine or euclidean",
            [&recipe](const std::string& text) { recipe.learner = ParseLearner(text); });
    app->add_option("--descriptors", recipe.descriptors,
                    "Of hsv, lbp, tplbp, sift and gabor, each also as in sqrt-lbp; by default the "
                    "roots of all but tplbp")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("A,B")
        ->excludes("--from");
    app->add_option("--dimensions", recipe.dimensions, "Of each one's PCA; 400 by default")
        ->type_name("N");
    app->add_flag("--whiten", recipe.whiten, "Whitened PCA, which suits features of unlike scales");
    app->add_flag("--plain-pca", recipe.plain_pca,
                  "Do not weight a descriptor's values by the pairs first");
    app->add_option("--iterations", recipe.iterations, "The most: 25 of ITML, 1,000 of Sub-SML")
        ->type_name("N");
    app->add_option("--slack-weight", recipe.slack_weight, "Of ITML; 1 by default")
        ->type_name("VALUE");
    app->add_option("--regularization", recipe.regularization, "Of Sub-SML; 10 by default")
        ->type_name("VALUE");
    app->add_option("--labels", arguments_.dataset.labels, "Whose each row of a .npy file is")
        ->type_name("FILE");
    app->add_flag("--no-cache", arguments_.no_cache, "Keep none of the embeddings of --from");
  }

  void AddTraining() {
    using enum TrainingMethod;
    CLI::App& train = *app_.add_subcommand("train", "Train a model pack on your own photos");
    train.require_subcommand(1);
    train.footer(
        "Examples:\n  likeness train triplet staff/ --from standard --name tuned --minutes 20\n\n"
        "Ctrl-C keeps a checkpoint; the same command with --resume goes on from it.");
    TrainingRecipe& recipe = arguments_.recipe;

    CLI::App* siamese = AddMethod(train, "siamese", kSiamese, "Twin networks and a head, by pairs",
                                  "Take this pack as the frozen twin, and train only the head",
                                  "  likeness train siamese people/ --name twins --minutes 10\n"
                                  "  likeness train siamese people/ --name koch --network koch\n"
                                  "  likeness train siamese people/ --name head --from standard");
    AddChoice(siamese, "--network", recipe.network,
              {{"compact", Architecture::kCompact}, {"koch", Architecture::kKoch}},
              "compact by default; Koch's is 30 times slower");
    siamese->add_flag("--no-cache", arguments_.no_cache, "Keep none of a frozen twin's embeddings");

    CLI::App* triplet =
        AddMethod(train, "triplet", kTriplet, "An embedder, by triplets", "Fine-tune this pack",
                  "  likeness train triplet people/ --name mine --minutes 10\n"
                  "  likeness train triplet people/ --name tuned --from standard --layers 8");
    AddChoice(triplet, "--mining", recipe.mining,
              {{"random", Mining::kRandom},
               {"semi-hard", Mining::kSemiHard},
               {"batch-hard", Mining::kBatchHard}},
              "semi-hard by default");
    triplet->add_option("--margin", recipe.margin, "Alpha; 0.2 by default, and 0.5 in fine-tuning")
        ->type_name("VALUE");
    triplet->add_option("--layers", recipe.layers, "Fine-tune only the last so many")
        ->type_name("N");

    AddMetric(train);
    AddMethod(train, "liveness", kLiveness, "A live-or-attack classifier for your own camera",
              "The pack that gets it; by default as for --model",
              "  likeness train liveness frames/ --name site\n"
              "  likeness train liveness frames/ --name dlib-site --from dlib")
        ->add_flag_callback(
            "--alone", [&recipe] { recipe.alone = true; },
            "Leave out the pack's own liveness networks");
  }

  void AddAid() {
    CLI::App* doctor =
        Add(app_, "doctor", "Check this machine, the packs, the gallery and the camera", RunDoctor,
            "  likeness doctor --camera 0\n  likeness doctor --config gate.toml");
    doctor
        ->add_option("--camera", arguments_.camera,
                     "As for `gate`; by default the first, if there is one")
        ->envname("LIKENESS_CAMERA")
        ->type_name("SOURCE");
    doctor
        ->add_option("--config", arguments_.config,
                     "A gate's TOML file, for its gallery and cameras")
        ->type_name("FILE");

    CLI::App* completion =
        app_.add_subcommand("completion", "Print a script that completes commands in a shell");
    completion->footer("Examples:\n  source <(likeness completion bash)");
    completion->add_option("shell", arguments_.name)
        ->required()
        ->check(CLI::IsMember({"bash", "zsh", "fish"}));
    completion->callback(
        [this] { chosen_ = Printing(CompletionScript(Outline(app_), arguments_.name)); });
    CLI::App* manual = app_.add_subcommand("manual", "Print the man page");
    manual->footer("Examples:\n  likeness manual | man -l -");
    manual->callback([this] { chosen_ = Printing(ManPage(Outline(app_), LIKENESS_VERSION)); });
  }

  Arguments& arguments_;
  CLI::App app_{"Face recognition that says \"unknown\" at a stated error rate.", "likeness"};
  Command chosen_;
  std::string format_;
};

}  // namespace

Command Parse(int argc, const char* const* argv, Arguments& arguments) {
  return CommandLine(arguments).Parse(argc, argv);
}

}  // namespace likeness::cli
