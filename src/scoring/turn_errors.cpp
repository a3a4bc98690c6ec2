#include <algorithm>
#include <limits>
#include <map>

#include "base/range.hpp"
#include "pinna/evaluation.hpp"

namespace pinna {
namespace {

using Matrix = std::vector<std::vector<double>>;

// The total gain of the best one-to-one assignment in a square matrix, by the Hungarian algorithm.
// Column 0 is a dummy that holds the row being added.
double best_assignment(const Matrix& gains) {
  const std::size_t size = gains.size();
  std::vector<double> row_prices(size + 1);
  std::vector<double> column_prices(size + 1);
  std::vector<std::size_t> row_of(size + 1);
  std::vector<std::size_t> came_from(size + 1);
  for (std::size_t added = 1; added <= size; ++added) {
    std::vector slack(size + 1, std::numeric_limits<double>::infinity());
    std::vector<bool> is_reached(size + 1);
    std::size_t column = 0;
    for (row_of[0] = added; row_of[column] != 0;) {
      is_reached[column] = true;
      const std::size_t row = row_of[column];
      std::size_t next = 0;
      for (std::size_t j = 1; j <= size; ++j) {
        if (is_reached[j]) continue;
        const double cost = -gains[row - 1][j - 1] - row_prices[row] - column_prices[j];
        if (cost < slack[j]) std::tie(slack[j], came_from[j]) = std::pair(cost, column);
        if (next == 0 || slack[j] < slack[next]) next = j;
      }
      const double step = slack[next];
      for (std::size_t j = 0; j <= size; ++j) {
        (is_reached[j] ? column_prices[j] : slack[j]) -= step;
        if (is_reached[j]) row_prices[row_of[j]] += step;
      }
      column = next;
    }
    for (; column != 0; column = came_from[column]) row_of[column] = row_of[came_from[column]];
  }
  return column_prices[0];
}

struct Edge {
  double time;
  std::size_t layer;  // 0 for the reference, 1 for the hypothesis, 2 for the collars.
  std::size_t speaker;
  int step;
};

std::size_t add_edges(std::span<const Turn> turns, std::size_t layer, std::vector<Edge>& edges) {
  constexpr std::size_t kMaxSpeakers = 1000;
  std::map<std::string, std::size_t> numbers;
  for (const Turn& turn : turns) {
    if (turn.end <= turn.start) continue;
    const std::size_t speaker = numbers.try_emplace(turn.speaker, numbers.size()).first->second;
    edges.insert(edges.end(), {{turn.start, layer, speaker, 1}, {turn.end, layer, speaker, -1}});
  }
  check_range("the number of speakers", numbers.size(), std::size_t{0}, kMaxSpeakers);
  return numbers.size();
}

}  // namespace

SpeakerErrors score_turns(std::span<const Turn> reference, std::span<const Turn> hypothesis,
                          double collar) {
  check_range("collar", collar, 0.0, 10.0);
  std::vector<Edge> edges;
  std::size_t size = add_edges(reference, 0, edges);
  for (const Edge& edge : std::vector(edges)) {
    edges.insert(edges.end(), {{edge.time - collar, 2, 0, 1}, {edge.time + collar, 2, 0, -1}});
  }
  size = std::max(size, add_edges(hypothesis, 1, edges));
  std::ranges::sort(edges, {}, &Edge::time);

  SpeakerErrors errors;
  Matrix together(size, std::vector<double>(size));
  std::array<std::map<std::size_t, int>, 3> active;
  for (std::size_t i = 0; i + 1 < edges.size(); ++i) {
    const auto& [time, layer, speaker, step] = edges[i];
    active.at(layer)[speaker] += step;
    if (active.at(layer)[speaker] == 0) active.at(layer).erase(speaker);
    const auto& [speaking, detected, collars] = active;
    const double seconds = collars.empty() ? edges[i + 1].time - time : 0;
    const auto both = static_cast<double>(std::min(speaking.size(), detected.size()));
    errors.speech += seconds * static_cast<double>(speaking.size());
    errors.missed += seconds * (static_cast<double>(speaking.size()) - both);
    errors.false_alarm += seconds * (static_cast<double>(detected.size()) - both);
    errors.confusion += seconds * both;
    for (const auto& real : speaking) {
      for (const auto& found : detected) together[real.first][found.first] += seconds;
    }
  }
  errors.confusion = std::max(errors.confusion - best_assignment(together), 0.0);
  return errors;
}

}  // namespace pinna
