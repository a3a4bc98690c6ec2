#include "output.hpp"

#include <algorithm>

#include "interrupt.hpp"
#include "output_names.hpp"

namespace cli {

Output::Output(const Arguments& arguments, Console& console)
    : arguments_(arguments), console_(console) {
  if (!arguments.output_file.empty()) {
    const std::filesystem::path file = file_of(0, {});
    if (exists(file) ? !is_regular_file(file) : !file.has_filename()) {
      throw pinna::Error(pinna::ErrorCode::io,
                         arguments.output_file.string() + " is not a plain file");
    }
    check_is_not_input(0, file);
    make_writable_folder(file.parent_path());
  } else if (!arguments.output_dir.empty()) {
    make_writable_folder(arguments.output_dir);
    names_ = output_names(arguments.inputs);
  }
}

// A link that the user names is written through.
std::filesystem::path Output::file_of(std::size_t input, pinna::Format format) const {
  if (!arguments_.output_file.empty()) return weakly_canonical(absolute(arguments_.output_file));
  return (arguments_.output_dir / names_[input]).concat(".").concat(to_string(format));
}

void Output::check_is_not_input(std::size_t input, const std::filesystem::path& file) const {
  const Input& source = arguments_.inputs[input];
  std::error_code absent;
  if (equivalent(file, source.name, absent) || equivalent(file, source.encoded, absent)) {
    throw pinna::Error(pinna::ErrorCode::io,
                       "the transcript of " + source.name + " would overwrite it");
  }
}

void Output::check_keeps(const std::filesystem::path& file) const {
  for (const pinna::Format format : arguments_.formats) {
    if (std::error_code absent; saves() && equivalent(file, file_of(0, format), absent))
      throw pinna::Error(pinna::ErrorCode::io, "the result would overwrite " + file.string());
  }
}

bool Output::is_done(std::size_t input) const {
  return arguments_.skips_existing && !arguments_.inputs[input].fault &&
         std::ranges::all_of(arguments_.formats,
                             [&](auto format) { return exists(file_of(input, format)); });
}

bool Output::saves() const {
  return !arguments_.output_dir.empty() || !arguments_.output_file.empty();
}

bool Output::streams() const {
  return !saves() && arguments_.formats.front() == pinna::Format::txt;
}

// On a terminal each segment has a line, which the progress bar can follow.
void Output::hear(const pinna::Segment& segment) {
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
    const bool parts_dialogues = transcript.turns && input + 1 < arguments_.inputs.size();
    finish(input, parts_dialogues ? "\n\n" : "\n");
  } else {
    finish(input, render(arguments_.formats.front(), arguments_.inputs[input].name, transcript,
                         arguments_.subtitles));
  }
}

void Output::write(std::size_t input, const pinna::Error& error) {
  // In txt, an empty line is only needed to keep later lines beside their inputs.
  if (saves() || (streams() && !previous_ && arguments_.inputs.size() == 1)) return;
  finish(input, render(arguments_.formats.front(), arguments_.inputs[input].name, error));
}

void Output::save(std::size_t input, const pinna::Transcript& transcript) const {
  const std::string& name = arguments_.inputs[input].name;
  for (const pinna::Format format : arguments_.formats) {
    const auto file = file_of(input, format);
    if (arguments_.skips_existing && exists(file)) continue;
    check_is_not_input(input, file);
    make_folder(file.parent_path());
    const std::string text = render(format, name, transcript, arguments_.subtitles);
    const Uninterrupted writing;
    pinna::write_atomically(file, text);
  }
}

void Output::finish(std::size_t input, std::string text) {
  const std::size_t count = arguments_.inputs.size();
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
