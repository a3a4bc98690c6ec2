#pragma once

#include "cli/console.hpp"
#include "server/server.hpp"

namespace cli {

/// Opens each of the models `names` with `options`, and loads the first. An option that is only for
/// some models goes to those, and is refused if there is none.
server::OpenModels open_models(const std::vector<std::string>& names, pinna::ModelOptions options,
                               Console& console);

}  // namespace cli
