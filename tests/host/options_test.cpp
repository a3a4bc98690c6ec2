#include <gmock/gmock.h>

#include "options/encoding.hpp"
#include "pinna/option_table.hpp"
#include "support/errors.hpp"

namespace pinna::test {
namespace {

struct AnyMember {
  template <class Member>
  operator Member() const {
    return {};
  }
};

template <class Struct, class... Members>
constexpr std::size_t count_members() {
  if constexpr (requires { Struct{Members()..., AnyMember()}; }) {
    return count_members<Struct, Members..., AnyMember>();
  }
  return sizeof...(Members);
}

OptionValue another_value(const OptionInfo& option, const OptionValue& usual) {
  using enum OptionType;
  if (option.type == flag) return !std::get<bool>(usual);
  if (option.type == number) return 0.25;
  if (option.type == text) return std::string("other");
  if (option.type == choice) return std::string(option.choices.back());
  if (option.type == list) return std::vector<std::string>{"a"};
  return std::int64_t{3};
}

template <class Options>
void expect_a_member_each(std::span<const Option<Options>> table) {
  for (const Option<Options>& option : table) {
    Options options;
    const OptionValue value = another_value(option, option.get(options));
    option.set(options, value);
    EXPECT_EQ(option.get(options), value) << option.name;
    for (const Option<Options>& other : table)
      EXPECT_EQ(other.is_default(options), &other != &option) << other.name;
    EXPECT_EQ(find_option(table, option.name), &option);
  }
}

TEST(OptionTables, HaveOneRowForEachMemberButCallbacksPreloadAndKnownSpeakers) {
  expect_a_member_each(model_option_table());
  expect_a_member_each(transcribe_option_table());
  EXPECT_EQ(model_option_table().size() + 2, count_members<ModelOptions>());
  EXPECT_EQ(transcribe_option_table().size() + 3, count_members<TranscribeOptions>());
}

TEST(OptionTables, EncodingTakesExactlyThoseThatAffectTheEncoder) {
  for (const auto& option : transcribe_option_table()) {
    EXPECT_NE(option.affects, Affects::execution)
        << option.name << " would not be checked on a resume";
    TranscribeOptions given;
    option.set(given, another_value(option, option.get(given)));
    EXPECT_EQ(option.is_default(options::as_transcription(encode_options(given))),
              option.affects != Affects::encoder)
        << option.name;
  }
}

TEST(OptionTables, RefuseAWrongValueWithItsLimits) {
  const auto expect_refusal = [](const char* name, const OptionValue& value, const char* cause) {
    const auto& option = *find_option(transcribe_option_table(), name);
    const auto try_it = [&] {
      TranscribeOptions options;
      option.set(options, value);
      option.check(options);
    };
    EXPECT_THAT(try_it, fails_with(ErrorCode::invalid_argument, name, cause));
  };
  expect_refusal("beam_size", std::int64_t{1001}, "from 0 to 1000");
  expect_refusal("beam_size", (std::int64_t{1} << 32) + 1, "out of range");
  expect_refusal("beam_size", 1.0, "another type");
  expect_refusal("vad_threshold", 1.0, "above 0 and below 1");
  expect_refusal("hotword_boost", 0.0, "above 0 and at most 10");
  expect_refusal("lm_weight", std::numeric_limits<double>::quiet_NaN(), "from 0 to 100");
  expect_refusal("task", std::string("sing"), "transcribe, translate");
  expect_refusal("prompt", std::string(8193, 'a'), "8193 bytes; the limit is 8192");
}

}  // namespace
}  // namespace pinna::test
