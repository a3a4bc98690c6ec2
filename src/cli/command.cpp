#include "cli/command.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <iostream>
#include <pinna/pinna.hpp>

#include "cli/options.hpp"
#include "cli/slips.hpp"
#include "cli/subcommand.hpp"

namespace cli {
namespace {

constexpr int kFailed = 1;
constexpr int kWrongCall = 2;
constexpr int kIncomplete = 3;

struct Entry {
  std::string_view name;
  std::string_view operands;
  std::string_view summary;
  std::unique_ptr<Subcommand> (*make)();
};

// The first runs where no other is named.
// clang-format off
constexpr auto kSubcommands = std::to_array<Entry>({
    {"transcribe", "INPUT...", "Turns speech into text.", make_transcribe},
    {"batch", "MANIFEST -o FILE", "Transcribes a corpus, resumably and in shards.", make_batch},
    {"merge", "RESULTS... -o FILE", "Joins the results of shards, if every row is there once.", make_merge},
    {"eval", "RESULTS", "Gives error rates against a --reference, and the worst rows.", make_eval},
    {"speakers", "INPUT...", "Finds who spoke when, with no speech model.", make_speakers},
    {"live", "[INPUT]", "Captions a microphone or a pipe in real time.", make_live},
    {"align", "INPUT --text FILE", "Puts times to a text that you already have.", make_align},
    {"convert", "FILE.json", "Corrects a stored transcript, or gives it in another format.", make_convert},
    {"detect", "INPUT...", "Gives the language, and the spans of speech.", make_detect},
    {"serve", "", "Serves OpenAI's audio API, with these options as its defaults.", make_serve},
    {"encode", "INPUT... -o DIR", "Runs only the encoder, and stores its output.", make_encode},
    {"decode", "DIR", "Transcribes encoded files, or tunes a language model's weights.", make_decode},
    {"pull", "MODEL", "Downloads a model if it is not cached, and prints its folder.", make_pull},
    {"models", "[remove NAME]", "Lists the known and the cached models, or deletes one.", make_models},
    {"devices", "[--check]", "Lists the devices and their free memory, or tests them.", make_devices}});
// clang-format on

constexpr const char* kOpening = R"(Pinna turns speech into text.

Examples:
  pinna talk.mp3
  pinna --model base --format jsonl *.flac > results.jsonl
  pinna talk.mp3 -o talk.srt
  pinna --format srt,vtt --output-dir subtitles lectures/
  pinna --language de --task translate --output-dir texts interview.m4a)";

constexpr const char* kStatuses =
    "The exit status is 0 when every result is complete, 1 when an input or the run failed, 2 for "
    "a\n"
    "wrong call, and 3 when some audio could not be read.";

void describe(CLI::App& app, const Entry& entry) {
  app.get_formatter()->enable_footer_formatting(false);
  if (&entry != &kSubcommands.front()) {
    app.name("pinna " + std::string(entry.name))->description(std::string(entry.summary));
    return;
  }
  std::ostringstream footer;
  footer << "Other commands:\n" << std::left;
  for (const Entry& other : std::span(kSubcommands).subspan(1)) {
    footer << "  pinna " << std::setw(25) << join(std::array{other.name, other.operands}, " ")
           << other.summary << '\n';
  }
  app.get_formatter()->enable_description_formatting(false);
  app.description(kOpening)
      ->usage("pinna [transcribe] [OPTIONS] INPUT...")
      ->footer(footer.str() + '\n' + kStatuses);
}

std::vector<std::string> subcommand_names() {
  std::vector<std::string> names(kSubcommands.size());
  std::ranges::transform(kSubcommands, names.begin(), &Entry::name);
  return names;
}

// The first word that is neither an option of `pinna transcribe` nor the value of one.
std::vector<std::string>::iterator first_operand(std::vector<std::string>& words) {
  const auto transcribe = make_transcribe();
  CLI::App app;
  const auto takes_value = [&](const std::string& name) {
    if (app.get_option_no_throw("INPUT") == nullptr) transcribe->add_options(app);
    const CLI::Option* option = app.get_option_no_throw(name);
    return option != nullptr && option->get_items_expected_max() > 0;
  };
  // In "-qm", the value of the last letter follows. In "-mtiny" it does not.
  const auto awaits_value = [&](const std::string& word) {
    if (word.starts_with("--")) return takes_value(word);
    return std::find_if(word.begin() + 1, word.end(),
                        [&](char letter) { return takes_value({'-', letter}); }) == word.end() - 1;
  };
  for (auto word = words.begin(); word != words.end() && *word != "--"; ++word) {
    if (word->size() < 2 || word->front() != '-') return word;
    if (awaits_value(*word) && word + 1 != words.end()) ++word;
  }
  return words.end();
}

// Removes the subcommand's name from `words`.
const Entry& take_subcommand(std::vector<std::string>& words, bool refuses_typos) {
  const auto first = first_operand(words);
  if (first == words.end()) return kSubcommands.front();
  const auto* named = std::ranges::find(kSubcommands, *first, &Entry::name);
  if (named != kSubcommands.end()) {
    words.erase(first);
    return *named;
  }
  if (refuses_typos) check_not_a_command(*first, subcommand_names());
  return kSubcommands.front();
}

void print_for_completion(const CLI::App& app, std::vector<std::string> words) {
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) words.push_back("--" + name);
  }
  std::cout << join(words, "\n") << '\n';
}

