// Each kind of manifest, picked by the first byte, and the result lines of its rows.

#include "pinna/manifest.hpp"

#include <array>

#include "corpus/result_line.hpp"
#include "fuzz/fuzz.hpp"
#include "support/files.hpp"

void fuzz(std::string_view input) {
  static const pinna::test::Scratch scratch;
  constexpr std::array kNames{"m.jsonl", "m.csv", "wav.scp", "list"};
  if (input.empty()) return;
  const auto path = scratch.write(kNames.at(input.front() & 3), input.substr(1));
  for (pinna::ManifestReader reader(path); const auto row = reader.next();) {
    const std::string line = row->fault ? pinna::corpus::result_line(*row, *row->fault)
                                        : pinna::corpus::result_line(*row, {}, {"int8", "", ""});
    const auto verdict = pinna::corpus::read_summary(line.substr(0, line.size() - 1));
    require(line.find('\n') == line.size() - 1 && verdict && verdict->key == row->key &&
            (verdict->outcome == pinna::corpus::Outcome::failed) == row->fault.has_value());
  }
}
