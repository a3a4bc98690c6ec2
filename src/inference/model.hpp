#pragma once

// The seam between the batched loop and the model families. No tensor crosses it.

#include <cstddef>
#include <cstdint>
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
  std::vector<search::Speech> speech = {};  ///< Where it was detected; empty if that is unknown.
  search::WindowOptions options = {};
  /// Between the two stages. The samples then stay only if the model needs them.
  std::optional<Encoding> encoding = {};
};

/// What a stretch of work takes.
struct Workload {
  Stage stage = Stage::both;
  std::size_t beam_size = 1;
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

  /// Adds what takes the model's vocabulary, such as a prompt's tokens, to options that have passed
  /// the check against its capabilities. Throws `invalid_argument` for any that do not fit it.
  virtual void steer(const TranscribeOptions& /*options*/,
                     search::WindowOptions& /*window*/) const {}

  /// The frames and the width of the encoder's output for a window of this length.
  [[nodiscard]] virtual hub::Shape output_shape(std::int64_t samples) const = 0;

  /// The bytes of a text token, which may be part of a character.
  [[nodiscard]] virtual std::string spelling(std::int32_t token) const = 0;
};

/// What one step found out. A window is known by its address.
struct StepReport {
  /// Those that were detected surely enough to stand for a whole recording.
  std::vector<std::pair<const Window*, std::string>> languages;
  std::vector<std::pair<const Window*, search::WindowResult>> finished;
  /// The time that an accelerator has spent on encoding after `admit` had returned.
  double late_encoding_seconds = 0;
};

/// A model on its devices, with the windows in flight as rows. It belongs to one thread.
/// After an exception from any member, `release` makes it as good as new.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Where a part is loaded, if it is. It may change only while there are no rows.
  [[nodiscard]] virtual std::optional<Device> place_of(Part part) const = 0;
  virtual void load(Part part) = 0;
  virtual void unload(Part part) = 0;
  virtual void move(Part part, const Device& device) = 0;

  /// Before a stretch of work: loads what is missing, and says how many of `wanted` rows should
  /// fit.
  virtual std::size_t prepare(std::size_t wanted, const Workload& workload) = 0;

  /// For an error message: what one window needs, and what is free.
  [[nodiscard]] virtual std::string memory_needs() const = 0;

  /// The most windows that it pays to encode together.
  [[nodiscard]] virtual std::size_t admission_size() const = 0;

  /// Whether it may be given more windows than its batch holds. An accelerator encodes those ahead
  /// of need, and they wait there for rows to leave.
  [[nodiscard]] virtual bool works_ahead() const { return false; }
  /// Lowers the batch below what `prepare` gave, or raises it again. It falls only without rows.
  virtual void set_batch_size(std::size_t /*size*/) {}

  /// All of the encode stage.
  virtual std::vector<Encoding> encode(std::span<const Window* const> windows) = 0;
  /// The voices in each window, on its own clock. It loads the parts that it needs, and leaves the
  /// rows alone.
  virtual std::vector<speakers::Voices> find_voices(std::span<const Window* const> windows) {
    return std::vector<speakers::Voices>(windows.size());
  }

  /// Adds windows as rows, and encodes them first unless the stage is `decode`. They must outlive
  /// their rows.
  virtual void admit(std::span<const Window* const> windows) = 0;

  /// Advances every row. Those that finish leave.
  virtual StepReport step() = 0;

  virtual void drop(const Window* window) = 0;

  /// Drops all rows and releases the cache. Does not throw.
  virtual void release() = 0;

  /// After a failure: the error of a device that no longer works at all. Does not throw.
  [[nodiscard]] virtual std::optional<std::string> device_fault() const { return std::nullopt; }
};

}  // namespace pinna::inference
