#include <pinna/pinna.hpp>

#include "cli/manifest_options.hpp"
#include "cli/options.hpp"
#include "cli/subcommand.hpp"

namespace cli {
namespace {

class EvalCommand final : public Subcommand {
 public:
  void add_options(CLI::App& app) override {
    using enum pinna::Normalizer;
    using enum pinna::Format;
    app.add_option("RESULTS", results_, "JSON Lines from pinna batch or --format jsonl")
        ->required();
    add_path(app, "--reference", reference_, "FILE", "A manifest with the text of each row")
        ->required();
    add_choice(
        app, "--normalizer", options_.normalizer, {none, basic, english},
        "basic drops case and punctuation; english also unifies numbers, titles and contractions");
    add_start_end(app, options_.reading);
    app.add_flag("--speakers", scores_speakers_,
                 "Give the diarization error rate, as also happens where either file is RTTM");
    app.add_option("--collar", collar_,
                   "The seconds around each true change of speaker that are not scored")
        ->type_name("SECONDS")
        ->capture_default_str();
    app.add_option("--by", options_.by, "Break the figures down by this field, such as language")
        ->type_name("FIELD");
    app.add_option("--worst", options_.worst, "How many rows to show as aligned text")
        ->check(CLI::Range(0, 10000).description(""))
        ->capture_default_str();
    add_choice(app, "-f,--format", format_, {txt, json, jsonl}, "The report's format");
  }

  Status run(const CLI::App& app, Console& console) override {
    if (scores_speakers_ || app.count("--collar") > 0 || results_.extension() == ".rttm" ||
        reference_.extension() == ".rttm") {
      console.print(render(
          format_, pinna::evaluate_speakers(results_, reference_, collar_, options_.reading)));
      return Status::complete;
    }
    const auto scores = pinna::evaluate(results_, reference_, options_);
    console.print(render(format_, scores));
    return scores.unreadable == 0 ? Status::complete : Status::failed;
  }

 private:
  std::filesystem::path results_;
  std::filesystem::path reference_;
  pinna::EvaluationOptions options_;
  bool scores_speakers_ = false;
  double collar_ = 0.25;
  pinna::Format format_ = pinna::Format::txt;
};

}  // namespace

std::unique_ptr<Subcommand> make_eval() {
  return std::make_unique<EvalCommand>();
}

}  // namespace cli
