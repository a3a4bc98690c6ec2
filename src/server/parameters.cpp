#include "server/parameters.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "server/base64.hpp"
#include "server/http_error.hpp"
#include "server/json.hpp"
#include "server/rendering.hpp"

namespace server {
namespace {

std::size_t one_of(const std::string& name, const std::string& value,
                   std::initializer_list<std::string_view> choices) {
  const auto* found = std::ranges::find(choices, value);
  if (found != choices.end()) return found - choices.begin();
  std::string known;
  for (const std::string_view choice : choices) (known += known.empty() ? "" : ", ") += choice;
  refuse_parameter(name, "Pinna takes " + known);
}

bool parse_bool(const std::string& name, const std::string& value) {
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

const Option* option_named(std::string_view name) {
  const Option* option = pinna::find_option(pinna::transcribe_option_table(), name);
  return option != nullptr && option->applies_to(pinna::Use::serve) ? option : nullptr;
}

class ParameterParser {
 public:
  ParameterParser(const pinna::TranscribeOptions& defaults, const pinna::SubtitleOptions& subtitles)
      : request{.options = defaults, .subtitles = subtitles} {}

  // Forms send an empty value for one that was left blank.
  void take(std::string name, const std::string& value) {
    if (name.ends_with("[]")) name.resize(name.size() - 2);
    if (value.empty()) return;
    const bool is_first = given.insert(name).second;
    if (take_item(name, value, is_first)) return;
    if (!is_first) refuse_parameter(name, "it was given twice");
    if (name != "model") take_single(name, value);
  }

  // A request's lists add to the server's.
  void finish_lists() {
    for (auto& [option, items] : lists_) {
      auto all = std::get<std::vector<std::string>>(option->get(request.options));
      all.insert(all.end(), items.begin(), items.end());
      option->set(request.options, std::move(all));
    }
  }

  RequestOptions request;
  std::set<std::string> given;
  std::map<const Option*, std::string> parameters;  ///< The parameter that set each option.
  std::vector<std::string> subtitle_options;

 private:
  void set(const std::string& parameter, std::string_view name, pinna::OptionValue value) {
    const Option* option = option_named(name);
    parameters[option] = parameter;
    try {
      option->set(request.options, std::move(value));
    } catch (const pinna::Error& error) {
      refuse_parameter(parameter, error.what());
    }
  }

  bool take_item(const std::string& name, const std::string& value, bool is_first) {
    const Option* option = option_named(name == "keywords" ? "hotwords" : name);
    if (name == "timestamp_granularities") {
      (one_of(name, value, {"word", "segment"}) == 0 ? request.lists_words
                                                     : request.lists_segments) = true;
    } else if (name == "include") {
      request.lists_logprobs = one_of(name, value, {"logprobs"}) == 0;
    } else if (name == "known_speaker_names") {
      request.speaker_names.push_back(value);
    } else if (name == "known_speaker_references") {
      request.speaker_samples.push_back(bytes_of_data_url(name, value));
    } else if (name == "languages") {
      set(name, "language", is_first ? value : request.options.language + ',' + value);
    } else if (option != nullptr && option->type == pinna::OptionType::list) {
      parameters[option] = name;
      lists_[option].push_back(value);
    } else {
      return false;
    }
    return true;
  }

  void take_single(const std::string& name, const std::string& value) {
    if (name == "response_format") {
      request.format = static_cast<ResponseFormat>(
          one_of(name, value,
                 {"json", "text", "srt", "vtt", "verbose_json", "diarized_json", "pinna_json"}));
    } else if (name == "stream") {
      request.streams = parse_bool(name, value);
    } else if (name == "temperature") {
      take_temperature(parse_number<double>(name, value));
    } else if (name == "prompt") {
      take_prompt(value);
    } else if (name == "chunking_strategy" && value.starts_with('{')) {
      take_chunking_object(value);
    } else if (name == "chunking_strategy" || name == "chunking_strategy[type]") {
      one_of(name, value, {"auto", "server_vad"});
      set("chunking_strategy", "vad", true);
    } else if (name == "chunking_strategy[threshold]") {
      set("chunking_strategy", "vad_threshold", parse_number<double>(name, value));
    } else if (name == "chunking_strategy[prefix_padding_ms]" ||
               name == "chunking_strategy[silence_duration_ms]") {
      parse_number<std::uint32_t>(name, value);
      request.warnings.push_back(name + " is not used: Pinna sets its own margins around speech");
    } else if (take_subtitle_option(request.subtitles, name, value)) {
      subtitle_options.push_back(name);
    } else {
      take_option(name, value);
    }
  }

  void take_temperature(double temperature) {
    if (std::isnan(temperature) || temperature < 0 || temperature > 1) {
      refuse_parameter("temperature", "it must be from 0 to 1");
    }
    if (temperature == 0) return;
    request.warnings.emplace_back(
        "temperature is not used: Pinna starts at 0, and raises it for a window that loops");
  }

  // Clients send the whole transcript so far. A model uses far less than this limit anyway.
  void take_prompt(std::string_view prompt) {
    const auto limit = static_cast<std::size_t>(option_named("prompt")->range.most);
    if (prompt.size() > limit) {
      prompt.remove_prefix(prompt.size() - limit);
      while (!prompt.empty() && (prompt.front() & 0xC0) == 0x80) prompt.remove_prefix(1);
    }
    set("prompt", "prompt", std::string(prompt));
  }

  void take_chunking_object(const std::string& text) {
    const bool is_flat = std::ranges::count(text, '{') == 1 && text.find('[') == std::string::npos;
    const Json object = is_flat ? Json::parse(text, nullptr, false) : Json();
    if (!object.is_object()) refuse_parameter("chunking_strategy", "it must be a flat JSON object");
    for (const auto& [key, value] : object.items()) {
      if (value.is_null()) continue;
      take("chunking_strategy[" + key + ']',
           value.is_string() ? value.get<std::string>() : value.dump());
    }
  }

  void take_option(const std::string& name, const std::string& value) {
    const Option* option = option_named(name);
    if (option == nullptr) refuse_unknown_parameter(name);
    using enum pinna::OptionType;
    if (option->type == flag) return set(name, name, parse_bool(name, value));
    if (option->type == number) return set(name, name, parse_number<double>(name, value));
    if (option->type == text || option->type == choice) return set(name, name, value);
    set(name, name, parse_number<std::int64_t>(name, value));
  }

  std::map<const Option*, std::vector<std::string>> lists_;
};

// The library's error names no parameter, so the parameters are added one at a time, in the table's
// order, until that error appears.
[[noreturn]] void refuse_offending_parameter(const ParameterParser& parser,
                                             pinna::TranscribeOptions trial,
                                             const pinna::Transcriber& transcriber,
                                             const pinna::Error& whole) {
  const auto check = [&](const std::string& name) {
    try {
      transcriber.check(trial);
    } catch (const pinna::Error& error) {
      if (std::string_view(error.what()) == whole.what()) refuse_parameter(name, error.what());
    }
  };
  check("model");  // It may be unable to translate.
  for (const auto& [option, parameter] : parser.parameters) {
    option->set(trial, option->get(parser.request.options));
    check(parameter);
  }
  refuse_parameter(parser.request.lists_words ? "timestamp_granularities" : "response_format",
                   whole.what());
}

// Many clients send a prompt with every request, whatever the model.
void drop_unusable_prompt(RequestOptions& request, const pinna::Transcriber& transcriber) {
  try {
    transcriber.check({.prompt = "a"});
  } catch (const pinna::Error&) {
    request.options.prompt.clear();
    request.warnings.emplace_back(
        "prompt is not used: this model takes none, but it takes keywords");
  }
}

void settle_speakers(RequestOptions& request) {
  constexpr std::size_t kMaxKnownSpeakers = 16;
  const std::size_t count = request.speaker_names.size();
  if (count != request.speaker_samples.size() || count > kMaxKnownSpeakers) {
    refuse_parameter("known_speaker_names",
                     "each of up to 16 needs one of known_speaker_references");
  }
  if (request.options.speakers.empty() && request.format == ResponseFormat::diarized_json)
    request.options.speakers = "auto";
  if (request.options.speakers.empty() && count > 0)
    refuse_parameter("known_speaker_names", "it needs the response_format diarized_json");
}

}  // namespace

RequestOptions parse_parameters(const Fields& fields, const pinna::Transcriber& transcriber,
                                const pinna::TranscribeOptions& defaults,
                                const pinna::SubtitleOptions& subtitles) {
  ParameterParser parser(defaults, subtitles);
  for (const auto& [name, value] : fields) parser.take(name, value);
  parser.finish_lists();
  RequestOptions& request = parser.request;
  const bool is_subtitle =
      request.format == ResponseFormat::srt || request.format == ResponseFormat::vtt;
  const bool is_own_json = request.format == ResponseFormat::pinna_json;
  if (parser.given.contains("language") && parser.given.contains("languages")) {
    refuse_parameter("languages", "give either this or language");
  }
  if (request.format != ResponseFormat::verbose_json &&
      (request.lists_words || request.lists_segments)) {
    refuse_parameter("timestamp_granularities", "it needs the response_format verbose_json");
  }
  if (request.streams && is_subtitle) refuse_parameter("stream", "subtitles cannot be streamed");
  if (request.lists_logprobs && !request.streams &&
      (is_subtitle || is_own_json || request.format == ResponseFormat::text)) {
    refuse_parameter("include", "it needs the response_format json or verbose_json");
  }
  if (parser.given.contains("prompt")) drop_unusable_prompt(request, transcriber);
  settle_speakers(request);
  request.lists_segments |= !request.lists_words;
  if (is_own_json) {
    request.lists_words = true;
  } else if (request.format == ResponseFormat::verbose_json) {
    request.lists_words |= request.options.word_timestamps;
  } else if (parser.given.contains("word_timestamps") && !is_subtitle) {
    request.warnings.emplace_back("word_timestamps is not used: only verbose_json has words");
  }
  if (parser.given.contains("speakers") && request.format == ResponseFormat::json)
    request.warnings.emplace_back("speakers is not used: ask for diarized_json");
  if (!is_subtitle && (!request.streams || request.format != ResponseFormat::verbose_json)) {
    for (const std::string& name : parser.subtitle_options)
      request.warnings.push_back(unused_subtitle_option(name));
  }
  request.options.word_timestamps |= request.lists_words || is_subtitle;
  try {
    transcriber.check(request.options);
  } catch (const pinna::Error& error) {
    refuse_offending_parameter(parser, defaults, transcriber, error);
  }
  return std::move(request);
}

}  // namespace server
