// The interface that the diarization models implement. They run in f32 on every device.

#pragma once

#include "hub/checkpoint.hpp"
#include "nn/weights.hpp"
#include "runner/footprint.hpp"
#include "runner/loaded_part.hpp"
#include "speakers/clips.hpp"

namespace pinna::runner {

class SpeakerNetwork : public LoadedPart {
 public:
  /// From rows of samples, a speaker model gives [clip, width]. A segmentation model gives [chunk,
  /// frame, class], whose classes are nobody, each of three speakers, and each pair of them.
  [[nodiscard]] virtual at::Tensor operator()(const nn::Context& context,
                                              const at::Tensor& rows) const = 0;
};

/// An accelerator takes rows in multiples of this, so that it sees few shapes.
inline constexpr std::size_t kSpeakerRowStep = 16;

/// A speaker embedding model or a segmentation model.
struct SpeakerModel {
  std::function<std::shared_ptr<const hub::Checkpoint>()> checkpoint;
  Footprint footprint;
  speakers::Traits traits;
  /// The largest batches for one CPU thread and for an accelerator.
  std::size_t rows_for_thread = 1;
  std::size_t rows_for_accelerator = 1;
  std::int64_t work_for_row = 0;  ///< On an accelerator, in elements.
  std::function<std::unique_ptr<SpeakerNetwork>(const nn::Weights&)> load;
};

}  // namespace pinna::runner
