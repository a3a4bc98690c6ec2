#include "hub/checkpoint.hpp"

#include <gtest/gtest.h>

#include <bit>

#include "support/errors.hpp"
#include "support/files.hpp"

namespace pinna::test {
namespace {

std::string safetensors(const std::string& header, const std::string& data) {
  const auto length = std::bit_cast<std::array<char, 8>>(std::uint64_t{header.size()});
  return std::string(length.begin(), length.end()) + header + data;
}

std::string entry(const std::string& dtype, const std::string& shape, const std::string& offsets) {
  return R"({"w":{"dtype":")" + dtype + R"(","shape":)" + shape + R"(,"data_offsets":)" + offsets +
         "}}";
}

TEST(Safetensors, ReadsATensorOfAShard) {
  const Scratch folder;
  folder.write("model.safetensors.index.json", R"({"weight_map": {"w": "b.safetensors"}})");
  folder.write("b.safetensors", safetensors(entry("F16", "[2]", "[2,6]"), "..abcd"));
  std::string bytes(2, ' ');
  hub::Checkpoint(folder.path()).get("w", {2}).read(1, std::as_writable_bytes(std::span(bytes)));
  EXPECT_EQ(bytes, "cd");
}

TEST(Safetensors, NamesTheFileAndTheFault) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "cut short"},
      {safetensors(entry("F32", "[2]", "[0,8]"), "").substr(0, 20), "cut short"},
      {safetensors(entry("F32", "[2]", "[0,8]"), "1234567"), "tensor w lies past the end"},
      {safetensors(entry("F32", "[2]", "[8,0]"), "12345678"), "tensor w lies past the end"},
      {safetensors(entry("F32", "[2]", "[-8,-1]"), "12345678"), "tensor w lies past the end"},
      {safetensors(entry("F32", "[2]", "[0,4]"), "12345678"), "tensor w has 4 bytes"},
      {safetensors(entry("F32", "[4611686018427387906]", "[0,8]"), "12345678"),
       "tensor w has 8 bytes"},
      {safetensors(entry("F32", "[1,2]", "[0,8]"), "12345678"), "tensor w has the shape [1, 2]"},
      {safetensors(entry("I32", "[2]", "[0,8]"), "12345678"), "tensor w is not stored as"},
      {safetensors(entry("F32", "null", "[0,8]"), "12345678"), "tensor w is malformed"},
      {safetensors("{}", ""), "tensor w is missing"},
      {safetensors("{oops", ""), "not a JSON object"},
      {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
      {"<!DOCTYPE html><html></html>", "not a safetensors file"}};
  for (const auto& [content, cause] : cases) {
    const Scratch folder;
    folder.write("model.safetensors", content);
    EXPECT_THAT([&] { return hub::Checkpoint(folder.path()).get("w", {2}); },
                fails_with(ErrorCode::bad_model, "model.safetensors", cause));
  }
}

TEST(Safetensors, RefusesAShardThatIsMissingOrElsewhere) {
  const Scratch folder;
  for (const std::string shard : {"gone.safetensors", "../other.safetensors"}) {
    folder.write("other.safetensors", safetensors("{}", ""));
    folder.write("model/model.safetensors.index.json",
                 R"({"weight_map": {"w": ")" + shard + "\"}}");
    EXPECT_THAT([&] { return hub::Checkpoint(folder / "model"); },
                fails_with(ErrorCode::bad_model, shard));
  }
}

}  // namespace
}  // namespace pinna::test
