#include "server/parameters.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <map>
#include <set>

#include "server/base64.hpp"
#include "server/openai_json.hpp"
#include "server/refusal.hpp"

namespace server {
namespace {

[[noreturn]] void refuse_parameter(const std::string& name, const std::string& cause,
                                   const char* code = "unsupported_value") {
  throw Refusal(400, code, name.substr(0, 100) + ": " + cause, name.substr(0, 100));
}

std::size_t one_of(const std::string& name, const std::string& value,
                   std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find(choices, value);
  if (found != choices.end()) return found - choices.begin();
  std::string known;
  for (const std::string_view choice : choices) (known += known.empty() ? "" : ", ") += choice;
  refuse_parameter(name, "Pinna takes " + known);
}

template <class Number>
Number parse(const std::string& name, const std::string& value) {
  Number parsed = 0;
  const char* end = value.data() + value.size();
  const auto [stop, fault] = std::from_chars(value.data(), end, parsed);
  if (fault == std::errc() && stop == end) return parsed;
  refuse_parameter(
      name, std::is_integral_v<Number> ? "it must be a whole number" : "it must be a number");
}

bool truth(const std::string& name, const std::string& value) {
  return one_of(name, value, {"false", "true", "False", "True"}) % 2 == 1;
}

std::string bytes_of_data_url(const std::string& name, const std::string& url) {
  constexpr std::string_view kMark = ";base64,";
  const std::size_t mark = url.starts_with("data:") ? url.find(kMark) : std::string::npos;
  auto bytes =
      mark == std::string::npos ? std::nullopt : from_base64(url.substr(mark + kMark.size()));
  if (!bytes) refuse_parameter(name, "it must be a data URL in base64");
  return std::move(*bytes);
}

using Option = pinna::Option<pinna::TranscribeOptions>;

// The route decides the task, and no reply has room for n-best lists.
const Option* option_named(std::string_view name) {
  if (name == "task" || name == "nbest") return nullptr;
  return pinna::find_option(pinna::transcribe_option_table(), name);
}

class WishReader {
 public:
  WishReader(const pinna::TranscribeOptions& defaults, const std::string& served)
      : wishes{defaults}, served_(served) {}

  // Forms send an empty value for one that was left blank.
  void take(std::string name, const std::string& value) {
    if (name.ends_with("[]")) name.resize(name.size() - 2);
    if (value.empty()) return;
    const bool is_first = given.insert(name).second;
    if (take_item(name, value, is_first)) return;
    if (!is_first) refuse_parameter(name, "it was given twice");
    take_single(name, value);
  }

  // A request's lists add to the server's.
  void finish_lists() {
    for (auto& [option, items] : lists_) {
      auto all = std::get<std::vector<std::string>>(option->get(wishes.options));
      all.insert(all.end(), items.begin(), items.end());
      option->set(wishes.options, std::move(all));
    }
  }

  Wishes wishes;
  std::set<std::string> given;
  std::map<const Option*, std::string> parameters;  ///< That which set each option.

 private:
  void set(const std::string& parameter, std::string_view name, pinna::OptionValue value) {
    const Option* option = option_named(name);
    parameters[option] = parameter;
    try {
      option->set(wishes.options, std::move(value));
    } catch (const pinna::Error& error) {
      refuse_parameter(parameter, error.what());
    }
  }

  bool take_item(const std::string& name, const std::string& value, bool is_first) {
    const Option* option = option_named(name == "keywords" ? "hotwords" : name);
    if (name == "timestamp_granularities") {
      (one_of(name, value, {"word", "segment"}) == 0 ? wishes.lists_words : wishes.lists_segments) =
          true;
    } else if (name == "include") {
      wishes.lists_logprobs = one_of(name, value, {"logprobs"}) == 0;
    } else if (name == "known_speaker_names") {
      wishes.speaker_names.push_back(value);
    } else if (name == "known_speaker_references") {
      wishes.speaker_samples.push_back(bytes_of_data_url(name, value));
    } else if (name == "languages") {
      set(name, "language", is_first ? value : wishes.options.language + ',' + value);
    } else if (option != nullptr && option->type == pinna::OptionType::list) {
      parameters[option] = name;
      lists_[option].push_back(value);
    } else {
      return false;
    }
    return true;
  }

