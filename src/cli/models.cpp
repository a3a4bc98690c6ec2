#include <iomanip>
#include <pinna/pinna.hpp>

#include "cli/options.hpp"
#include "cli/run_progress.hpp"
#include "cli/subcommand.hpp"

namespace cli {
namespace {

class ModelsCommand final : public Subcommand {
 public:
  void add_options(CLI::App& app) override {
    app.require_subcommand(0, 1);
    app.add_subcommand("list", "List the models, which is the default");
    app.add_subcommand("remove",
                       "Delete a model from Hugging Face's cache, which other programs share")
        ->add_option("NAME", to_remove_)
        ->required();
  }

  Status run(const CLI::App& /*app*/, Console& console) override {
    if (to_remove_) {
      pinna::remove_model(*to_remove_);
      return Status::complete;
    }
    std::ostringstream table;
    table << std::left << std::setw(36) << "model" << std::right << std::setw(10) << "cached MB"
          << "  short names\n";
    for (const auto& [name, short_names, bytes] : pinna::list_models()) {
      table << std::left << std::setw(36) << pinna::printable(name) << std::right << std::setw(10)
            << (bytes > 0 ? std::to_string((bytes + 999999) / 1000000) : "-")
            << (short_names.empty() ? "" : "  ") << join(short_names, ", ") << '\n';
    }
    console.print(table.str());
    return Status::complete;
  }

 private:
  std::optional<std::string> to_remove_;
};

class PullCommand final : public Subcommand {
 public:
  void add_options(CLI::App& app) override {
    app.add_option("MODEL", model_,
                   "A Hugging Face name, with any @REVISION, or a short one such as turbo")
        ->required();
  }

  Status run(const CLI::App& /*app*/, Console& console) override {
    console.print(pinna::pull(model_, download_bar(console)).string() + '\n');
    return Status::complete;
  }

 private:
  std::string model_;
};

}  // namespace

std::unique_ptr<Subcommand> make_models() {
  return std::make_unique<ModelsCommand>();
}

std::unique_ptr<Subcommand> make_pull() {
  return std::make_unique<PullCommand>();
}

}  // namespace cli
