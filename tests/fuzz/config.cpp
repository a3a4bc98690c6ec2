// The command's config file, and the parsers of its options' values.

#include <sstream>

#include "cli/options.hpp"
#include "fuzz/fuzz.hpp"

void fuzz(std::string_view input) {
  CLI::App app;
  cli::Arguments arguments;
  cli::add_engine_options(app, arguments);
  cli::add_output_options(app, arguments);
  for (const char* name : {"--hotwords", "--lexicon"}) {  // They would open any file.
    app.remove_option(app.get_option(name));
  }
  std::istringstream file{std::string(input)};
  try {
    app.parse_from_stream(file);
  } catch (const CLI::ParseError&) {
    return;
  }
  require(!arguments.formats.empty() && arguments.model.batch_size >= 0);
}
