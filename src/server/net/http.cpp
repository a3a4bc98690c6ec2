#include "server/net/http.hpp"

#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/write.hpp>
#include <boost/beast/websocket/rfc6455.hpp>
#include <iomanip>
#include <sstream>

#include "server/completeness.hpp"
#include "server/conversion.hpp"
#include "server/file_job.hpp"
#include "server/net/live.hpp"
#include "server/routes.hpp"

// The helpers are in no unnamed namespace, which GCC refuses for the locals of a public coroutine.
namespace server::net {

namespace http = boost::beast::http;

constexpr std::uint32_t kMaxHeadBytes = 32 << 10;

std::string http_date() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::ostringstream text;
  text << std::put_time(gmtime_r(&now, &parts), "%a, %d %b %Y %T GMT");
  return std::move(text).str();
}

// One request and its response. Beast parses, and `Connection` does the reading and the writing.
class Exchange {
 public:
  // `input` holds what has been read and not yet parsed, which may belong to the next request.
  Exchange(Connection& connection, std::string& input)
      : connection_(connection), service_(connection.service()), input_(input) {
    parser_.header_limit(kMaxHeadBytes);
    parser_.body_limit(boost::none);  // `UploadReceiver` has the limits.
  }

  // Returns whether the connection can take another request.
  awaitable<bool> run() {
    try {
      co_await respond();
    } catch (const HttpError&) {  // The client has left.
      log();
      co_return false;
    }
    log();
    if (!keeps_alive_ && status_ != 101) co_await connection_.linger();
    co_return keeps_alive_;
  }

 private:
  awaitable<void> respond() {
    std::optional<Response> response;
    try {
      co_await read_head();
      Route chosen = route(service_, head_);
      if (const auto* audio = std::get_if<AudioRoute>(&chosen)) {
        response = co_await transcribe(audio->task);
      } else if (std::holds_alternative<ConvertRoute>(chosen)) {
        response = co_await convert();
      } else if (auto* ready = std::get_if<Response>(&chosen)) {
        response = std::move(*ready);
      } else {
        status_ = 101;
        co_await serve_realtime(connection_, parser_.get());
      }
    } catch (...) {
      const HttpError error = current_http_error();
      if (status_ == 101 || error.status() == HttpError::kClientLeft) throw;
      log_failure(error);
      response = error_response(error);
    }
    connection_.set_state(Connection::State::open);
    if (response) {
      connection_.renew_patience();
      std::string bytes = serialize_head(*response, false);
      if (head_.method != "HEAD") bytes += response->body;
      co_await connection_.write(bytes);
    }
  }

  // Returns false if the parser needs more input.
  bool parse() {
    boost::system::error_code error;
    input_.erase(0, parser_.put(asio::buffer(input_), error));
    if (error == http::error::header_limit)
      throw HttpError(431, "invalid_request", "the headers are over the limit of 32 KiB");
    if (error && error != http::error::need_more && error != http::error::need_buffer)
      throw HttpError(400, "invalid_request", "the request is not valid HTTP: " + error.message());
    return error != http::error::need_more;
  }

  awaitable<void> read_head() {
    connection_.set_state(Connection::State::idle);
    const Time deadline = Clock::now() + service_.idle_timeout();
    while (true) {
      // Some clients end a body with a line break that its length leaves out (RFC 9112, 2.2).
      if (!parser_.got_some()) input_.erase(0, input_.find_first_not_of("\r\n"));
      if (!input_.empty() && parse() && parser_.is_header_done()) break;
      const bool has_more = co_await connection_.read(input_, deadline);
      if (!has_more) throw client_left();
    }
    connection_.set_state(Connection::State::open);
    start_ = Clock::now();
    const auto& request = parser_.get();
    head_ = {.method = request.method_string(),
             .path = path_of(request.target()),
             .query = query_of(request.target()),
             .has_body = !parser_.is_done(),
             .is_websocket = boost::beast::websocket::is_upgrade(request)};
    for (const auto& field : request)
      head_.headers.emplace_back(field.name_string(), field.value());
    boost::system::error_code gone;
    head_.local_port = connection_.socket().local_endpoint(gone).port();
    client_ = connection_.socket().remote_endpoint(gone).address().to_string();
  }

