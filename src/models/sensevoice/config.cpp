#include "models/sensevoice/config.hpp"

#include <iterator>

#include "audio/source.hpp"
#include "base/yaml.hpp"
#include "hub/funasr_files.hpp"
#include "nn/mel_spectrum.hpp"
#include "text/pieces.hpp"

namespace pinna::sensevoice {
namespace {

// Reads one component of a text-format Kaldi network: <Name> ... [ numbers ].
std::vector<float> read_component(const std::filesystem::path& path, std::string_view name,
                                  std::int64_t count) {
  if (!is_regular_file(path) || file_size(path) > JsonFile::kMaxBytes) {
    fail(ErrorCode::bad_model, path.string(), " is missing or too large");
  }
  const std::string text = read_file(path);
  std::istringstream numbers(text.substr(std::min(text.find('[', text.find(name)), text.size())));
  numbers.imbue(std::locale::classic());
  std::vector<float> values(std::istream_iterator<float>(numbers.ignore()), {});
  if (std::ssize(values) != count) {
    fail(ErrorCode::bad_model, path.string(), ": ", name, " has ", values.size(),
         " numbers, but the config implies ", count);
  }
  return values;
}

}  // namespace

Config::Config(const std::filesystem::path& folder) {
  const JsonFile file = read_yaml(folder / hub::kFunasrConfig);
  const hub::FunasrFiles files(folder);
  file.require("encoder", "SenseVoiceEncoderSmall");
  file.require("frontend", "WavFrontend");
  file.section("model_conf").require("blank_id", 0);

  const JsonFile front = file.section("frontend_conf");
  front.require("fs", audio::kSampleRate);
  front.require("window", "hamming");
  front.require("frame_length", 25);
  front.require("frame_shift", 10);
  front.require("snip_edges", true);
  front.require("upsacle_samples", true);
  mel_bins = front.size("n_mels", 512);
  lfr_window = front.size("lfr_m", 64);
  stride = front.size("lfr_n", 64);
  if (input_width() % 2 != 0 || input_width() < 4) {
    front.reject("n_mels", "must give an even number of inputs");
  }
  shifts = read_component(folder / files.feature_statistics, "<AddShift>", input_width());
  scales = read_component(folder / files.feature_statistics, "<Rescale>", input_width());

  const JsonFile encoder = file.section("encoder_conf");
  encoder.require("sanm_shfit", 0);
  width = encoder.size("output_size", 1 << 14);
  heads = encoder.size("attention_heads", width);
  hidden = encoder.size("linear_units", 1 << 16);
  taps = encoder.size("kernel_size", 255);
  lower_layers = encoder.size("num_blocks", 256);
  upper_layers = encoder.get("tp_blocks", 0) == 0 ? 0 : encoder.size("tp_blocks", 256);
  if (width % heads != 0) encoder.reject("attention_heads", "must divide output_size");
  if (taps % 2 == 0) encoder.reject("kernel_size", "must be odd");

  alphabet.spellings = pieces = text::read_pieces(folder / files.tokenizer);
  std::ranges::transform(pieces, alphabet.spellings.begin(), text::piece_bytes);
  alphabet.frame_seconds = audio::seconds(stride * nn::MelSpectrum::kHop);
}

std::int64_t Config::frames(std::int64_t samples) const {
  return kPromptFrames + ((samples - nn::MelSpectrum::kTaps) / nn::MelSpectrum::kHop / stride) + 1;
}

}  // namespace pinna::sensevoice
