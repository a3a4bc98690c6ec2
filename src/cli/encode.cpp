#include "cli/encode.hpp"

#include <algorithm>

#include "cli/job_loop.hpp"
#include "cli/output_names.hpp"

namespace cli {

Status encode(const Arguments& arguments, Console& console) {
  const auto names = output_names(arguments.inputs);
  const auto file_of = [&](const std::filesystem::path& name) {
    return (arguments.output_dir / name).concat(kEncodedExtension);
  };
  if (!std::ranges::all_of(names, [&](const auto& name) {
        std::error_code unknown;
        return exists(file_of(name), unknown);
      })) {
    make_writable_folder(arguments.output_dir);
  }
  pinna::Transcriber transcriber(arguments.model);
  std::size_t skipped = 0;
  const auto submit = [&](std::size_t input, JobSteps::OnProgress on_progress) {
    pinna::EncodeOptions options = pinna::encode_options(arguments.transcription);
    options.on_progress = std::move(on_progress);
    const pinna::Audio audio = arguments.inputs[input].audio();
    const auto file = file_of(names[input]);
    if (transcriber.is_encoded(audio, file, options)) {
      ++skipped;
      return pinna::Job(pinna::Transcript());
    }
    make_folder(file.parent_path());
    return transcriber.submit_encode(audio, file, options);
  };
  const Status status = run_jobs(arguments, console, transcriber, {submit});
  if (skipped > 0 && !arguments.quiet) {
    console.say("skipped " + std::to_string(skipped) + " that were done");
  }
  return status;
}

}  // namespace cli
