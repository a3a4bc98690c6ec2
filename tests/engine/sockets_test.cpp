// The whole server on loopback sockets, so that the sanitizer presets watch its connections.

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <future>

#include "server/server.hpp"
#include "support/fake_transcriber.hpp"
#include "support/waiting.hpp"

namespace pinna::test {
namespace {

using testing::HasSubstr;

class Client {
 public:
  explicit Client(int port) {
    const timeval timeout{std::chrono::seconds(kDeadline).count(), 0};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  }
  ~Client() { close(socket_); }
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  void send(std::string_view bytes) const {
    EXPECT_EQ(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL), std::ssize(bytes));
  }

  /// Reads until `text` has come, or else until the server closes the connection.
  std::string read(std::string_view text = {}) {
    std::string bytes;
    for (std::array<char, 4096> piece{}; text.empty() || bytes.find(text) == std::string::npos;) {
      const ssize_t count = recv(socket_, piece.data(), piece.size(), 0);
      EXPECT_TRUE(count >= 0 || errno != EAGAIN) << "the server is silent after: " << bytes;
      if (count <= 0) break;
      bytes.append(piece.data(), count);
    }
    return bytes;
  }

  bool is_closed_by_server() {
    read();
    char byte = 0;
    return recv(socket_, &byte, 1, MSG_DONTWAIT) == 0;
  }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
};

std::string upload(const std::vector<int>& words, const char* model = "") {
  const std::string body =
      concat("--b\r\nContent-Disposition: form-data; name=model\r\n\r\n", model,
             "\r\n--b\r\nContent-Disposition: form-data; name=file; filename=a.wav\r\n\r\n",
             numbered_wav(words), "\r\n--b--\r\n");
  return concat("POST /v1/audio/transcriptions HTTP/1.0\r\n",
                "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: ", body.size(),
                "\r\n\r\n", body);
}

class Sockets : public testing::Test {
 protected:
  void start(server::Options options) {
    options.port = 0;
    const auto log = [this](std::string_view line) {
      if (line.starts_with("listening"))
        port_ = std::stoi(std::string(line.substr(line.rfind(':') + 1)));
    };
    const auto load = [this] {
      server::OpenModels models{{}, {.has_room = [](const auto&...) { return false; }}};
      for (const char* name : {"fake", "other"})
        models.transcribers.push_back(fake_transcriber(script_, {.model = name, .batch_size = 4}));
      return models;
    };
    server_ = std::async(std::launch::async, [this, options, load, log] {
      server::serve(options, load, {.language = "en", .vad = false}, draining_, log);
    });
    ASSERT_TRUE(eventually([&] { return port_ != 0; }));
  }

  void TearDown() override {
    script_.is_stuck = false;
    draining_ = true;
    server_.get();
  }

