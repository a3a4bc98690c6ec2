#pragma once

#include <CLI/CLI.hpp>
#include <pinna/manifest.hpp>

namespace cli {

/// Adds --use-start-end and --no-start-end.
inline void add_start_end(CLI::App& app, pinna::ManifestOptions& reading) {
  auto* always = app.add_flag_callback(
      "--use-start-end", [&reading] { reading.use_start_end = true; },
      "Take a row's start and end even where its file seems to be cut already");
  app.add_flag_callback(
         "--no-start-end", [&reading] { reading.use_start_end = false; },
         "Only copy a row's start and end, and its times that name a unit")
      ->excludes(always);
}

}  // namespace cli
