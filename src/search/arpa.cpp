#include "search/arpa.hpp"

#include <charconv>
#include <cmath>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "base/line_reader.hpp"
#include "text/unicode.hpp"

namespace pinna::search {
namespace {

class ArpaReader {
 public:
  explicit ArpaReader(const std::filesystem::path& path) : lines_(path, ErrorCode::bad_model) {}

  NgramModel read() {
    find_start();
    const std::vector<std::size_t> counts = read_counts();
    std::vector<std::string> words;
    std::vector<NgramModel::Weights> unigrams;
    read_section(1, counts.front(), [&](NgramModel::Weights weights) {
      if (!text::is_text(fields_[1])) lines_.reject("the word is not in UTF-8");
      words.emplace_back(fields_[1]);
      unigrams.push_back(weights);
    });
    for (const std::string& word : words) numbers_.emplace(word, &word - words.data());
    NgramModel model(counts.size(), words, std::move(unigrams),
                     std::reduce(counts.begin() + 1, counts.end()));
    for (std::size_t order = 2; order <= counts.size(); ++order) {
      std::vector<NgramModel::Word> latest_first(order);
      read_section(order, counts[order - 1], [&](NgramModel::Weights weights) {
        for (std::size_t i = 0; i < order; ++i) {
          // Files are mostly sorted, so a word is often the same as on the previous line.
          const std::string_view word = fields_[order - i];
          if (words.empty() || word != words[latest_first[i]]) latest_first[i] = number_of(word);
        }
        model.add(latest_first, weights);
      });
    }
    if (line_ != "\\end\\") lines_.reject("expected \\end\\, not ", shown());
    return model;
  }

 private:
  void advance() {
    do {
      const auto line = lines_.next();
      if (!line) lines_.reject("the file ends before \\end\\, so it is cut short");
      line_ = trim(*line);
    } while (line_.empty());
  }

  [[nodiscard]] std::string shown() const {
    return '"' + text::on_one_line(text::valid_utf8(line_.substr(0, 60))) + '"';
  }

  [[nodiscard]] NgramModel::Word number_of(std::string_view word) const {
    const auto found = numbers_.find(word);
    if (found == numbers_.end()) {
      lines_.reject(shown(), " has a word that is not among the 1-grams");
    }
    return found->second;
  }

  void find_start() {
    constexpr int kMaxCommentLines = 1000;
    for (int i = 0; i < kMaxCommentLines; ++i) {
      const auto line = lines_.next();
      if (!line) break;
      if (trim(*line) == "\\data\\") return;
      if (line->starts_with("mmap lm ")) {
        lines_.reject("this is KenLM's binary form; give the ARPA file that it was made of");
      }
    }
    lines_.reject("there is no \\data\\ line yet, so this is no ARPA file");
  }

  std::vector<std::size_t> read_counts() {
    constexpr std::size_t kShortestEntry = 4;
    const std::size_t most =
        std::min<std::size_t>(lines_.max_text_bytes() / kShortestEntry, 1ULL << 40U);
    std::vector<std::size_t> counts;
    for (advance(); counts.empty() || !line_.starts_with('\\'); advance()) {
      std::string text(line_);
      std::erase_if(text, is_gap);
      const std::string start = concat("ngram", counts.size() + 1, '=');
      if (!text.starts_with(start) ||
          !parse(std::string_view(text).substr(start.size()), counts.emplace_back())) {
        lines_.reject("expected a count of n-grams, not ", shown());
      }
      if (counts.back() > most) {
        lines_.reject("the file is too short to hold ", counts.back(), " n-grams");
      }
    }
    return counts;
  }

  static bool is_gap(char c) { return c == ' ' || c == '\t'; }

  template <class Number>
  static bool parse(std::string_view text, Number& number) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end();
  }

  // Calls `take` with the weights of each entry, whose words start at `fields_[1]`.
  template <class Take>
  void read_section(std::size_t order, std::size_t count, const Take& take) {
    if (line_ != concat('\\', order, "-grams:")) {
      lines_.reject("expected \\", order, "-grams:, not ", shown());
    }
    std::size_t read = 0;
    for (advance(); !line_.starts_with('\\'); advance(), ++read) {
      if (read == count) lines_.reject("there are more ", order, "-grams than the stated ", count);
      take(read_entry(order));
    }
    if (read < count) {
      lines_.reject("there are ", read, ' ', order, "-grams, not the stated ", count);
    }
  }

  NgramModel::Weights read_entry(std::size_t order) {
    fields_.clear();
    for (const auto* at = line_.begin(); at != line_.end();
         at = std::find_if_not(at, line_.end(), is_gap)) {
      const auto* first = std::exchange(at, std::find_if(at, line_.end(), is_gap));
      fields_.emplace_back(first, at);
    }
    double probability = 0;
    double backoff = 0;
    if (fields_.size() <= order || fields_.size() > order + 2 ||
        !parse(fields_.front(), probability) ||
        (fields_.size() == order + 2 && !parse(fields_.back(), backoff))) {
      lines_.reject(shown(), " is no ", order, "-gram");
    }
    // Some tools round a probability of 1 up a little, or write a probability of 0 as -inf.
    if (std::isunordered(probability, backoff) || probability > 1e-3 || backoff > 100) {
      lines_.reject(shown(), " has a weight that is out of range");
    }
    return {static_cast<float>(std::max(probability, -100.0)),
            static_cast<float>(std::max(backoff, -100.0))};
  }

  LineReader lines_;
  std::string_view line_;
  std::vector<std::string_view> fields_;
  std::unordered_map<std::string_view, NgramModel::Word> numbers_;
};

}  // namespace

NgramModel read_arpa(const std::filesystem::path& path) {
  return ArpaReader(path).read();
}

}  // namespace pinna::search