  // Feeds the body to `receiver`. The client then has nothing more to send.
  template <class Receiver>
  awaitable<void> receive(Receiver& receiver) {
    connection_.set_state(Connection::State::active);
    if (boost::beast::iequals(head_.header("Expect"), "100-continue") &&
        parser_.get().version() > 10)
      co_await connection_.write("HTTP/1.1 100 Continue\r\n\r\n");
    std::string piece(64 << 10, 0);
    while (!parser_.is_done()) {
      auto& body = parser_.get().body();
      body.data = piece.data();
      body.size = piece.size();
      const bool has_parsed = !input_.empty() && parse();
      receiver.feed(std::string_view(piece).substr(0, piece.size() - body.size), Clock::now());
      if (has_parsed) continue;
      // Only a chunk's header or a trailer can be left unparsed.
      if (input_.size() > kMaxHeadBytes)
        throw HttpError(400, "invalid_request", "a chunk's header is too long");
      const Connection::Patience patience(connection_);
      const bool has_more = co_await connection_.read(input_, patience.deadline());
      if (has_more) continue;
      if (service_.draining) throw HttpError(503, "shutting_down", "the server is shutting down");
      throw HttpError(408, "timeout", "the upload has stalled");
    }
    connection_.renew_patience();
    connection_.watch_for_close();
  }

  awaitable<Response> convert() {
    Conversion conversion(service_, head_.query, parser_.content_length().value_or(0), start_);
    const Admission::Permit permit = service_.admission.enter();
    co_await receive(conversion);
    conversion.start(connection_.waker());
    while (true) {
      std::optional<Response> response = conversion.take_response();
      if (response) co_return std::move(*response);
      co_await connection_.sleep_until(Time::max());
    }
  }

  // Returns nullopt if the response was a stream, which has then been sent.
  awaitable<std::optional<Response>> transcribe(pinna::Task task) {
    CountedRequest counted(service_.metrics);
    std::string last_events;
    try {
      UploadReceiver receiver(service_.options, head_.header("Content-Type"),
                              parser_.content_length().value_or(0), start_);
      const Admission::Permit permit = service_.admission.enter();
      co_await receive(receiver);
      FileJob job(service_, receiver.finish(), task, connection_.waker());
      if (!head_.query.empty())
        job.warn("the URL's query is not used: send parameters as fields of the form");
      const pinna::Transcript transcript = co_await complete(job, last_events);
      counted.audio_seconds = transcript.duration;
      if (!job.request().streams) {
        Response response = file_response(job.request(), transcript);
        counted.status = 200;
        co_return response;
      }
      if (!is_streaming_) co_await start_stream(job.request());
      counted.status = 200;
    } catch (...) {
      const HttpError error = current_http_error();
      counted.status = error.status();
      if (!is_streaming_ || error.status() == HttpError::kClientLeft) throw;
      log_failure(error);
      last_events += sse_event(error.json());
    }
    connection_.set_state(Connection::State::open);
    co_await send_events(last_events);
    if (is_chunked()) co_await connection_.write("0\r\n\r\n");
    co_return std::nullopt;
  }

