#pragma once

#include <algorithm>

#include "base/json_file.hpp"
#include "hub/model_folder.hpp"

namespace pinna::runner {

/// Reads generation_config.json, or else config.json, where older checkpoints keep these settings.
/// Rejects any setting with which transformers would choose different tokens from Pinna's searches.
inline JsonFile generation_settings(const hub::ModelFolder& model) {
  const std::filesystem::path own = model.file("generation_config.json");
  JsonFile file(exists(own) ? own : model.file("config.json"));
  for (const char* key : {"repetition_penalty", "encoder_repetition_penalty", "length_penalty",
                          "guidance_scale", "num_beam_groups"}) {
    file.require(key, 1);
  }
  for (const char* key : {"no_repeat_ngram_size", "encoder_no_repeat_ngram_size", "min_length",
                          "min_new_tokens", "penalty_alpha"}) {
    file.require(key, 0);
  }
  for (const char* key :
       {"bad_words_ids", "sequence_bias", "force_words_ids", "constraints", "forced_bos_token_id",
        "forced_eos_token_id", "stop_strings", "exponential_decay_length_penalty", "dola_layers",
        "watermarking_config"}) {
    if (file.has(key) && !file.root().at(key).empty()) file.require(key, nullptr);
  }
  return file;
}

/// The layer and the number of each cross-attention head that follows the audio.
using AlignmentHeads = std::vector<std::pair<std::int64_t, std::int64_t>>;

/// Empty if any does not exist: distilled models keep their teacher's, in layers that they lack.
inline AlignmentHeads read_alignment_heads(const JsonFile& generation, std::int64_t layers,
                                           std::int64_t heads) {
  const auto named = generation.get<AlignmentHeads>("alignment_heads", {});
  const auto exists = [&](const auto& head) {
    return head.first >= 0 && head.first < layers && head.second >= 0 && head.second < heads;
  };
  return std::ranges::all_of(named, exists) ? named : AlignmentHeads();
}

}  // namespace pinna::runner
