#pragma once

namespace pinna::runner {

/// A part's weights on a device. It is made, used and destroyed within a scope on that device.
class LoadedPart {
 public:
  virtual ~LoadedPart() = default;
  /// Frees everything except the weights.
  virtual void clear() {}
};

}  // namespace pinna::runner
