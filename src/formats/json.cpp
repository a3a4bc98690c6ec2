#include "formats/json.hpp"

#include <cmath>

namespace pinna::formats {
namespace {

double rounded(double value, double steps = 1e3) {
  return std::round(value * steps) / steps;
}

Json heading(std::string_view file, double duration, const std::string& language) {
  return {{"file", file},
          {"duration", rounded(duration)},
          {"language", language.empty() ? Json() : Json(language)}};
}

Json words_json(const std::vector<Word>& words) {
  Json list = Json::array();
  for (const Word& word : words) {
    list.push_back({{"word", word.text},
                    {"start", rounded(word.start)},
                    {"end", rounded(word.end)},
                    {"probability", rounded(word.probability, 1e4)}});
    if (!word.speaker.empty()) list.back()["speaker"] = word.speaker;
  }
  return list;
}

Json segment_json(const Segment& segment) {
  Json json{{"start", rounded(segment.start)},
            {"end", rounded(segment.end)},
            {"text", segment.text},
            {"avg_logprob", rounded(segment.avg_logprob, 1e4)}};
  if (segment.channel != 0) json["channel"] = segment.channel;
  if (!segment.speaker.empty()) json["speaker"] = segment.speaker;
  if (!segment.language.empty()) json["language"] = segment.language;
  if (!segment.emotion.empty()) json["emotion"] = segment.emotion;
  if (!segment.event.empty()) json["event"] = segment.event;
  for (const auto& [name, tag] : segment.tags) json.emplace(name, tag);
  if (!segment.words.empty()) json["words"] = words_json(segment.words);
  return json;
}

Json turns_json(const std::vector<Turn>& turns) {
  Json list = Json::array();
  for (const Turn& turn : turns) {
    list.push_back(
        {{"start", rounded(turn.start)}, {"end", rounded(turn.end)}, {"speaker", turn.speaker}});
    if (turn.channel != 0) list.back()["channel"] = turn.channel;
  }
  return list;
}

Json gap_json(const Gap& gap) {
  Json json{
      {"start", rounded(gap.start)}, {"end", rounded(gap.end)}, {"reason", to_string(gap.reason)}};
  if (gap.channel != 0) json["channel"] = gap.channel;
  return json;
}

void add_gaps(Json& json, bool complete, const std::vector<Gap>& gaps) {
  json["complete"] = complete;
  json["gaps"] = Json::array();
  for (const Gap& gap : gaps) json["gaps"].push_back(gap_json(gap));
}

Json nbest_json(const NbestList& list) {
  Json json{{"start", rounded(list.start)}, {"end", rounded(list.end)}};
  if (list.channel != 0) json["channel"] = list.channel;
  for (const auto& [text, score, acoustic, lm, words] : list.alternatives) {
    json["alternatives"].push_back({{"text", text},
                                    {"score", rounded(score, 1e4)},
                                    {"acoustic", rounded(acoustic, 1e4)},
                                    {"lm", rounded(lm, 1e4)},
                                    {"words", words}});
  }
  return json;
}

}  // namespace

Json to_json(std::string_view file, const Transcript& transcript) {
  Json json = heading(file, transcript.duration, transcript.language);
  json["text"] = transcript.text;
  json["segments"] = Json::array();
  for (const Segment& segment : transcript.segments) {
    json["segments"].push_back(segment_json(segment));
  }
  if (const auto probability = transcript.language_probability) {
    json["language_probability"] = rounded(*probability, 1e4);
  }
  if (transcript.turns) json["turns"] = turns_json(*transcript.turns);
  for (const NbestList& list : transcript.nbest) json["nbest"].push_back(nbest_json(list));
  if (!transcript.warnings.empty()) json["warnings"] = transcript.warnings;
  if (transcript.knows_gaps) add_gaps(json, transcript.complete, transcript.gaps);
  return json;
}

Json to_json(std::string_view file, const Detection& found) {
  Json json = heading(file, found.duration, found.language);
  if (found.language_probability) {
    json["language_probability"] = rounded(*found.language_probability, 1e4);
  }
  json["speech"] = Json::array();
  for (const auto& [start, end] : found.speech) {
    json["speech"].push_back({{"start", rounded(start)}, {"end", rounded(end)}});
  }
  add_gaps(json, found.complete, found.gaps);
  return json;
}

Json to_json(std::string_view file, const Error& error) {
  return {{"file", file},
          {"error", {{"code", to_string(error.code())}, {"message", error.what()}}}};
}

// It uses the values as the JSON has them, so that a stored transcript gives the same rows.
std::string to_manifest(std::string_view file, const Transcript& transcript) {
  std::string rows;
  for (const Segment& segment : transcript.segments) {
    double confidence = segment.words.empty() ? std::exp(rounded(segment.avg_logprob, 1e4)) : 0;
    for (const Word& word : segment.words)
      confidence += rounded(word.probability, 1e4) / static_cast<double>(segment.words.size());
    Json row{{"audio_filepath", file},
             {"offset", rounded(segment.start)},
             {"duration", rounded(rounded(segment.end) - rounded(segment.start))},
             {"text", segment.text}};
    if (!segment.speaker.empty()) row["speaker"] = segment.speaker;
    row["confidence"] = rounded(confidence, 1e4);
    if (segment.channel != 0) row["channel"] = segment.channel;
    const std::string& language = segment.language.empty() ? transcript.language : segment.language;
    if (!language.empty()) row["lang"] = language;
    rows += dump(row);
  }
  return rows;
}

// Invalid UTF-8 is replaced, since a file name may contain it.
std::string dump(const Json& json, bool indented) {
  return json.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json to_json(const LiveEvent& event) {
  if (event.type == LiveEvent::Type::gap) {
    Json json{{"type", "gap"}, {"heard", rounded(event.heard)}};
    json.update(gap_json(event.gap));
    return json;
  }
  const bool has_words = event.type == LiveEvent::Type::words;
  Json json{{"type", has_words ? "words" : "segment"}, {"heard", rounded(event.heard)}};
  json.update(has_words ? Json{{"words", words_json(event.words)}, {"pending", event.pending}}
                        : segment_json(event.segment));
  json.erase("avg_logprob");
  return json;
}

}  // namespace pinna::formats
