#include <algorithm>

#include "cli/engine_arguments.hpp"
#include "cli/job_loop.hpp"
#include "cli/options.hpp"
#include "cli/output_names.hpp"
#include "cli/run_progress.hpp"
#include "cli/subcommand.hpp"

namespace cli {
namespace {

class EncodeCommand final : public Subcommand {
 public:
  void add_options(CLI::App& app) override {
    engine_.model.preload = {pinna::Part::encoder};
    add_inputs(app, names_);
    engine_.add_options(app, pinna::Use::encode);
    app.option_defaults()->group("Output");
    add_path(app, "-o,--output-dir", folder_, "DIR", "Write a file for each input here")
        ->required();
    add_timings(app, shows_timings_);
  }

  Status run(const CLI::App& /*app*/, Console& console) override {
    const std::vector<Input> inputs = find_inputs(names_, console);
    const auto names = output_names(inputs);
    const auto file_of = [&](const std::filesystem::path& name) {
      return (folder_ / name).concat(kEncodedExtension);
    };
    if (!std::ranges::all_of(names, [&](const auto& name) {
          std::error_code unknown;
          return exists(file_of(name), unknown);
        })) {
      make_writable_folder(folder_);
    }
    pinna::Transcriber transcriber = load_model(engine_.model, console);
    std::size_t skipped = 0;
    const auto submit = [&](std::size_t input, JobSteps::OnProgress on_progress) {
      pinna::EncodeOptions options = pinna::encode_options(engine_.transcription);
      options.on_progress = std::move(on_progress);
      const pinna::Audio audio = inputs[input].audio();
      const auto file = file_of(names[input]);
      if (transcriber.is_encoded(audio, file, options)) {
        ++skipped;
        return pinna::Job(pinna::Transcript());
      }
      make_folder(file.parent_path());
      return transcriber.submit_encode(audio, file, options);
    };
    const Status status =
        run_jobs(inputs, transcriber, {submit},
                 {.order = pinna::JobOrder::ended, .shows_timings = shows_timings_}, console);
    if (skipped > 0) console.note("skipped " + std::to_string(skipped) + " that were done");
    return status;
  }

 private:
  std::vector<std::string> names_;
  EngineArguments engine_;
  std::filesystem::path folder_;
  bool shows_timings_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_encode() {
  return std::make_unique<EncodeCommand>();
}

}  // namespace cli
