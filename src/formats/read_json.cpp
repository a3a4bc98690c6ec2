#include <algorithm>

#include "assembly/time_shift.hpp"
#include "audio/read_report.hpp"
#include "audio/source.hpp"
#include "base/json.hpp"
#include "base/line_reader.hpp"
#include "editing/closed_gaps.hpp"
#include "editing/reassign.hpp"
#include "editing/retime.hpp"
#include "pinna/editing.hpp"
#include "text/unicode.hpp"

namespace pinna {
namespace formats {
namespace {

constexpr int kTranscriptVersion = 1;  // Which is what a transcript without a version has.

// An object of the JSON, which names itself in errors.
class Stored {
 public:
  Stored(const nlohmann::json& json, const Stored* parent, const char* list, std::size_t index)
      : json_(json), parent_(parent), list_(list), index_(index) {
    if (!json.is_object()) refuse("", "is not an object");
  }

  [[nodiscard]] const nlohmann::json* find(const char* name) const {
    const auto found = json_.find(name);
    return found == json_.end() || found->is_null() ? nullptr : &*found;
  }

  [[nodiscard]] std::string string(const char* name, bool is_needed = false) const {
    const auto* value = find(name);
    if (value == nullptr ? is_needed : !value->is_string()) refuse(name, "must be a string");
    return value != nullptr ? value->get<std::string>() : "";
  }

  [[nodiscard]] double number(const char* name, std::optional<double> otherwise = {}) const {
    const auto* value = find(name);
    if (value == nullptr && otherwise) return *otherwise;
    if (value == nullptr || !value->is_number()) refuse(name, "must be a number");
    return value->get<double>();
  }

  [[nodiscard]] int count(const char* name) const {
    const double value = number(name, 0);
    if (value < 0 || value > 1e9) refuse(name, "is out of range");
    return static_cast<int>(value);
  }

  template <class Timed>
  [[nodiscard]] Timed with_times(Timed timed) const {
    constexpr double kLatest = 1e9;
    timed.start = number("start");
    timed.end = number("end");
    if (timed.start < 0 || timed.end > kLatest) refuse("", "has a time that is out of range");
    if (timed.end < timed.start) refuse("", "ends before it starts");
    return timed;
  }

  template <class Take>
  void each(const char* name, const Take& take) const {
    const auto* list = find(name);
    if (list == nullptr) return;
    if (!list->is_array()) refuse(name, "must be a list");
    for (std::size_t i = 0; i < list->size(); ++i) take(Stored((*list)[i], this, name, i));
  }

  [[nodiscard]] auto members() const { return json_.items(); }

  [[noreturn]] void refuse(std::string_view name, std::string_view fault) const {
    std::string place(name);
    for (const Stored* own = this; own->parent_ != nullptr; own = own->parent_)
      place = concat(own->list_, '[', own->index_, place.empty() ? "]" : "].", place);
    fail(ErrorCode::invalid_argument,
         "this is not one of Pinna's transcripts: ", place.empty() ? "it" : place, ' ', fault);
  }

