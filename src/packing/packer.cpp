#include "packing/packer.hpp"

#include <cstring>
#include <utility>

#include "base/log.hpp"
#include "packing/checksum.hpp"

namespace pinna::packing {
namespace {

constexpr std::uint64_t kFileVersion = 1;

std::span<const std::byte> bytes_of(const kernels::PackedWeights& weights) {
  return std::as_bytes(std::span(weights.data.get(), weights.bytes()));
}

// A config or a later release may derive other matrices from the same checkpoint.
std::uint64_t sample_of(const kernels::WeightSource& source) {
  std::vector<float> rows(3 * source.inputs);
  for (std::size_t i = 0; i < 3; ++i) {
    source.read(i * (source.outputs - 1) / 2, 1, rows.data() + (i * source.inputs));
  }
  return checksum(std::as_bytes(std::span(rows)));
}

}  // namespace

void Packer::use_cache(const CacheFolder& folder, std::string_view part,
                       std::span<const std::shared_ptr<const File>> sources) {
  std::string name = concat(kFileVersion, ' ', kernels::kPackingVersion, ' ', to_string(cpu_.isa()),
                            ' ', static_cast<int>(bits_), ' ', part);
  for (const auto& file : sources) name += concat(' ', folder.content_of(cpu_, *file));
  folder_ = folder;
  key_ = checksum(std::as_bytes(std::span(name)));
  cached_ = folder.map(key_);
}

Packer::Header Packer::header_of(const kernels::WeightSource& source,
                                 const kernels::PackedWeights& weights) const {
  return {kFileVersion,
          key_,
          weights.outputs,
          weights.inputs,
          static_cast<std::uint64_t>(weights.bits),
          sample_of(source),
          checksum(cpu_, bytes_of(weights))};
}

kernels::PackedWeights Packer::pack(const kernels::WeightSource& source, kernels::Bits least) {
  const kernels::Bits bits = std::max(bits_, least);
  if (!folder_) return {cpu_, source, bits};
  kernels::PackedWeights weights(source, bits);
  const std::size_t start = std::exchange(offset_, offset_ + sizeof(Header) + weights.bytes());
  if (offset_ <= cached_.size) {
    const std::uint8_t* stored = cached_.bytes.get() + start;
    weights.data = {cached_.bytes, stored + sizeof(Header)};
    if (const Header header = header_of(source, weights);
        std::memcmp(stored, header.data(), sizeof header) == 0) {
      return matrices_.emplace_back(header, weights).second;
    }
  }
  has_packed_ = true;
  weights = {cpu_, source, bits};
  return matrices_.emplace_back(header_of(source, weights), weights).second;
}

void Packer::save() const {
  if (!folder_) return;
  log(LogLevel::debug, has_packed_ ? "packed the weights" : "mapped the weights from the cache");
  if (!has_packed_) return;
  std::vector<std::span<const std::byte>> pieces;
  for (const auto& [header, weights] : matrices_) {
    pieces.insert(pieces.end(), {std::as_bytes(std::span(header)), bytes_of(weights)});
  }
  folder_->save(key_, pieces);
}

}  // namespace pinna::packing
