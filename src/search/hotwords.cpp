#include "search/hotwords.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <set>

#include "base/error.hpp"
#include "text/unicode.hpp"

namespace pinna::search {
namespace {

// The bonus per letter, in nats. An eight-letter word becomes about a hundred times as likely.
constexpr double kLetterBonus = 0.6;

// Above about twice the default bonus, hotwords begin to replace words that were clearly spoken.
double letter_bonus(double boost) {
  return kLetterBonus * (boost <= 1 ? boost : 1 + std::log10(boost));
}

// Lower-cases the text and turns each gap into one space. Partial UTF-8 characters are unchanged.
std::string fold(std::string_view bytes) {
  std::string folded;
  while (!bytes.empty()) {
    const auto [character, length] = text::first_character(bytes);
    if (character == U'\uFFFD' && length == 1) {
      folded += bytes.front();
    } else if (text::is_word_character(character)) {
      folded += text::lower_case(bytes.substr(0, length));
    } else if (!folded.ends_with(' ')) {
      folded += ' ';
    }
    bytes.remove_prefix(length);
  }
  return folded;
}

// A space at each end keeps a phrase from matching inside a word, in scripts that use spaces.
std::string pattern_of(const std::string& phrase) {
  const std::string core(trim(fold(phrase)));
  if (core.empty()) {
    fail(ErrorCode::invalid_argument, "the hotword \"", phrase, "\" has no letter or digit");
  }
  const std::u32string characters = text::decode_utf8(core);
  return concat(text::is_unspaced(characters.front()) ? "" : " ", core,
                text::is_unspaced(characters.back()) ? "" : " ");
}

}  // namespace

FoldedSpellings fold_spellings(std::span<const std::string> spellings) {
  auto folded = std::make_shared<std::vector<std::string>>(spellings.size());
  std::ranges::transform(spellings, folded->begin(), fold);
  return folded;
}

std::shared_ptr<const Bias> HotwordCompiler::compile(const std::vector<std::string>& phrases,
                                                     double boost,
                                                     std::span<const std::string> spellings,
                                                     const Hotwords::Encode& encode,
                                                     double scale) const {
  const FoldedSpellings folded = folded_.get(true, [&] { return fold_spellings(spellings); });
  return last_.get({phrases, boost}, [&] {
    return std::make_shared<Hotwords>(phrases, boost, folded, encode, scale);
  });
}

Hotwords::Hotwords(std::span<const std::string> phrases, double boost, FoldedSpellings spellings,
                   const Encode& encode, double scale)
    : folded_(std::move(spellings)) {
  std::set<std::string> forms;
  for (const std::string& given : phrases) {
    const std::string phrase = text::trim_spaces(text::composed(given));
    const std::string pattern = pattern_of(phrase);
    insert(pattern, static_cast<float>(scale * letter_bonus(boost)));
    const std::string gap = pattern.starts_with(' ') ? " " : "";
    forms.insert({gap + phrase, gap + text::lower_case(phrase), gap + text::title_case(phrase)});
  }
  link();
  for (const std::string& form : forms) add_suggestions(encode(form));
  for (Node& node : nodes_) {
    std::ranges::sort(node.suggestions);
    node.suggestions.erase(std::ranges::unique(node.suggestions).begin(), node.suggestions.end());
  }
}

void Hotwords::insert(const std::string& phrase, float letter_bonus) {
  State state = 0;
  for (const char byte : phrase) {
    const auto [child, is_new] = nodes_[state].children.try_emplace(byte, nodes_.size());
    // Non-ASCII characters take two or three bytes, so each byte counts for less.
    const float share = (byte & 0x80) != 0 ? 0.6F : 1;
    const float worth = nodes_[state].worth + (byte == ' ' ? 0 : share * letter_bonus);
    state = child->second;
    if (is_new) nodes_.push_back({.after_gap = byte == ' ', .worth = worth});
  }
  nodes_[state].complete = true;
}

void Hotwords::link() {
  for (std::deque<State> queue{0}; !queue.empty(); queue.pop_front()) {
    const State parent = queue.front();
    for (const auto& [byte, child] : nodes_[parent].children) {
      Node& node = nodes_[child];
      node.failure_link = parent == 0 ? 0 : next(nodes_[parent].failure_link, byte);
      node.earned = node.complete ? node.worth : nodes_[parent].earned;
      queue.push_back(child);
    }
  }
}

void Hotwords::add_suggestions(std::span<const std::int32_t> tokens) {
  State state = 0;
  for (const std::int32_t token : tokens) {
    nodes_[state].suggestions.push_back(token);
    state = follow(state, token).state;
  }
}

Bias::State Hotwords::next(State state, char byte) const {
  for (;; state = nodes_[state].failure_link) {
    const auto& children = nodes_[state].children;
    if (const auto child = children.find(byte); child != children.end()) return child->second;
    if (state == 0) return 0;
  }
}

Bias::Step Hotwords::follow(State state, std::int32_t token) const {
  Step step{state};
  for (const char byte : token < std::ssize(*folded_) ? std::string_view((*folded_)[token]) : " ") {
    const Node& from = nodes_[step.state];
    if (byte == ' ' && from.after_gap) continue;
    const bool goes_on = from.children.contains(byte);
    step.state = next(step.state, byte);
    step.gain += nodes_[step.state].worth - from.worth + (goes_on ? 0 : from.earned);
  }
  return step;
}

void Hotwords::suggest(State state, std::vector<std::int32_t>& tokens) const {
  for (;; state = nodes_[state].failure_link) {
    tokens.insert(tokens.end(), nodes_[state].suggestions.begin(), nodes_[state].suggestions.end());
    if (state == 0) return;
  }
}

std::shared_ptr<const Bias> HotwordCompiler::compile(const std::vector<std::string>& phrases,
                                                     double boost, const Alphabet& alphabet,
                                                     double scale) const {
  SplitText split;  // It is made only if the list is new.
  const auto encode = [&](std::string_view text) {
    if (!split) split = piece_splitter(alphabet);
    return split(text);
  };
  return compile(phrases, boost, alphabet.spellings, encode, scale);
}

}  // namespace pinna::search
