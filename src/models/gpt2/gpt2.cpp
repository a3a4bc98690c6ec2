#include "models/gpt2/gpt2.hpp"

#include "base/json_file.hpp"
#include "models/gpt2/network.hpp"
#include "text/byte_level.hpp"
#include "text/byte_pairs.hpp"
#include "text/vocabulary.hpp"

namespace pinna::gpt2 {
namespace {

// Attention is quadratic in a tree's size, so a tree with this many nodes takes no more texts.
constexpr std::int64_t kFullTreeNodes = 384;

Shape read_shape(const JsonFile& file) {
  file.require("scale_attn_weights", true);
  file.require("scale_attn_by_inverse_layer_idx", false);
  Shape shape{.vocabulary = file.size("vocab_size", 1 << 20),
              .positions = file.size("n_positions", 1 << 16),
              .width = file.size("n_embd", 1 << 14),
              .layers = file.size("n_layer", 256),
              .epsilon = file.get("layer_norm_epsilon", 1e-5),
              .tied_output = file.get("tie_word_embeddings", true)};
  shape.heads = file.size("n_head", shape.width);
  shape.hidden = file.has("n_inner") ? file.size("n_inner", 1 << 16) : 4 * shape.width;
  if (shape.width % shape.heads != 0) file.reject("n_head", "must divide n_embd");
  if (shape.positions < 2) file.reject("n_positions", "must be at least 2");
  if (file.get<std::string>("activation_function", "") == "gelu") {
    shape.activation = nn::Activation::gelu;
  } else {
    file.require("activation_function", "gelu_new");
  }
  return shape;
}

class Gpt2 final : public runner::LanguageModel {
 public:
  Gpt2(const std::filesystem::path& folder, const JsonFile& config)
      : shape_(read_shape(config)),
        start_(config.get<std::int32_t>("bos_token_id")),
        spellings_(read_spellings(folder)),
        encoder_(spellings_, text::read_merges(folder)),
        checkpoint_(folder) {
    if (start_ < 0 || start_ >= shape_.vocabulary) {
      config.reject("bos_token_id", "is outside the vocabulary");
    }
  }

  [[nodiscard]] runner::Footprint footprint() const override {
    const std::int64_t width = shape_.width;
    return {.weights = width * ((shape_.layers * ((4 * width) + (2 * shape_.hidden))) +
                                shape_.vocabulary + shape_.positions),
            .work = (2 * kLogitRows * shape_.vocabulary) +
                    (kFullTreeNodes * ((6 * width) + shape_.hidden + kFullTreeNodes)),
            .accelerated = {.work_per_window = 2 * kFullTreeNodes *
                                               ((8 * width) + shape_.hidden + kFullTreeNodes)}};
  }

  [[nodiscard]] const hub::Checkpoint& checkpoint() const override { return checkpoint_; }

  [[nodiscard]] std::unique_ptr<runner::TextScorer> load(
      const nn::Context& context) const override {
    return std::make_unique<Scorer>(*this, context);
  }

 private:
  class Scorer final : public runner::TextScorer {
   public:
    Scorer(const Gpt2& model, const nn::Context& context)
        : model_(model), network_(model.shape_, {context, model.checkpoint_}) {}

    // A text longer than the model's context is split into chunks that are scored independently.
    [[nodiscard]] std::function<std::vector<double>()> score(
        const nn::Context& context,
        std::span<const std::vector<std::string>> lists) const override {
      struct End {
        std::size_t text;
        std::size_t tree;
        std::size_t node;
      };
      std::size_t count = 0;
      const auto forest = std::make_shared<std::vector<TokenTree>>();
      std::vector<TokenTree>& trees = *forest;
      std::vector<End> ends;
      for (const auto& texts : lists) {
        trees.emplace_back(model_.start_);
        for (const std::string& text : texts) {
          const std::vector<std::int32_t> tokens = model_.encoder_.encode(text);
          for (std::span rest = tokens; !rest.empty();) {
            const auto part =
                rest.first(std::min<std::size_t>(rest.size(), model_.shape_.positions - 1));
            rest = rest.subspan(part.size());
            if (std::ssize(trees.back().nodes) >= kFullTreeNodes) trees.emplace_back(model_.start_);
            ends.push_back({count, trees.size() - 1, trees.back().add(part)});
          }
          ++count;
        }
      }
      const std::size_t together = context.batch_limit(trees.size());
      std::vector<std::function<void()>> batches;
      for (std::size_t first = 0; first < trees.size(); first += together) {
        batches.push_back(network_.score(context, std::span(trees).subspan(first, together)));
      }
      return [forest, count, ends = std::move(ends), batches = std::move(batches)] {
        for (const auto& wait : batches) wait();
        std::vector<double> logprobs(count);
        for (const auto& [text, tree, node] : ends)
          logprobs[text] += (*forest)[tree].nodes[node].logprob;
        return logprobs;
      };
    }

   private:
    const Gpt2& model_;
    Network network_;
  };

  [[nodiscard]] std::vector<std::string> read_spellings(const std::filesystem::path& folder) const {
    std::vector<std::string> spellings = text::Vocabulary(folder, shape_.vocabulary).tokens();
    std::ranges::transform(spellings, spellings.begin(), text::byte_level_bytes);
    return spellings;
  }

  Shape shape_;
  std::int32_t start_;
  std::vector<std::string> spellings_;
  text::BytePairEncoder encoder_;
  hub::Checkpoint checkpoint_;
};

}  // namespace

std::unique_ptr<runner::LanguageModel> open(const std::filesystem::path& folder) {
  return std::make_unique<Gpt2>(folder, JsonFile(folder / "config.json"));
}

}  // namespace pinna::gpt2
