#include "aligning/alignment.hpp"

#include <algorithm>

#include "aligning/labels.hpp"
#include "base/error.hpp"
#include "text/unicode.hpp"

namespace pinna::aligning {
namespace {

void require_words(bool has_words) {
  if (!has_words) fail(ErrorCode::invalid_argument, "the text to align is empty");
}

}  // namespace

Script read_script_to_align(std::string_view text) {
  Script script = read_script(text);
  require_words(std::ranges::any_of(script, [](const Line& line) {
    return std::ranges::any_of(text::decode_utf8(line.text), text::is_word_character);
  }));
  return script;
}

Alignment::Alignment(const Transcript& transcript, Script lines)
    : recording(transcript), script(std::move(lines)) {
  for (const Segment& segment : recording.segments) {
    if (segment.words.empty())
      fail(ErrorCode::invalid_argument, "alignment needs a transcript with word times");
    for (const Word& word : segment.words) {
      heard.add(word.text, heard_words.size(), &word == segment.words.data());
      heard_words.push_back(&word);
      heard_segments.push_back(&segment);
    }
  }
  heard = heard.spoken();
  if (heard.size() == 0) {
    fail(ErrorCode::invalid_argument,
         "the text cannot be aligned, because no speech was recognised in the recording");
  }
  settle_labels(script, heard);
  tokens = tokens_of(script);
  spoken = tokens.spoken();
  require_words(spoken.size() > 0);
  const std::vector<Match> matches = match_tokens(spoken, heard);
  if (!belong_together(spoken, heard, matches)) {
    fail(ErrorCode::invalid_argument, "the text is not this recording's: it starts \"",
         opening_of(spoken), "\", and the recording \"", opening_of(heard),
         "\"; check the files, the model and its language");
  }
  placement = place(spoken, heard, times_of(heard, heard_words), matches, recording);
}

}  // namespace pinna::aligning
