#include "server/realtime_settings.hpp"

#include <algorithm>

#include "server/parameters.hpp"

namespace server {
namespace {

[[noreturn]] void refuse_setting(const std::string& name, const std::string& cause) {
  throw HttpError(400, "unsupported_value", name + ": " + cause, name);
}

// The beta of the API had these directly in the session. Ignoring one would garble the audio.
void refuse_beta_settings(const Json& changes) {
  for (const auto& [beta, current] : {std::pair("input_audio_format", "format"),
                                      {"input_audio_transcription", "transcription"},
                                      {"turn_detection", "turn_detection"}}) {
    if (!changes.contains(beta)) continue;
    refuse_setting(std::string("session.") + beta,
                   std::string("this is the beta's name; use session.audio.input.") + current);
  }
}

// Removes the members that Pinna does not use, so that a session cannot grow without bound.
void keep_only(Json& object, std::initializer_list<std::string_view> used,
               std::vector<std::string>& warnings) {
  constexpr std::size_t kMaxWarnings = 16;
  Json kept = Json::object();
  for (const auto& [name, value] : object.items()) {
    if (std::ranges::count(used, name) > 0) {
      kept[name] = std::move(value);
    } else if (!value.empty() && warnings.size() < kMaxWarnings) {
      warnings.push_back(name.substr(0, 100) + " is not used");
    }
  }
  object = std::move(kept);
}

Json& object_in(Json& parent, const char* name) {
  required_member(parent, name, kObject);
  return parent[name];
}

pinna::SampleLayout sample_layout(const Json& format) {
  const Json& type = optional_member(format, "type", kString);
  if (type == "audio/pcmu") return {8000, 1, pinna::SampleFormat::mulaw};
  if (type == "audio/pcma") return {8000, 1, pinna::SampleFormat::alaw};
  if (!type.is_null() && type != "audio/pcm")
    refuse_setting("session.audio.input.format",
                   "Pinna takes audio/pcm, audio/pcmu and audio/pcma");
  const Json& rate = optional_member(format, "rate", kNumber);
  return {rate.is_null() ? 24000 : static_cast<int>(std::clamp(rate.get<double>(), 0.0, 1e9))};
}

// The members have the names of a file's parameters. Speakers are sent as for diarized_json.
Fields fields_of(const Json& transcription) {
  Fields fields;
  for (const auto& [name, value] : transcription.items()) {
    if (name == "delay") continue;
    for (const Json& item : value.is_array() ? value : Json::array({value}))
      fields.emplace_back(name, item.is_string() ? item.get<std::string>() : dump(item));
  }
  if (transcription.contains("known_speaker_names"))
    refuse_setting("known_speaker_names", "a session takes no samples of speakers");
  if (transcription.contains("speakers") ||
      transcription.value("model", Json()) == "gpt-4o-transcribe-diarize")
    fields.emplace_back("response_format", "diarized_json");
  return fields;
}

}  // namespace

RealtimeSettings::RealtimeSettings(Service& service, const std::string& id,
                                   const ServedModel& first_model)
    : session{{"id", id}} {
  const Json input{{"format", {{"type", "audio/pcm"}, {"rate", 24000}}},
                   {"transcription", {{"model", first_model.name}}},
                   {"turn_detection", {{"type", "server_vad"}}}};
  update({{"type", "transcription"}, {"audio", {{"input", input}}}}, service);
}

void RealtimeSettings::update(const Json& changes, Service& service) {
  refuse_beta_settings(changes);
  const Json id = session["id"];
  session.merge_patch(changes);
  session.update({{"id", id}, {"object", "realtime.transcription_session"}});
  if (session["type"] != "transcription")
    refuse_setting("session.type", "Pinna serves only transcription");

  warnings.clear();
  keep_only(session, {"id", "object", "type", "audio"}, warnings);
  keep_only(object_in(session, "audio"), {"input"}, warnings);
  Json& input = object_in(session["audio"], "input");
  keep_only(input, {"format", "transcription", "turn_detection"}, warnings);
  if (input.contains("format")) keep_only(object_in(input, "format"), {"type", "rate"}, warnings);
  layout = sample_layout(optional_member(input, "format", kObject));

  Fields fields;
  if (input.contains("transcription")) {
    // A blank value sets nothing, and so would let any name through.
    Json& transcription = object_in(input, "transcription");
    for (auto member = transcription.begin(); member != transcription.end();) {
      const bool is_blank =
          member->is_string() ? member->get_ref<std::string&>().empty() : member->empty();
      member = is_blank ? transcription.erase(member) : std::next(member);
    }
    fields = fields_of(transcription);
  }
  pause = pinna::LiveOptions().pause;
  detects_turns = input.contains("turn_detection");
  if (detects_turns) {
    Json& turns = object_in(input, "turn_detection");
    keep_only(turns, {"type", "threshold", "silence_duration_ms"}, warnings);
    if (const Json& threshold = optional_member(turns, "threshold", kNumber); !threshold.is_null())
      fields.emplace_back("vad_threshold", dump(threshold));
    if (const Json& silence = optional_member(turns, "silence_duration_ms", kNumber);
        !silence.is_null())
      pause = silence.get<double>() / 1000;
  }
  model = &service.models.chosen_by(fields);
  RequestOptions request = parse_parameters(fields, model->transcriber, model->live_defaults);
  options = std::move(request.options);
  warnings.insert(warnings.end(), request.warnings.begin(), request.warnings.end());
}

}  // namespace server
