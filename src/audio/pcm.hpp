#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pinna/live.hpp"

namespace pinna::audio {

/// Decodes raw PCM bytes to floats. A sample may be split across calls.
class PcmDecoder {
 public:
  explicit PcmDecoder(SampleFormat format) : format_(format) {}

  std::vector<float> decode(std::string_view bytes);
  [[nodiscard]] bool is_within_sample() const { return !rest_.empty(); }

 private:
  SampleFormat format_;
  std::string rest_;
};

}  // namespace pinna::audio
