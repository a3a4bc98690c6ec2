#include "server/openai_json.hpp"

#include <zlib.h>

#include <cmath>

#include "server/wholeness.hpp"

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

// Without the speaker's name, which has a field of its own.
std::string next_text(const pinna::Segment* previous, const pinna::Segment& segment) {
  return render_next(previous, {.text = segment.text, .channel = segment.channel});
}

// Clients join the segments' texts as they are, so each brings its space.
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

Json transcript_json(const Wishes& wishes, const pinna::Transcript& transcript) {
  Json json{{"text", transcript.text}};
  std::vector<std::string> warnings = wishes.warnings;
  warnings.insert(warnings.end(), transcript.warnings.begin(), transcript.warnings.end());
  json.update(wholeness_json(transcript.gaps, warnings));
  if (wishes.lists_logprobs) json["logprobs"] = logprobs_json(transcript.segments);
  if (wishes.reply != Reply::verbose_json && wishes.reply != Reply::diarized_json) return json;
  json["task"] = to_string(wishes.options.task);
  json["language"] = transcript.language;
  json["duration"] = to_milliseconds(transcript.duration);
  if (wishes.reply == Reply::diarized_json) {
    Json& list = json["segments"] = Json::array();
    for (const pinna::Segment& segment : transcript.segments)
      list.push_back(diarized_segment(list.size(), segment));
    return json;
  }
  if (wishes.lists_segments) json["segments"] = segments_json(transcript.segments);
  if (wishes.lists_words) {
    json["words"] = Json::array();
    for (const pinna::Segment& segment : transcript.segments) add_words(json["words"], segment);
  }
  return json;
}

}  // namespace

std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

double to_milliseconds(double seconds) {
  return std::round(seconds * 1000) / 1000;
}

Json diarized_segment(std::size_t number, const pinna::Segment& segment) {
  return {{"type", "transcript.text.segment"},
          {"id", "seg_" + std::to_string(number)},
          {"start", to_milliseconds(segment.start)},
          {"end", to_milliseconds(segment.end)},
          {"text", segment.text},
          {"speaker", segment.speaker}};
}

Json parse_message(const std::string& text) {
  constexpr int kMostLevels = 16;
  try {
    return Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      return depth <= kMostLevels ? true : throw std::length_error("too deep");
    });
  } catch (const std::exception&) {
    return {};
  }
}

std::string extend(std::string& text, const pinna::LiveEvent& event) {
  const pinna::Segment before{.text = text};
  const std::string added = text.empty() || event.text.starts_with(' ')
                                ? event.text
                                : pinna::render_next(&before, {.text = event.text});
  text += added;
  return added;
}

Body whole_reply(const Wishes& wishes, const pinna::Transcript& transcript) {
  using enum pinna::Format;
  constexpr const char* kText = "text/plain; charset=utf-8";
  if (wishes.reply == Reply::text) return {render(txt, "", transcript), kText};
  if (wishes.reply == Reply::srt) return {render(srt, "", transcript), kText};
  if (wishes.reply == Reply::vtt) return {render(vtt, "", transcript), "text/vtt; charset=utf-8"};
  Json reply = transcript_json(wishes, transcript);
  reply["usage"] = {{"type", "duration"}, {"seconds", std::lround(std::ceil(transcript.duration))}};
  return {dump(reply), "application/json"};
}

Json delta_event(const Wishes& wishes, const pinna::Segment* previous,
                 const pinna::Segment& segment) {
  Json event{{"type", "transcript.text.delta"}, {"delta", next_text(previous, segment)}};
  if (wishes.lists_logprobs) event["logprobs"] = logprobs_json({&segment, 1});
  if (wishes.reply != Reply::verbose_json) return event;
  event["start"] = to_milliseconds(segment.start);
  event["end"] = to_milliseconds(segment.end);
  if (!segment.speaker.empty()) event["speaker"] = segment.speaker;
  if (wishes.lists_words) add_words(event["words"], segment);
  return event;
}

Json done_event(const Wishes& wishes, const pinna::Transcript& transcript) {
  Json event{{"type", "transcript.text.done"}};
  event.update(transcript_json(wishes, transcript));
  if (wishes.reply == Reply::verbose_json) {
    event["txt"] = render(pinna::Format::txt, "", transcript);
    event["srt"] = render(pinna::Format::srt, "", transcript);
    event["vtt"] = render(pinna::Format::vtt, "", transcript);
  }
  return event;
}

}  // namespace server
