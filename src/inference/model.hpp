#pragma once

// The interface between the batching loop and the model families. No tensor crosses it.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "hub/stored_tensor.hpp"
#include "inference/capabilities.hpp"
#include "inference/parts.hpp"
#include "pinna/device.hpp"
#include "search/tokens.hpp"
#include "search/window_options.hpp"
#include "speakers/voice.hpp"

namespace pinna::inference {

/// The encoder's output for a window, [frame][width].
struct Encoding {
  hub::StoredType type = hub::StoredType::f32;
  std::int64_t frames = 0;
  std::int64_t width = 0;
  std::vector<std::byte> bytes;
};

/// A stretch of 16 kHz mono audio that a model takes at once.
struct Window {
  std::vector<float> samples;
  std::vector<search::Speech> speech = {};  ///< Detected speech; empty if unknown.
  search::WindowOptions options = {};
  /// Set between the encode and decode stages. `samples` is then kept only if it may be needed.
  std::optional<Encoding> encoding = {};
};

/// The kind of work that a runner is prepared for.
struct Workload {
  Stage stage = Stage::both;
  std::size_t beam_size = 1;
};

/// How a runner takes new windows.
struct Admission {
  std::size_t max_windows = 1;  ///< How many are worth encoding together.
  /// An accelerator accepts more windows than its batch holds. It encodes the extra ones in
  /// advance, and keeps them until rows become free.
  bool works_ahead = false;
  /// If not 0, windows are worth joining only up to this many samples, each counted as the longest.
  std::size_t joined_samples = 0;
};

/// How to read an encoding whose rows score every token.
struct EmissionFrames {
  std::size_t first = 0;  ///< The rows before this one are tags, and have no time.
  double seconds = 0;     ///< The length of each.
};

/// A checkpoint's host side: immutable, and shared by all threads.
class Model {
 public:
  virtual ~Model() = default;

  [[nodiscard]] virtual const Capabilities& capabilities() const = 0;
  /// The languages to advertise. They may be known even if the checkpoint does not list them.
  [[nodiscard]] virtual std::vector<std::string> languages() const {
    return capabilities().languages;
  }

  /// Fills in the options that need the vocabulary, such as a prompt's tokens, after the capability
  /// check. Throws `invalid_argument` for an option that does not fit the vocabulary.
  virtual void steer(const TranscribeOptions& /*options*/,
                     search::WindowOptions& /*window*/) const {}

  /// The frames and the width of the encoder's output for a window of this length.
  [[nodiscard]] virtual hub::Shape output_shape(std::int64_t samples) const = 0;
  /// Whether a stored encoding of such a window can have this shape.
  [[nodiscard]] virtual bool is_output_shape(const hub::Shape& shape, std::int64_t samples) const {
    return shape == output_shape(samples);
  }

  /// Set if the encoder's output can score any text, so that an alignment can be forced.
  [[nodiscard]] virtual std::optional<EmissionFrames> emission_frames() const {
    return std::nullopt;
  }

  /// The spelling of each token that such an output scores.
  [[nodiscard]] std::vector<std::string> emission_spellings() const {
    std::vector<std::string> all(
        output_shape(static_cast<std::int64_t>(capabilities().windows.longest)).back());
    for (std::int32_t token = 0; std::string& each : all) each = spelling(token++);
    return all;
  }

  /// The bytes of a text token, which may be part of a character.
  [[nodiscard]] virtual std::string spelling(std::int32_t token) const = 0;
};

/// The results of one decoding step. Windows are identified by address.
struct StepReport {
  /// Languages that were detected with enough confidence to apply to a whole recording.
  std::vector<std::pair<const Window*, std::string>> languages;
  std::vector<std::pair<const Window*, search::WindowResult>> finished;
  /// The time that an accelerator has spent on encoding after `admit` had returned.
  double late_encoding_seconds = 0;
};

/// Each call waits for the speaker model that was queued last. It then queues the next one and
/// gives nothing, or gives the voices in each window, with times relative to that window.
using PendingVoices = std::function<std::optional<std::vector<speakers::Voices>>()>;

/// A model on its devices, with the windows in flight as batch rows. It belongs to one thread.
/// After an exception from any member, `release` restores it to a usable state.
class Runner {
 public:
  virtual ~Runner() = default;

  /// A part's device, or nullopt if it is not loaded. It may change only while there are no rows.
  [[nodiscard]] virtual std::optional<Device> place_of(Part part) const = 0;
  virtual void load(Part part) = 0;
  virtual void unload(Part part) = 0;
  virtual void move(Part part, const Device& device) = 0;

  /// Loads the parts that `workload` needs, and returns how many of `wanted` rows should fit.
  virtual std::size_t prepare(std::size_t wanted, const Workload& workload) = 0;

  /// Describes the memory that one window needs and the memory that is free, for an error message.
  [[nodiscard]] virtual std::string memory_needs() const = 0;

  /// How the runner takes windows for the workload that it is prepared for.
  [[nodiscard]] virtual Admission admission() const = 0;

  /// Sets the batch size, up to what `prepare` returned. It decreases only while there are no rows.
  virtual void set_batch_size(std::size_t /*size*/) {}

  /// Runs the whole encode stage.
  virtual std::vector<Encoding> encode(std::span<const Window* const> windows) = 0;
  /// Queues the first speaker model. Loads the parts that it needs, and does not affect the rows.
  /// The windows must outlive the result.
  virtual PendingVoices find_voices(std::span<const Window* const> windows) {
    return [count = windows.size()] { return std::vector<speakers::Voices>(count); };
  }

  /// Adds windows as rows, and encodes them first unless the stage is `decode`. The windows must
  /// outlive their rows.
  virtual void admit(std::span<const Window* const> windows) = 0;

  /// Advances every row by one step, and removes the rows that finish.
  virtual StepReport step() = 0;

  virtual void drop(const Window* window) = 0;

  /// Drops all rows and releases the cache. Does not throw.
  virtual void release() = 0;

  /// After a failure, returns the error of a device that has stopped working. Does not throw.
  [[nodiscard]] virtual std::optional<std::string> device_fault() const { return std::nullopt; }
};

}  // namespace pinna::inference