  void take_single(const std::string& name, const std::string& value) {
    if (name == "model") {
      check_model(value, served_);
    } else if (name == "response_format") {
      wishes.reply = static_cast<Reply>(
          one_of(name, value, {"json", "text", "srt", "vtt", "verbose_json", "diarized_json"}));
    } else if (name == "stream") {
      wishes.streams = truth(name, value);
    } else if (name == "temperature") {
      take_temperature(parse<double>(name, value));
    } else if (name == "prompt") {
      take_prompt(value);
    } else if (name == "chunking_strategy" && value.starts_with('{')) {
      take_chunking_object(value);
    } else if (name == "chunking_strategy" || name == "chunking_strategy[type]") {
      one_of(name, value, {"auto", "server_vad"});
      set("chunking_strategy", "vad", true);
    } else if (name == "chunking_strategy[threshold]") {
      set("chunking_strategy", "vad_threshold", parse<double>(name, value));
    } else if (name == "chunking_strategy[prefix_padding_ms]" ||
               name == "chunking_strategy[silence_duration_ms]") {
      parse<std::uint32_t>(name, value);
      wishes.warnings.push_back(name + " is not used: Pinna sets its own margins around speech");
    } else {
      take_option(name, value);
    }
  }

  void take_temperature(double temperature) {
    if (std::isnan(temperature) || temperature < 0 || temperature > 1) {
      refuse_parameter("temperature", "it must be from 0 to 1");
    }
    if (temperature == 0) return;
    wishes.warnings.emplace_back(
        "temperature is not used: Pinna starts at 0, and raises it for a window that loops");
  }

  // Clients send all that was said before. A model takes far less than this limit anyway.
  void take_prompt(std::string_view prompt) {
    const auto most = static_cast<std::size_t>(option_named("prompt")->range.most);
    if (prompt.size() > most) {
      prompt.remove_prefix(prompt.size() - most);
      while (!prompt.empty() && (prompt.front() & 0xC0) == 0x80) prompt.remove_prefix(1);
    }
    set("prompt", "prompt", std::string(prompt));
  }

  void take_chunking_object(const std::string& text) {
    const bool is_flat = std::ranges::count(text, '{') == 1 && text.find('[') == std::string::npos;
    const Json object = is_flat ? Json::parse(text, nullptr, false) : Json();
    if (!object.is_object()) refuse_parameter("chunking_strategy", "it is no flat JSON object");
    for (const auto& [key, value] : object.items()) {
      if (value.is_null()) continue;
      take("chunking_strategy[" + key + ']',
           value.is_string() ? value.get<std::string>() : value.dump());
    }
  }

  void take_option(const std::string& name, const std::string& value) {
    const Option* option = option_named(name);
    if (option == nullptr)
      refuse_parameter(name, "Pinna does not take this parameter", "unsupported_parameter");
    using enum pinna::OptionType;
    if (option->type == flag) return set(name, name, truth(name, value));
    if (option->type == number) return set(name, name, parse<double>(name, value));
    if (option->type == text || option->type == choice) return set(name, name, value);
    set(name, name, parse<std::int64_t>(name, value));
  }

