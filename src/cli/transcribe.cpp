#include <algorithm>

#include "cli/engine_arguments.hpp"
#include "cli/job_loop.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/run_progress.hpp"
#include "cli/subcommand.hpp"
#include "cli/sweep.hpp"

namespace cli {
namespace {

// What the subcommands have in common that write a transcript for each input.
class TranscribingCommand : public Subcommand {
 protected:
  void add_output_options(CLI::App& app) {
    output_.add_format_option(app);
    output_.add_destination_options(app);
    output_.add_skip_option(app);
    output_.add_subtitle_options(app);
    add_timings(app, shows_timings_);
  }

  void settle_output(const CLI::App& app, std::size_t inputs, Console& console) {
    output_.settle_destination(app, inputs, console);
    output_.settle_formats(app, engine_.transcription);
    engine_.settle_speakers(output_.wants(pinna::Format::rttm));
  }

  virtual pinna::Job submit(pinna::Transcriber& transcriber, const Input& input,
                            pinna::TranscribeOptions options) = 0;

  Status transcribe(const std::vector<Input>& inputs, Console& console) {
    Output output(output_, inputs, console, range_);
    std::vector<bool> is_done(inputs.size());
    for (std::size_t i = 0; i < inputs.size(); ++i) is_done[i] = output.is_done(i);
    const auto done = std::ranges::count(is_done, true);
    if (done > 0)
      console.note("skipping " + std::to_string(done) + " of the inputs, whose outputs exist");
    Status status = output.report_edited_parts();
    if (done == std::ssize(is_done)) return status;

    pinna::Transcriber transcriber = load_model(engine_.model, console);
    const pinna::TranscribeOptions asked = engine_.with_known_speakers(transcriber);
    const auto submit_input = [&](std::size_t i, JobSteps::OnProgress on_progress) {
      pinna::TranscribeOptions options = asked;
      options.on_progress = std::move(on_progress);
      return submit(transcriber, inputs[i], std::move(options));
    };
    const auto show = [&](const pinna::Segment& segment) { output.show(segment); };
    const auto write = [&](std::size_t i, const auto& outcome) { output.write(i, outcome); };
    const auto skips = [&](std::size_t i) -> bool { return is_done[i]; };
    // With a file for each input, no result needs to wait for an earlier one.
    const auto order = output_.folder.empty() ? pinna::JobOrder::submitted : pinna::JobOrder::ended;
    return status |= run_jobs(inputs, transcriber, {submit_input, show, write, write, skips},
                              {order, range_, shows_timings_}, console);
  }

  std::vector<std::string> names_;
  EngineArguments engine_;
  OutputArguments output_;
  InputRange range_;
  bool shows_timings_ = false;
};

class TranscribeCommand final : public TranscribingCommand {
 public:
  void add_options(CLI::App& app) override {
    add_inputs(app, names_);
    engine_.add_options(app, pinna::Use::transcribe);
    app.add_option("--offset", range_.offset, "Start so many seconds into each file")
        ->type_name("SECONDS")
        ->default_str("");
    app.add_option("--duration", range_.duration, "Take only so many seconds")
        ->type_name("SECONDS")
        ->default_str("");
    add_output_options(app);
  }

  Status run(const CLI::App& app, Console& console) override {
    if (range_.is_set() && std::ranges::count(names_, "-") > 0)
      refuse("--offset and --duration take files, not standard input");
    const std::vector<Input> inputs = find_inputs(names_, console);
    settle_output(app, inputs.size(), console);
    return transcribe(inputs, console);
  }

 private:
  pinna::Job submit(pinna::Transcriber& transcriber, const Input& input,
                    pinna::TranscribeOptions options) override {
    if (!range_.is_set()) return transcriber.submit(input.audio(), std::move(options));
    return transcriber.submit_part(input.name, range_.offset.value_or(0), range_.duration,
                                   std::move(options));
  }
};

class DecodeCommand final : public TranscribingCommand {
 public:
  void add_options(CLI::App& app) override {
    engine_.model.model.clear();
    engine_.model.preload = {pinna::Part::decoder, pinna::Part::language_model,
                             pinna::Part::aligner};
    add_inputs(app, names_, "Folders or files from pinna encode");
    engine_.add_options(app, pinna::Use::transcribe, &grid_);
    add_output_options(app);
    add_path(app, "--reference", reference_, "FILE",
             "A manifest with text: print the error rate for lists of --lm-weight and --word-bonus")
        ->check(existing_file())
        ->excludes("--format", "--output", "--output-dir", "--output-file", "--nbest", "--timings");
  }

  Status run(const CLI::App& app, Console& console) override {
    const std::vector<Input> inputs = find_encoded(names_, engine_.model.model);
    if (const auto& fault = inputs.front().fault; fault && engine_.model.model.empty())
      throw pinna::Error(*fault);
    settle_output(app, inputs.size(), console);
    if (!reference_.empty()) return sweep(inputs, reference_, engine_, grid_, console);
    const auto single = [&](const std::string& name, const std::vector<double>& values) {
      if (app.count(name) == 0) return std::optional<double>();
      if (values.size() != 1) refuse(name + " takes a list only with --reference");
      return std::optional(values.front());
    };
    engine_.transcription.lm_weight = single("--lm-weight", grid_.lm_weights);
    engine_.transcription.word_bonus = single("--word-bonus", grid_.word_bonuses);
    return transcribe(inputs, console);
  }

 private:
  pinna::Job submit(pinna::Transcriber& transcriber, const Input& input,
                    pinna::TranscribeOptions options) override {
    return transcriber.submit_decode(input.encoded, std::move(options));
  }

  std::filesystem::path reference_;
  pinna::SweepGrid grid_;
};

class SpeakersCommand final : public TranscribingCommand {
 public:
  void add_options(CLI::App& app) override {
    engine_.model.model = pinna::kNoSpeechModel;
    output_.formats = {pinna::Format::rttm};
    add_inputs(app, names_);
    engine_.add_options(app, pinna::Use::speakers);
    output_.add_format_option(app, "rttm, json or jsonl");
    output_.add_destination_options(app);
    output_.add_skip_option(app);
    add_timings(app, shows_timings_);
  }

  Status run(const CLI::App& app, Console& console) override {
    using enum pinna::Format;
    const std::vector<Input> inputs = find_inputs(names_, console);
    output_.settle_destination(app, inputs.size(), console);
    for (const pinna::Format format : output_.formats) {
      if (format != rttm && format != json && format != jsonl)
        refuse("pinna speakers writes only rttm, json and jsonl");
    }
    engine_.settle_speakers(true);
    return transcribe(inputs, console);
  }

 private:
  pinna::Job submit(pinna::Transcriber& transcriber, const Input& input,
                    pinna::TranscribeOptions options) override {
    return transcriber.submit_speakers(input.audio(), std::move(options));
  }
};

}  // namespace

std::unique_ptr<Subcommand> make_transcribe() {
  return std::make_unique<TranscribeCommand>();
}

std::unique_ptr<Subcommand> make_decode() {
  return std::make_unique<DecodeCommand>();
}

std::unique_ptr<Subcommand> make_speakers() {
  return std::make_unique<SpeakersCommand>();
}

}  // namespace cli
