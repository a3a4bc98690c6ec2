#pragma once

#include <httplib.h>

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace pinna::test {

/// A server on the loopback address.
class LocalServer {
 public:
  explicit LocalServer(const httplib::Server::Handler& handler) {
    server_.Get(".*", handler);
    port_ = server_.bind_to_any_port("127.0.0.1");
    thread_ = std::jthread([this] { server_.listen_after_bind(); });
    server_.wait_until_ready();
  }
  ~LocalServer() { server_.stop(); }
  LocalServer(const LocalServer&) = delete;
  LocalServer& operator=(const LocalServer&) = delete;

  [[nodiscard]] std::string url() const { return "http://127.0.0.1:" + std::to_string(port_); }

 private:
  httplib::Server server_;
  int port_ = 0;
  std::jthread thread_;
};

/// Answers as Hugging Face does: a small file by a redirect within the hub, and weights by one to
/// another server.
class FakeHub {
 public:
  static constexpr const char* kCommit = "0123456789abcdef0123456789abcdef01234567";
  // The published hashes of "{}" as a git blob, and of a million times "a".
  static constexpr const char* kSmallHash = "9e26dfeeb6e641a33dae4961196235bdb965b21b";
  static constexpr const char* kWeightsHash =
      "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0";

  struct Entry {
    std::string content;
    std::string hash;
  };

  std::map<std::string, Entry> files{
      {"config.json", {"{}", kSmallHash}},
      {"preprocessor_config.json", {"{}", kSmallHash}},
      {"vocab.json", {"{}", kSmallHash}},
      {"model.safetensors", {std::string(1000000, 'a'), kWeightsHash}}};
  std::vector<int> statuses;  ///< Given, last first, in place of the hub's next replies.
  std::string retry_after;    ///< Sent with those.
  std::size_t bytes_per_transfer = 1000000;
  std::size_t bytes_until_outage = 1000000000;

  std::mutex mutex;
  int requests = 0;
  std::string first_target;
  std::size_t weight_bytes_sent = 0;
  std::string token_at_hub;
  std::string token_at_storage;

  [[nodiscard]] std::string url() const { return hub_.url(); }

 private:
  static std::string file_of(const httplib::Request& request) {
    return request.path.substr(request.path.rfind('/') + 1);
  }

  void answer(const httplib::Request& request, httplib::Response& response) {
    const std::scoped_lock lock(mutex);
    if (++requests == 1) first_target = request.target;
    token_at_hub = request.get_header_value("Authorization");
    const auto file = files.find(file_of(request));
    if (!statuses.empty()) {
      response.status = statuses.back();
      statuses.pop_back();
      if (!retry_after.empty()) response.set_header("Retry-After", retry_after);
    } else if (file == files.end() || request.path.find("/owner/model/") == std::string::npos) {
      response.status = 404;
    } else if (file->first.ends_with(".safetensors")) {
      response.set_header("X-Linked-ETag", '"' + file->second.hash + '"');
      response.set_header("X-Linked-Size", std::to_string(file->second.content.size()));
      response.set_redirect(storage_.url() + '/' + file->first);
    } else if (!request.path.starts_with("/cache")) {
      response.set_redirect("/cache/owner/model/" + file->first, 307);
    } else {
      response.set_header("ETag", "W/\"" + file->second.hash + '"');
      response.set_content(file->second.content, "text/plain");
    }
    response.set_header("X-Repo-Commit", kCommit);
  }

  void send_weights(const httplib::Request& request, httplib::Response& response) {
    const std::scoped_lock lock(mutex);
    token_at_storage += request.get_header_value("Authorization");
    const std::string& content = files.at(file_of(request)).content;
    response.set_content_provider(
        content.size(), "application/octet-stream",
        [this, &content](std::size_t offset, std::size_t length, httplib::DataSink& sink) {
          const std::scoped_lock sending(mutex);
          const std::size_t count = std::min({length, bytes_per_transfer, bytes_until_outage});
          bytes_until_outage -= count;
          weight_bytes_sent += count;
          sink.write(content.data() + offset, count);
          return count == length;
        });
  }

  LocalServer storage_{std::bind_front(&FakeHub::send_weights, this)};
  LocalServer hub_{std::bind_front(&FakeHub::answer, this)};
};

}  // namespace pinna::test
