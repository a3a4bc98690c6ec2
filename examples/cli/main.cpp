#include "command.hpp"

int main(int argc, char** argv) {
  return cli::run_command({argv + 1, argv + argc});
}
