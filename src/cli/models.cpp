#include "cli/models.hpp"

#include <iomanip>

namespace cli {

void describe_models(CLI::App& app, Arguments& arguments) {
  arguments.command = Command::models;
  app.name("pinna models")
      ->description("Lists the known and the cached models.")
      ->require_subcommand(0, 1);
  app.add_subcommand("list", "As with no word");
  app.add_subcommand("remove",
                     "Delete a model from Hugging Face's cache, which other programs share")
      ->add_option("NAME", arguments.model_to_remove)
      ->required();
}

void models(const Arguments& arguments, Console& console) {
  if (arguments.model_to_remove) return pinna::remove_model(*arguments.model_to_remove);
  std::ostringstream table;
  table << std::left << std::setw(36) << "model" << std::right << std::setw(10) << "cached MB"
        << "  short names\n";
  for (const auto& [name, short_names, bytes] : pinna::list_models()) {
    table << std::left << std::setw(36) << pinna::printable(name) << std::right << std::setw(10)
          << (bytes > 0 ? std::to_string((bytes + 999999) / 1000000) : "-")
          << (short_names.empty() ? "" : "  ") << CLI::detail::join(short_names, ", ") << '\n';
  }
  console.print(table.str());
}

}  // namespace cli
