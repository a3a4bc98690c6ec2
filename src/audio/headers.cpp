#include "audio/headers.hpp"

#include <algorithm>
#include <cstring>

#include "pinna/error.hpp"

namespace pinna::audio {
namespace {

constexpr std::size_t kTagHeader = 32;
constexpr std::int64_t kChunkHeader = 8;
constexpr std::int64_t kMinSurplusBytes = 4096;

// Streaming writers use a placeholder length of about 2 or 4 GiB.
bool is_placeholder(std::uint32_t length) {
  return (length & 0x7FFF0000U) == 0x7FFF0000U || length >> 16U == 0x8000;
}

std::uint32_t number_at(std::string_view bytes, std::size_t at) {
  std::uint32_t number = 0;
  if (at + sizeof number <= bytes.size()) std::memcpy(&number, &bytes[at], sizeof number);
  return number;
}

// Whether a chunk or tag starts here. A second, concatenated WAV file counts as more audio.
bool starts_metadata(std::string_view bytes, std::int64_t room) {
  const auto is_named = [](char c) { return c >= ' ' && c <= '~'; };
  const bool is_chunk = std::ranges::all_of(bytes.substr(0, 4), is_named) &&
                        number_at(bytes, 4) <= room && !bytes.starts_with("RIFF");
  return is_chunk || tag_length(bytes) > 0;
}

// Some writers do not pad a chunk of odd length.
bool ends_samples(std::string_view after, std::int64_t length, std::int64_t room) {
  return starts_metadata(after, room) ||
         (length % 2 == 1 && !after.empty() && starts_metadata(after.substr(1), room));
}

void state_length(ByteStream& stream, std::int64_t start, std::int64_t bytes) {
  const auto length = static_cast<std::uint32_t>(std::min<std::int64_t>(bytes, UINT32_MAX));
  std::memcpy(&stream.head(start)[start - sizeof length], &length, sizeof length);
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

// A small tag stays: it helps FFmpeg to detect the format, and may state the encoder's padding.
void drop_leading_tags(ByteStream& stream) {
  constexpr std::size_t kLargeTag = 256 << 10;
  while (stream.head(kTagHeader).starts_with("ID3") && tag_length(stream.head(0)) > kLargeTag) {
    stream.drop(tag_length(stream.head(0)));
  }
}

void drop_trailing_tags(ByteStream& stream) try {
  constexpr std::int64_t kId3v1 = 128;
  constexpr std::int64_t kApeFooter = kTagHeader;
  if (stream.size().value_or(0) <= 2 * kId3v1) return;
  const auto last = [&](std::int64_t count) {
    return stream.bytes_at(stream.size().value_or(0) - count, count);
  };
  if (last(kId3v1).starts_with("TAG")) stream.drop_last(kId3v1);
  if (const std::string footer = last(kApeFooter); footer.starts_with("APETAGEX")) {
    const bool has_header = number_at(footer, 20) >> 31U != 0;
    stream.drop_last(number_at(footer, 12) + (has_header ? kApeFooter : 0));
  }
} catch (const Error&) {
  return;  // The error surfaces when reading gets there.
}

WavHeader::WavHeader(ByteStream& stream) : stream_(stream) {
  const std::string_view head = stream.head(12);
  is_big_endian_ = head.starts_with("RIFX");
  if (!head.starts_with("RIFF") || head.size() < 12 || head.substr(8, 4) != "WAVE") return;
  constexpr std::int64_t kLongestHeader = 1 << 20;
  std::int64_t start = 12;  // Offset of each chunk's content; finally, of the samples.
  std::int64_t end = start;
  for (std::string chunk; !chunk.starts_with("data");) {
    start = end + (end % 2) + kChunkHeader;
    if (start > kLongestHeader || std::ssize(stream.head(start)) < start) return;
    chunk = stream.head(start).substr(start - kChunkHeader, kChunkHeader);
    end = start + number_at(chunk, 4);
  }
  start_ = start;
  stated_bytes_ = is_placeholder(end - start) ? 0 : end - start;
  if (stream.size()) {
    correct_length(stream, end);
    return;
  }
  // On a pipe, what follows the stated samples can be checked only after they are read.
  constexpr std::int64_t kLongestMetadata = 16 << 20;
  is_streamed_ = true;
  state_length(stream, start, UINT32_MAX);
  stream.may_end_at(end, [length = end - start](std::string_view after) {
    return ends_samples(after, length, kLongestMetadata);
  });
}

void WavHeader::correct_length(ByteStream& stream, std::int64_t end) {
  const std::int64_t size = stream.size().value_or(0);
  is_streamed_ = stated_bytes_ == 0;
  if (size - end < kMinSurplusBytes ||
      ends_samples(stream.bytes_at(end, kTagHeader), end - start_, size - end)) {
    return;
  }
  state_length(stream, start_, size - start_);
  was_corrected_ = stated_bytes_ > 0;  // A missing length is normal for streamed output.
}

// Some writers include the header in the data length.
std::int64_t WavHeader::missing_bytes() const {
  const std::int64_t size = stream_.size().value_or(stream_.position());
  return stated_bytes_ > size ? start_ + stated_bytes_ - size : 0;
}

}  // namespace pinna::audio
