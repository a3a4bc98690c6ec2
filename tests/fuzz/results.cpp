// A job's stored files, and scoring with each normaliser.

#include "corpus/result_index.hpp"
#include "corpus/state_folder.hpp"
#include "fuzz/fuzz.hpp"
#include "pinna/evaluation.hpp"
#include "support/files.hpp"

void fuzz(std::string_view input) {
  using enum pinna::Normalizer;
  static const pinna::test::Scratch scratch;
  const auto results = scratch.write("out", input);
  static const pinna::corpus::StateFolder state(results);
  scratch.write("out.state/windows/0000000000000000.jsonl", input);
  require(state.windows(0).size() <= input.size());
  try {
    std::ignore = pinna::evaluate_speakers(results, results, 0.25);
  } catch (const pinna::Error& error) {
    require(error.code() != pinna::ErrorCode::internal);
  }
  const auto reference = scratch.write("truth.csv", "id,path,text\n1,a,one $2.50\n");
  for (const auto normalizer : {none, basic, english}) {
    require(normalize(input, normalizer).find('\n') == std::string::npos);
    require(!render(pinna::Format::txt, pinna::evaluate(results, reference, {normalizer})).empty());
  }
  std::filesystem::remove(scratch / "out.state/job.json");
  if (input.starts_with("{\"version")) scratch.write("out.state/job.json", input);
  if (const auto stored = pinna::corpus::StateFolder::stored_settings(results)) {
    require(pinna::corpus::differences(*stored, *stored).empty());
    std::ignore = pinna::corpus::differences(*stored, {{"model", 1}});
  }
  require(pinna::corpus::ResultIndex({results}).whole_bytes <= input.size());
}
