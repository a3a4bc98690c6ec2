#pragma once

#include <algorithm>
#include <string>

#include "base/error.hpp"
#include "engine/model.hpp"

namespace pinna::runner {

/// The language of a model that knows only one and cannot translate. Where the checkpoint does not
/// say which, `language` is empty and the caller's word for it labels the transcript.
inline engine::WindowOptions one_language_options(const TranscribeOptions& options,
                                                  const std::string& language) {
  if (options.task == Task::translate) {
    fail(ErrorCode::invalid_argument, "this model cannot translate; a multilingual Whisper can");
  }
  if (options.language_per_window || split_list(options.language).size() > 1) {
    fail(ErrorCode::invalid_argument,
         "this model cannot detect a language; a multilingual Whisper can");
  }
  const bool given = options.language != "auto";
  if (given && !language.empty() && options.language != language) {
    fail(ErrorCode::invalid_argument, "this model knows only the language \"", language,
         "\", not \"", options.language, '"');
  }
  return {.language = given ? options.language : language};
}

}  // namespace pinna::runner
