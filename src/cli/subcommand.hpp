#pragma once

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/console.hpp"
#include "cli/status.hpp"

namespace cli {

/// One of the subcommands of `pinna`, with its own arguments. command.cpp has the table of them.
class Subcommand {
 public:
  virtual ~Subcommand() = default;

  /// The options write into this object's members.
  virtual void add_options(CLI::App& app) = 0;
  /// Called once `app` has parsed the command line. Throws `invalid_argument` for a wrong call.
  virtual Status run(const CLI::App& app, Console& console) = 0;
};

std::unique_ptr<Subcommand> make_align();
std::unique_ptr<Subcommand> make_batch();
std::unique_ptr<Subcommand> make_convert();
std::unique_ptr<Subcommand> make_decode();
std::unique_ptr<Subcommand> make_detect();
std::unique_ptr<Subcommand> make_devices();
std::unique_ptr<Subcommand> make_encode();
std::unique_ptr<Subcommand> make_eval();
std::unique_ptr<Subcommand> make_live();
std::unique_ptr<Subcommand> make_merge();
std::unique_ptr<Subcommand> make_models();
std::unique_ptr<Subcommand> make_pull();
std::unique_ptr<Subcommand> make_serve();
std::unique_ptr<Subcommand> make_speakers();
std::unique_ptr<Subcommand> make_transcribe();

}  // namespace cli
