// The parts of a model, which are loaded, placed and unloaded independently.

#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "pinna/options.hpp"
#include "pinna/statistics.hpp"

namespace pinna::inference {

/// What a window waits for, and what a worker does.
enum class Stage {
  both,
  encode,
  decode,
  speakers,  ///< Diarization, which runs between the steps of any other stage.
};

struct PartInfo {
  Part part;
  std::string_view name;
  Stage stage;                         ///< The stage that uses the part; see `works_in`.
  std::string ModelOptions::* device;  ///< The option that places it.
  std::optional<Part> follows;         ///< An earlier part, whose device is the default.
  std::optional<Device> ReplicaStatistics::* place;

  [[nodiscard]] constexpr bool works_in(Stage now) const {
    return now == stage || (now == Stage::both && stage != Stage::speakers);
  }
};

inline constexpr std::array<PartInfo, kAllParts.size()> kParts{{
    {Part::encoder,
     "encoder",
     Stage::encode,
     &ModelOptions::encoder_device,
     {},
     &ReplicaStatistics::encoder},
    {Part::decoder,
     "decoder",
     Stage::decode,
     &ModelOptions::decoder_device,
     {},
     &ReplicaStatistics::decoder},
    {Part::language_model, "neural language model", Stage::decode, &ModelOptions::lm_device,
     Part::decoder, &ReplicaStatistics::language_model},
    {Part::speaker_model, "speaker model", Stage::speakers, &ModelOptions::speaker_device,
     Part::encoder, &ReplicaStatistics::speaker_model},
    {Part::segmentation_model, "segmentation model", Stage::speakers,
     &ModelOptions::segmentation_device, Part::speaker_model,
     &ReplicaStatistics::segmentation_model},
    {Part::aligner, "aligner", Stage::decode, &ModelOptions::aligner_device, Part::decoder,
     &ReplicaStatistics::aligner},
}};

constexpr const PartInfo& info(Part part) {
  return kParts.at(static_cast<std::size_t>(part));
}

/// A value for each part.
template <class Value>
struct PerPart {
  Value& operator[](Part part) { return values.at(static_cast<std::size_t>(part)); }
  const Value& operator[](Part part) const { return values.at(static_cast<std::size_t>(part)); }

  std::array<Value, kAllParts.size()> values = {};
};

}  // namespace pinna::inference
