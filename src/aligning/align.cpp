#include "pinna/align.hpp"

#include <algorithm>
#include <iomanip>

#include "base/error.hpp"
#include "base/line_reader.hpp"
#include "text/word_pairs.hpp"
#include "text/punctuation.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna {
namespace aligning {
namespace {

constexpr const char* kTag = "alignment";
// About 70 hours of speech.
constexpr std::size_t kMaxScriptBytes = 4 << 20;

struct Unit {
  Word word;
  bool ends_sentence = false;
};

// Splits a text into words. In a writing system without spaces, each character is a word.
std::vector<Unit> units_of(std::string_view written) {
  const std::u32string characters = text::decode_utf8(written);
  std::vector<std::string> pieces(characters.size());
  for (std::size_t i = 0; i < pieces.size(); ++i)
    pieces[i] = text::encode_utf8({&characters[i], 1});
  std::vector<Unit> units;
  for (std::size_t last = 0; auto& [spelling, first, end] : text::split_words(pieces)) {
    const auto between = std::u32string_view(characters).substr(last, std::max(first, last) - last);
    if (!units.empty() && std::ranges::count(between, U'\n') > 1) units.back().ends_sentence = true;
    const bool is_last = text::closing_of(spelling) == text::Closing::sentence;
    units.push_back({{.text = std::move(spelling)}, is_last});
    last = end;
  }
  return units;
}

void spread(std::span<Unit> units, double start, double end) {
  const double each = (end - start) / static_cast<double>(units.size());
  for (Unit& unit : units) {
    unit.word.start = start;
    unit.word.end = start = &unit == &units.back() ? end : start + each;
  }
}

std::vector<Unit> units_of(const Transcript& hypothesis) {
  std::vector<Unit> all;
  for (const Segment& segment : hypothesis.segments) {
    if (segment.words.empty() || segment.channel != 0)
      fail(ErrorCode::invalid_argument,
           "alignment needs a single-channel transcript with word times");
    for (const Word& word : segment.words) {
      std::vector<Unit> units = units_of(word.text);
      spread(units, word.start, word.end);
      for (Unit& unit : units) unit.word.probability = word.probability;
      std::ranges::move(units, std::back_inserter(all));
    }
  }
  return all;
}

std::vector<std::u32string> letters_of(std::span<const Unit> units) {
  std::vector<std::u32string> all(units.size());
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = text::letters_of(units[i].word.text);
  return all;
}

class AlignmentBuilder {
 public:
  explicit AlignmentBuilder(const Transcript& hypothesis)
      : transcript{.duration = hypothesis.duration,
                   .language = hypothesis.language,
                   .warnings = hypothesis.warnings,
                   .language_probability = hypothesis.language_probability,
                   .complete = hypothesis.complete,
                   .gaps = hypothesis.gaps} {}

  void add(std::span<const Unit> units, const std::string& mark = "") {
    constexpr double kPause = 1;
    constexpr double kMaxSegmentSeconds = 30;
    std::vector<Segment>& segments = transcript.segments;
    for (const auto& [word, ends_sentence] : units) {
      if (is_closed_ || mark != mark_ || word.start - now_ > kPause || word.end < now_ ||
          word.end - segments.back().start > kMaxSegmentSeconds) {
        segments.push_back({.start = word.start});
        if (!mark.empty()) segments.back().tags[kTag] = mark;
      }
      Segment& segment = segments.back();
      (segment.text += text::separator(segment.text, word.text)) += word.text;
      if (mark != "unscripted")
        (transcript.text += text::separator(transcript.text, word.text)) += word.text;
      segment.words.push_back(word);
      segment.end = now_ = word.end;
      is_closed_ = ends_sentence;
      mark_ = mark;
    }
  }

  // Adds the unmatched words between two matched pairs. The second pair starts at `next` seconds.
  void add_gap(std::span<Unit> written, std::span<const Unit> hypothesis, double next) {
    constexpr double kWordSeconds = 0.3;
    if (written.size() >= text::kMinPassageWords) {
      spread(written, now_, now_);
      add(written, "unspoken");
      warn(written, "of the text are not spoken");
    } else if (!written.empty()) {
      const double length =
          std::clamp(next - now_, 0.0, kWordSeconds * static_cast<double>(written.size()));
      const double start = is_closed_ && hypothesis.empty() ? next - length : now_;
      spread(written, start,
             hypothesis.empty() ? start + length
                                : std::clamp(hypothesis[0].word.start, start, start + length));
      add(written);
    }
    if (hypothesis.size() < text::kMinPassageWords) return;
    add(hypothesis, "unscripted");
    warn(hypothesis, "are not in the text");
  }

  Transcript transcript;

 private:
  void warn(std::span<const Unit> units, const char* fault) {
    transcript.warnings.push_back(concat(std::fixed, std::setprecision(1), "at ",
                                         units[0].word.start, " s, ", units.size(), " words ",
                                         fault, ", from \"", units[0].word.text, "\" to \"",
                                         units.back().word.text, '"'));
  }

  double now_ = 0;
  bool is_closed_ = true;
  std::string mark_;
};

Transcript aligned(const Transcript& transcript, std::string_view script) {
  if (trim(script).size() > kMaxScriptBytes) {
    fail(ErrorCode::invalid_argument, "the text to align is over the limit of ",
         mebibytes(kMaxScriptBytes));
  }
  if (!text::is_text(script)) fail(ErrorCode::invalid_argument, "the text to align is not UTF-8");
  std::vector<Unit> written = units_of(trim(script));
  if (written.empty()) fail(ErrorCode::invalid_argument, "the text to align is empty");
  const std::vector<Unit> hypothesis = units_of(transcript);
  auto pairs = text::pair_words(letters_of(written), letters_of(hypothesis));
  pairs.emplace_back(hypothesis.size());
  AlignmentBuilder result(transcript);
  for (std::size_t i = 0, next_written = 0, next_heard = 0; i < pairs.size(); ++i) {
    const std::optional<std::size_t> pair = pairs[i];
    if (!pair) continue;
    result.add_gap(std::span(written).first(i).subspan(next_written),
                   std::span(hypothesis).first(*pair).subspan(next_heard),
                   *pair < hypothesis.size() ? hypothesis[*pair].word.start : transcript.duration);
    if (i == written.size()) break;
    const Word& timed = hypothesis[*pair].word;
    written[i].word = {timed.start, timed.end, written[i].word.text, timed.probability};
    result.add({&written[i], 1});
    next_written = i + 1;
    next_heard = *pair + 1;
  }
  return std::move(result.transcript);
}

}  // namespace
}  // namespace aligning

Transcript align(const Transcript& hypothesis, std::string_view text) {
  return with_errors([&] { return aligning::aligned(hypothesis, text); });
}

std::string read_text(const std::filesystem::path& file) {
  return with_errors([&] {
    std::string text;
    LineReader lines(file, ErrorCode::io);
    lines.limit_size(aligning::kMaxScriptBytes);
    lines.limit_lines(aligning::kMaxScriptBytes);
    while (const auto line = lines.next()) (text += *line) += '\n';
    return text;
  });
}

}  // namespace pinna
