#pragma once

#include <map>
#include <tuple>

#include "api/core.hpp"
#include "pinna/manifest.hpp"

namespace pinna::corpus {

/// Resolves a job's options for each row's language and channel. That takes time in proportion to
/// the word lists, so the result is cached.
class Plans {
 public:
  Plans(const api::Core& core, TranscribeOptions options)
      : core_(core), options_(std::move(options)) {}

  /// Throws `invalid_argument` for a language that the model does not support.
  const search::WindowOptions& of(const ManifestRow& row);

 private:
  [[nodiscard]] search::WindowOptions in_language(const ManifestRow& row,
                                                  TranscribeOptions options) const;
  [[nodiscard]] search::WindowOptions with_hint(const std::string& locale,
                                                const TranscribeOptions& options) const;

  const api::Core& core_;
  TranscribeOptions options_;
  std::map<std::tuple<std::string, std::string, int>, search::WindowOptions> known_;
};

}  // namespace pinna::corpus
