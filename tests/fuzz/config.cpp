// The command's config file, and the parsers of its options' values.

#include <sstream>

#include "cli/engine_arguments.hpp"
#include "cli/output_arguments.hpp"
#include "fuzz/fuzz.hpp"

void fuzz(std::string_view input) {
  CLI::App app;
  cli::EngineArguments engine;
  cli::OutputArguments output;
  engine.add_options(app, pinna::Use::transcribe);
  output.add_format_option(app);
  output.add_destination_options(app);
  output.add_subtitle_options(app);
  for (const char* name : {"--hotwords", "--lexicon"}) {  // They would open any file.
    app.remove_option(app.get_option(name));
  }
  std::istringstream file{std::string(input)};
  try {
    app.parse_from_stream(file);
  } catch (const CLI::ParseError&) {
    return;
  }
  require(!output.formats.empty() && engine.model.batch_size >= 0);
}
