#include "editing/closed_gaps.hpp"

#include <algorithm>
#include <locale>
#include <sstream>

namespace pinna::editing {

// The warning is "speech from 1.0 s to 2.5 s got no words", and may name a channel.
void forget_closed_gaps(Transcript& transcript) {
  constexpr std::string_view kOpening = "speech from ";
  constexpr double kRounding = 0.051;
  if (!transcript.knows_gaps) return;
  std::erase_if(transcript.warnings, [&](const std::string& warning) {
    if (!warning.starts_with(kOpening) || !warning.ends_with(" got no words")) return false;
    std::istringstream rest(warning.substr(kOpening.size()));
    rest.imbue(std::locale::classic());
    double start = 0;
    return rest >> start && std::ranges::none_of(transcript.gaps, [&](const Gap& gap) {
             return gap.reason == Gap::Reason::no_words && start > gap.start - kRounding &&
                    start < gap.end + kRounding;
           });
  });
}

}  // namespace pinna::editing
