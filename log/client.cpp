#include <thread>
#include <utility>

#include "fsig/log_client.hpp"
#include "keys/agent/socket.hpp"
#include "keys/agent/wire.hpp"
#include "log/chain.hpp"
#include "src/fail.hpp"
#include "src/os/key_work.hpp"

namespace fsig {

using namespace detail;

class LogClient::State {
public:
    State(const Path& socket, std::chrono::milliseconds wait)
        : socket_(anchored(socket)), wait_(wait) {}

    void send(ByteView records, std::size_t& written) {
        forget_parents();
        do {
            const ByteView batch = first_batch_of(records.subspan(written));
            Bytes ended;
            if (!batch.empty() && batch.back() != '\n') {
                ended.assign(batch.begin(), batch.end());
                ended.push_back('\n');
            }
            deliver({lost_, ended.empty() ? batch : ended});
            lost_ = 0;
            written += std::min(acknowledged_, batch.size());
        } while (written < records.size());
    }

    void note_lost(std::uint64_t records) {
        forget_parents();
        lost_ += records;
    }

    [[nodiscard]] std::uint64_t repeated() const { return repeated_; }

private:
    using Steady = std::chrono::steady_clock;
    /// The writer holds one batch for each client, so this bounds its memory.
    static constexpr std::size_t batch_bytes = std::size_t{64} << 10;

    /// The whole lines that fit a batch, or else one longer line.
    static ByteView first_batch_of(ByteView records) {
        if (records.size() <= batch_bytes) return records;
        const std::string_view text = text_of(records);
        std::size_t end = text.rfind('\n', batch_bytes - 1);
        if (end == std::string_view::npos) end = std::min(text.find('\n'), text.size());
        if (end >= max_sent_record_bytes)
            fail(Errc::too_large, "a record has {} bytes; the limit is {} MiB", end + 1,
                 max_sent_record_bytes >> 20);
        return records.first(std::min(end + 1, records.size()));
    }

    /// The connection and the losses of the process that this one forked from are not this one's.
    void forget_parents() {
        if (const auto process = this_process(); std::exchange(process_, process) == process)
            return;
        connection_.reset();
        lost_ = 0;
    }

    void deliver(const wire::AppendRequest& request) {
        const Bytes message = wire::encode(request);
        std::optional<Deadline> give_up;
        for (bool is_new = !connection_;; is_new = true) {
            const std::optional<Error> obstacle = attempt(request, message);
            if (!obstacle) break;
            // The writer drops a connection that is idle, so that failure says nothing.
            if (!is_new) continue;
            if (!give_up) give_up = Steady::now() + wait_;
            if (has_given_up_ || Steady::now() >= *give_up) {
                has_given_up_ = true;
                throw Error(*obstacle);
            }
            report_waiting("waiting for the log's writer");
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
        has_given_up_ = false;
    }

    /// Returns why the request should be sent again, or nothing if it has been acknowledged.
    std::optional<Error> attempt(const wire::AppendRequest& request, ByteView message) {
        using Received = Connection::Received;
        // A connection is kept only after a whole exchange, however this call ends.
        std::optional<Connection> connection = std::move(connection_);
        connection_.reset();
        try {
            if (!connection) connection.emplace(Connection::to(socket_, wait_, "a log's writer"));
        } catch (const Error& error) {
            return error;
        }
        const Deadline deadline = Steady::now() + AgentClient::default_timeout;
        // If this fails, the writer may have hung up after saying why.
        const bool is_sent = connection->send(message, deadline);
        return with_context(socket_.native(), [&]() -> std::optional<Error> {
            ByteView body;
            const Received result =
                connection->receive(body, wire::max_reply_bytes(request), deadline);
            if (result == Received::too_late)
                fail(Errc::storage, "the log's writer did not answer within two minutes");
            if (result != Received::all) {
                if (is_sent && result == Received::ended)
                    repeated_ += count_line_ends(request.records);
                return Error(Errc::storage, socket_.string() + ": the log's writer hung up");
            }
            const wire::Reply reply = wire::decode_reply(body);
            if (const auto* error = std::get_if<Error>(&reply)) {
                if (error->code() == Errc::key_in_use) return *error;
                throw Error(*error);
            }
            const auto* appended = std::get_if<wire::Appended>(&reply);
            if (appended == nullptr)
                fail(Errc::malformed, "the writer's reply does not fit the request");
            acknowledged_ = appended->bytes;
            connection_.emplace(std::move(*connection));
            return std::nullopt;
        });
    }

    Path socket_;
    std::chrono::milliseconds wait_;
    std::uint64_t process_ = this_process();
    std::optional<Connection> connection_;
    std::size_t acknowledged_ = 0;  // bytes of the latest request
    std::uint64_t lost_ = 0;
    std::uint64_t repeated_ = 0;
    bool has_given_up_ = false;
};

LogClient::LogClient(const Path& socket, std::chrono::milliseconds wait) {
    if (wait.count() < 0 || wait > max_duration)
        fail(Errc::invalid_argument, "the time to wait for a log's writer is out of range");
    state_ = std::make_unique<State>(socket, wait);
}

LogClient::LogClient(LogClient&& other) noexcept = default;
LogClient& LogClient::operator=(LogClient&& other) noexcept = default;
LogClient::~LogClient() = default;

LogClient::State& LogClient::state() const {
    if (!state_) fail(Errc::invalid_argument, "this client has been moved from");
    return *state_;
}

void LogClient::send(ByteView records, std::size_t* written) {
    std::size_t unwanted = 0;
    state().send(records, written != nullptr ? * written = 0 : unwanted);
}

void LogClient::note_lost(std::uint64_t records) {
    state().note_lost(records);
}

std::uint64_t LogClient::repeated_records() const {
    return state().repeated();
}

}  // namespace fsig
