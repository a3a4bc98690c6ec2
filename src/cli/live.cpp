#include "cli/live.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <thread>

#include "cli/interrupt.hpp"
#include "cli/microphone.hpp"
#include "cli/options.hpp"
#include "cli/speakers.hpp"

namespace cli {
namespace {

using namespace std::chrono_literals;

// Waits a moment at most. It gives nothing at the end.
using ReadBytes = std::function<std::optional<std::string>()>;

pinna::SampleLayout parse_layout(const std::string& text) {
  const std::vector<std::string> parts = CLI::detail::split(text, ':');
  std::string names;
  for (int i = 0; i < pinna::kSampleFormats; ++i) {
    pinna::SampleLayout layout{.format = static_cast<pinna::SampleFormat>(i)};
    (names += ' ') += to_string(layout.format);
    if ((parts.size() == 2 || parts.size() == 3) && parts[0] == to_string(layout.format) &&
        CLI::detail::lexical_cast(parts[1], layout.rate) &&
        (parts.size() == 2 || CLI::detail::lexical_cast(parts[2], layout.channels)))
      return layout;
  }
  throw CLI::ValidationError("--raw", "it is FORMAT:RATE[:CHANNELS], with a format of:" + names);
}

ReadBytes bytes_of_input(const std::string& name) {
  const auto fault = [name] {
    return pinna::Error(pinna::ErrorCode::io,
                        "cannot read " + name + ": " + std::generic_category().message(errno));
  };
  const int input = name == "-" ? STDIN_FILENO : ::open(name.c_str(), O_RDONLY | O_NONBLOCK);
  if (input < 0) throw fault();
  return [input, fault]() -> std::optional<std::string> {
    pollfd waiting{.fd = input, .events = POLLIN, .revents = 0};
    if (::poll(&waiting, 1, 10) <= 0) return "";
    std::string bytes(1U << 16U, 0);
    const ssize_t count = ::read(input, bytes.data(), bytes.size());
    if (count < 0) throw fault();
    return count > 0 ? std::optional(bytes.substr(0, count)) : std::nullopt;
  };
}

ReadBytes bytes_of_microphone() {
  return [microphone = Microphone()]() mutable {
    std::this_thread::sleep_for(10ms);
    return microphone.read();
  };
}

// On a terminal, the open utterance is redrawn until it becomes a line.
class Captions {
 public:
  Captions(const Arguments& arguments, Console& console)
      : console_(console), render_(arguments.formats.front(), arguments.subtitles) {}

  void open() { console_.print(render_.opening()); }

  [[nodiscard]] Status status() const { return status_; }

  void show(const pinna::LiveEvent& event) {
    using enum pinna::LiveEvent::Type;
    if (event.type == warning) return console_.say("warning: " + event.text);
    console_.print(render_(event));
    if (event.type == gap) {
      if (event.gap.reason == pinna::Gap::Reason::unreadable) status_ = Status::incomplete;
      return;
    }
    if (event.type != words) return settled_.clear();
    settled_ += event.text;
    if (console_.prints_to_terminal()) console_.draw_caption(settled_, event.pending);
  }

 private:
  Console& console_;
  pinna::LiveRenderer render_;
  std::string settled_;
  Status status_ = Status::complete;
};

}  // namespace

void describe_live(CLI::App& app, Arguments& arguments) {
  arguments.command = Command::live;
  arguments.model.keep_warm = 60;
  app.name("pinna live")->description("Captions speech while it goes on.");
  LiveArguments& live = arguments.live;
  auto* input = app.add_option("INPUT", live.input, "A pipe or a file; by default standard input")
                    ->configurable(false);
  app.option_defaults()->group("Live");
  auto* raw = app.add_option_function<std::string>(
                     "--raw", [&live](const std::string& text) { live.raw = parse_layout(text); },
                     "The input is bare samples, such as s16le:16000")
                  ->type_name("FORMAT:RATE[:CHANNELS]");
  app.add_flag("--real-time", live.options.real_time,
               "They come at the pace of speech, so take longer steps if need be")
      ->needs(raw);
  app.add_flag("--microphone", live.from_microphone, "Record from the default input")
      ->excludes(input, raw);
  app.add_option("--pause", live.options.pause, "The seconds of silence that end an utterance")
      ->capture_default_str();
  app.add_option("--step", live.options.step,
                 "The seconds between runs of the model; by default 0.5, or 1.15 for Whisper");
  add_engine_options(app, arguments);
  add_output_options(app, arguments);
  add_reporting_options(app, arguments);
  remove_speaker_options(app);
  remove_options(app, {"--nbest", "--staged", "--interleave", "--output", "--output-dir",
                       "--overwrite", "--output-file", "--skip-existing", "--timings"});
  app.get_option("--format")->description("txt, jsonl, srt or vtt");
}

Status live(const Arguments& arguments, Console& console) {
  const auto& [input, raw, from_microphone, usual] = arguments.live;
  if (arguments.formats.size() > 1)
    throw pinna::Error(pinna::ErrorCode::invalid_argument, "pinna live writes one format");
  Captions captions(arguments, console);
  pinna::Transcriber transcriber(arguments.model);
  pinna::LiveOptions options = usual;
  options.real_time |= from_microphone;
  ReadBytes read;
  if (raw || from_microphone) read = raw ? bytes_of_input(input) : bytes_of_microphone();
  pinna::LiveStream stream =
      read ? transcriber.live(raw.value_or(pinna::SampleLayout()), arguments.transcription, options)
           : transcriber.live_from(Input{input}.audio(), arguments.transcription, options);
  finish_on_signal();
  captions.open();
  while (true) {
    std::optional<std::string> bytes = "";
    const bool reads = read && stream.wait_for_room(0ms);
    if (reads) bytes = read();
    if (is_asked_to_finish() || !bytes) {
      stream.close();
      read = nullptr;
    } else if (reads) {
      stream.push_bytes(*bytes);
    }
    for (auto wait = reads ? 0ms : 10ms; stream.wait_for_event(wait); wait = 0ms) {
      const auto event = stream.next_event();
      if (!event) return captions.status();
      captions.show(*event);
    }
  }
}

}  // namespace cli
