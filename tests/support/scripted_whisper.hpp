#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "search/autoregressive/passes.hpp"
#include "search/whisper/grammar.hpp"

namespace pinna::test {

inline constexpr std::int32_t kEnd = 10;
inline constexpr std::int32_t kStart = 11;
inline constexpr std::int32_t kNoSpeech = 98;
inline constexpr std::int32_t kTime = 100;  // 0 s; each next token is 20 ms later.

using Ids = std::vector<std::int32_t>;

inline std::int32_t at(double seconds) {
  return kTime + static_cast<std::int32_t>(std::lround(seconds * 50));
}

inline const search::WhisperRules& small_rules() {
  static const auto rules = [] {
    search::WhisperRules all(kEnd);
    all.start = kStart;
    all.languages = {12, 13, 14};
    all.language_codes = {"en", "de", "fr"};
    all.translate = 15;
    all.transcribe = 16;
    all.previous = 17;
    all.no_speech = kNoSpeech;
    all.no_timestamps = 99;
    all.timestamps = {kTime, kTime + 1501};
    all.suppressed = {1};
    all.suppressed_at_first = {1, 2};
    all.positions = 448;
    all.reference_limit = 224;
    // The first is a Cyrillic letter, in byte-level spelling.
    all.tokens = {"Ð¶,", "b,", "c,", "d,", "e,", "f,", "g,", "h,", "i,", "j,"};
    return all;
  }();
  return rules;
}

/// The probabilities of the next token. Those not named are all but impossible.
using Odds = std::map<std::int32_t, double>;

/// Stands in for the network in a search.
struct ScriptedWhisper {
  std::function<Odds(const Ids& generated)> next;
  Odds at_start = {{12, 1}};
  int passes = 0;
  int steps = 0;
  int rows = 0;
  Ids prefix = {};
  bool sure_of_language = false;

  search::WindowResult run(search::WindowRequest request,
                           const search::DecoderRules& rules = small_rules()) {
    std::vector<Ids> sequences(request.beam_size);
    search::PassSearch search(rules, std::move(request));
    for (passes = steps = rows = 0; !search.finished(); ++steps) {
      std::vector<search::Answer> answers;
      for (const search::Feed& feed : search.feeds()) {
        ++rows;
        Ids& read = sequences.at(feed.sequence);
        read.resize(feed.position, -1);
        read.insert(read.end(), feed.tokens.begin(), feed.tokens.end());
        if (read.back() == 15 || read.back() == 16 || read.back() == 99) prefix = read;
        passes += read == prefix ? 1 : 0;
        answers.push_back(
            answer(feed.query,
                   steps == 0 ? at_start : next({read.begin() + std::ssize(prefix), read.end()})));
      }
      for (const auto& [from, to, begin, end] : search.advance(answers)) {
        sequences[to].resize(end, -1);
        for (std::size_t i = begin; i < end; ++i) sequences[to][i] = sequences[from].at(i);
      }
    }
    sure_of_language = search.is_sure_of_language();
    return search.result();
  }

  static search::Answer answer(const search::Query& query, const Odds& odds) {
    const auto logit = [&](std::int32_t token) {
      return static_cast<float>(std::log(odds.contains(token) ? odds.at(token) : 1e-12));
    };
    search::Answer answer;
    for (const std::int32_t token : query.watched) answer.watched.push_back(logit(token));
    for (std::size_t i = 0; i < 2; ++i) {
      auto& [best, log_sum_exp] = answer.ranges.at(i);
      double sum = 0;
      for (std::int32_t token = query.ranges.at(i).begin; token < query.ranges.at(i).end; ++token) {
        if (std::ranges::count(query.banned, token) > 0) continue;
        sum += std::exp(logit(token));
        if (odds.contains(token) || best.empty()) best.push_back({token, logit(token)});
      }
      std::ranges::stable_sort(best, std::greater(), &search::Candidate::logit);
      best.resize(std::min(best.size(), query.count));
      log_sum_exp = static_cast<float>(std::log(sum));
    }
    return answer;
  }
};

/// A model that is sure of these tokens, and then of the end.
inline std::function<Odds(const Ids&)> reciting(const Ids& tokens) {
  return [tokens](const Ids& said) {
    return Odds{{said.size() < tokens.size() ? tokens[said.size()] : kEnd, 1}};
  };
}

/// The text tokens of all segments.
inline Ids text_of(const search::WindowResult& result) {
  Ids ids;
  for (const auto& segment : result.segments) {
    for (const auto& token : segment.tokens) ids.push_back(token.id);
  }
  return ids;
}

}  // namespace pinna::test
