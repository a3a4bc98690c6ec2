#include "server/service.hpp"

#include <algorithm>
#include <array>

namespace server {
namespace {

pinna::TranscribeOptions for_live_streams(const pinna::TranscribeOptions& defaults) {
  pinna::TranscribeOptions live;
  for (const auto& option : pinna::transcribe_option_table()) {
    if (option.applies_to(pinna::Use::live)) option.set(live, option.get(defaults));
  }
  return live;
}

// Clients are not told a folder's path.
std::string public_name(const std::string& model) {
  return std::filesystem::is_directory(model)
             ? std::filesystem::canonical(model).filename().string()
             : model;
}

// Removes a date, as in gpt-4o-mini-transcribe-2025-12-15.
std::string_view without_date(std::string_view name) {
  constexpr std::string_view kDate = "-0000-00-00";
  const std::size_t start = name.size() - std::min(name.size(), kDate.size());
  const auto as_zero = [](char c) { return c >= '0' && c <= '9' ? '0' : c; };
  return std::ranges::equal(name.substr(start), kDate, {}, as_zero) ? name.substr(0, start) : name;
}

}  // namespace

Service::Service(const Options& server_options, pinna::Transcriber& model,
                 const pinna::TranscribeOptions& defaults, const std::atomic<bool>& is_draining,
                 Log write_log)
    : options(server_options),
      transcriber(model),
      file_defaults(defaults),
      live_defaults(for_live_streams(defaults)),
      draining(is_draining),
      log(std::move(write_log)),
      model_name(public_name(model.options().model)),
      admission(options.max_requests) {
  transcriber.check(defaults);
}

void Service::check_model(std::string_view name) const {
  constexpr auto kOpenAiNames = std::to_array<std::string_view>(
      {"whisper-1", "gpt-transcribe", "gpt-4o-transcribe", "gpt-4o-mini-transcribe",
       "gpt-4o-transcribe-diarize", "gpt-live-transcribe", "gpt-realtime-whisper"});
  const std::string served = pinna::full_model_name(model_name);
  if (pinna::full_model_name(name) != served && name != served.substr(served.find('/') + 1) &&
      std::ranges::count(kOpenAiNames, without_date(name)) == 0) {
    throw HttpError(404, "model_not_found", "this server has only the model " + model_name,
                    "model");
  }
}

}  // namespace server
