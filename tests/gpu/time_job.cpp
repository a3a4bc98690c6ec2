// Times a whole job, first cold and then warm, and prints JSON. It serves the checks whose builds
// have no FFmpeg, and so no command.

#include <torch/csrc/autograd/profiler_kineto.h>

#include <chrono>
#include <cstdint>
#include <fstream>
#include <future>
#include <iostream>
#include <nlohmann/json.hpp>
#include <pinna/option_table.hpp>
#include <pinna/pinna.hpp>

namespace {

// It stands in for FFmpeg, which a machine with no network lacks, and takes only what the script
// writes: 16-bit mono samples at 16 kHz, after a plain header.
pinna::Samples read_wav(const std::filesystem::path& path) {
  constexpr std::size_t kHeader = 44;
  std::vector<std::int16_t> stored((file_size(path) - kHeader) / 2);
  std::ifstream(path, std::ios::binary)
      .seekg(kHeader)
      .read(reinterpret_cast<char*>(stored.data()), 2 * std::ssize(stored));
  pinna::Samples samples{{stored.begin(), stored.end()}};
  for (float& value : samples.values) value /= 32768;
  return samples;
}

template <class Options>
Options options_of(std::span<const pinna::Option<Options>> table, const nlohmann::json& values) {
  Options options;
  for (const auto& [name, value] : values.items()) {
    const auto* option = pinna::find_option(table, name);
    if (option == nullptr) throw std::invalid_argument("there is no option " + name);
    if (value.is_boolean()) option->set(options, value.template get<bool>());
    if (value.is_number_integer()) option->set(options, value.template get<std::int64_t>());
    if (value.is_number_float()) option->set(options, value.template get<double>());
    if (value.is_string()) option->set(options, value.template get<std::string>());
  }
  return options;
}

std::vector<std::string> transcribe(pinna::Transcriber& transcriber,
                                    const std::vector<std::string>& paths,
                                    const pinna::TranscribeOptions& options) {
  std::vector<std::future<std::string>> jobs(paths.size());
  for (std::size_t i = 0; i < paths.size(); ++i) {
    jobs[i] = std::async(std::launch::async, [&, i] {
      return transcriber.submit(read_wav(paths[i]), options).get().text;
    });
  }
  std::vector<std::string> texts(jobs.size());
  for (std::size_t i = 0; i < jobs.size(); ++i) texts[i] = jobs[i].get();
  return texts;
}

// Saves the kernels and the calls to CUDA of all threads, in the format of Chrome's tracer.
void trace(const std::string& path, const std::function<void()>& work) {
  namespace profiler = torch::profiler::impl;
  const profiler::ProfilerConfig config(profiler::ProfilerState::KINETO);
  const std::set activities{profiler::ActivityType::CUDA};
  torch::autograd::profiler::prepareProfiler(config, activities);
  torch::autograd::profiler::enableProfiler(config, activities);
  work();
  torch::autograd::profiler::disableProfiler()->save(path);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 2) throw std::invalid_argument("usage: pinna_time_job JSON");
  const auto job = nlohmann::json::parse(argv[1]);
  nlohmann::json figures;
  auto start = std::chrono::steady_clock::now();
  const auto lap = [&](const char* name) {
    const auto before = std::exchange(start, std::chrono::steady_clock::now());
    figures[name] = std::chrono::duration<double>(start - before).count();
  };
  pinna::Transcriber transcriber(options_of(pinna::model_option_table(), job.at("model")));
  lap("load");
  const auto options = options_of(pinna::transcribe_option_table(), job.at("transcribe"));
  const auto run = [&] { figures["texts"] = transcribe(transcriber, job.at("paths"), options); };
  run();
  lap("cold");
  const pinna::StageSeconds cold = transcriber.statistics().seconds;
  if (!job.value("once", false)) run();
  lap("warm");
  const pinna::Statistics statistics = transcriber.statistics();
  figures["batch_size"] = transcriber.options().batch_size;
  figures["peak_bytes"] = statistics.memory.at(0).peak_bytes;
  figures["stages"] = {{"detecting", statistics.seconds.detecting - cold.detecting},
                       {"encoding", statistics.seconds.encoding - cold.encoding},
                       {"decoding", statistics.seconds.decoding - cold.decoding}};
  if (const std::string path = job.value("trace", ""); !path.empty()) trace(path, run);
  std::cout << figures.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
