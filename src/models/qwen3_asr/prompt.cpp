#include "models/qwen3_asr/prompt.hpp"

#include <cmath>

#include "audio/source.hpp"
#include "base/strings.hpp"
#include "text/byte_level.hpp"
#include "text/language_tag.hpp"

namespace pinna::qwen3_asr {
namespace {

constexpr const char* kLanguageNames =
    "Arabic,Cantonese,Chinese,Czech,Danish,Dutch,English,Filipino,Finnish,French,German,Greek,"
    "Hindi,Hungarian,Indonesian,Italian,Japanese,Korean,Macedonian,Malay,Persian,Polish,"
    "Portuguese,Romanian,Russian,Spanish,Swedish,Thai,Turkish,Vietnamese";

void append(std::vector<std::int32_t>& tokens, std::span<const std::int32_t> more) {
  tokens.insert(tokens.end(), more.begin(), more.end());
}

}  // namespace

Prompt::Prompt(const std::filesystem::path& tokenizer, const Config& config)
    : Prompt(tokenizer, text::Vocabulary(tokenizer, config.decoder.vocabulary)) {
  positions = config.decoder.positions;
  reference_limit = config.max_new_tokens;
  for (const std::int32_t token : config.end_tokens) {
    if (is_end(token)) continue;
    fail(ErrorCode::bad_model, tokenizer.string(), " has the eos_token_id ", token,
         ", which is not the end of a text or of a turn");
  }
}

// The text's tokens come first, and then those that end it, with the start of a turn between them.
Prompt::Prompt(const std::filesystem::path& tokenizer, const text::Vocabulary& vocabulary)
    : spellings_(text::byte_level_spellings(
          std::span(vocabulary.tokens()).first(vocabulary.require("<|endoftext|>")))),
      encoder_(spellings_, text::read_merges(tokenizer)) {
  text = {0, static_cast<std::int32_t>(spellings_.size())};
  controls = {text.end, vocabulary.require("<|im_end|>") + 1};
  for (std::int32_t token = controls.begin + 1; token + 1 < controls.end; ++token)
    suppressed.push_back(token);
  const auto tokens_of = [&](std::initializer_list<std::string_view> parts) {
    Tokens all;
    for (const std::string_view part : parts)
      append(all, part.starts_with('<') ? Tokens{vocabulary.require(part)} : encode(part));
    return all;
  };
  before_context_ = tokens_of({"<|im_start|>", "system\n"});
  before_audio_ = tokens_of({"<|im_end|>", "\n", "<|im_start|>", "user\n", "<|audio_start|>"});
  before_language_ =
      tokens_of({"<|audio_end|>", "<|im_end|>", "\n", "<|im_start|>", "assistant\nlanguage"});
  no_speech = encode(" None").front();
  for (const std::string& name : split_list(kLanguageNames)) {
    const Tokens answer = tokens_of({' ' + name, "<asr_text>"});
    if (answer.front() == no_speech || !answers_.emplace(answer.front(), answer).second) {
      fail(ErrorCode::bad_model, tokenizer.string(),
           " does not have Qwen's tokenizer: no token begins only the word ", name);
    }
    languages.push_back(answer.front());
    language_codes.push_back(text::LanguageTag(name).code);
  }
}

std::vector<std::int32_t> Prompt::opening(const search::WindowRequest& request) const {
  Tokens all = before_context_;
  append(all, request.prompt);
  append(all, before_audio_);
  const std::int64_t length = frames_of(std::llround(request.duration * audio::kSampleRate));
  for (std::int32_t frame = 0; frame < length; ++frame) all.push_back(search::frame_token(frame));
  append(all, before_language_);
  return all;
}

std::vector<std::int32_t> Prompt::prefix(const search::WindowRequest& request,
                                         const search::Ask& ask) const {
  Tokens all = opening(request);
  append(all, answers_.at(ask.language.value_or(language_token("en"))));
  return all;
}

}  // namespace pinna::qwen3_asr
