// The command's config file, and the parsers of its options' values.

#include <sstream>

#include "config_file.hpp"
#include "fuzz/fuzz.hpp"
#include "options.hpp"

void fuzz(std::string_view input) {
  CLI::App app;
  cli::Arguments arguments;
  cli::add_model_options(app, arguments.model);
  cli::add_transcription_options(app, arguments.transcription);
  cli::add_output_options(app, arguments);
  app.remove_option(app.get_option("--hotwords"));  // It would open any file.
  app.config_formatter(cli::make_json_config(app));
  std::istringstream file{std::string(input)};
  try {
    app.parse_from_stream(file);
  } catch (const CLI::ParseError&) {
    return;
  }
  require(!arguments.formats.empty() && arguments.model.batch_size > 0);
}
