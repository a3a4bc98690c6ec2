#include "server/openai_json.hpp"

#include <zlib.h>

#include <cmath>

#include "server/completeness.hpp"

namespace server {
namespace {

double compression_ratio(const std::string& text) {
  std::vector<Bytef> packed(compressBound(text.size()));
  uLongf size = packed.size();
  compress(packed.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size());
  return static_cast<double>(text.size()) / static_cast<double>(size);
}

void add_words(Json& list, const pinna::Segment& segment) {
  for (const pinna::Word& word : segment.words) {
    list.push_back({{"word", word.text},
                    {"start", to_milliseconds(word.start)},
                    {"end", to_milliseconds(word.end)}});
  }
}

Json logprobs_json(std::span<const pinna::Segment> segments) {
  Json list = Json::array();
  for (const pinna::Segment& segment : segments) {
    for (const auto& [bytes, logprob] : segment.token_scores) {
      list.push_back({{"token", bytes},
                      {"bytes", std::vector<std::uint8_t>(bytes.begin(), bytes.end())},
                      {"logprob", logprob}});
    }
  }
  return list;
}

// Leaves out the speaker's name, which has a field of its own.
std::string next_text(const pinna::Segment* previous, const pinna::Segment& segment) {
  return render_next(previous, {.text = segment.text, .channel = segment.channel});
}

// Clients join the segments' texts as they are, so each starts with its space.
Json segments_json(const std::vector<pinna::Segment>& segments) {
  Json list = Json::array();
  const pinna::Segment* previous = nullptr;
  for (const pinna::Segment& segment : segments) {
    list.push_back({{"id", list.size()},
                    {"seek", std::lround(segment.start * 100)},
                    {"start", to_milliseconds(segment.start)},
                    {"end", to_milliseconds(segment.end)},
                    {"text", next_text(std::exchange(previous, &segment), segment)},
                    {"tokens", segment.tokens},
                    {"temperature", to_milliseconds(segment.temperature)},
                    {"avg_logprob", segment.avg_logprob},
                    {"compression_ratio", compression_ratio(segment.text)},
                    {"no_speech_prob", segment.no_speech_prob}});
    if (!segment.speaker.empty()) list.back()["speaker"] = segment.speaker;
  }
  return list;
}

// 0 is A, 25 is Z and 26 is AA.
std::string letters_of(std::size_t number) {
  std::string letters;
  for (++number; number > 0; number = (number - 1) / 26)
    letters.insert(0, 1, static_cast<char>('A' + ((number - 1) % 26)));
  return letters;
}

std::vector<std::string> spoken_languages(const RequestOptions& request,
                                          const pinna::Transcript& transcript) {
  std::vector<std::string> codes;
  if (!transcript.segments.empty()) codes.push_back(transcript.language);
  if (!request.options.target_language.empty()) return codes;  // The segments have the target.
  for (const pinna::Segment& segment : transcript.segments) codes.push_back(segment.language);
  return codes;
}

Json transcript_json(const RequestOptions& request, const pinna::Transcript& transcript) {
  Json json{{"text", transcript.text},
            {"languages", languages_json(spoken_languages(request, transcript))}};
  std::vector<std::string> warnings = request.warnings;
  warnings.insert(warnings.end(), transcript.warnings.begin(), transcript.warnings.end());
  json.update(completeness_json(transcript.gaps, warnings));
  if (request.lists_logprobs) json["logprobs"] = logprobs_json(transcript.segments);
  if (request.format != ResponseFormat::verbose_json &&
      request.format != ResponseFormat::diarized_json)
    return json;
  json["task"] = to_string(request.options.task);
  // For a translation, OpenAI gives the language of the output.
  const std::string& target = request.options.target_language;
  json["language"] = request.options.task == pinna::Task::translate
                         ? "english"
                         : (target.empty() ? transcript.language : target);
  json["duration"] = to_milliseconds(transcript.duration);
  if (request.format == ResponseFormat::diarized_json) {
    Json& list = json["segments"] = Json::array();
    DiarizedSegments diarized(request.speaker_names);
    for (const pinna::Segment& segment : transcript.segments)
      list.push_back(diarized.next(segment));
    return json;
  }
  if (request.lists_segments) json["segments"] = segments_json(transcript.segments);
  if (request.lists_words) {
    json["words"] = Json::array();
    for (const pinna::Segment& segment : transcript.segments) add_words(json["words"], segment);
  }
  return json;
}

}  // namespace

Json languages_json(const std::vector<std::string>& codes) {
  Json list = Json::array();
  for (const std::string& code : codes) {
    const Json entry{{"code", code}};
    if (!code.empty() && std::find(list.begin(), list.end(), entry) == list.end())
      list.push_back(entry);
  }
  return list;
}

DiarizedSegments::DiarizedSegments(const std::vector<std::string>& known_names) {
  for (const std::string& name : known_names) labels_[name] = name;
}

Json DiarizedSegments::next(const pinna::Segment& segment) {
  // A known speaker may be called "A" already.
  while (!labels_.contains(segment.speaker)) {
    const std::string label = letters_of(letters_used_++);
    if (!labels_.contains(label)) labels_[segment.speaker] = label;
  }
  return {{"type", "transcript.text.segment"},
          {"id", "seg_" + std::to_string(count_++)},
          {"start", to_milliseconds(segment.start)},
          {"end", to_milliseconds(segment.end)},
          {"text", segment.text},
          {"speaker", labels_[segment.speaker]}};
}

Response transcript_response(const RequestOptions& request, const pinna::Transcript& transcript) {
  const auto rendered = [&](pinna::Format format) {
    return rendered_response(format, request.filename, transcript, request.subtitles);
  };
  if (request.format == ResponseFormat::text) return rendered(pinna::Format::txt);
  if (request.format == ResponseFormat::srt) return rendered(pinna::Format::srt);
  if (request.format == ResponseFormat::vtt) return rendered(pinna::Format::vtt);
  if (request.format == ResponseFormat::pinna_json) return rendered(pinna::Format::json);
  Json body = transcript_json(request, transcript);
  body["usage"] = {{"type", "duration"}, {"seconds", std::lround(std::ceil(transcript.duration))}};
  return {200, {{"Content-Type", "application/json"}}, dump(body)};
}

std::vector<Json> StreamEvents::next(const pinna::Segment& segment) {
  Json delta{{"type", "transcript.text.delta"},
             {"delta", next_text(previous_ ? &*previous_ : nullptr, segment)}};
  previous_ = segment;
  if (request_.lists_logprobs) delta["logprobs"] = logprobs_json({&segment, 1});
  if (request_.format == ResponseFormat::diarized_json) {
    const Json whole = diarized_.next(segment);
    delta["segment_id"] = whole["id"];
    return {delta, whole};
  }
  if (request_.format == ResponseFormat::verbose_json ||
      request_.format == ResponseFormat::pinna_json) {
    delta["start"] = to_milliseconds(segment.start);
    delta["end"] = to_milliseconds(segment.end);
    if (!segment.speaker.empty()) delta["speaker"] = segment.speaker;
    if (request_.lists_words) add_words(delta["words"], segment);
  }
  std::vector<Json> events;
  events.push_back(std::move(delta));
  return events;
}

std::optional<Json> StreamEvents::next(const pinna::Progress& progress) {
  if (request_.format != ResponseFormat::pinna_json) return std::nullopt;
  Json event{{"type", "transcript.progress"},
             {"transcribed", to_milliseconds(progress.transcribed)},
             {"duration", progress.duration ? Json(to_milliseconds(*progress.duration)) : Json()}};
  if (event == last_progress_) return std::nullopt;
  last_progress_ = event;
  return event;
}

Json StreamEvents::done(const pinna::Transcript& transcript) const {
  Json event{{"type", "transcript.text.done"}};
  if (request_.format == ResponseFormat::pinna_json) {
    event["transcript"] = Json::parse(render(pinna::Format::jsonl, request_.filename, transcript));
    return event;
  }
  event.update(transcript_json(request_, transcript));
  if (request_.format == ResponseFormat::verbose_json) {
    event["txt"] = render(pinna::Format::txt, "", transcript);
    event["srt"] = render(pinna::Format::srt, "", transcript, request_.subtitles);
    pinna::SubtitleFaults faults;
    event["vtt"] = render(pinna::Format::vtt, "", transcript, request_.subtitles, &faults);
    event["cue_counts"] = cue_counts_json(faults);
  }
  return event;
}

}  // namespace server
