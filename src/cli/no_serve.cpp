// Stands in for serve.cpp in a build without the server.

#include "cli/options.hpp"
#include "cli/subcommand.hpp"

namespace cli {

std::unique_ptr<Subcommand> make_serve() {
  refuse("this build has no server; build with PINNA_WITH_SERVER=ON");
}

}  // namespace cli
