#include "cli/serve.hpp"

#include <sys/resource.h>

#include "cli/interrupt.hpp"
#include "cli/options.hpp"
#include "server/origin.hpp"

namespace cli {
namespace {

// The usual soft limit of 1024 is for programs that call select(), and a full server needs more.
void allow_all_descriptors() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

void describe_serve(CLI::App& app, Arguments& arguments) {
  arguments.command = Command::serve;
  app.name("pinna serve")
      ->description("Serves OpenAI's audio API. The transcription options are its defaults.");
  arguments.model.keep_warm = 60;
  add_engine_options(app, arguments);
  remove_options(app, {"--task", "--nbest", "--interleave", "--speaker-sample"});
  server::Options& options = arguments.server;
  const auto within = [](auto least, auto most) { return CLI::Range(least, most).description(""); };
  app.option_defaults()->group("Server");
  app.add_option("--host", options.host, "The address to listen on");
  app.add_option("--port", options.port, "0 takes any that is free")->check(within(0, 65535));
  auto* wyoming =
      app.add_option("--wyoming", options.wyoming_port, "Also serve Home Assistant, on this port")
          ->check(within(0, 65535))
          ->type_name("PORT")
          ->default_str("");
  app.add_option("--wyoming-host", options.wyoming_host, "Its address. That protocol has no key")
      ->needs(wyoming);
  // CLI11 would take an empty value for none.
  app.add_option_function<std::string>(
      "--api-key", [&options](const std::string& key) { options.api_key = key; },
      "What clients must send as their bearer token; by default, $PINNA_API_KEY");
  app.add_option("--cors-origin", options.cors_origins,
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
  add_size(app, "--max-upload", options.max_upload, "The largest file")->default_str("1G");
  app.add_option("--max-audio-seconds", options.max_audio_seconds, "The longest recording")
      ->check(within(1.0, 1e7));
  app.add_option("--max-requests", options.max_requests, "The most in hand at once")
      ->check(within(1, 256));
  app.add_option("--idle-timeout", options.idle_timeout, "The seconds that a connection may stall")
      ->check(within(1, 3600));
  app.add_option("--unload-after", options.unload_after,
                 "Free the model's memory after so many idle seconds; 0 never does")
      ->check(within(0.0, 1e7));
  add_reporting_options(app, arguments);
  app.remove_option(app.get_option("--timings"));
}

void serve(const Arguments& arguments, Console& console) {
  server::Options options = arguments.server;
  options.logs_requests = !arguments.quiet;
  if (const char* key = std::getenv("PINNA_API_KEY"); key != nullptr && !options.api_key)
    options.api_key = key;
  allow_all_descriptors();
  if (options.wyoming_port && !server::is_loopback(options.wyoming_host)) {
    console.say("warning: Wyoming has no key, so anyone who reaches " + options.wyoming_host +
                " can use it");
  }
  if (!server::is_loopback(options.host) && !options.api_key) {
    console.say("warning: with no --api-key, anyone who reaches " + options.host + " can use it");
  }
  std::once_flag listening;
  const auto load = [&] {
    pinna::ModelOptions model = arguments.model;
    model.interleave = options.max_requests;
    return pinna::Transcriber(model);
  };
  server::serve(options, load, arguments.transcription, is_asked_to_finish(),
                [&](std::string_view message) {
                  std::call_once(listening, finish_on_signal);
                  console.say(message);
                });
}

}  // namespace cli
