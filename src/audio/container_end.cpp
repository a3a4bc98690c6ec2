#include "audio/container_end.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <ranges>

#include "pinna/error.hpp"

namespace pinna::audio {
namespace {

// The layout of an Ogg page is that of RFC 3533.
constexpr std::string_view kPageStart("OggS\0", 5);
constexpr std::size_t kPageHeader = 27;
constexpr std::size_t kLongestPage = kPageHeader + 255 + (std::size_t{255} * 255);

// The page's stated length, which exceeds `page.size()` if the page is truncated.
std::size_t page_length(std::string_view page) {
  if (page.size() < kPageHeader) return kPageHeader;
  const std::size_t segments = static_cast<unsigned char>(page[kPageHeader - 1]);
  std::size_t length = kPageHeader + segments;
  for (const char size : page.substr(kPageHeader, segments)) {
    length += static_cast<unsigned char>(size);
  }
  return length;
}

std::string_view serial_number(std::string_view page) {
  return page.substr(14, 4);
}

void read_ogg_end(ByteStream& stream, std::int64_t size, ContainerEnd& end) {
  const std::string tail =
      stream.bytes_at(std::max<std::int64_t>(size - std::int64_t{kLongestPage}, 0), kLongestPage);
  const std::string_view last =
      std::string_view(tail).substr(std::min(tail.rfind(kPageStart), tail.size()));
  constexpr char kEndsStream = 4;
  // An unfinished copy may have zeros in place of the remaining pages.
  end.is_cut = page_length(last) > last.size() ||
               (page_length(last) < last.size() && (last[5] & kEndsStream) == 0);
  if (last.size() < kPageHeader) return;

  constexpr char kBeginsStream = 2;
  std::string_view page = stream.head(kLongestPage);
  end.is_chained = true;
  while (page.size() >= kPageHeader && (page[5] & kBeginsStream) != 0) {
    end.is_chained &= serial_number(page) != serial_number(last);
    page.remove_prefix(std::min(page_length(page), page.size()));
  }
}

std::uint64_t big_endian(std::string_view bytes) {
  std::uint64_t number = 0;
  for (const char byte : bytes) number = (number << 8U) | static_cast<unsigned char>(byte);
  return number;
}

std::uint64_t little_endian(std::string bytes) {
  std::ranges::reverse(bytes);
  return big_endian(bytes);
}

// Returns the length of the element that starts with `header`, or 0 if it is unknown.
using ElementLength = std::uint64_t (*)(const std::string& header);
constexpr std::size_t kElementHeader = 24;

std::uint64_t mp4_box(const std::string& header) {
  constexpr std::array kTypes{"ftyp", "moov", "moof", "mdat", "free", "skip",
                              "styp", "sidx", "uuid", "emsg", "prft"};
  if (std::ranges::count(kTypes, header.substr(4, 4)) == 0) return 0;
  const std::uint64_t length = big_endian(header.substr(0, 4));
  return length == 1 ? big_endian(header.substr(8, 8)) : length;
}

std::uint64_t avi_chunk(const std::string& header) {
  const std::uint64_t length = little_endian(header.substr(4, 4));
  return header.starts_with("RIFF") && length != UINT32_MAX ? 8 + length : 0;
}

std::uint64_t wave64_chunk(const std::string& header) {
  const std::uint64_t length = little_endian(header.substr(16, 8));
  return header.starts_with("riff") && length < INT64_MAX ? length : 0;
}

// ASF's header object and data object are recognised by the first bytes of their GUIDs.
constexpr std::string_view kAsfHeader = "\x30\x26\xB2\x75";

std::uint64_t asf_object(const std::string& header) {
  const bool is_known = header.starts_with(kAsfHeader) || header.starts_with("\x36\x26\xB2\x75");
  return is_known ? little_endian(header.substr(16, 8)) : 0;
}

// For a segment or cluster of unknown size, returns its header's length, so that the scan enters
// it. A cluster's children have one-byte IDs, and the other elements four-byte IDs.
std::uint64_t matroska_element(const std::string& header) {
  const std::size_t id = static_cast<unsigned char>(header[0]) >> 4U == 1 ? 4 : 1;
  const bool is_known = id == 4 || header.find_first_of("\xA0\xA3\xA7\xAB\xBF\xE7\xEC") == 0;
  const auto first = static_cast<unsigned char>(header[id]);
  if (!is_known || first == 0) return 0;
  const std::size_t width = std::countl_zero(first) + 1;
  const std::uint64_t unknown = (std::uint64_t{1} << (7 * width)) - 1;
  const std::uint64_t length = big_endian(header.substr(id, width)) & unknown;
  return id + width + (length == unknown ? 0 : length);
}

bool ends_within_element(const ByteStream& stream, std::uint64_t size, ElementLength length_of) {
  constexpr int kMaxElements = 100'000;
  std::uint64_t at = 0;
  for (int count = 0; count < kMaxElements && size - at >= kElementHeader; ++count) {
    std::string header = stream.bytes_at(static_cast<std::int64_t>(at), kElementHeader);
    header.resize(kElementHeader);
    const std::uint64_t length = length_of(header);
    if (length == 0) return false;
    if (length > size - at) return true;
    at += length;
  }
  return false;
}

// Zero padding can start at any offset, but unwritten data starts on a block boundary.
bool ends_in_unwritten_blocks(const ByteStream& stream, std::int64_t size) {
  constexpr std::int64_t kBlock = 4096;
  const auto is_empty = [&](std::int64_t at, std::int64_t count) {
    return stream.bytes_at(at, count).find_first_not_of('\0') == std::string::npos;
  };
  if (size < 2 * kBlock || !is_empty(size - kBlock, kBlock)) return false;
  const auto blocks = std::views::iota(std::int64_t{1}, size / kBlock);
  const auto first = std::ranges::partition_point(
      blocks, [&](auto block) { return !is_empty(block * kBlock, kBlock); });
  return first != blocks.end() && !is_empty((*first * kBlock) - 3, 3);
}

}  // namespace

// An unreadable end must not prevent reading the start. The error surfaces when reading gets there.
ContainerEnd::ContainerEnd(ByteStream& stream) {
  try {
    inspect(stream);
  } catch (const Error&) {
    is_cut = false;
  }
}

void ContainerEnd::inspect(ByteStream& stream) {
  constexpr std::int64_t kTsPacket = 188;
  const std::int64_t size = stream.size().value_or(0);
  if (size <= 2 * kTsPacket) return;
  const std::string head = stream.head(kTsPacket + 1).substr(0, kTsPacket + 1);
  if (head.size() <= kTsPacket) return;
  is_unwritten = ends_in_unwritten_blocks(stream, size);
  if (head.starts_with(kPageStart)) {
    read_ogg_end(stream, size, *this);
  } else if (head.substr(4, 4) == "ftyp") {
    // Only a fragmented MP4 needs the scan. Otherwise the index states the duration.
    is_cut = stream.head(kLongestPage).find("mvex") != std::string::npos &&
             ends_within_element(stream, size, mp4_box);
  } else if (head.substr(8, 4) == "AVI ") {
    is_cut = ends_within_element(stream, size, avi_chunk);
  } else if (head.starts_with(kAsfHeader)) {
    is_cut = ends_within_element(stream, size, asf_object);
  } else if (head.starts_with("riff")) {
    is_cut = ends_within_element(stream, size, wave64_chunk);
  } else if (head.starts_with("\x1A\x45\xDF\xA3")) {
    is_cut = ends_within_element(stream, size, matroska_element);
  } else if (head.front() == 'G' && head.back() == 'G') {
    is_cut = stream.bytes_at(size - (size % kTsPacket), 1) == "G";
  }
}

}  // namespace pinna::audio
