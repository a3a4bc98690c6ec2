#include "cli/output_file.hpp"

#include <fstream>
#include <pinna/formats.hpp>
#include <sstream>

namespace cli {
namespace {

std::string marker_text(const std::string& text) {
  return "pinna partial transcript, version 1\n" + digest_of(text) + '\n';
}

}  // namespace

// FNV-1a.
std::string digest_of(const std::string& text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : text) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return std::to_string(hash);
}

std::optional<std::string> content_of(const std::filesystem::path& file) {
  std::error_code unknown;
  if (!is_regular_file(file, unknown)) return std::nullopt;
  std::ifstream stream(file, std::ios::binary);
  std::ostringstream text;
  text << stream.rdbuf();
  return stream.is_open() ? std::optional(text.str()) : std::nullopt;
}

OutputFile::OutputFile(std::filesystem::path path) : path_(std::move(path)) {
  constexpr std::size_t kLongestName = 240;
  const std::string name = path_.filename();
  marker_ = path_.parent_path() /
            ('.' + (name.size() > kLongestName ? digest_of(name) : name) + ".partial");
}

OutputFile::State OutputFile::state() const {
  if (std::error_code unknown; !exists(symlink_status(path_, unknown))) return State::absent;
  const auto note = content_of(marker_);
  if (!note) return State::present;
  const auto text = content_of(path_);
  return text && note == marker_text(*text) ? State::partial : State::edited_partial;
}

// The marker is written first and removed last, so a kill never leaves a partial file unmarked.
void OutputFile::write(const std::string& text, bool is_whole) const {
  if (!is_whole) {
    pinna::write_atomically(marker_, marker_text(text));
  }
  pinna::write_atomically(path_, text);
  if (std::error_code absent; is_whole) remove(marker_, absent);
}

}  // namespace cli
