#include "text/byte_pairs.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "base/json_file.hpp"
#include "base/line_reader.hpp"
#include "text/byte_level.hpp"
#include "text/unicode.hpp"

namespace pinna::text {
namespace {

constexpr std::int32_t kNoToken = std::numeric_limits<std::int32_t>::max();

std::uint64_t pair_key(std::int32_t left, std::int32_t right) {
  return (static_cast<std::uint64_t>(left) << 32U) | static_cast<std::uint32_t>(right);
}

// A byte-level token has no space, so one separates the two.
std::pair<std::string, std::string> parse_merge(std::string_view line) {
  const std::size_t space = std::min(line.find(' '), line.size());
  return {byte_level_bytes(line.substr(0, space)),
          byte_level_bytes(line.substr(std::min(space + 1, line.size())))};
}

Merges merges_in_json(const JsonFile& file) {
  const JsonFile model = file.section("model");
  if (file.has("normalizer") && file.section("normalizer").get<std::string>("type", "") != "NFC")
    file.reject("normalizer", "is not supported, unless it is NFC");
  Merges merges{.pre_tokenizer = read_pre_tokenizer(file), .composes = file.has("normalizer")};
  model.require("type", "BPE");
  model.require("ignore_merges", false);
  model.require("continuing_subword_prefix", "");
  model.require("end_of_word_suffix", "");
  // tokenizers 0.20 and later write each merge as a pair, and earlier versions as one string.
  for (const nlohmann::json& merge : model.get("merges", nlohmann::json::array())) {
    const bool is_pair =
        merge.is_array() && merge.size() == 2 && merge[0].is_string() && merge[1].is_string();
    if (!is_pair && !merge.is_string()) model.reject("merges", "must hold pairs of tokens");
    merges.pairs.push_back(
        parse_merge(is_pair ? merge[0].get<std::string>() + ' ' + merge[1].get<std::string>()
                            : merge.get<std::string>()));
  }
  return merges;
}

}  // namespace

Merges read_merges(const std::filesystem::path& folder) {
  if (exists(folder / "tokenizer.json")) return merges_in_json(JsonFile(folder / "tokenizer.json"));
  Merges merges;
  if (!exists(folder / "merges.txt")) return merges;
  LineReader lines(folder / "merges.txt", ErrorCode::bad_model);
  lines.limit_size(JsonFile::kMaxBytes);
  while (const auto line = lines.next()) {
    if (!line->starts_with("#version")) merges.pairs.push_back(parse_merge(*line));
  }
  return merges;
}

BytePairEncoder::BytePairEncoder(std::span<const std::string> spellings, const Merges& merges)
    : pre_tokenizer_(merges.pre_tokenizer), composes_(merges.composes) {
  tokens_.reserve(spellings.size());
  for (std::int32_t token = 0; token < std::ssize(spellings); ++token)
    tokens_.emplace(spellings[token], token);
  ranks_.reserve(merges.pairs.size());
  for (std::int32_t rank = 0; const auto& [left, right] : merges.pairs) {
    if (token_of(left + right) != kNoToken)
      ranks_[pair_key(token_of(left), token_of(right))] = rank;
    ++rank;
  }
}

std::int32_t BytePairEncoder::token_of(std::string_view bytes) const {
  const auto found = tokens_.find(bytes);
  return found == tokens_.end() ? kNoToken : found->second;
}

// Returns `kNoToken` if the two parts of `pair` are never merged.
std::int32_t BytePairEncoder::rank_of(std::string_view pair, std::size_t split) const {
  const std::int32_t merged = token_of(pair);
  if (ranks_.empty() || merged == kNoToken) return merged;
  const auto found =
      ranks_.find(pair_key(token_of(pair.substr(0, split)), token_of(pair.substr(split))));
  return found == ranks_.end() ? kNoToken : found->second;
}

std::vector<std::int32_t> BytePairEncoder::encode(std::string_view text) const {
  const std::string normal = composes_ ? composed(text) : std::string(text);
  std::vector<std::int32_t> tokens;
  for (text = normal; !text.empty();) {
    const std::size_t length = first_word_length(pre_tokenizer_, text);
    encode_word(text.substr(0, length), tokens);
    text.remove_prefix(length);
  }
  return tokens;
}

void BytePairEncoder::encode_word(std::string_view word, std::vector<std::int32_t>& out) const {
  std::vector<std::size_t> edges(word.size() + 1);
  std::iota(edges.begin(), edges.end(), 0);
  const auto parts = [&](std::size_t first, std::size_t count) {
    return word.substr(edges[first], edges[first + count] - edges[first]);
  };
  const auto rank_at = [&](std::size_t i) { return rank_of(parts(i, 2), parts(i, 1).size()); };
  std::vector<std::int32_t> ranks(word.size() - 1);
  for (std::size_t i = 0; i < ranks.size(); ++i) ranks[i] = rank_at(i);
  while (!ranks.empty()) {
    const auto best = std::ranges::min_element(ranks);
    if (*best == kNoToken) break;
    const auto i = best - ranks.begin();
    ranks.erase(best);
    edges.erase(edges.begin() + i + 1);
    if (i > 0) ranks[i - 1] = rank_at(i - 1);
    if (i < std::ssize(ranks)) ranks[i] = rank_at(i);
  }
  for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
    if (out.emplace_back(token_of(parts(i, 1))) == kNoToken) {
      fail(ErrorCode::invalid_argument, "this model's vocabulary cannot spell \"", word, '"');
    }
  }
}

}  // namespace pinna::text
