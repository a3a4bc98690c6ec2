#include "packing/cached_part.hpp"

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

// Checksums three rows, since a config or release may derive other matrices from one checkpoint.
std::uint64_t sample_of(const kernels::WeightSource& source) {
  std::vector<float> rows(3 * source.inputs);
  for (std::size_t i = 0; i < 3; ++i) {
    source.read(i * (source.outputs - 1) / 2, 1, rows.data() + (i * source.inputs));
  }
  return checksum(std::as_bytes(std::span(rows)));
}

}  // namespace

CachedPart::CachedPart(kernels::Cpu& cpu, CacheFolder folder, std::string_view name,
                       std::span<const std::shared_ptr<const File>> sources)
    : cpu_(cpu),
      folder_(std::move(folder)),
      name_(name),
      sources_(sources.begin(), sources.end()),
      key_(current_key()),
      file_(folder_.map(key_)) {}

std::uint64_t CachedPart::current_key() const {
  std::string facts = concat(kFileVersion, ' ', kernels::kPackingVersion, ' ',
                             to_string(kernels::layout_of(cpu_.isa())), ' ', name_);
  for (const auto& file : sources_) facts += concat(' ', folder_.cached_checksum(cpu_, *file));
  return checksum(std::as_bytes(std::span(facts)));
}

CachedPart::Header CachedPart::header_of(const kernels::WeightSource& origin,
                                         const kernels::PackedWeights& weights) const {
  return {kFileVersion,
          key_,
          weights.outputs,
          weights.inputs,
          static_cast<std::uint64_t>(weights.bits),
          sample_of(origin),
          checksum(cpu_, bytes_of(weights))};
}

kernels::PackedWeights CachedPart::next(const kernels::WeightSource& origin,
                                        kernels::PackedWeights weights,
                                        const std::function<kernels::PackedWeights()>& make) {
  const std::size_t start = std::exchange(offset_, offset_ + sizeof(Header) + weights.bytes());
  if (offset_ <= file_.size) {
    const std::uint8_t* stored = file_.bytes.get() + start;
    weights.data = {file_.bytes, stored + sizeof(Header)};
    if (const Header header = header_of(origin, weights);
        std::memcmp(stored, header.data(), sizeof header) == 0) {
      return matrices_.emplace_back(header, weights).second;
    }
  }
  had_miss_ = true;
  weights = make();
  return matrices_.emplace_back(header_of(origin, weights), weights).second;
}

void CachedPart::save() const {
  log(LogLevel::debug, had_miss_ ? "packed the weights" : "mapped the weights from the cache");
  // Do not save if a source file changed during packing: the weights could mix both versions.
  if (!had_miss_ || current_key() != key_) return;
  std::vector<std::span<const std::byte>> pieces;
  for (const auto& [header, weights] : matrices_) {
    pieces.insert(pieces.end(), {std::as_bytes(std::span(header)), bytes_of(weights)});
  }
  folder_.save(key_, pieces);
}

}  // namespace pinna::packing
