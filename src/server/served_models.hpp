#pragma once

#include "server/fields.hpp"
#include "server/server.hpp"

namespace server {

struct ServedModel {
  std::size_t index;
  std::string name;  ///< As clients see it.
  pinna::Transcriber transcriber;
  pinna::TranscribeOptions file_defaults = {};
  pinna::TranscribeOptions live_defaults = {};  ///< Without the options that only files take.
};

/// The server's models, by name. The first is the default. `ModelPool` says which are in memory.
class ServedModels {
 public:
  /// Each model gets those of the `defaults` that it takes, and the log names the others. Throws
  /// `invalid_argument` for a default that no model takes, or if two models have one name.
  ServedModels(std::vector<pinna::Transcriber> transcribers,
               const pinna::TranscribeOptions& defaults, const Log& log);

  [[nodiscard]] std::span<ServedModel> all() { return models_; }
  [[nodiscard]] ServedModel& first() { return models_.front(); }

  /// Takes any of a model's names, and OpenAI's names for the first model.
  [[nodiscard]] ServedModel* find(std::string_view name);
  /// Like `find`, but throws an `HttpError` that lists the models.
  ServedModel& named(std::string_view name);
  /// The one that the field `model` names, or else the first.
  ServedModel& chosen_by(const Fields& fields);

 private:
  std::vector<ServedModel> models_;
};

}  // namespace server
