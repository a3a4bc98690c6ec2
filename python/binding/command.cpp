#include "cli/command.hpp"

#include <nanobind/nanobind.h>

// The arguments are bytes, since a path need not be UTF-8.
// NOLINTNEXTLINE: the macro is nanobind's.
NB_MODULE(_command, module) {
  module.def("run", [](const nanobind::list& given) {
    std::vector<std::string> words;
    for (const nanobind::handle each : given) {
      const auto word = nanobind::cast<nanobind::bytes>(each);
      words.emplace_back(word.c_str(), word.size());
    }
    const nanobind::gil_scoped_release release;
    return cli::run_command(std::move(words));
  });
}
