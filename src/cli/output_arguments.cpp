#include "cli/output_arguments.hpp"

#include "cli/options.hpp"

namespace cli {
namespace {

constexpr const char* kFormatNames = "txt, json, jsonl, srt, vtt, tsv, ctm, rttm, md, manifest";

std::vector<pinna::Format> parse_formats(const std::string& list) try {
  using enum pinna::Format;
  if (list == "all") return {txt, json, srt, vtt, tsv};  // As in Whisper's own command.
  std::vector<pinna::Format> formats;
  for (const std::string& name : split(list, ',')) {
    const auto format = pinna::format_named(name);
    if (std::ranges::count(formats, format) == 0) formats.push_back(format);
  }
  return formats;
} catch (const pinna::Error& error) {
  throw CLI::ValidationError("--format", error.what());
}

std::optional<pinna::Format> format_of(const std::filesystem::path& file) try {
  return pinna::format_named(lower_case(file.extension().string()).erase(0, 1));
} catch (const pinna::Error&) {
  return std::nullopt;
}

void settle_file(OutputArguments& output, bool has_format, std::size_t inputs, Console& console) {
  const std::string name = output.file;
  if (!output.folder.empty()) refuse("--output-file and --output-dir exclude each other");
  if (inputs > 1 || output.formats.size() > 1)
    refuse("a file takes one input in one format; several need --output-dir");
  if (const auto format = format_of(name)) {
    if (has_format && format != output.formats.front())
      console.warn("the extension of " + name + " decides its format, not --format");
    output.formats = {*format};
  } else if (!has_format) {
    refuse("the extension of " + name + " is none of " + kFormatNames + "; give --format");
  }
}

}  // namespace

void OutputArguments::add_format_option(CLI::App& app, std::string names) {
  if (names.empty())
    names = std::string(kFormatNames) + ", a list such as srt,vtt, or all for txt,json,srt,vtt,tsv";
  app.option_defaults()->group("Output");
  app.add_option_function<std::string>(
         "-f,--format", [this](const std::string& list) { formats = parse_formats(list); }, names)
      ->type_name("FORMAT")
      ->default_str(std::string(to_string(formats.front())));
}

void OutputArguments::add_destination_options(CLI::App& app) {
  add_path(app, "-o,--output", name, "NAME",
           "A file if it has a format's extension, and otherwise a folder");
  add_path(app, "--output-dir", folder, "DIR", "Write a file for each input and format here");
  add_path(app, "--output-file", file, "FILE",
           "Write one input's result here, in the format of its extension");
  app.add_flag("--overwrite", overwrites, "Replace output files that exist");
}

void OutputArguments::add_skip_option(CLI::App& app) {
  app.add_flag("--skip-existing", skips_existing,
               "Keep output files that exist, and skip an input that has them all")
      ->excludes("--overwrite");
}

std::vector<CLI::Option*> add_subtitle_limits(CLI::App& app, pinna::SubtitleOptions& limits) {
  return {app.add_option("--max-line-width", limits.max_line_width,
                         "The most characters in a line of a subtitle"),
          app.add_option("--max-lines", limits.max_lines, "The most lines in a subtitle"),
          app.add_option("--max-cue-seconds", limits.max_cue_seconds,
                         "The longest that a subtitle is shown"),
          app.add_option("--max-cps", limits.max_cps, "The most characters to read in a second"),
          app.add_option("--min-gap", limits.min_gap, "The least seconds between two subtitles")};
}

void OutputArguments::add_subtitle_options(CLI::App& app) {
  add_subtitle_limits(app, subtitles);
}

bool OutputArguments::wants(pinna::Format format) const {
  return std::ranges::count(formats, format) > 0;
}

void OutputArguments::settle_destination(const CLI::App& app, std::size_t inputs,
                                         Console& console) {
  using enum pinna::Format;
  if (!name.empty() && name != "-") {
    if (!folder.empty() || !file.empty())
      refuse("-o takes the place of --output-dir and --output-file");
    std::error_code unknown;
    (format_of(name) && !is_directory(name, unknown) ? file : folder) = name;
  }
  if (!file.empty()) settle_file(*this, app.count("--format") > 0, inputs, console);
  if (!folder.empty()) return;
  if ((skips_existing || overwrites) && file.empty())
    refuse("--overwrite and --skip-existing need -o, --output-dir or --output-file");
  if (formats.size() > 1) refuse("several formats need --output-dir");
  if (inputs > 1 && (wants(srt) || wants(vtt) || wants(tsv) || wants(md)))
    refuse("a file of this format holds one input, so several need --output-dir");
}

void OutputArguments::settle_formats(const CLI::App& app,
                                     pinna::TranscribeOptions& transcription) const {
  using enum pinna::Format;
  for (const std::string limit :
       {"--max-line-width", "--max-lines", "--max-cue-seconds", "--max-cps", "--min-gap"}) {
    if (app.count(limit) > 0 && !wants(srt) && !wants(vtt))
      refuse(limit + " is for srt and vtt only");
  }
  if (transcription.nbest > 0 && !wants(json) && !wants(jsonl))
    refuse("--nbest is for json and jsonl only");
  check_limits(subtitles);
  transcription.word_timestamps |= std::ranges::any_of(formats, pinna::uses_words);
}

}  // namespace cli
