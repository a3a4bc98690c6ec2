// A hotword list, the tokens made of it, and its automaton.

#include "search/hotwords.hpp"

#include <cmath>

#include "fuzz/fuzz.hpp"
#include "text/byte_pairs.hpp"
#include "text/hotword_list.hpp"

void fuzz(std::string_view input) {
  std::vector<std::string> spellings(256);
  for (std::size_t byte = 0; byte < spellings.size(); ++byte) {
    spellings[byte] = static_cast<char>(byte);
  }
  spellings.insert(spellings.end(), {" a", "aa", "ab", " ab", "\xE4\xBC", "会", "'s"});
  const pinna::text::BytePairEncoder encoder(spellings);
  const auto tokens = encoder.encode(input);
  std::string spelled;
  for (const std::int32_t token : tokens) spelled += spellings.at(token);
  require(spelled == input);

  const pinna::search::Hotwords hotwords(
      pinna::text::parse_hotwords(input, "list"), 1, pinna::search::fold_spellings(spellings),
      [&](std::string_view text) { return encoder.encode(text); });
  pinna::search::Bias::Step step{hotwords.start()};
  double gain = 0;
  for (const std::int32_t token : tokens) {
    step = hotwords.follow(step.state, token);
    gain += step.gain;
    require(gain > -0.01 && gain <= static_cast<double>(4 * input.size()));
  }
}
