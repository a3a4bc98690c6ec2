#include "output_file.hpp"

#include <fstream>
#include <pinna/formats.hpp>
#include <sstream>

namespace cli {
namespace {

// FNV-1a, which unlike std::hash is the same in every build.
std::string digest_of(const std::string& text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return std::to_string(hash);
}

}  // namespace

std::optional<std::string> content_of(const std::filesystem::path& file) {
  std::error_code unknown;
  if (!is_regular_file(file, unknown)) return std::nullopt;
  std::ifstream stream(file, std::ios::binary);
  std::ostringstream text;
  text << stream.rdbuf();
  return stream.is_open() ? std::optional(text.str()) : std::nullopt;
}

OutputFile::OutputFile(std::filesystem::path path, const std::string& recording)
    : path_(std::move(path)),
      note_(path_.parent_path() / ('.' + path_.filename().string() + ".partial")),
      heading_("pinna partial transcript, version 1\n" +
               std::filesystem::absolute("." / std::filesystem::path(recording))
                   .lexically_normal()
                   .string() +
               '\n') {}

OutputFile::State OutputFile::state() const {
  if (std::error_code unknown; !exists(symlink_status(path_, unknown))) return State::absent;
  const std::string note = content_of(note_).value_or("");
  if (!note.starts_with(heading_)) return State::present;
  const auto text = content_of(path_);
  return text && note == heading_ + digest_of(*text) ? State::partial : State::edited_partial;
}

// In this order, a kill never leaves a part without its note.
void OutputFile::write(const std::string& text, bool is_whole) const {
  if (!is_whole) {
    pinna::write_atomically(note_, heading_ + digest_of(text));
  }
  pinna::write_atomically(path_, text);
  if (std::error_code absent; is_whole) remove(note_, absent);
}

}  // namespace cli