  // Leaves the events that it has not sent in `events`.
  awaitable<pinna::Transcript> complete(FileJob& job, std::string& events) {
    // A proxy would close a stream that stays silent.
    const auto interval = std::min<Clock::duration>(std::chrono::seconds(10),
                                                    Clock::duration(service_.idle_timeout()) / 2);
    for (Time heartbeat = Clock::now() + interval;;) {
      std::optional<pinna::Transcript> transcript = job.advance(events);
      if (transcript) co_return std::move(*transcript);
      if (job.request().streams) {
        if (events.empty() && Clock::now() >= heartbeat) events = ": heartbeat\n";
        if (!is_streaming_ && (job.has_started() || !events.empty()))
          co_await start_stream(job.request());
        if (!events.empty()) {
          co_await send_events(events);
          events.clear();
          heartbeat = Clock::now() + interval;
        }
      }
      co_await connection_.sleep_until(job.request().streams ? heartbeat : Time::max());
    }
  }

  static Fields warning_headers(const RequestOptions& request) {
    Fields headers;
    for (const std::string& warning : request.warnings)
      headers.emplace_back(kWarningHeader, warning);
    return headers;
  }

  static Response file_response(const RequestOptions& request,
                                const pinna::Transcript& transcript) {
    Response response = transcript_response(request, transcript);
    std::ranges::move(warning_headers(request), std::back_inserter(response.headers));
    std::ranges::move(completeness_headers(transcript), std::back_inserter(response.headers));
    return response;
  }

  awaitable<void> start_stream(const RequestOptions& request) {
    Response response{200, warning_headers(request)};
    response.headers.emplace_back("Content-Type", "text/event-stream");
    response.headers.emplace_back("Cache-Control", "no-cache");
    response.headers.emplace_back("X-Accel-Buffering", "no");
    is_streaming_ = true;
    const std::string head = serialize_head(response, true);
    co_await connection_.write(head);
  }

  awaitable<void> send_events(const std::string& events) {
    std::ostringstream chunk;
    if (is_chunked()) chunk << std::hex << events.size() << "\r\n";
    chunk << events << (is_chunked() ? "\r\n" : "");
    co_await connection_.write(chunk.view());
  }

  // An HTTP/1.0 client, as nginx is by default, takes the end of the connection for a stream's end.
  [[nodiscard]] bool is_chunked() const { return parser_.get().version() > 10; }

  std::string serialize_head(const Response& response, bool is_stream) {
    status_ = response.status;
    keeps_alive_ = parser_.is_done() && parser_.keep_alive() && is_chunked() && !service_.draining;
    http::response<http::empty_body> message;
    message.result(response.status);
    for (const Fields& fields : {common_headers(service_.options, head_), response.headers}) {
      for (const auto& [name, value] : fields) message.insert(name, value);
    }
    message.set(http::field::date, http_date());
    message.keep_alive(keeps_alive_);
    if (is_stream) {
      message.chunked(is_chunked());
    } else if (response.status != 204) {
      message.content_length(response.body.size());
    }
    std::ostringstream text;
    text << message.base();
    return std::move(text).str();
  }

  void log_failure(const HttpError& error) const {
    if (error.status() >= 500)
      service_.log(std::string("warning: a request failed: ") + error.what());
  }

  // The query is left out, since a client might put its key there.
  void log() const {
    constexpr std::size_t kLongest = 100;
    if (!service_.options.logs_requests || head_.method.empty()) return;
    const std::chrono::duration<double> taken = Clock::now() - start_;
    std::ostringstream line;
    line << client_ << ' ' << head_.method.substr(0, kLongest) << ' '
         << head_.path.substr(0, kLongest) << ' ' << status_ << " after " << std::fixed
         << std::setprecision(3) << taken.count() << " s";
    service_.log(line.view());
  }

  Connection& connection_;
  Service& service_;
  std::string& input_;
  http::request_parser<http::buffer_body> parser_;
  RequestHead head_;
  std::string client_;
  Time start_;
  int status_ = HttpError::kClientLeft;
  bool is_streaming_ = false;
  bool keeps_alive_ = false;
};

awaitable<void> serve_http(Connection& connection) {
  std::string input;
  for (bool goes_on = true; goes_on;) {
    Exchange exchange(connection, input);
    goes_on = co_await exchange.run();
    input.shrink_to_fit();
  }
}

}  // namespace server::net
