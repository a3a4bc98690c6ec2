#include "server/realtime_settings.hpp"

#include "server/refusal.hpp"

namespace server {
namespace {

[[noreturn]] void refuse_setting(const char* name, const std::string& cause) {
  throw Refusal(400, "unsupported_value", name + (": " + cause), name);
}

pinna::SampleLayout layout_of(const Json& format) {
  const std::string type = format.value("type", "audio/pcm");
  if (type == "audio/pcmu") return {8000, 1, pinna::SampleFormat::mulaw};
  if (type == "audio/pcma") return {8000, 1, pinna::SampleFormat::alaw};
  if (type != "audio/pcm")
    refuse_setting("session.audio.input.format",
                   "Pinna takes audio/pcm, audio/pcmu and audio/pcma");
  return {static_cast<int>(std::clamp(format.value("rate", 24000.0), 0.0, 1e9))};
}

// As the parameters of a file's transcription, which have the same names.
Fields fields_of(const Json& transcription) {
  Fields fields;
  for (const auto& [name, value] : transcription.get_ref<const Json::object_t&>()) {
    if (name == "delay") continue;
    for (const Json& item : value.is_array() ? value : Json::array({value}))
      fields.emplace_back(name, item.is_string() ? item.get<std::string>() : item.dump());
  }
  return fields;
}

}  // namespace

RealtimeSettings::RealtimeSettings(const LiveService& service) {
  const Json input{{"format", {{"type", "audio/pcm"}, {"rate", 24000}}},
                   {"transcription", {{"model", service.model_name}}},
                   {"turn_detection", {{"type", "server_vad"}}}};
  update({{"type", "transcription"}, {"audio", {{"input", input}}}}, service);
}

void RealtimeSettings::update(const Json& changes, const LiveService& service) {
  if (!changes.is_object()) refuse_setting("session", "it must be an object");
  session.merge_patch(changes);
  if (session.value("type", "") != "transcription")
    refuse_setting("session.type", "Pinna serves only transcription");
  const Json& input = session.at("audio").at("input");
  layout = layout_of(input.value("format", Json::object()));

  Fields fields = fields_of(input.value("transcription", Json::object()));
  const Json turns = input.value("turn_detection", Json::object());
  detects_turns = input.contains("turn_detection");
  if (turns.contains("threshold")) fields.emplace_back("vad_threshold", turns["threshold"].dump());
  pause = turns.value("silence_duration_ms", 1000 * pinna::LiveOptions().pause) / 1000;
  Wishes wishes = read_wishes(fields, service.defaults, service.model_name, service.transcriber);
  options = std::move(wishes.options);
  warnings = std::move(wishes.warnings);
  if (input.contains("noise_reduction")) warnings.emplace_back("noise_reduction is not used");
  if (!session.value("include", Json()).empty()) warnings.emplace_back("include is not used");
}

}  // namespace server
