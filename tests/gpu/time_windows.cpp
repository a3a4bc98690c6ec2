// Prints the seconds that some batches of full windows of noise take, for scripts/gpu-check.

#include <chrono>
#include <iostream>
#include <pinna/pinna.hpp>
#include <random>

int main(int argc, char** argv) try {
  if (argc != 6) {
    throw std::invalid_argument(
        "usage: pinna_time_windows MODEL DEVICE BATCH_SIZE BATCHES eager|graphs");
  }
  const int batch_size = std::stoi(argv[3]);
  pinna::Transcriber transcriber({.model = argv[1],
                                  .device = argv[2],
                                  .batch_size = batch_size,
                                  .graphs = std::string_view(argv[5]) == "graphs"});
  pinna::Samples window{std::vector<float>(480000)};
  std::minstd_rand generator;
  for (float& sample : window.values) sample = std::normal_distribution<float>(0, 0.1F)(generator);

  const auto run = [&](int windows) {
    std::vector<pinna::Job> jobs;
    jobs.reserve(windows);
    for (int i = 0; i < windows; ++i) {
      jobs.push_back(transcriber.submit(
          window, {.language = "en", .timestamps = false, .vad = false, .safeguards = false}));
    }
    for (const pinna::Job& job : jobs) std::ignore = job.get();
  };
  run(batch_size);
  const auto start = std::chrono::steady_clock::now();
  run(batch_size * std::stoi(argv[4]));
  std::cout << std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()
            << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