  static void open_session(Client& client) {
    client.send(
        "GET /v1/realtime HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\n"
        "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
        "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
    EXPECT_THAT(client.read("session.created"), HasSubstr("session.created"));
  }

  Script script_;
  std::atomic<bool> draining_ = false;
  std::atomic<int> port_ = 0;
  std::future<void> server_;
};

TEST_F(Sockets, AClientThatLeavesGivesUpItsPlace) {
  start({.max_requests = 1});
  script_.is_stuck = true;
  {
    const Client leaver(port_);
    leaver.send(upload(count_from(1, 3)));
    ASSERT_TRUE(eventually([&] { return script_.largest_batch > 0; }));
  }
  EXPECT_TRUE(eventually([&] {
    Client next(port_);
    next.send("GET /metrics HTTP/1.0\r\n\r\n");
    return next.read().find("\"499\"} 1") != std::string::npos;
  }));
  script_.is_stuck = false;
  Client next(port_);
  next.send(upload(count_from(7, 3)));
  EXPECT_THAT(next.read(), HasSubstr("7 8 9"));
}

TEST_F(Sockets, AShutdownFinishesRequestsAndClosesTheRest) {
  start({});
  script_.is_stuck = true;
  Client idle(port_);
  Client uploader(port_);
  Client speaker(port_);
  open_session(speaker);
  uploader.send(upload(count_from(1, 3)));
  ASSERT_TRUE(eventually([&] { return script_.largest_batch > 0; }));
  draining_ = true;
  EXPECT_THAT(speaker.read("shutting down"), HasSubstr("shutting down"));
  script_.is_stuck = false;
  EXPECT_THAT(uploader.read(), HasSubstr("1 2 3"));
  EXPECT_EQ(idle.read(), "");
}

TEST_F(Sockets, AShutdownAlsoFinishesARequestThatWaitsForItsModel) {
  start({});
  script_.is_stuck = true;
  Client first(port_);
  first.send(upload(count_from(1, 3)));
  ASSERT_TRUE(eventually([&] { return script_.largest_batch > 0; }));
  Client second(port_);
  second.send(upload(count_from(7, 3), "other"));
  ASSERT_TRUE(eventually([&] {
    Client observer(port_);
    observer.send("GET /metrics HTTP/1.0\r\n\r\n");
    return observer.read().find("waiting{model=\"other\"} 1") != std::string::npos;
  }));
  draining_ = true;
  script_.is_stuck = false;
  EXPECT_THAT(first.read(), HasSubstr("1 2 3"));
  EXPECT_THAT(second.read(), HasSubstr("7 8 9"));
}

TEST_F(Sockets, ConvertingIsUnderTheKeyTheOriginAndTheLimitOfRequests) {
  start({.api_key = "a", .max_requests = 1});
  const std::string body =
      render(Format::json, "", {.text = "Hello.", .segments = {{.end = 1, .text = "Hello."}}});
  const auto convert = [&](const std::string& headers) {
    Client client(port_);
    client.send(concat("POST /v1/transcripts/convert?format=vtt HTTP/1.0\r\n", headers,
                       "Content-Length: ", body.size(), "\r\n\r\n", body));
    return client.read();
  };
  const std::string key = "Authorization: Bearer a\r\n";
  EXPECT_THAT(convert(key), testing::AllOf(HasSubstr("text/vtt"), HasSubstr("\nHello.\n")));
  EXPECT_THAT(convert(""), HasSubstr("invalid_api_key"));
  EXPECT_THAT(convert(key + "Origin: https://example.org\r\n"), HasSubstr("origin_not_allowed"));
  Client slow(port_);
  slow.send("POST /v1/transcripts/convert?format=vtt HTTP/1.1\r\n" + key +
            "Expect: 100-continue\r\nContent-Length: 9\r\n\r\n");
  slow.read("100 Continue");
  EXPECT_THAT(convert(key), HasSubstr("queue_full"));
}

TEST_F(Sockets, TakesAnAbsoluteTargetAfterABlankLine) {
  start({});
  Client client(port_);
  client.send("\r\nGET http://localhost/health HTTP/1.0\r\n\r\n");
  EXPECT_THAT(client.read(), testing::AllOf(HasSubstr("200 OK"), HasSubstr(" GMT\r\n")));
}

TEST_F(Sockets, AnUploadThatStallsGetsAStatusThatClientsRetry) {
  start({.idle_timeout = 1});
  Client client(port_);
  client.send(upload(count_from(1, 3)).substr(0, 5000));
  EXPECT_THAT(client.read(), HasSubstr("408 Request Timeout"));
}

TEST_F(Sockets, ASessionThatStallsWithinAMessageIsClosed) {
  start({.idle_timeout = 1});
  Client client(port_);
  open_session(client);
  client.send(std::string("\x81\xe4\0\0\0\0{\"ty", 10));  // Four bytes of a masked frame of 100.
  EXPECT_TRUE(client.is_closed_by_server());
}

}  // namespace
}  // namespace pinna::test
