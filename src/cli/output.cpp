#include "cli/output.hpp"

#include <algorithm>

#include "cli/interrupt.hpp"
#include "cli/output_names.hpp"

namespace cli {

void warn_of_news(const pinna::Transcript& before, const pinna::Transcript& after,
                  Console& console) {
  for (const std::string& warning : after.warnings) {
    if (std::ranges::count(before.warnings, warning) == 0) console.warn(warning);
  }
}

Output::Output(const OutputArguments& arguments, const std::vector<Input>& inputs, Console& console,
               const InputRange& range)
    : arguments_(arguments), inputs_(inputs), console_(console), is_of_ranges_(range.is_set()) {
  if (!arguments.file.empty()) {
    const std::filesystem::path file = file_of(0, {}).path();
    if (exists(file) ? !is_regular_file(file) : !file.has_filename()) {
      throw pinna::Error(pinna::ErrorCode::io, arguments.file.string() + " is not a plain file");
    }
    check_is_not_input(0, file);
    make_writable_folder(file.parent_path());
  } else if (!arguments.folder.empty()) {
    make_writable_folder(arguments.folder);
    names_ = output_names(inputs);
  } else if (const auto format = arguments.formats.front();
             format == pinna::Format::rttm || format == pinna::Format::ctm) {
    labels_ = distinct_labels(inputs);
  }
  for (const OutputFile& file : all_files()) std::ignore = may_write(file);
}

// A link that the user names is written through.
OutputFile Output::file_of(std::size_t input, pinna::Format format) const {
  if (!arguments_.file.empty()) return OutputFile(weakly_canonical(absolute(arguments_.file)));
  return OutputFile((arguments_.folder / names_[input]).concat(".").concat(to_string(format)));
}

std::vector<OutputFile> Output::all_files() const {
  std::vector<OutputFile> files;
  for (std::size_t input = 0; saves() && input < inputs_.size(); ++input) {
    if (inputs_[input].fault) continue;
    for (const pinna::Format format : arguments_.formats) files.push_back(file_of(input, format));
  }
  return files;
}

bool Output::may_write(const OutputFile& file) const {
  const OutputFile::State found = file.state();
  if (arguments_.overwrites || found == OutputFile::State::absent) return true;
  if (arguments_.skips_existing) return found == OutputFile::State::partial;
  throw pinna::Error(
      pinna::ErrorCode::invalid_argument,
      file.path().string() + " exists; --overwrite replaces it, and --skip-existing keeps it");
}

void Output::check_is_not_input(std::size_t input, const std::filesystem::path& file) const {
  const Input& source = inputs_[input];
  std::error_code absent;
  if (equivalent(file, source.name, absent) || equivalent(file, source.encoded, absent)) {
    throw pinna::Error(pinna::ErrorCode::io,
                       "the transcript of " + source.name + " would overwrite it");
  }
}

void Output::check_keeps(const std::filesystem::path& file) const {
  for (const pinna::Format format : arguments_.formats) {
    if (std::error_code absent; saves() && equivalent(file, file_of(0, format).path(), absent))
      throw pinna::Error(pinna::ErrorCode::io, "the result would overwrite " + file.string());
  }
}

bool Output::is_done(std::size_t input) const {
  return arguments_.skips_existing && !inputs_[input].fault &&
         std::ranges::all_of(arguments_.formats,
                             [&](auto format) { return !may_write(file_of(input, format)); });
}

Status Output::report_edited_parts() const {
  Status status = Status::complete;
  for (const OutputFile& file : all_files()) {
    if (!arguments_.skips_existing || file.state() != OutputFile::State::edited_partial) continue;
    console_.warn(file.path().string() +
                  " has been edited, and so is kept, but it was of only a part of its recording");
    status = Status::incomplete;
  }
  return status;
}

bool Output::saves() const {
  return !arguments_.folder.empty() || !arguments_.file.empty();
}

bool Output::streams() const {
  return !saves() && arguments_.formats.front() == pinna::Format::txt;
}

// On a terminal each segment has a line, which the progress bar can follow.
void Output::show(const pinna::Segment& segment) {
  if (!streams()) return;
  if (console_.prints_to_terminal()) {
    print(render_next(nullptr, segment) + '\n', "");
  } else {
    print(render_next(previous_ ? &*previous_ : nullptr, segment), "\n");
  }
  previous_ = segment;
}

void Output::write(std::size_t input, const pinna::Transcript& transcript) {
  if (saves()) return save(input, transcript);
  if (streams()) {
    const bool parts_dialogues = transcript.turns && input + 1 < inputs_.size();
    const std::string rest = previous_ ? "\n" : rendered(input, pinna::Format::txt, transcript);
    finish(input, parts_dialogues ? rest + '\n' : rest);
  } else {
    finish(input, rendered(input, arguments_.formats.front(), transcript));
  }
}

void Output::write(std::size_t input, const pinna::Error& error) {
  // In txt, an empty line is only needed to keep later lines beside their inputs.
  if (saves() || (streams() && !previous_ && inputs_.size() == 1)) return;
  finish(input, render(arguments_.formats.front(), inputs_[input].name, error));
}

std::string Output::rendered(std::size_t input, pinna::Format format,
                             const pinna::Transcript& transcript) const {
  const std::string& name = labels_.empty() ? inputs_[input].name : labels_[input];
  pinna::SubtitleFaults faults;
  std::string text = render(format, name, transcript, arguments_.subtitles, &faults);
  // Both kinds of subtitles have the same cues.
  const bool is_repeat = format == pinna::Format::vtt && arguments_.wants(pinna::Format::srt);
  if (!faults.message.empty() && !is_repeat)
    console_.note(inputs_[input].name + ": " + faults.message);
  return text;
}

void Output::save(std::size_t input, const pinna::Transcript& transcript) {
  for (const pinna::Format format : arguments_.formats) {
    const OutputFile file = file_of(input, format);
    check_is_not_input(input, file.path());
    if (!written_.insert(file.path()).second || !may_write(file)) continue;
    make_folder(file.path().parent_path());
    const std::string text = rendered(input, format, transcript);
    const Uninterrupted writing;
    file.write(text, transcript.complete && !is_of_ranges_);
  }
}

void Output::finish(std::size_t input, std::string text) {
  const std::size_t count = inputs_.size();
  if (arguments_.formats.front() == pinna::Format::json && count > 1) {
    const bool last = input + 1 == count;
    text.pop_back();
    print((input == 0 ? "[\n" : ",\n") + text + (last ? "\n]\n" : ""), last ? "" : "\n]\n");
  } else if (!previous_ || !console_.prints_to_terminal()) {
    print(text, "");
  }
  previous_.reset();
}

void Output::print(std::string_view text, const char* closing) {
  const Uninterrupted writing;
  console_.print(text);
  writing.close_with(closing);
}

}  // namespace cli
