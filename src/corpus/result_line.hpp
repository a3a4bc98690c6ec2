// A line of a job's results. It ends with its row's key, which is all that a resume has to read.
#pragma once

#include "pinna/manifest.hpp"
#include "pinna/transcript.hpp"

namespace pinna::corpus {

std::string result_line(const ManifestRow& row, const Transcript& transcript,
                        const std::string& precision);
std::string result_line(const ManifestRow& row, const Error& error);

struct Verdict {
  std::uint64_t key = 0;
  bool failed = false;
};

/// Nothing for any other line.
std::optional<Verdict> read_verdict(std::string_view line);

}  // namespace pinna::corpus
