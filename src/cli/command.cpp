#include "cli/command.hpp"

#include <iostream>

#include "cli/align.hpp"
#include "cli/arguments.hpp"
#include "cli/batch.hpp"
#include "cli/console.hpp"
#include "cli/detect.hpp"
#include "cli/devices.hpp"
#include "cli/encode.hpp"
#include "cli/live.hpp"
#include "cli/models.hpp"
#include "cli/run_progress.hpp"
#include "cli/serve.hpp"
#include "cli/sweep.hpp"
#include "cli/transcribe.hpp"

namespace cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongCall = 2;
constexpr int kIncomplete = 3;

void send_log_to(Console& console, const Arguments& arguments) {
  using enum pinna::LogLevel;
  const auto usual = arguments.quiet ? warning : info;
  pinna::set_log_handler(
      [&console](pinna::LogLevel level, std::string_view message) {
        console.say((level == warning ? "warning: " : "") + std::string(message));
      },
      arguments.verbose ? debug : usual);
}

Status evaluate(const Arguments& arguments, Console& console) {
  const std::filesystem::path& results = arguments.results.front();
  const pinna::Format format = arguments.formats.front();
  if (arguments.collar || results.extension() == ".rttm" ||
      arguments.reference.extension() == ".rttm") {
    console.print(render(format, pinna::evaluate_speakers(results, arguments.reference,
                                                          arguments.collar.value_or(kDefaultCollar),
                                                          arguments.evaluation.reading)));
    return Status::complete;
  }
  const auto scores = pinna::evaluate(results, arguments.reference, arguments.evaluation);
  console.print(render(format, scores));
  return scores.unreadable == 0 ? Status::complete : Status::failed;
}

Status run(Arguments arguments) {
  Console console(arguments.quiet);
  send_log_to(console, arguments);
  arguments.model.on_download = download_bar(console);
  for (const std::string& warning : arguments.warnings) console.say("warning: " + warning);
  switch (arguments.command) {
    case Command::transcribe:
    case Command::speakers:
      return transcribe(arguments, console);
    case Command::batch:
      return batch(std::move(arguments), console);
    case Command::merge:
      return merge(arguments, console);
    case Command::eval:
      return evaluate(arguments, console);
    case Command::serve:
      serve(arguments, console);
      break;
    case Command::align:
      return align(arguments, console);
    case Command::detect:
      return detect(arguments, console);
    case Command::models:
      models(arguments, console);
      break;
    case Command::live:
      return live(arguments, console);
    case Command::encode:
      return encode(arguments, console);
    case Command::decode:
      if (arguments.reference.empty()) return transcribe(arguments, console);
      return sweep(arguments, console);
    case Command::pull:
      console.print(pinna::pull(arguments.model.model, arguments.model.on_download).string() +
                    '\n');
      break;
    case Command::devices:
      return show_devices(arguments, console) ? Status::complete : Status::failed;
  }
  return Status::complete;
}

}  // namespace

int run_command(std::vector<std::string> words) try {
  auto arguments = parse_arguments(std::move(words));
  const Status status = arguments ? run(std::move(*arguments)) : Status::complete;
  if (status == Status::complete) return 0;
  return status == Status::failed ? kFailed : kIncomplete;
} catch (const std::exception& error) {
  std::cerr << "pinna: error: " << pinna::printable(error.what()) << '\n';
  const auto* own = dynamic_cast<const pinna::Error*>(&error);
  return own != nullptr && own->code() == pinna::ErrorCode::invalid_argument ? kWrongCall : kFailed;
}

}  // namespace cli
