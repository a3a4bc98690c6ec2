#pragma once

#include <gmock/gmock.h>

#include <latch>
#include <numeric>

#include "corpus/job.hpp"
#include "support/fake_model.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace pinna::test {

/// Corpus jobs on the fake model, over WAV files of `numbered` audio.
class FakeCorpus : public testing::Test {
 protected:
  using Json = nlohmann::json;

  /// A file that counts up from `first`.
  void record(const std::string& name, int first, int count = 1) const {
    std::vector<int> words(count);
    std::iota(words.begin(), words.end(), first);
    const std::vector<float> samples = numbered(words).values;
    const auto bytes = static_cast<std::uint32_t>(samples.size() * sizeof(float));
    const std::array<std::uint32_t, 11> header{0x46464952, 36 + bytes, 0x45564157, 0x20746D66,
                                               16,         0x00010003, 16000,      64000,
                                               0x00200004, 0x61746164, bytes};
    scratch_.write(name, std::string(reinterpret_cast<const char*>(header.data()), sizeof header) +
                             std::string(reinterpret_cast<const char*>(samples.data()), bytes));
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
    corpus::Job job(batch_);
    std::latch returned(1);
    int admissions = 0;
    Script script{.on_admit =
                      [&](const auto& rows) {
                        on_admit_(rows);
                        if (++admissions != stop_at) return;
                        job.stop();
                        returned.wait();
                      },
                  .stops_after_one_word = stops_short_};
    const FakeModel model;
    engine::Scheduler scheduler(model, {[&] { return std::make_unique<FakeRunner>(script); }},
                                batch_size_);
    const BatchProgress end = job.run(
        {model, scheduler, {{"model", corpus::named(model_, model_)}}, precision_}, options_);
    windows_ = script.windows_done;
    returned.count_down();
    return end;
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
  std::string precision_ = "int8";
  std::size_t batch_size_ = 3;
  bool stops_short_ = false;
  std::function<void(const std::vector<std::vector<int>>&)> on_admit_ = [](const auto&) {};
  int windows_ = 0;  ///< Heard in the last run.
};

}  // namespace pinna::test
