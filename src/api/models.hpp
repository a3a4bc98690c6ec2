#pragma once

#include <memory>
#include <mutex>

#include "runner/family.hpp"
#include "runner/language_model.hpp"

namespace pinna::api {

/// Whether `ModelOptions::lm` names an n-gram model's file, rather than a neural model.
bool is_ngram_file(const std::string& lm);

/// The host side of a transcriber's speech model and language model, as one model.
class Models final : public engine::Model {
 public:
  explicit Models(const ModelOptions& options);

  [[nodiscard]] const runner::Family& family() const { return *family_; }
  [[nodiscard]] const runner::LanguageModel* neural() const { return neural_.get(); }
  /// Downloads the speech model's weights, if they were left out since only decoding was foreseen.
  void fetch_weights() const;

  [[nodiscard]] engine::WindowLimits window_limits() const override {
    return family_->window_limits();
  }
  [[nodiscard]] engine::WindowOptions window_options(
      const TranscribeOptions& options) const override;
  [[nodiscard]] std::string spelling(std::int32_t token) const override {
    return family_->spelling(token);
  }

 private:
  [[nodiscard]] engine::LmOptions lm_options(const TranscribeOptions& options) const;

  ModelOptions options_;
  std::shared_ptr<const search::NgramModel> ngrams_;
  std::unique_ptr<runner::Family> family_;
  std::unique_ptr<runner::LanguageModel> neural_;
  mutable std::mutex fetch_mutex_;
  mutable bool fetched_;
};

}  // namespace pinna::api
