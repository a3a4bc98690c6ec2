// The results of transcription. Times are in seconds from the start of the recording.

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pinna/export.hpp"

namespace pinna {

/// A word with its punctuation. In a script without spaces, it is one or a few characters.
struct Word {
  double start = 0;
  double end = 0;
  std::string text;          ///< A piece of its segment's text, with no spaces.
  double probability = 0;    ///< The mean probability of its tokens.
  std::string speaker = {};  ///< Set with the option `speakers`.

  friend bool operator==(const Word&, const Word&) = default;
};

/// A token's text and log-probability.
struct TokenScore {
  std::string bytes;  ///< May be only part of a UTF-8 character.
  double logprob = 0;

  friend bool operator==(const TokenScore&, const TokenScore&) = default;
};

/// A stretch of speech. Times never go backwards, except that segments from different channels may
/// overlap, even when `channel` is not set.
struct Segment {
  double start = 0;
  double end = 0;
  std::string text;              ///< Valid UTF-8, with no leading or trailing space.
  double avg_logprob = 0;        ///< The mean log-probability of its tokens.
  std::vector<Word> words = {};  ///< Set with `word_timestamps`.
  int channel = 0;               ///< Set with `split_channels`; counted from 1.
  std::string language = {};     ///< Set if it may differ from the transcript's language.
  std::string emotion = {};      ///< SenseVoice's emotion for the window, such as "neutral".
  std::string event = {};        ///< SenseVoice's audio event, such as "speech".

  std::vector<std::int32_t> tokens = {};  ///< The text's token ids in the model's vocabulary.
  double temperature = 0;                 ///< Whisper only: of the decoding pass that was kept.
  double no_speech_prob = 0;              ///< Whisper only: for the whole window.
  /// Every tag that the model gives the window, by name, including `emotion` and `event`.
  std::map<std::string, std::string> tags = {};
  std::vector<TokenScore> token_scores = {};  ///< One for each of `tokens`.
  std::string speaker = {};  ///< Set with `speakers`. All the segment's words share it.

  friend bool operator==(const Segment&, const Segment&) = default;
};

/// One hypothesis of an n-best list. The log-probabilities are in nats.
struct Alternative {
  std::string text;
  double score = 0;
  double acoustic = 0;  ///< Includes the hotword bonuses.
  double lm = 0;
  int words = 0;

  friend bool operator==(const Alternative&, const Alternative&) = default;
};

/// A window's hypotheses, best first. The best one's text is in the segments.
struct NbestList {
  double start = 0;
  double end = 0;
  int channel = 0;
  std::vector<Alternative> alternatives = {};

  friend bool operator==(const NbestList&, const NbestList&) = default;
};

/// A speaker turn. Turns of different speakers may overlap.
struct Turn {
  double start = 0;
  double end = 0;
  std::string speaker;
  int channel = 0;  ///< Set with `split_channels`; counted from 1.

  friend bool operator==(const Turn&, const Turn&) = default;
};

struct Speaker {
  /// A known speaker's name, or "SPEAKER_00" and so on, in order of first appearance.
  std::string name;
  std::vector<float> voice = {};  ///< The speaker embedding, with an L2 norm of 1.

  friend bool operator==(const Speaker&, const Speaker&) = default;
};

/// A stretch of the recording for which the transcript lacks words that may have been said.
struct Gap {
  enum class Reason {
    unreadable,  ///< Its audio is missing or damaged.
    no_words,    ///< It holds speech, but the model gave no words.
  };

  double start = 0;
  double end = 0;  ///< Equals `start` if the file is truncated and its full length is unknown.
  Reason reason = Reason::unreadable;
  int channel = 0;  ///< Set with `split_channels`; counted from 1. 0 means all channels.

  friend bool operator==(const Gap&, const Gap&) = default;
};

/// Returns the enumerator's name, as written in JSON output.
PINNA_API std::string_view to_string(Gap::Reason reason) noexcept;

struct Transcript {
  double duration = 0;
  std::string language;  ///< The code of the most spoken language, or empty if it is unknown.
  std::string text;
  std::vector<Segment> segments;      ///< Sorted by start time.
  std::vector<std::string> warnings;  ///< For people. Programs should check `complete` and `gaps`.
  std::vector<NbestList> nbest = {};  ///< Set with the option `nbest`; sorted by start time.
  /// Set if Whisper detected the language: its mean probability over the speech in that language.
  std::optional<double> language_probability = {};
  /// Set with the option `speakers`; sorted by start time. Empty if nobody speaks.
  std::optional<std::vector<Turn>> turns = {};
  std::vector<Speaker> speakers = {};
  bool complete = true;        ///< False if any of `gaps` is unreadable.
  std::vector<Gap> gaps = {};  ///< Sorted by start time.
  /// False if it was read from JSON that does not list its gaps. Its own JSON then lists none.
  bool knows_gaps = true;

  friend bool operator==(const Transcript&, const Transcript&) = default;
};

}  // namespace pinna
