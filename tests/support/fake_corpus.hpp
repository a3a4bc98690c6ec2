#pragma once

#include <gmock/gmock.h>

#include <latch>

#include "base/json.hpp"
#include "pinna/batch.hpp"
#include "support/fake_transcriber.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace pinna::test {

/// Corpus jobs on the fake model, over WAV files of `numbered` audio.
class FakeCorpus : public testing::Test {
 protected:
  using Json = nlohmann::json;

  /// A file that counts up from `first`.
  void record(const std::string& name, int first, int count = 1) const {
    scratch_.write(name, numbered_wav(count_from(first, count)));
  }

  /// The manifest lists 1.wav and so on, each of which says its number.
  void list_numbers(int count) const {
    std::string rows;
    for (int i = 1; i <= count; ++i) {
      record(concat(i, ".wav"), i);
      rows += concat(R"({"id":)", i, R"(,"audio_filepath":")", i, ".wav\"}\n");
    }
    scratch_.write("m.jsonl", rows);
  }

  /// With `stop_at`, the job is stopped while that admission holds the worker up.
  BatchProgress run(int stop_at = 0) {
    BatchJob job(batch_);
    std::latch returned(1);
    int admissions = 0;
    Script script{.on_admit =
                      [&](const auto& rows) {
                        on_admit_(rows);
                        if (++admissions != stop_at) return;
                        on_stop_();
                        job.stop();
                        returned.wait();
                      },
                  .stops_after_one_word = stops_short_};
    Transcriber transcriber = fake_transcriber(
        script, {.model = model_, .precision = precision_, .batch_size = batch_size_},
        {.readers = readers_});
    const std::shared_ptr<void> on_return(nullptr, [&](void* /*nothing*/) {
      windows_ = script.windows_done;
      returned.count_down();
    });
    return job.run(transcriber, options_);
  }

  [[nodiscard]] std::vector<Json> rows() const {
    std::vector<Json> all;
    for (const auto& line : split(read_file(batch_.output), '\n')) all.push_back(Json::parse(line));
    return all;
  }

  /// Of a run on another output that nothing disturbs.
  std::string clean_results() {
    const BatchOptions usual = std::exchange(batch_, {batch_.manifest, scratch_ / "clean.jsonl"});
    fs::remove(batch_.output);
    run();
    return read_file(std::exchange(batch_, usual).output);
  }

  Scratch scratch_;
  BatchOptions batch_{scratch_ / "m.jsonl", scratch_ / "out.jsonl"};
  TranscribeOptions options_{.language = "en", .vad = false};
  std::string model_ = "fake";
  Precision precision_ = Precision::int8;
  int batch_size_ = 3;
  std::size_t readers_ = 3;
  bool stops_short_ = false;
  std::function<void(const std::vector<std::vector<int>>&)> on_admit_ = [](const auto&) {};
  std::function<void()> on_stop_ = [] {};
  int windows_ = 0;  ///< Heard in the last run.
};

}  // namespace pinna::test
