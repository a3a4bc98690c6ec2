#include "runner/causal_lm/causal_lm.hpp"

#include "base/json_file.hpp"
#include "runner/causal_lm/tree_scorer.hpp"
#include "text/byte_level.hpp"
#include "text/byte_pairs.hpp"
#include "text/vocabulary.hpp"

namespace pinna::runner {
namespace {

// Attention is quadratic in a tree's size, so a tree with this many nodes takes no more texts.
constexpr std::int64_t kFullTreeNodes = 384;

// A chat model's own first token opens a turn, which plain text does not follow.
std::int32_t start_of_text(const JsonFile& config, const text::Vocabulary& vocabulary) {
  const auto start =
      vocabulary.find("<|endoftext|>").value_or(config.get<std::int32_t>("bos_token_id", -1));
  if (start < 0 || start >= std::ssize(vocabulary.tokens()))
    config.reject("bos_token_id", "is outside the vocabulary");
  return start;
}

class CausalLm final : public LanguageModel {
 public:
  CausalLm(const std::filesystem::path& folder, const text::Vocabulary& vocabulary,
           const nn::DecoderShape& shape, LoadDecoder load)
      : shape_(shape),
        load_(std::move(load)),
        start_(start_of_text(JsonFile(folder / "config.json"), vocabulary)),
        spellings_(text::byte_level_spellings(vocabulary.tokens())),
        encoder_(spellings_, text::read_merges(folder)),
        checkpoint_(folder) {}

  [[nodiscard]] Footprint footprint() const override {
    const std::int64_t width = std::max(shape_.width, shape_.query_width());
    const std::int64_t hidden = shape_.hidden * (shape_.is_gated ? 2 : 1);
    return {.weights = shape_.weights(),
            .work = (2 * kLogitRows * shape_.vocabulary) +
                    (kFullTreeNodes * ((6 * width) + hidden + (shape_.groups * kFullTreeNodes))),
            .accelerated = {.work_per_window =
                                2 * kFullTreeNodes *
                                ((8 * width) + hidden + (shape_.groups * kFullTreeNodes))}};
  }

  [[nodiscard]] const hub::Checkpoint& checkpoint() const override { return checkpoint_; }

  [[nodiscard]] std::unique_ptr<TextScorer> load(const nn::Context& context) const override {
    return std::make_unique<Scorer>(*this, context);
  }

 private:
  class Scorer final : public TextScorer {
   public:
    Scorer(const CausalLm& model, const nn::Context& context)
        : model_(model), network_(model.load_({context, model.checkpoint_})) {}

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
        batches.push_back(score_trees(context, network_, model_.shape_,
                                      std::span(trees).subspan(first, together)));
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
    const CausalLm& model_;
    nn::TransformerDecoder network_;
  };

  nn::DecoderShape shape_;
  LoadDecoder load_;
  std::int32_t start_;
  std::vector<std::string> spellings_;
  text::BytePairEncoder encoder_;
  hub::Checkpoint checkpoint_;
};

}  // namespace

std::unique_ptr<LanguageModel> open_causal_lm(const std::filesystem::path& folder,
                                              const nn::DecoderShape& shape, LoadDecoder load) {
  return std::make_unique<CausalLm>(folder, text::Vocabulary(folder, shape.vocabulary), shape,
                                    std::move(load));
}

}  // namespace pinna::runner
