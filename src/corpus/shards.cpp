#include "corpus/shards.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

#include "base/range.hpp"
#include "base/variables.hpp"

namespace pinna {
namespace {

constexpr int kMaxShards = 1'000'000;

std::optional<int> number_in(const char* variable) {
  const char* value = std::getenv(variable);
  const std::string_view text = value != nullptr ? value : "";
  if (text.empty()) return std::nullopt;
  int number = -1;
  const char* end = std::to_address(text.end());
  if (std::from_chars(value, end, number).ptr != end || number < 0) {
    fail(ErrorCode::invalid_argument, variable, " is \"", text, "\", which is not a count");
  }
  return number;
}

// A batch script and an interactive shell also have Slurm's task variables, but run only once.
// Their step ids are just below 2^32, or unset.
bool is_task_of_srun() {
  constexpr std::size_t kSpecialDigits = 10;
  const std::string step = variable("SLURM_STEP_ID", variable("SLURM_STEPID"));
  if (!variable("SLURM_PTY_PORT").empty()) return false;
  if (step.empty()) return !variable("SLURM_STEP_NUM_TASKS").empty();
  return step.size() < kSpecialDigits && step.find_first_not_of("0123456789") == std::string::npos;
}

// torchrun's variables take precedence, since Slurm may have started torchrun.
std::optional<Rank> process_rank() {
  if (const auto rank = number_in("RANK"), size = number_in("WORLD_SIZE"); rank && size) {
    return Rank{{*rank, *size}, number_in("LOCAL_RANK")};
  }
  const auto task = number_in("SLURM_PROCID");
  auto tasks = number_in("SLURM_STEP_NUM_TASKS");
  if (!tasks) tasks = number_in("SLURM_NTASKS");
  if (!task || !tasks) return std::nullopt;
  if (!is_task_of_srun()) return Rank();  // No other process would do the other tasks' rows.
  return Rank{{*task, *tasks}, number_in("SLURM_LOCALID")};
}

std::optional<Shard> array_task() {
  const auto task = number_in("SLURM_ARRAY_TASK_ID");
  const auto count = number_in("SLURM_ARRAY_TASK_COUNT");
  if (!task || !count) return std::nullopt;
  const int first = number_in("SLURM_ARRAY_TASK_MIN").value_or(0);
  const int step = std::max(number_in("SLURM_ARRAY_TASK_STEP").value_or(1), 1);
  const auto last = number_in("SLURM_ARRAY_TASK_MAX");
  if (last && (*last - first) / step != *count - 1) {
    fail(ErrorCode::invalid_argument, "this Slurm array has gaps, so it does not tell how many ",
         "shards there are; submit all of it again, or give the shard as I/N");
  }
  return Shard{(*task - first) / step, *count};
}

}  // namespace

void corpus::check(Shard shard) {
  check_range("the count of shards", shard.count, 1, kMaxShards);
  check_range("the shard", shard.index, 0, shard.count - 1);
}

Rank rank_from_environment() {
  const auto process = process_rank();
  const auto task = array_task();
  if (!process && !task) {
    fail(ErrorCode::invalid_argument, "no shard can be told: RANK and WORLD_SIZE are not set, nor ",
         "SLURM_PROCID and SLURM_NTASKS, nor SLURM_ARRAY_TASK_ID and SLURM_ARRAY_TASK_COUNT");
  }
  const auto [inner, local] = process.value_or(Rank());
  const Shard outer = task.value_or(Shard());
  corpus::check(inner);
  corpus::check(outer);
  check_range("the count of shards", std::int64_t{outer.count} * inner.count, 1, kMaxShards);
  return {{(outer.index * inner.count) + inner.index, outer.count * inner.count}, local};
}

std::filesystem::path shard_output(const std::filesystem::path& output, Shard shard) {
  return output.parent_path() / concat(output.stem().string(), '.', shard.index, "-of-",
                                       shard.count, output.extension().string());
}

}  // namespace pinna