// Returns false if the help or the version was asked for, which has then been printed.
bool parse(CLI::App& app, std::vector<std::string> words) try {
  std::ranges::reverse(words);  // As CLI11 wants them.
  app.parse(words);
  return true;
} catch (const CLI::Success& request) {
  app.exit(request);
  return false;
} catch (const CLI::ParseError& error) {
  // CLI11 reports a missing input before an unknown option.
  const auto unknown = app.remaining();
  const std::string cause =
      unknown.empty() ? error.what() : "unknown option or argument " + unknown.front();
  const std::string hint = unknown.empty() ? "" : suggest_option(app, unknown.front());
  refuse(cause +
         (hint.empty() && !cause.ends_with('?') ? "; see " + app.get_name() + " --help" : hint));
}

Status run_subcommand(std::vector<std::string> words) {
  const bool lists_options = words.size() > 1 && words.front() == "--list-options";
  if (lists_options) words.erase(words.begin());
  const Entry& entry = take_subcommand(words, !lists_options);
  const std::unique_ptr<Subcommand> subcommand = entry.make();
  CLI::App app("", "pinna");
  describe(app, entry);
  subcommand->add_options(app);
  bool is_quiet = false;
  bool is_verbose = false;
  auto* quiet =
      app.add_flag("-q,--quiet", is_quiet, "Print only errors and warnings to standard error");
  app.add_flag("-v,--verbose", is_verbose, "Print details to standard error")->excludes(quiet);
  if (lists_options) {
    print_for_completion(
        app, &entry == &kSubcommands.front() ? subcommand_names() : std::vector<std::string>());
    return Status::complete;
  }
  if (!parse(app, std::move(words))) return Status::complete;

  using enum pinna::LogLevel;
  Console console(is_quiet);
  const auto normal = is_quiet ? warning : info;
  pinna::set_log_handler(
      [&console](pinna::LogLevel level, std::string_view message) {
        console.say((level == warning ? "warning: " : "") + std::string(message));
      },
      is_verbose ? debug : normal);
  return subcommand->run(app, console);
}

}  // namespace

int run_command(std::vector<std::string> words) try {
  const Status status = run_subcommand(std::move(words));
  if (status == Status::complete) return 0;
  return status == Status::failed ? kFailed : kIncomplete;
} catch (const std::exception& error) {
  std::cerr << "pinna: error: " << pinna::printable(error.what()) << '\n';
  const auto* own = dynamic_cast<const pinna::Error*>(&error);
  return own != nullptr && own->code() == pinna::ErrorCode::invalid_argument ? kWrongCall : kFailed;
}

}  // namespace cli
