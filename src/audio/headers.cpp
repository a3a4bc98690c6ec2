#include "audio/headers.hpp"

#include <algorithm>
#include <cstring>

namespace pinna::audio {
namespace {

constexpr std::size_t kTagHeader = 32;
constexpr std::int64_t kChunkHeader = 8;
constexpr std::int64_t kLeastSurplus = 4096;
constexpr std::uint32_t kUnknownLength = 0x7FFF0000;  // Streaming writers put this or more.

std::uint32_t number_at(std::string_view bytes, std::size_t at) {
  std::uint32_t number = 0;
  if (at + sizeof number <= bytes.size()) std::memcpy(&number, &bytes[at], sizeof number);
  return number;
}

// What may rightly follow the samples. A second WAV file, written end to end, is more sound.
bool starts_metadata(std::string_view bytes, std::int64_t room) {
  const auto is_named = [](char c) { return c >= ' ' && c <= '~'; };
  const bool is_chunk = std::ranges::all_of(bytes.substr(0, 4), is_named) &&
                        number_at(bytes, 4) <= room && !bytes.starts_with("RIFF");
  return is_chunk || tag_length(bytes) > 0;
}

}  // namespace

std::size_t tag_length(std::string_view bytes) {
  if (bytes.starts_with("TAG")) return 128;
  if (bytes.starts_with("LYRICSBEGIN")) return bytes.size();
  if (bytes.starts_with("APETAGEX")) return kTagHeader + number_at(bytes, 12);
  constexpr std::size_t kId3Header = 10;
  if (!bytes.starts_with("ID3") || bytes.size() < kId3Header || (bytes[3] & ~7) != 0) return 0;
  std::size_t length = 0;
  for (const char byte : bytes.substr(6, 4)) length = (length << 7U) | (byte & 0x7F);
  const bool has_footer = (bytes[5] & 0x10) != 0;
  return length + (has_footer ? 2 * kId3Header : kId3Header);
}

// A small tag stays, since it helps FFmpeg to tell the format, and may say what the encoder added.
void drop_leading_tags(ByteStream& stream) {
  constexpr std::size_t kLargeTag = 256 << 10;
  while (stream.head(kTagHeader).starts_with("ID3") && tag_length(stream.head(0)) > kLargeTag) {
    stream.drop(tag_length(stream.head(0)));
  }
}

WavHeader::WavHeader(ByteStream& stream) : stream_(stream) {
  const std::string_view head = stream.head(12);
  is_big_endian_ = head.starts_with("RIFX");
  if (!head.starts_with("RIFF") || head.size() < 12 || head.substr(8, 4) != "WAVE") return;
  if (number_at(head, 4) < kUnknownLength) stated_end_ = number_at(head, 4);
  if (stream.size()) correct_length(stream);
}

void WavHeader::correct_length(ByteStream& stream) {
  constexpr std::int64_t kLongestHeader = 1 << 20;
  const std::int64_t size = stream.size().value_or(0);
  std::int64_t start = 12;  // Of a chunk's content, and then of the samples.
  std::int64_t end = start;
  for (std::string chunk; !chunk.starts_with("data"); end += end % 2) {
    chunk = stream.bytes_at(end, kChunkHeader);
    if (std::ssize(chunk) < kChunkHeader || end > kLongestHeader) return;
    start = end + kChunkHeader;
    end = start + number_at(chunk, 4);
  }
  // Some writers do not pad a chunk of odd length.
  if (size - end < kLeastSurplus || starts_metadata(stream.bytes_at(end, kTagHeader), size - end) ||
      starts_metadata(stream.bytes_at(end - 1, kTagHeader), size - end)) {
    return;
  }
  const auto length = static_cast<std::uint32_t>(std::min<std::int64_t>(size - start, UINT32_MAX));
  std::memcpy(&stream.head(start)[start - sizeof length], &length, sizeof length);
  was_corrected_ = end > start;  // No length at all is how a stream is written.
}

bool WavHeader::is_cut_short() const {
  return stated_end_ > stream_.size().value_or(stream_.position());
}

bool WavHeader::left_a_rest() const {
  return !stream_.size() && stated_end_ > kLeastSurplus &&
         stream_.position() > stated_end_.value_or(0) + kLeastSurplus;
}

}  // namespace pinna::audio
