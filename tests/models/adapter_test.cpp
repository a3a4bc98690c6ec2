#include <ATen/TensorOperators.h>
#include <ATen/ops/ones.h>
#include <ATen/ops/randn.h>
#include <ATen/ops/zeros.h>

#include "models/tuned_folder.hpp"
#include "models/whisper/config.hpp"
#include "support/log_lines.hpp"

namespace pinna::test {
namespace {

constexpr const char* kQuery = "model.decoder.layers.0.self_attn.q_proj";

class LoraAdapter : public TunedFolder {
 protected:
  LoraAdapter() { configure(nlohmann::json::object()); }

  void configure(const nlohmann::json& settings) const {
    remove(folder_ / hub::kAdapterConfig);
    set(hub::kAdapterConfig, {{"peft_type", "LORA"},
                              {"base_model_name_or_path", base_.string()},
                              {"r", 4},
                              {"lora_alpha", 6},
                              {"loftq_config", nlohmann::json::object()},
                              {"lora_bias", false}});
    set(hub::kAdapterConfig, settings);
  }

  void add(const std::string& name, const at::Tensor& tensor) {
    own_["base_model.model." + name] = tensor;
    save(folder_ / hub::kAdapterWeights.front(), own_);
  }

  // Gives the product of the two factors.
  at::Tensor adapt(const std::string& module, const hub::Shape& shape, std::int64_t rank = 4) {
    hub::Shape first = shape;
    hub::Shape second(shape.size(), 1);
    second[0] = shape[0];
    first[0] = second[1] = rank;
    const at::Tensor a = at::randn(first).mul_(0.2);
    const at::Tensor b = at::randn(second).mul_(0.2);
    add(module + ".lora_A.weight", a);
    add(module + ".lora_B.weight", b);
    return b.flatten(1).mm(a.flatten(1)).view(shape);
  }

  void expect_weights(const std::string& name, const at::Tensor& expected) const {
    const DeviceScope scope{Device()};
    const nn::Context context(scope, at::kFloat, nullptr);
    auto values = nn::Weights(context, open()->checkpoint()).values(name, expected.sizes().vec());
    EXPECT_TRUE(at::from_blob(values.data(), expected.sizes()).allclose(expected, 1e-4, 1e-5))
        << name;
  }

