#pragma once

#include <functional>

#include "engine/listener.hpp"

namespace pinna::corpus {

/// Saves the finished windows of a row in progress, and replays those that earlier runs saved.
class ResumeLog final : public engine::Listener {
 public:
  ResumeLog(std::vector<engine::HeardWindow> earlier, std::function<void(engine::HeardWindow)> save)
      : earlier_(std::move(earlier)), save_(std::move(save)) {}

  void take(const engine::Excerpt& excerpt, const engine::HeardWindow& heard,
            const engine::Coverage& coverage) override;
  std::optional<engine::HeardWindow> recall(engine::Excerpt& excerpt) const override;

 private:
  std::vector<engine::HeardWindow> earlier_;
  std::function<void(engine::HeardWindow)> save_;
};

}  // namespace pinna::corpus
