#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pinna/export.hpp"

namespace pinna {

/// A word with its punctuation. In a script without spaces it is a character or a few.
struct Word {
  double start = 0;
  double end = 0;
  std::string text;          ///< The next part of its segment's text, with no space in it.
  double probability = 0;    ///< The mean over its tokens.
  std::string speaker = {};  ///< With that option.

  friend bool operator==(const Word&, const Word&) = default;
};

/// What a token spells, and how sure the model was of it.
struct TokenScore {
  std::string bytes;  ///< They may be part of a character.
  double logprob = 0;

  friend bool operator==(const TokenScore&, const TokenScore&) = default;
};

/// A stretch of speech. Times are seconds on the recording's clock and never go backwards, except
/// that segments that come from different channels may overlap, also where they have no `channel`.
struct Segment {
  double start = 0;
  double end = 0;
  std::string text;              ///< Valid UTF-8, with no space around it.
  double avg_logprob = 0;        ///< The mean log-probability of its tokens.
  std::vector<Word> words = {};  ///< With `word_timestamps`.
  int channel = 0;               ///< With `split_channels`, counted from 1.
  std::string language = {};     ///< With `language_per_window`, or where it has changed.
  std::string emotion = {};      ///< SenseVoice's tag of the window, such as "neutral".
  std::string event = {};        ///< Likewise, such as "speech".

  std::vector<std::int32_t> tokens = {};  ///< Of its text, in the model's vocabulary.
  double temperature = 0;                 ///< Whisper's, in the pass that was kept.
  double no_speech_prob = 0;              ///< Whisper's, for the window.
  /// All that the model says of the window beside its words, by name. It has `emotion` and `event`
  /// too.
  std::map<std::string, std::string> tags = {};
  std::vector<TokenScore> token_scores = {};  ///< One for each of `tokens`.
  std::string speaker = {};                   ///< With that option. All its words have the same.

  friend bool operator==(const Segment&, const Segment&) = default;
};

/// One way to read a window. The log-probabilities are in nats.
struct Alternative {
  std::string text;
  double score = 0;
  double acoustic = 0;  ///< With the gains of hotwords.
  double lm = 0;
  int words = 0;

  friend bool operator==(const Alternative&, const Alternative&) = default;
};

/// The readings of a window, the best first. That one's text is in the segments.
struct NbestList {
  double start = 0;
  double end = 0;
  int channel = 0;
  std::vector<Alternative> alternatives = {};

  friend bool operator==(const NbestList&, const NbestList&) = default;
};

/// A stretch in which one speaker speaks. Those of different speakers may overlap.
struct Turn {
  double start = 0;
  double end = 0;
  std::string speaker;
  int channel = 0;  ///< With `split_channels`, counted from 1.

  friend bool operator==(const Turn&, const Turn&) = default;
};

struct Speaker {
  /// A known speaker's, or "SPEAKER_00" and so on, in the order in which they first speak.
  std::string name;
  std::vector<float> voice = {};  ///< The speaker model's embedding, of length 1.

  friend bool operator==(const Speaker&, const Speaker&) = default;
};

/// A stretch of the recording for which the transcript lacks words that may have been said.
struct Gap {
  enum class Reason {
    unreadable,  ///< Its audio is missing or damaged.
    no_words,    ///< It holds speech, but the model gave no words.
  };

  double start = 0;
  double end = 0;  ///< The same as `start` where a file is cut short and its length is unknown.
  Reason reason = Reason::unreadable;
  int channel = 0;  ///< With `split_channels`, counted from 1. It is 0 for all of them.

  friend bool operator==(const Gap&, const Gap&) = default;
};

/// The enumerator's name, as written in JSON output.
PINNA_API std::string_view to_string(Gap::Reason reason) noexcept;

struct Transcript {
  double duration = 0;
  std::string language;  ///< The code of the language most spoken, or empty where it is unknown.
  std::string text;
  std::vector<Segment> segments;      ///< In the order of their starts.
  std::vector<std::string> warnings;  ///< For people. Programs read `complete` and `gaps`.
  std::vector<NbestList> nbest = {};  ///< With that option, in the order of their starts.
  /// Whisper's, where it detected the language: the mean over the speech in that language.
  std::optional<double> language_probability = {};
  /// With the option `speakers`, in the order of their starts. It may be empty, for silence.
  std::optional<std::vector<Turn>> turns = {};
  std::vector<Speaker> speakers = {};
  bool complete = true;        ///< False if any of `gaps` is unreadable.
  std::vector<Gap> gaps = {};  ///< In the order of their starts.

  friend bool operator==(const Transcript&, const Transcript&) = default;
};

}  // namespace pinna
