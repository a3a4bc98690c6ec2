// A program with LibTorch and spdlog settings of its own, which Pinna must leave alone.

#include <ATen/Context.h>
#include <ATen/Parallel.h>
#include <c10/core/GradMode.h>
#include <spdlog/spdlog.h>

#include <clocale>
#include <csignal>
#include <iostream>
#include <pinna/pinna.hpp>
#include <pinna/torch.hpp>
#include <sstream>
#include <thread>

namespace {

std::string settings() {
  std::ostringstream text;
  std::jthread([&] { text << at::get_num_threads() << ' '; }).join();
  const at::Context& context = at::globalContext();
  text << at::get_num_threads() << c10::GradMode::is_enabled() << c10::get_default_dtype().name()
       << context.deterministicAlgorithms() << context.userEnabledMkldnn()
       << context.benchmarkCuDNN() << spdlog::get_level() << spdlog::default_logger_raw()
       << std::setlocale(LC_ALL, nullptr);
  spdlog::apply_all([&](const auto& logger) { text << logger->name() << ' '; });
  for (const int signal : {SIGINT, SIGTERM, SIGPIPE, SIGALRM}) {
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    text << (action.sa_handler == SIG_DFL);
  }
  return text.str();
}

}  // namespace

int main(int /*count*/, char** arguments) {
  at::set_num_threads(3);
  spdlog::set_level(spdlog::level::trace);
  const std::string before = settings();
  for (const auto precision : {pinna::Precision::f32, pinna::Precision::int8}) {
    pinna::Transcriber transcriber(
        {.model = arguments[2], .device = "cpu", .precision = precision, .threads = 1});
    if (transcriber.transcribe(arguments[1]).text.empty() || settings() != before) {
      std::cout << before << '\n' << settings() << '\n';
      return 1;
    }
  }
}
