#include "cli/engine_arguments.hpp"
#include "cli/job_loop.hpp"
#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/run_progress.hpp"
#include "cli/subcommand.hpp"

namespace cli {
namespace {

class AlignCommand final : public Subcommand {
 public:
  void add_options(CLI::App& app) override {
    engine_.transcription.word_timestamps = true;
    add_inputs(app, names_, "An audio or video file, or -")->expected(1)->allow_extra_args(false);
    add_path(app, "--text", text_file_, "FILE", "What is said in the recording")
        ->required()
        ->check(existing_file());
    engine_.add_options(app, pinna::Use::align);
    output_.add_format_option(app);
    output_.add_destination_options(app);
    output_.add_subtitle_options(app);
    add_timings(app, shows_timings_);
  }

  Status run(const CLI::App& app, Console& console) override {
    const std::vector<Input> inputs = find_inputs(names_, console);
    if (inputs.size() > 1) refuse("pinna align takes one recording");
    output_.settle_destination(app, 1, console);
    output_.settle_formats(app, engine_.transcription);
    engine_.settle_speakers(output_.wants(pinna::Format::rttm));
    const std::string text = pinna::read_text(text_file_);
    pinna::check_text(text);
    Output output(output_, inputs, console);
    output.check_keeps(text_file_);

    pinna::Transcriber transcriber = load_model(engine_.model, console);
    const pinna::TranscribeOptions transcription = engine_.with_known_speakers(transcriber);
    const auto submit = [&](std::size_t i, JobSteps::OnProgress on_progress) {
      pinna::TranscribeOptions options = transcription;
      options.on_progress = std::move(on_progress);
      return transcriber.submit(inputs[i].audio(), std::move(options));
    };
    const auto finish = [&](std::size_t i, const pinna::Transcript& transcript) {
      const pinna::Transcript aligned =
          transcriber.align(inputs[i].audio(), transcript, text, transcription);
      warn_of_news(transcript, aligned, console);
      output.write(i, aligned);
    };
    const auto fail = [&](std::size_t i, const pinna::Error& error) { output.write(i, error); };
    return run_jobs(inputs, transcriber, {.submit = submit, .finish = finish, .fail = fail},
                    {.shows_timings = shows_timings_}, console);
  }

 private:
  std::vector<std::string> names_;
  std::filesystem::path text_file_;
  EngineArguments engine_;
  OutputArguments output_;
  bool shows_timings_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_align() {
  return std::make_unique<AlignCommand>();
}

}  // namespace cli
