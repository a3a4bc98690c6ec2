#include "cli/engine_arguments.hpp"
#include "cli/inputs.hpp"
#include "cli/options.hpp"
#include "cli/run_progress.hpp"
#include "cli/subcommand.hpp"

namespace cli {
namespace {

class DetectCommand final : public Subcommand {
 public:
  void add_options(CLI::App& app) override {
    engine_.model.preload.clear();
    add_inputs(app, names_);
    engine_.add_options(app, pinna::Use::detect);
    app.option_defaults()->group("Output");
    add_choice(app, "-f,--format", format_, {pinna::Format::txt, pinna::Format::jsonl},
               "The report's format");
  }

  Status run(const CLI::App& /*app*/, Console& console) override {
    const std::vector<Input> inputs = find_inputs(names_, console);
    pinna::Transcriber transcriber = load_model(engine_.model, console);
    transcriber.check(engine_.transcription);
    Status status = Status::complete;
    for (const Input& input : inputs) {
      std::string report;
      try {
        if (input.fault) throw pinna::Error(*input.fault);
        const pinna::Detection found = transcriber.detect(input.audio(), engine_.transcription);
        if (!found.complete) status |= Status::incomplete;
        report = render_detection(format_, input.name, found);
      } catch (const pinna::Error& error) {
        console.say(std::string("error: ") + error.what());
        if (format_ == pinna::Format::jsonl) report = render(format_, input.name, error);
        status |= Status::failed;
      }
      console.print(report);
    }
    return status;
  }

 private:
  std::vector<std::string> names_;
  EngineArguments engine_;
  pinna::Format format_ = pinna::Format::txt;
};

}  // namespace

std::unique_ptr<Subcommand> make_detect() {
  return std::make_unique<DetectCommand>();
}

}  // namespace cli
