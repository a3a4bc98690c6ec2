#include "formats/markdown.hpp"

#include <cctype>
#include <iomanip>
#include <span>
#include <utility>

#include "base/strings.hpp"
#include "editing/tags.hpp"
#include "formats/timed_words.hpp"
#include "text/punctuation.hpp"
#include "text/unicode.hpp"
#include "text/words.hpp"

namespace pinna::formats {
namespace {

// A paragraph starts with its speaker or time, so only the marks that work within a line matter.
std::string markdown_text(std::string_view words) {
  const std::string line = text::on_one_line(words);
  const auto is_plain = [&](std::size_t i) {
    return i < line.size() && std::isalnum(static_cast<unsigned char>(line[i])) != 0;
  };
  std::string safe;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const bool is_entity = line[i] == '&' && i + 1 < line.size() && line[i + 1] != ' ';
    const bool is_inert = line[i] == '_' && is_plain(i - 1) && is_plain(i + 1);
    if (is_entity ||
        (!is_inert && std::string_view("\\`*_[]<>~").find(line[i]) != std::string_view::npos))
      safe += '\\';
    safe += line[i];
  }
  return safe;
}

// At the start of a line, more marks have a meaning: those of headings and lists.
std::string as_line(std::string text) {
  const std::size_t mark = text.find_first_not_of("0123456789");
  if (text.find_first_of(mark == 0 ? "#+-=" : ".)") == mark && mark != std::string::npos)
    text.insert(mark, 1, '\\');
  return text;
}

std::string clock_time(double time, bool has_hours) {
  const std::int64_t seconds = milliseconds(time) / 1000;
  const auto part = [](std::int64_t value) {
    return concat(std::setfill('0'), std::setw(2), value);
  };
  return (has_hours || seconds >= 3600 ? part(seconds / 3600) + ':' : "") +
         part(seconds / 60 % 60) + ':' + part(seconds % 60);
}

// The longer a paragraph is, in columns, the shorter the pause that ends it.
bool ends_paragraph(const Segment& before, const Segment& next, int width) {
  if (before.speaker != next.speaker || before.channel != next.channel) return true;
  if (editing::breaks_before(next).size() > 1) return true;
  const std::int64_t pause = milliseconds(next.start) - milliseconds(before.end);
  if (text::closing_of(text::last_word(before.text)) != text::Closing::sentence)
    return pause >= 5000 || width >= 900;
  return pause >= 3000 || (width >= 200 && pause >= 1500) || (width >= 350 && pause >= 700) ||
         width >= 550;
}

class MarkdownWriter {
 public:
  explicit MarkdownWriter(std::span<const Gap> gaps) : gaps_(gaps) {}

  // A gap waits for the `next` segment if that starts first, so that the times stay in order.
  void add(const Segment& segment, std::int64_t next) {
    add_gaps(milliseconds(segment.start));
    if (before_ == nullptr || ends_paragraph(*before_, segment, width_)) {
      file_ += concat(file_.empty() ? "" : "\n\n", markdown_text(channel_label(segment.channel)),
                      segment.speaker.empty() ? "" : "**" + markdown_text(segment.speaker) + "** ",
                      '[', clock_time(segment.start, true), ']');
      width_ = 0;
    } else if (!editing::breaks_before(segment).empty()) {
      file_ += "  \n";
    }
    std::size_t written = 0;
    std::size_t from = 0;
    const auto add_gaps_before = [&](std::size_t at, double start, double end) {
      const std::int64_t until = std::min((milliseconds(start) + milliseconds(end)) / 2, next);
      if (gaps_.empty() || milliseconds(gaps_.front().start) >= until) return;
      const std::string_view head = std::string_view(segment.text).substr(0, at);
      // A mark within a word would be read back as a space.
      if (!head.ends_with(' ') && !text::separator(head, segment.text.substr(at)).empty()) return;
      add_words(trim(head.substr(std::exchange(written, at))));
      add_gaps(until);
    };
    if (segment.words.empty()) add_gaps_before(0, segment.start, segment.end);
    for (const Word& word : segment.words) {
      const std::size_t at = segment.text.find(word.text, from);
      if (at == std::string::npos) break;
      add_gaps_before(at, word.start, word.end);
      from = at + word.text.size();
    }
    add_words(std::string_view(segment.text).substr(written));
    width_ += text::display_width(segment.text) + 1;
    before_ = &segment;
  }

  std::string finish() {
    add_gaps(INT64_MAX);
    return file_.empty() ? file_ : file_ + '\n';
  }

 private:
  void add_words(std::string_view words) {
    if (file_.ends_with('\n')) {
      file_ += as_line(markdown_text(words));
    } else {
      (file_ += text::separator(file_, words)) += markdown_text(words);
    }
  }

  void add_gaps(std::int64_t until) {
    for (; !gaps_.empty() && milliseconds(gaps_.front().start) < until; gaps_ = gaps_.subspan(1)) {
      file_ += concat(file_.empty() || file_.ends_with('\n') ? "" : " ", "[inaudible ",
                      clock_time(gaps_.front().start, false), ']');
    }
  }

  std::span<const Gap> gaps_;  // Those that are yet to be written.
  std::string file_;
  const Segment* before_ = nullptr;
  int width_ = 0;  // Of the open paragraph.
};

}  // namespace

std::string to_markdown(const Transcript& transcript) {
  MarkdownWriter writer(transcript.gaps);
  const std::vector<Segment>& segments = transcript.segments;
  for (std::size_t i = 0; i < segments.size(); ++i)
    writer.add(segments[i],
               i + 1 < segments.size() ? milliseconds(segments[i + 1].start) : INT64_MAX);
  return writer.finish();
}

}  // namespace pinna::formats
