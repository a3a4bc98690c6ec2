#pragma once

#include <functional>

#include "assembly/listener.hpp"

namespace pinna::corpus {

/// Saves the finished windows of a row in progress, and replays those that earlier runs saved.
class ResumeLog final : public assembly::Listener {
 public:
  ResumeLog(std::vector<assembly::WindowTranscript> earlier,
            std::function<void(assembly::WindowTranscript)> save)
      : earlier_(std::move(earlier)), save_(std::move(save)) {}

  void take(const windowing::Excerpt& excerpt, const assembly::WindowTranscript& result,
            const assembly::Coverage& coverage) override;
  std::optional<assembly::WindowTranscript> recall(windowing::Excerpt& excerpt) const override;

 private:
  std::vector<assembly::WindowTranscript> earlier_;
  std::function<void(assembly::WindowTranscript)> save_;
};

}  // namespace pinna::corpus
