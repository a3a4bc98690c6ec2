#include <gtest/gtest.h>

#include <future>

#include "base/error.hpp"
#include "base/file.hpp"
#include "hub/resolve.hpp"
#include "pinna/formats.hpp"
#include "support/errors.hpp"
#include "support/fake_hub.hpp"
#include "support/files.hpp"
#include "support/log_lines.hpp"

namespace pinna::test {
namespace {

class Download : public testing::Test {
 protected:
  // The hub's threads are done with its fields once this has held its lock.
  fs::path pull(const hub::Observer& observer = {}, const std::string& model = "owner/model") {
    const auto settle = [](FakeHub* hub) { const std::scoped_lock lock(hub->mutex); };
    const std::unique_ptr<FakeHub, decltype(settle)> afterwards(&hub_);
    settle(&hub_);
    return hub::resolve(model, settings_, observer).path();
  }

  void expect_the_weights() {
    EXPECT_TRUE(read_file(pull() / "model.safetensors") == std::string(1000000, 'a'));
  }

  Variable direct_{"no_proxy", "127.0.0.1"};
  FakeHub hub_;
  Scratch cache_;
  hub::Settings settings_{.cache = cache_.path(), .endpoint = hub_.url(), .first_retry_delay = {}};
  fs::path entry_ = cache_ / "models--owner--model";
};

TEST_F(Download, FillsHuggingFacesLayoutAndThenNeedsNoNetwork) {
  DownloadProgress last;
  const fs::path snapshot = pull({.on_download = [&](const DownloadProgress& now) { last = now; }});
  EXPECT_THAT(last, testing::FieldsAre("model.safetensors", 1000000, 1000000));
  EXPECT_EQ(snapshot, entry_ / "snapshots" / FakeHub::kCommit);
  EXPECT_EQ(read_file(entry_ / "refs/main"), FakeHub::kCommit);
  EXPECT_EQ(read_symlink(snapshot / "model.safetensors"),
            fs::path("../../blobs") / FakeHub::kWeightsHash);
  const int requests = hub_.requests;
  expect_the_weights();
  EXPECT_EQ(hub_.requests, requests);
}

TEST_F(Download, FetchesTheShardsThatTheIndexNames) {
  hub_.files["a.safetensors"] = hub_.files["model.safetensors"];
  hub_.files.erase("model.safetensors");
  hub_.files["model.safetensors.index.json"] = {R"({"weight_map":{"w":"a.safetensors"}})",
                                                "a54d03fd90796a6ce1e0b169e9e372efd17d4537"};
  EXPECT_EQ(file_size(pull() / "a.safetensors"), 1000000);
}

TEST_F(Download, TakesPyTorchWeightsWhereThereAreNoOthersAndNoneIfNoneAreWanted) {
  hub_.files["pytorch_model.bin"] = hub_.files["model.safetensors"];
  hub_.files.erase("model.safetensors");
  EXPECT_TRUE(exists(pull({.wants_weights = [](const hub::ModelFolder&) { return false; }}) /
                     "config.json"));
  EXPECT_EQ(hub_.weight_bytes_sent, 0);
  EXPECT_EQ(file_size(pull() / "pytorch_model.bin"), 1000000);
}

TEST_F(Download, FetchesAFunasrFolder) {
  const auto small = hub_.files["config.json"];
  hub_.files = {{"config.yaml", small},
                {"am.mvn", small},
                {"chn_jpn_yue_eng_ko_spectok.bpe.model", small},
                {"model.pt", hub_.files["model.safetensors"]}};
  EXPECT_EQ(std::distance(fs::directory_iterator(pull()), {}), 4);
  const int requests = hub_.requests;
  pull();
  EXPECT_EQ(hub_.requests, requests);
}

TEST_F(Download, RetriesAndResumesWithoutFetchingAByteTwice) {
  hub_.statuses = {429, 503};
  hub_.bytes_per_transfer = 100000;
  expect_the_weights();
  EXPECT_EQ(hub_.weight_bytes_sent, 1000000);
}

TEST_F(Download, ThatWasInterruptedIsNoModelAndTheNextRunCompletesIt) {
  hub_.bytes_until_outage = 400000;
  EXPECT_THAT([&] { return pull(); }, fails_with(ErrorCode::download_failed, "model.safetensors"));
  settings_.offline = true;
  EXPECT_THAT([&] { return pull(); }, fails_with(ErrorCode::download_failed, "HF_HUB_OFFLINE"));
  settings_.offline = false;
  hub_.bytes_until_outage = 600000;
  expect_the_weights();
}

TEST_F(Download, CompletesASnapshotThatAnotherClientBegan) {
  remove(pull() / "model.safetensors");
  expect_the_weights();
}

TEST_F(Download, StartsAfreshWhenWhatItResumedWasDamaged) {
  cache_.write(entry_ / "blobs" / (std::string(FakeHub::kWeightsHash) + ".incomplete"), "rubbish");
  expect_the_weights();
}

TEST_F(Download, RefusesContentThatDoesNotMatchItsHash) {
  hub_.files["model.safetensors"].content[500] = 'b';
  EXPECT_THAT([&] { return pull(); },
              fails_with(ErrorCode::download_failed, "model.safetensors", "hash"));
  EXPECT_FALSE(exists(entry_ / "blobs" / FakeHub::kWeightsHash));
}

TEST_F(Download, TwoAtOnceFetchTheWeightsOnce) {
  hub_.bytes_per_transfer = 50000;
  auto other = std::async(std::launch::async, [&] { expect_the_weights(); });
  expect_the_weights();
  other.get();
  EXPECT_EQ(hub_.weight_bytes_sent, 1000000);
}

TEST_F(Download, SendsTheTokenToTheHubAlone) {
  settings_.token = "secret";
  pull();
  EXPECT_EQ(hub_.token_at_hub, "Bearer secret");
  EXPECT_EQ(hub_.token_at_storage, "");
}

TEST_F(Download, GoesThroughTheProxy) {
  const LocalServer proxy([&](const auto&, httplib::Response& response) { response.status = 403; });
  const Variable none("no_proxy", "none");
  const Variable through("http_proxy", proxy.url());
  EXPECT_THAT([&] { return pull(); }, fails_with(ErrorCode::download_failed, "403"));
  EXPECT_EQ(hub_.requests, 0);
}

TEST_F(Download, StopsBeforeTheWeightsOfAnUnknownArchitecture) {
  EXPECT_THROW(pull({.check_config =
                         [](const hub::ModelFolder&) { fail(ErrorCode::bad_model, "unknown"); }}),
               Error);
  EXPECT_EQ(hub_.weight_bytes_sent, 0);
}

TEST_F(Download, NamesWhyAModelCannotBeHad) {
  EXPECT_THAT([&] { return pull({}, "owner/typo"); },
              fails_with(ErrorCode::bad_model, "no such model"));
  EXPECT_THAT([&] { return pull({}, "../no/folder"); },
              fails_with(ErrorCode::bad_model, "neither a folder"));
  hub_.statuses = {401};
  EXPECT_THAT([&] { return pull(); }, fails_with(ErrorCode::download_failed, "HF_TOKEN"));
  hub_.files.erase("model.safetensors");
  EXPECT_THAT([&] { return pull(); }, fails_with(ErrorCode::bad_model, "no weights"));
  hub_.files["config.json"].hash = "../../elsewhere";
  EXPECT_THAT([&] { return pull(); }, fails_with(ErrorCode::download_failed, "hash"));
}

TEST_F(Download, WaitsAsLongAsTheHubAsksWithinReason) {
  const LogLines lines(LogLevel::warning);
  hub_.statuses = {429};
  hub_.retry_after = "3600";
  EXPECT_THAT([&] { return pull(); }, fails_with(ErrorCode::download_failed, "again in 3600 s"));
  hub_.statuses = {429};
  hub_.retry_after = "1";
  expect_the_weights();
  EXPECT_EQ(lines.with("trying again in 1 s").size(), 1);
}

TEST_F(Download, FollowsAMirrorToAnotherHostWithoutTheToken) {
  const LocalServer mirror([&](const httplib::Request& request, httplib::Response& response) {
    response.set_redirect(hub_.url() + request.path, 308);
  });
  settings_.endpoint = mirror.url();
  settings_.token = "secret";
  pull({.wants_weights = [&](const hub::ModelFolder&) {
    EXPECT_EQ(hub_.token_at_hub, "");
    return true;
  }});
  expect_the_weights();
}

TEST_F(Download, WorksWithoutSymbolicLinks) {
  settings_.makes_links = false;
  expect_the_weights();
  EXPECT_FALSE(is_symlink(pull() / "model.safetensors"));
  EXPECT_FALSE(exists(entry_ / "blobs" / FakeHub::kWeightsHash)) << "it is not stored twice";
}

TEST_F(Download, FetchesTheMergesOfAModelWithoutTokenizerJson) {
  hub_.files["merges.txt"] = hub_.files["vocab.json"];
  EXPECT_TRUE(exists(pull() / "merges.txt"));
}

TEST_F(Download, KeepsARevisionApartFromTheMainBranch) {
  const fs::path snapshot = pull({}, "owner/model@refs/pr/2");
  EXPECT_THAT(hub_.first_target, testing::HasSubstr("/resolve/refs%2Fpr%2F2/"));
  settings_.offline = true;
  EXPECT_EQ(pull({}, "owner/model@refs/pr/2"), snapshot);
  EXPECT_EQ(pull({}, concat("owner/model@", FakeHub::kCommit)), snapshot);
  EXPECT_THAT([&] { return pull(); }, fails_with(ErrorCode::download_failed, "HF_HUB_OFFLINE"));
  EXPECT_THAT([&] { return pull({}, "owner/model@../x"); }, fails_with(ErrorCode::bad_model));
}

TEST_F(Download, AddsTheGenerationConfigThatAnotherToolLeftOutAndAsksOnlyOnce) {
  const fs::path snapshot = pull();
  cache_.write(snapshot / "config.json", R"({"model_type":"whisper"})");
  const int requests = hub_.requests;
  pull();
  EXPECT_EQ(hub_.requests, requests) << "the hub is known to lack it";
  remove_all(entry_ / ".no_exist");
  hub_.files["generation_config.json"] = hub_.files["vocab.json"];
  EXPECT_TRUE(exists(pull() / "generation_config.json"));
}

TEST_F(Download, NamesWhatToUseInsteadOfAnotherRuntimesModelOrASlip) {
  const auto expect_hint = [&](const fs::path& model, const char* cause, const char* hint) {
    EXPECT_THAT([&] { return pull({}, model); }, fails_with(ErrorCode::bad_model, cause, hint));
  };
  expect_hint(cache_.write("ggml-base.en.bin", "lmgg"), "GGML", "openai/whisper-base.en");
  expect_hint(cache_.write("asr.nemo", "x"), "NeMo", "nvidia/parakeet-tdt-0.6b-v3");
  expect_hint(cache_.write("faster-turbo/config.json", R"({"lang_ids":[]})").parent_path(),
              "CTranslate2", "openai/whisper-large-v3-turbo");
  expect_hint("openai/wisper-small", "no such model", "did you mean openai/whisper-small?");
  EXPECT_EQ(full_model_name("base@v2"), "openai/whisper-base@v2");
}

TEST_F(Download, IsNotHiddenByAFolderOfItsNameThatHoldsNoModel) {
  const fs::path before = fs::current_path();
  const std::shared_ptr<void> afterwards(nullptr, [&](void*) { fs::current_path(before); });
  fs::current_path(cache_.path());
  cache_.write("owner/model/talk.txt", "");
  expect_the_weights();
  cache_.write("owner/model/checkpoint-5/config.json", "{}");
  EXPECT_EQ(pull(), "owner/model");
  cache_.write("owner/other/talk.txt", "");
  EXPECT_THAT([&] { return pull({}, "owner/other"); },
              fails_with(ErrorCode::bad_model, "holds no config.json"));
}

TEST_F(Download, FetchesAModelThatIsOneFileAndExplainsAGate) {
  const auto fetch = [&] {
    return hub::resolve_file("owner/model", {"absent.bin", "model.safetensors"}, settings_, {});
  };
  hub_.statuses = {403};
  EXPECT_THAT(fetch, fails_with(ErrorCode::download_failed, "Accept its terms at", "HF_TOKEN"));
  EXPECT_EQ(file_size(fetch()), 1000000);
  settings_.offline = true;
  EXPECT_EQ(fetch().filename(), "model.safetensors");
}

TEST_F(Download, TakesEachFileOfOneCommitFromAFetcherOfTheProgramsOwn) {
  const std::string commit(40, 'c');
  std::vector<std::string> revisions;
  bool stores = false;
  set_file_fetcher([&](const HubFile& file) -> std::optional<std::string> {
    revisions.push_back(file.revision);
    if (file.name != "config.json" && file.name != "model.safetensors") return std::nullopt;
    create_directories(entry_ / "snapshots" / commit);
    if (stores) write_atomically(entry_ / "snapshots" / commit / file.name, "{}");
    return std::string(commit);
  });
  const std::shared_ptr<void> afterwards(nullptr, [](void*) { set_file_fetcher({}); });
  EXPECT_THAT([&] { return pull(); }, fails_with(ErrorCode::download_failed, "did not put"));
  stores = true;
  EXPECT_EQ(read_file(pull() / "model.safetensors"), "{}");
  EXPECT_EQ(read_file(entry_ / "refs/main"), commit);
  EXPECT_TRUE(exists(entry_ / ".no_exist" / commit / "vocab.json"));
  EXPECT_EQ(revisions.at(1), "main");
  EXPECT_THAT(std::span(revisions).subspan(2), testing::Each(commit));
}

TEST(HubSettings, FollowHuggingFacesVariables) {
  const Scratch home;
  home.write("token", "saved\n");
  const std::array variables{Variable("HF_HOME", home.path()),
                             Variable("HF_HUB_CACHE", ""),
                             Variable("HF_TOKEN", ""),
                             Variable("HF_TOKEN_PATH", ""),
                             Variable("HF_ENDPOINT", "http://127.0.0.1:1/"),
                             Variable("HF_HUB_OFFLINE", "True"),
                             Variable("SSL_CERT_FILE", "ca.pem")};
  const auto settings = hub::Settings::from_environment();
  EXPECT_THAT(std::tie(settings.cache, settings.endpoint, settings.token, settings.certificates,
                       settings.offline),
              testing::FieldsAre(home / "hub", "http://127.0.0.1:1", "saved", "ca.pem", true));
  const std::array others{Variable("HUGGINGFACE_HUB_CACHE", "$HF_HOME/old"),
                          Variable("HF_HUB_ETAG_TIMEOUT", "7"),
                          Variable("HF_HUB_DISABLE_SYMLINKS", "1")};
  EXPECT_EQ(hub::Settings::from_environment().cache, home / "old");
  EXPECT_EQ(hub::Settings::from_environment().reply_timeout.count(), 7);
  EXPECT_FALSE(hub::Settings::from_environment().makes_links);
  const Variable cache("HF_HUB_CACHE", "/elsewhere");
  const Variable token("HF_TOKEN", "given");
  EXPECT_EQ(hub::Settings::from_environment().cache, "/elsewhere");
  EXPECT_EQ(hub::Settings::from_environment().token, "given");
}

}  // namespace
}  // namespace pinna::test
