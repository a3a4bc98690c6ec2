#include "audio/pcm.hpp"

#include <array>
#include <bit>
#include <cstdint>

namespace pinna {
namespace {

struct Described {
  std::string_view name;
  std::size_t bytes;
};
constexpr std::array<Described, kSampleFormats> kFormats{
    {{"s16le", 2}, {"s24le", 3}, {"s32le", 4}, {"f32le", 4}, {"u8", 1}, {"mulaw", 1}, {"alaw", 1}}};

// G.711 stores a sign, three bits of exponent and four of mantissa, with some bits inverted.
float from_g711(unsigned byte, bool is_mulaw) {
  byte ^= is_mulaw ? 0xFFU : 0xD5U;
  const unsigned exponent = (byte >> 4U) & 7U;
  const unsigned scaled = (((byte & 15U) << 3U) + 132) << exponent;
  const unsigned alaw = exponent > 0 ? scaled : (2 * scaled) - 256;
  const auto size = static_cast<float>(is_mulaw ? scaled - 132 : alaw) / 32768;
  return byte >= 128 ? -size : size;
}

float sample_of(std::string_view bytes, SampleFormat format) {
  using enum SampleFormat;
  std::uint32_t bits = 0;  // Aligned to the top.
  for (const char byte : bytes)
    bits = (bits >> 8U) | (std::uint32_t{static_cast<unsigned char>(byte)} << 24U);
  if (format == f32le) return std::bit_cast<float>(bits);
  if (format == mulaw || format == alaw) return from_g711(bits >> 24U, format == mulaw);
  return static_cast<float>(static_cast<std::int32_t>(format == u8 ? bits ^ (1U << 31U) : bits)) /
         0x1p31F;
}

}  // namespace

std::string_view to_string(SampleFormat format) noexcept {
  return kFormats[static_cast<std::size_t>(format)].name;
}

std::size_t bytes_of(SampleFormat format) {
  return kFormats.at(static_cast<std::size_t>(format)).bytes;
}

std::vector<float> audio::PcmDecoder::decode(std::string_view bytes) {
  const std::size_t width = bytes_of(format_);
  rest_ += bytes;
  std::vector<float> samples(rest_.size() / width);
  for (std::size_t i = 0; i < samples.size(); ++i)
    samples[i] = sample_of(std::string_view(rest_).substr(i * width, width), format_);
  rest_ = rest_.substr(samples.size() * width);
  return samples;
}

}  // namespace pinna
