#include <algorithm>
#include <utility>

#include "cli/options.hpp"
#include "cli/output.hpp"
#include "cli/subcommand.hpp"

namespace cli {
namespace {

class ConvertCommand final : public Subcommand {
 public:
  void add_options(CLI::App& app) override {
    add_inputs(app, names_, "Transcripts in json or jsonl, or - for standard input");
    app.option_defaults()->group("Edits");
    add_path(app, "--text", text_file_, "FILE", "Take the corrections from an edited txt or md")
        ->check(existing_file());
    app.add_option("--rename", renames_, "Give a speaker another name; once for each speaker")
        ->allow_extra_args(false)
        ->type_name("OLD=NEW");
    app.add_flag_callback(
        "--no-fillers", [this] { edits_.fillers = false; },
        "Without hesitations such as uh and um");
    add_path(app, "--replace", spellings_file_, "FILE",
             "House spellings, as HEARD = WRITTEN, one a line")
        ->check(existing_file());
    output_.add_format_option(app);
    output_.add_destination_options(app);
    output_.add_skip_option(app);
    output_.add_subtitle_options(app);
  }

  Status run(const CLI::App& app, Console& console) override {
    read_inputs();
    output_.settle_destination(app, inputs_.size(), console);
    pinna::TranscribeOptions needed;
    output_.settle_formats(app, needed);
    settle_edits(console);
    Output output(output_, inputs_, console);
    for (const auto& file : {text_file_, spellings_file_}) output.check_keeps(file);
    Status status = Status::complete;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      const std::string& name = inputs_[i].name;
      if (const auto& fault = inputs_[i].fault) {
        console.say("error: " + name + ": " + fault->what());
        output.write(i, *fault);
        status |= Status::failed;
        continue;
      }
      const pinna::Transcript transcript = pinna::edit(std::move(stored_[i].transcript), edits_);
      for (const std::string& note : stored_[i].notes) console.warn(name + ": " += note);
      if (needed.word_timestamps && std::ranges::any_of(transcript.segments, [](const auto& each) {
            return each.words.empty();
          }))
        console.warn(
            name +
            ": it has no word times, so they are estimated; transcribe with --word-timestamps");
      if (!transcript.complete) {
        console.warn(name + ": some of the recording could not be read");
        status |= Status::incomplete;
      }
      output.write(i, transcript);
    }
    return status;
  }

 private:
  // A file with one result names the outputs, and otherwise the recordings do.
  void read_inputs() {
    for (const std::string& name : names_) {
      const std::filesystem::path path = name == "-" ? "/dev/stdin" : name;
      std::vector<pinna::StoredTranscript> all = pinna::read_transcripts(path);
      for (std::size_t index = 0; pinna::StoredTranscript& stored : all) {
        const std::string recording = stored.file.empty() ? name : stored.file;
        const std::filesystem::path namesake = all.size() == 1 && name != "-" ? name : recording;
        inputs_.push_back(
            {recording, namesake == "-" ? "stdin" : namesake.stem(), stored.error, path, index++});
        stored_.push_back(std::move(stored));
      }
    }
  }

  static std::set<std::string> speakers_of(const pinna::Transcript& transcript) {
    std::set<std::string> speakers;
    for (const auto& segment : transcript.segments) speakers.insert(segment.speaker);
    for (const auto& turn : transcript.turns.value_or(std::vector<pinna::Turn>()))
      speakers.insert(turn.speaker);
    speakers.erase("");
    return speakers;
  }

  void take_corrections(pinna::Transcript& transcript, Console& console) const {
    const pinna::Transcript before =
        std::exchange(transcript, pinna::correct(transcript, pinna::read_text(text_file_)));
    warn_of_news(before, transcript, console);
    if (const auto speakers = speakers_of(transcript); speakers != speakers_of(before))
      console.note("the speakers are now " + join(speakers, ", "));
  }

  void settle_edits(Console& console) {
    if (!spellings_file_.empty()) edits_.replace = pinna::read_spellings(spellings_file_);
    if (!text_file_.empty()) {
      if (stored_.size() > 1) refuse("--text corrects one transcript");
      take_corrections(stored_[0].transcript, console);
    }
    std::set<std::string> speakers;
    for (const auto& stored : stored_) {
      if (output_.wants(pinna::Format::rttm) && !stored.error && !stored.transcript.turns)
        refuse("the transcript of " + stored.file + " has no speakers, so it gives no rttm");
      speakers.merge(speakers_of(stored.transcript));
    }
    for (const std::string& rename : renames_) {
      const std::size_t sign = rename.find('=');
      if (sign == std::string::npos) refuse("--rename: " + rename + " is not OLD=NEW");
      const std::string old = rename.substr(0, sign);
      if (!speakers.contains(old)) {
        refuse(
            "--rename: there is no speaker " + old +
            (speakers.empty() ? "; transcribe with --speakers" : ", only " + join(speakers, ", ")));
      }
      if (!edits_.speakers.emplace(old, rename.substr(sign + 1)).second)
        refuse("--rename: " + old + " is given twice");
    }
    std::ignore = pinna::edit({}, edits_);  // Checks them before any file is made.
  }

  std::vector<std::string> names_;
  std::vector<std::string> renames_;
  std::filesystem::path text_file_;
  std::filesystem::path spellings_file_;
  pinna::Edits edits_;
  OutputArguments output_;
  std::vector<Input> inputs_;
  std::vector<pinna::StoredTranscript> stored_;
};

}  // namespace

std::unique_ptr<Subcommand> make_convert() {
  return std::make_unique<ConvertCommand>();
}

}  // namespace cli