 private:
  const nlohmann::json& json_;
  const Stored* parent_;
  const char* list_;
  std::size_t index_;
};

Segment stored_segment(const Stored& stored) {
  Segment segment =
      stored.with_times(Segment{.text = text::trim_spaces(stored.string("text", true)),
                                .avg_logprob = stored.number("avg_logprob", 0),
                                .channel = stored.count("channel"),
                                .language = stored.string("language"),
                                .emotion = stored.string("emotion"),
                                .event = stored.string("event"),
                                .speaker = text::trim_spaces(stored.string("speaker"))});
  for (const auto& [name, value] : stored.members()) {
    if (value.is_string() && name != "text" && name != "language" && name != "speaker")
      segment.tags[name] = value.get<std::string>();
  }
  stored.each("words", [&](const Stored& word) {
    if (word.find("start") == nullptr) return;  // A word that was added, and will be timed.
    segment.words.push_back(
        word.with_times(Word{.text = std::string(trim(word.string("word", true))),
                             .probability = word.number("probability", 1),
                             .speaker = word.string("speaker")}));
  });
  return segment;
}

void add_findings(const Stored& stored, Transcript& transcript) {
  if (stored.find("language_probability") != nullptr)
    transcript.language_probability = stored.number("language_probability");
  std::vector<Turn> turns;
  stored.each("turns", [&](const Stored& turn) {
    turns.push_back(
        turn.with_times(Turn{0, 0, turn.string("speaker", true), turn.count("channel")}));
  });
  std::ranges::stable_sort(turns, {}, &Turn::start);
  if (stored.find("turns") != nullptr) transcript.turns = std::move(turns);
  stored.each("nbest", [&](const Stored& list) {
    auto& own =
        transcript.nbest.emplace_back(list.with_times(NbestList{0, 0, list.count("channel")}));
    list.each("alternatives", [&](const Stored& each) {
      own.alternatives.push_back({each.string("text"), each.number("score", 0),
                                  each.number("acoustic", 0), each.number("lm", 0),
                                  each.count("words")});
    });
  });
  if (const auto* warnings = stored.find("warnings")) {
    for (const auto& warning : *warnings) {
      if (!warning.is_string()) stored.refuse("warnings", "must be strings");
      transcript.warnings.push_back(warning.get<std::string>());
    }
  }
  stored.each("gaps", [&](const Stored& gap) {
    using enum Gap::Reason;
    const auto reason = gap.string("reason") == to_string(no_words) ? no_words : unreadable;
    transcript.gaps.push_back(gap.with_times(Gap{0, 0, reason, gap.count("channel")}));
  });
  std::ranges::stable_sort(transcript.gaps, {}, &Gap::start);
  const auto* complete = stored.find("complete");
  transcript.knows_gaps = complete != nullptr || stored.find("gaps") != nullptr;
  transcript.complete =
      complete != nullptr
          ? *complete == true
          : std::ranges::none_of(transcript.warnings, audio::is_unreadable_audio_warning);
}

// The JSON has the text three times, and the segments' copy decides.
void take_edits(StoredTranscript& stored) {
  Transcript& transcript = stored.transcript;
  std::vector<Segment>& segments = transcript.segments;
  const bool is_unedited = std::ranges::all_of(segments, editing::words_spell_text);
  std::erase_if(segments, [](const Segment& segment) { return segment.text.empty(); });
  std::ranges::stable_sort(segments, {}, &Segment::start);
  editing::follow_speakers(transcript);
  for (Segment& segment : segments) editing::retime(segment);
  editing::forget_closed_gaps(transcript);
  std::string whole = editing::whole_text(segments);
  if (whole == transcript.text ||
      editing::without_spaces(whole) == editing::without_spaces(transcript.text))
    return;
  if (is_unedited && !transcript.text.empty()) {
    stored.notes.emplace_back(
        "the whole \"text\" differs from that of the segments, which is used; make edits there");
  }
  transcript.text = std::move(whole);
}

// A corpus job's row may be of one channel and one range, from whose start its times count.
void place_in_recording(const Stored& stored, Transcript& transcript) {
  const auto number = [&](const char* name, double most) {
    const auto* value = stored.find(name);
    return value != nullptr && value->is_number() && *value > 0 && *value <= most
               ? value->get<double>()
               : 0;
  };
  assembly::shift_times(transcript, number("offset", 1e9));
  const auto channel = static_cast<int>(number("channel", audio::kMaxChannels));
  if (channel == 0) return;
  for (Segment& segment : transcript.segments) segment.channel = channel;
  if (!transcript.turns) return;
  for (Turn& turn : *transcript.turns) turn.channel = channel;
}

StoredTranscript stored_transcript(const nlohmann::json& json) {
  const Stored stored(json, nullptr, "", 0);
  if (const auto* version = stored.find("version");
      version != nullptr && version->is_number() && *version > kTranscriptVersion) {
    fail(ErrorCode::invalid_argument, "this transcript has version ", version->dump(),
         ", which needs a later Pinna");
  }
  StoredTranscript result{stored.string("file"), {}};
  if (const auto* error = stored.find("error"); error != nullptr && error->is_object()) {
    const Stored fault(*error, nullptr, "", 0);
    auto code = ErrorCode::internal;
    for (int i = 0; i < static_cast<int>(ErrorCode::internal); ++i) {
      if (to_string(static_cast<ErrorCode>(i)) == fault.string("code"))
        code = static_cast<ErrorCode>(i);
    }
    result.error = Error(code, fault.string("message"));
    return result;
  }
  if (stored.find("segments") == nullptr) stored.refuse("", "has no \"segments\"");
  Transcript& transcript = result.transcript;
  transcript.language = stored.string("language");
  transcript.text = text::trim_spaces(stored.string("text"));
  double last_end = 0;
  stored.each("segments", [&](const Stored& segment) {
    last_end = std::max(last_end, transcript.segments.emplace_back(stored_segment(segment)).end);
  });
  transcript.duration = stored.number("duration", last_end);
  if (transcript.duration < 0 || transcript.duration > 1e9)
    stored.refuse("duration", "is out of range");
  add_findings(stored, transcript);
  take_edits(result);
  place_in_recording(stored, transcript);
  return result;
}

// The text is one value, which may be a list, or else a value on each line.
std::vector<StoredTranscript> stored_transcripts(std::string_view content) try {
  std::vector<StoredTranscript> all;
  content = trim(content);
  const std::string_view first = trim(content.substr(0, content.find('\n')));
  const bool is_in_lines =
      first.starts_with('{') && first.ends_with('}') && first.size() < content.size();
  while (!content.empty()) {
    const std::string_view own =
        content.substr(0, is_in_lines ? content.find('\n') : content.size());
    const auto json = nlohmann::json::parse(own);
    if (!json.is_array()) all.push_back(stored_transcript(json));
    for (std::size_t i = 0; json.is_array() && i < json.size(); ++i)
      all.push_back(stored_transcript(json[i]));
    content = trim(content.substr(own.size()));
  }
  if (all.empty()) fail(ErrorCode::invalid_argument, "there is no transcript in this JSON");
  return all;
} catch (const nlohmann::json::exception& error) {
  const std::string_view message = error.what();
  fail(ErrorCode::invalid_argument,
       "this is not valid JSON: ", text::valid_utf8(message.substr(message.find("] ") + 2, 300)));
}

}  // namespace
}  // namespace formats

StoredTranscript read_transcript(std::string_view json) {
  return with_errors([&] {
    std::vector<StoredTranscript> all = formats::stored_transcripts(json);
    if (all.size() > 1)
      fail(ErrorCode::invalid_argument, "this JSON holds ", all.size(),
           " transcripts, and not one");
    if (const auto& error = all.front().error)
      fail(ErrorCode::invalid_argument,
           "this JSON holds no transcript, but the error: ", error->what());
    return std::move(all.front());
  });
}

std::vector<StoredTranscript> read_transcripts(const std::filesystem::path& file) {
  return with_errors([&] {
    constexpr std::size_t kLargestFile = 1U << 30U;
    std::string content;
    LineReader lines(file, ErrorCode::invalid_argument);
    lines.limit_size(kLargestFile);
    lines.limit_lines(kLargestFile);
    while (const auto line = lines.next()) (content += *line) += '\n';
    try {
      return formats::stored_transcripts(content);
    } catch (const Error& error) {
      fail(error.code(), file.string(), ": ", error.what());
    }
  });
}

}  // namespace pinna