  fs::path base_ = small("whisper");
  TensorsByName own_;
};

TEST_F(LoraAdapter, ScalesEachUpdateAsPeftDoes) {
  const std::string name = concat(kQuery, ".weight");
  const at::Tensor weight = stored(base_, name, {32, 32});
  at::Tensor product = adapt(kQuery, {32, 32});
  expect_weights(name, weight + (product * 1.5));
  configure({{"use_rslora", true}});
  expect_weights(name, weight + (product * 3));

  product = adapt(kQuery, {32, 32}, 2);
  EXPECT_THAT([&] { expect_weights(name, weight); },
              fails_with(ErrorCode::bad_model, "lora_A", "shape"));
  // The first pattern that fits counts, in the order of the file.
  configure({{"rank_pattern", {{"proj", 7}, {"layers\\.\\d+.self_attn.q_proj", 2}}}});
  scratch_.write(folder_ / hub::kAdapterConfig,
                 R"({"alpha_pattern": {"q_proj": 10, "^model.*": 1},)" +
                     read_file(folder_ / hub::kAdapterConfig).substr(1));
  expect_weights(name, weight + (product * 5));
}

TEST_F(LoraAdapter, GivesAConvolutionsRowsDorasMagnitudes) {
  configure({{"use_dora", true}});
  const hub::Shape shape{32, 80, 3};
  const at::Tensor sum = stored(base_, "model.encoder.conv1.weight", shape) +
                         (adapt("model.encoder.conv1", shape) * 1.5);
  const at::Tensor magnitudes = at::randn({1, 32, 1});
  add("model.encoder.conv1.lora_magnitude_vector", magnitudes);
  expect_weights("model.encoder.conv1.weight",
                 sum / sum.norm(2, {1, 2}, true) * magnitudes.view({32, 1, 1}));
}

TEST_F(LoraAdapter, ReplacesWhatItSavedWhole) {
  const at::Tensor bias = at::randn({32});
  add(concat(kQuery, ".base_layer.bias"), bias);
  expect_weights(concat(kQuery, ".bias"), bias);
}

TEST_F(LoraAdapter, ChangesOneOfTwoTiedTablesAlone) {
  base_ = absolute(pull(kWhisper));
  configure(nlohmann::json::object());
  const at::Tensor table = stored(base_, whisper::kTokenTable, {51865, 384});
  expect_weights(whisper::kOutputTable, table + (adapt("proj_out", {51865, 384}) * 1.5));
  expect_weights(whisper::kTokenTable, table);
}

TEST_F(LoraAdapter, HearsWhatTheMergedModelDoes) {
  const char* module = "model.encoder.layers.0.self_attn.v_proj";
  const std::string name = concat(module, ".weight");
  const at::Tensor merged = stored(base_, name, {32, 32}) + (adapt(module, {32, 32}) * 1.5);
  const auto states = [](const std::unique_ptr<runner::Family>& model) {
    const DeviceScope scope{Device()};
    const nn::Context context(scope, at::kFloat, nullptr);
    inference::Window window;
    window.samples.assign(8000, 0.1F);
    const std::array<const inference::Window*, 1> windows{&window};
    return model->load_encoder(context, {})->encode(context, windows).states;
  };
  const at::Tensor adapted = states(open());
  link(base_);
  EXPECT_FALSE(adapted.allclose(states(open()), 1e-3, 1e-4));
  replace_tensors({{name, merged}});
  EXPECT_TRUE(adapted.allclose(states(open()), 1e-3, 1e-4));
}

TEST_F(LoraAdapter, RefusesByNameWhatIsMoreThanLora) {
  adapt(kQuery, {32, 32});
  const auto cases = nlohmann::json::parse(R"({"peft_type": "ADALORA", "init_lora_weights": "pissa",
      "lora_bias": true, "layer_replication": [[0, 1]], "trainable_token_indices": [1],
      "a_later_variant": {"r": 1}, "base_model_name_or_path": "tiny", "alpha_pattern": {"(": 1}})");
  const auto load = [&] { std::ignore = open()->checkpoint(); };
  for (const auto& setting : cases.items()) {
    configure({{setting.key(), setting.value()}});
    EXPECT_THAT(load, fails_with(ErrorCode::bad_model, hub::kAdapterConfig, setting.key()));
  }
  configure(nlohmann::json::object());
  for (const char* name : {"model.decoder.embed_tokens.lora_embedding_A",
                           "model.decoder.layers.9.fc1.lora_A.weight"}) {
    own_.clear();
    add(name, at::ones({4, 32}));
    EXPECT_THAT(load, fails_with(ErrorCode::bad_model, name));
  }
}

TEST_F(LoraAdapter, IsNotTakenForItsBaseByEncodedFilesOrTheWeightCache) {
  adapt(kQuery, {32, 32});
  EXPECT_FALSE(passes_for(base_));

  base_ = absolute(pull(kWhisper));
  adapt(kQuery, {384, 384});
  // The cache samples other rows than this one, so only the scale tells the two adapters apart.
  const at::Tensor one_row = at::zeros({384, 4});
  one_row[5].fill_(1);
  add(concat(kQuery, ".lora_B.weight"), one_row);
  const auto packs = [&](int alpha) {
    configure({{"lora_alpha", alpha}});
    const LogLines lines(LogLevel::debug);
    const Transcriber loaded({.model = folder_,
                              .device = "cpu",
                              .preload = {Part::decoder},
                              .weight_cache = scratch_ / "cache"});
    return !lines.with("packed the weights").empty();
  };
  EXPECT_TRUE(packs(1));
  EXPECT_FALSE(packs(1));
  EXPECT_TRUE(packs(2));
}

}  // namespace
}  // namespace pinna::test