  const std::string& served_;
  std::map<const Option*, std::vector<std::string>> lists_;
};

// The library's refusal names no parameter, so they are tried on it one more at a time, in the
// table's order.
[[noreturn]] void blame(const WishReader& reader, pinna::TranscribeOptions trial,
                        const pinna::Transcriber& transcriber, const pinna::Error& whole) {
  const auto check = [&](const std::string& name) {
    try {
      transcriber.check(trial);
    } catch (const pinna::Error& error) {
      if (std::string_view(error.what()) == whole.what()) refuse_parameter(name, error.what());
    }
  };
  check("model");  // It may be unable to translate.
  for (const auto& [option, parameter] : reader.parameters) {
    option->set(trial, option->get(reader.wishes.options));
    check(parameter);
  }
  refuse_parameter(reader.wishes.lists_words ? "timestamp_granularities" : "response_format",
                   whole.what());
}

// Many clients send one with every request, whatever the model.
void drop_unusable_prompt(Wishes& wishes, const pinna::Transcriber& transcriber) {
  try {
    transcriber.check({.prompt = "a"});
  } catch (const pinna::Error&) {
    wishes.options.prompt.clear();
    wishes.warnings.emplace_back(
        "prompt is not used: this model takes none, but it takes keywords");
  }
}

void settle_speakers(Wishes& wishes) {
  constexpr std::size_t kMostKnown = 16;
  const std::size_t count = wishes.speaker_names.size();
  if (count != wishes.speaker_samples.size() || count > kMostKnown) {
    refuse_parameter("known_speaker_names",
                     "each of up to 16 needs one of known_speaker_references");
  }
  if (wishes.options.speakers.empty() && wishes.reply == Reply::diarized_json)
    wishes.options.speakers = "auto";
  if (wishes.options.speakers.empty() && count > 0)
    refuse_parameter("known_speaker_names", "it needs the response_format diarized_json");
}

// As in gpt-4o-mini-transcribe-2025-12-15.
std::string_view without_date(std::string_view name) {
  constexpr std::string_view kDate = "-0000-00-00";
  const std::size_t start = name.size() - std::min(name.size(), kDate.size());
  const auto as_zero = [](char c) { return c >= '0' && c <= '9' ? '0' : c; };
  return std::ranges::equal(name.substr(start), kDate, {}, as_zero) ? name.substr(0, start) : name;
}

}  // namespace

void check_model(std::string_view name, const std::string& served) {
  constexpr auto kOpenAiNames = std::to_array<std::string_view>(
      {"whisper-1", "gpt-transcribe", "gpt-4o-transcribe", "gpt-4o-mini-transcribe",
       "gpt-4o-transcribe-diarize", "gpt-live-transcribe", "gpt-realtime-whisper"});
  if (name != served && name != served.substr(served.find('/') + 1) &&
      std::ranges::count(kOpenAiNames, without_date(name)) == 0) {
    throw Refusal(404, "model_not_found", "this server has only the model " + served, "model");
  }
}

Wishes read_wishes(const Fields& fields, const pinna::TranscribeOptions& defaults,
                   const std::string& served, const pinna::Transcriber& transcriber) {
  WishReader reader(defaults, served);
  for (const auto& [name, value] : fields) reader.take(name, value);
  reader.finish_lists();
  Wishes& wishes = reader.wishes;
  const bool is_subtitle = wishes.reply == Reply::srt || wishes.reply == Reply::vtt;
  if (reader.given.contains("language") && reader.given.contains("languages")) {
    refuse_parameter("languages", "give either this or language");
  }
  if (wishes.reply != Reply::verbose_json && (wishes.lists_words || wishes.lists_segments)) {
    refuse_parameter("timestamp_granularities", "it needs the response_format verbose_json");
  }
  if (wishes.streams && is_subtitle) refuse_parameter("stream", "subtitles cannot be streamed");
  if (wishes.lists_logprobs && !wishes.streams && (is_subtitle || wishes.reply == Reply::text)) {
    refuse_parameter("include", "it needs the response_format json or verbose_json");
  }
  if (reader.given.contains("prompt")) drop_unusable_prompt(wishes, transcriber);
  settle_speakers(wishes);
  wishes.lists_segments |= !wishes.lists_words;
  wishes.options.word_timestamps |= wishes.lists_words || is_subtitle;
  try {
    transcriber.check(wishes.options);
  } catch (const pinna::Error& error) {
    blame(reader, defaults, transcriber, error);
  }
  return std::move(wishes);
}

}  // namespace server
