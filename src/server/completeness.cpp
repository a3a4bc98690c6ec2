#include "server/completeness.hpp"

#include <algorithm>
#include <ranges>

namespace server {

Json completeness_json(std::span<const pinna::Gap> gaps, std::span<const std::string> warnings) {
  const auto lost = std::ranges::count(gaps, pinna::Gap::Reason::unreadable, &pinna::Gap::reason);
  Json json{{"complete", lost == 0}, {"gaps", Json::array()}};
  for (const pinna::Gap& gap : gaps) {
    json["gaps"].push_back({{"start", to_milliseconds(gap.start)},
                            {"end", to_milliseconds(gap.end)},
                            {"reason", to_string(gap.reason)}});
    if (gap.channel > 0) json["gaps"].back()["channel"] = gap.channel;
  }
  for (const std::string& warning : warnings) json["warnings"].push_back(warning);
  return json;
}

Fields completeness_headers(const pinna::Transcript& transcript) {
  constexpr std::size_t kMaxGaps = 20;
  constexpr int kMaxWarnings = 4;
  const std::span gaps(transcript.gaps);
  const Json first = completeness_json(gaps.first(std::min(gaps.size(), kMaxGaps)), {});
  Fields headers{{"X-Pinna-Complete", transcript.complete ? "true" : "false"},
                 {"X-Pinna-Gap-Count", std::to_string(gaps.size())},
                 {"X-Pinna-Gaps", dump(first["gaps"])}};
  for (const std::string& warning : transcript.warnings | std::views::take(kMaxWarnings))
    headers.emplace_back(kWarningHeader, as_header_value(warning));
  return headers;
}

}  // namespace server
