#include "search/ngram_model.hpp"

#include <new>

#include "text/unicode.hpp"

namespace pinna::search {
namespace {

// Extends an n-gram's key by one earlier word, with SplitMix64's mixing function.
std::uint64_t with_earlier(std::uint64_t key, NgramModel::Word word) {
  key += (word + std::uint64_t{1}) * 0x9E3779B97F4A7C15U;
  key = (key ^ (key >> 30U)) * 0xBF58476D1CE4E5B9U;
  key = (key ^ (key >> 27U)) * 0x94D049BB133111EBU;
  return (key ^ (key >> 31U)) | 1U;
}

}  // namespace

// calloc leaves its pages untouched, so a count that a damaged file overstates costs nothing.
NgramModel::NgramModel(std::size_t order, std::span<const std::string> words,
                       std::vector<Weights> weights, std::size_t longer)
    : order_(order),
      unigrams_(std::move(weights)),
      slots_(longer + (longer / 3) + 1),
      table_(static_cast<Entry*>(std::calloc(slots_, sizeof(Entry))), &std::free) {
  if (!table_) throw std::bad_alloc();
  std::vector<std::pair<std::string, Word>> spelled;
  std::optional<Word> unknown;
  for (Word word = 0; word < words.size(); ++word) {
    std::string spelling = text::lower_case(text::composed(words[word]));
    if (spelling == "<unk>") {
      unknown = word;
    } else if (spelling == "<s>" || spelling == "</s>") {
      (spelling == "<s>" ? start_ : end_) = word;
    } else {
      spelled.emplace_back(std::move(spelling), word);
    }
  }
  unknown_ = unknown.value_or(unigrams_.size());
  if (!unknown) unigrams_.push_back({-100});  // As in KenLM.

  std::ranges::sort(spelled);
  std::vector<std::string> sorted;
  for (auto& [spelling, word] : spelled) {
    sorted.push_back(std::move(spelling));
    spelled_.push_back(word);
  }
  spellings_ = WordList(std::move(sorted));
}

NgramModel::Entry& NgramModel::slot_for(std::uint64_t key) const {
  Entry* table = table_.get();
  auto slot = static_cast<std::size_t>((static_cast<unsigned __int128>(key) * slots_) >> 64U);
  while (table[slot].key != key && table[slot].key != 0) slot = slot + 1 == slots_ ? 0 : slot + 1;
  return table[slot];
}

void NgramModel::add(std::span<const Word> latest_first, Weights weights) {
  std::uint64_t key = 0;
  for (const Word word : latest_first) key = with_earlier(key, word);
  slot_for(key) = {key, weights};
}

float NgramModel::log_probability(std::span<const Word> history, Word word) const {
  float result = unigrams_[word].probability;
  std::uint64_t key = with_earlier(0, word);
  std::uint64_t context = 0;
  for (std::size_t i = 0; i < std::min(history.size(), order_ - 1); ++i) {
    key = with_earlier(key, history[i]);
    context = with_earlier(context, history[i]);
    if (const Entry& entry = slot_for(key); entry.key != 0) {
      result = entry.weights.probability;
    } else {
      result += i == 0 ? unigrams_[history[0]].backoff : slot_for(context).weights.backoff;
    }
  }
  return result;
}

}  // namespace pinna::search
