#include <sys/resource.h>

#include "cli/engine_arguments.hpp"
#include "cli/interrupt.hpp"
#include "cli/options.hpp"
#include "cli/output_arguments.hpp"
#include "cli/serve_models.hpp"
#include "cli/subcommand.hpp"
#include "server/origin.hpp"

namespace cli {
namespace {

// The default soft limit of 1024 is for programs that call select(), and a full server needs more.
void allow_all_descriptors() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

class ServeCommand final : public Subcommand {
 public:
  void add_options(CLI::App& app) override {
    engine_.model.keep_warm = 60;
    engine_.add_options(app, pinna::Use::serve);
    app.option_defaults()->group("Subtitles");
    output_.add_subtitle_options(app);
    const auto within = [](auto least, auto most) {
      return CLI::Range(least, most).description("");
    };
    app.option_defaults()->group("Server");
    app.add_option("--host", options_.host, "The address to listen on");
    app.add_option("--port", options_.port, "The port to listen on; 0 takes any that is free")
        ->check(within(0, 65535));
    auto* wyoming = app.add_option("--wyoming", options_.wyoming_port,
                                   "Also serve Home Assistant, on this port")
                        ->check(within(0, 65535))
                        ->type_name("PORT")
                        ->default_str("");
    app.add_option("--wyoming-host", options_.wyoming_host,
                   "The address for that port. The protocol has no key")
        ->needs(wyoming);
    // CLI11 would take an empty value for none.
    app.add_option_function<std::string>(
        "--api-key", [this](const std::string& key) { options_.api_key = key; },
        "What clients must send as their bearer token; by default, $PINNA_API_KEY");
    app.add_option("--cors-origin", options_.cors_origins,
                   "The web pages that may call it, such as https://example.org; a list, or *")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check([](const std::string& origin) {
          const std::size_t host = origin.find("://");
          const bool is_origin =
              host != std::string::npos && origin.find('/', host + 3) == std::string::npos;
          return is_origin || origin == "*" ? "" : "an origin has a scheme and a host, and no path";
        })
        ->type_name("ORIGIN")
        ->default_str("");
    app.add_option_function<std::string>(
           "--max-upload",
           [this](const std::string& size) {
             options_.max_upload = parse_size("--max-upload", size);
           },
           "The largest file")
        ->type_name("SIZE")
        ->default_str("1G");
    app.add_option("--max-audio-seconds", options_.max_audio_seconds, "The longest recording")
        ->check(within(1.0, 1e7));
    app.add_option("--max-requests", options_.max_requests,
                   "The most requests and live sessions at once")
        ->check(within(1, 256));
    app.add_option("--idle-timeout", options_.idle_timeout,
                   "The seconds that a connection may stall")
        ->check(within(1, 3600));
    app.add_option("--unload-after", options_.unload_after,
                   "Free a model's memory after so many idle seconds; 0 never does")
        ->check(within(0.0, 1e7));
    app.add_option("--max-wait", options_.max_wait,
                   "The seconds that a request may wait for memory that other models are using")
        ->check(within(0, 86400));
  }

  // Runs until Ctrl-C or SIGTERM. A second signal ends the process at once.
  Status run(const CLI::App& /*app*/, Console& console) override {
    options_.subtitles = output_.subtitles;
    options_.logs_requests = !console.is_quiet();
    if (const char* key = std::getenv("PINNA_API_KEY"); key != nullptr && !options_.api_key)
      options_.api_key = key;
    allow_all_descriptors();
    if (options_.wyoming_port && !server::is_loopback(options_.wyoming_host))
      console.warn("Wyoming has no key, so anyone who reaches " + options_.wyoming_host +
                   " can use it");
    if (!server::is_loopback(options_.host) && !options_.api_key)
      console.warn("with no --api-key, anyone who reaches " + options_.host + " can use it");
    engine_.preload_speaker_models();
    engine_.model.interleave = options_.max_requests;
    std::once_flag listening;
    server::serve(
        options_, [&] { return open_models(engine_.model_names, engine_.model, console); },
        engine_.transcription, is_asked_to_finish(),
        [&](std::string_view message) {
          std::call_once(listening, finish_on_signal);
          console.say(message);
        });
    return Status::complete;
  }

 private:
  EngineArguments engine_;
  OutputArguments output_;
  server::Options options_;
};

}  // namespace

std::unique_ptr<Subcommand> make_serve() {
  return std::make_unique<ServeCommand>();
}

}  // namespace cli
