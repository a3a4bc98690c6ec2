#pragma once

#include <filesystem>
#include <memory>

#include "runner/language_model.hpp"

namespace pinna::gpt2 {

std::unique_ptr<runner::LanguageModel> open(const std::filesystem::path& folder);

}  // namespace pinna::gpt2
