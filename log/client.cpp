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
        std::optional<Deadline> give_up;
        for (;;) {
            const bool is_new = !connection_;
            const std::size_t before = written;
            const std::optional<Error> obstacle = attempt(records, written);
            if (!obstacle || written != before) {
                has_given_up_ = false;
                give_up.reset();
            }
            if (!obstacle && written == records.size()) return;
            // The writer drops a connection that is idle, so that failure says nothing.
            if (!obstacle || !is_new) continue;
            if (!give_up) give_up = Steady::now() + wait_;
            if (has_given_up_ || Steady::now() >= *give_up) {
                has_given_up_ = true;
                throw Error(*obstacle);
            }
            report_waiting("waiting for the log's writer");
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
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
    /// The next batches wait in the socket, so that neither side waits for the other.
    static constexpr std::size_t batches_ahead = 6;

    /// The whole lines that fit a batch, or else one longer line. It is empty if that is too long.
    static ByteView first_batch_of(ByteView records) {
        if (records.size() <= batch_bytes) return records;
        const std::string_view text = text_of(records);
        std::size_t end = text.rfind('\n', batch_bytes - 1);
        if (end == std::string_view::npos) end = std::min(text.find('\n'), text.size());
        if (end >= max_sent_record_bytes) return {};
        return records.first(std::min(end + 1, records.size()));
    }

    /// The connection and the losses of the process that this one forked from are not this one's.
    void forget_parents() {
        if (const auto process = this_process(); std::exchange(process_, process) == process)
            return;
        connection_.reset();
        lost_ = 0;
    }

    static bool send_batch(const Connection& connection, std::uint64_t lost, ByteView batch) {
        Bytes ended;
        if (!batch.empty() && batch.back() != '\n') {
            ended.assign(batch.begin(), batch.end());
            ended.push_back('\n');
        }
        return connection.send(
            wire::encode(wire::AppendRequest{lost, ended.empty() ? batch : ended}),
            Steady::now() + AgentClient::default_timeout);
    }

    /// Sends what is left of `records` on one connection, for as long as the writer takes it all.
    /// Returns any obstacle that waiting may remove.
    std::optional<Error> attempt(ByteView records, std::size_t& written) {
        // A connection is kept only after whole exchanges, however this call ends.
        std::optional<Connection> connection = std::move(connection_);
        connection_.reset();
        try {
            if (!connection) connection.emplace(Connection::to(socket_, wait_, "a log's writer"));
        } catch (const Error& error) {
            return error;
        }
        std::size_t sent = written;
        std::size_t unanswered = 0;
        bool may_send = true;
        do {
            while (may_send && unanswered < batches_ahead) {
                const ByteView batch = first_batch_of(records.subspan(sent));
                if (batch.empty() && !records.empty()) break;
                // If this fails, the writer may have hung up after saying why.
                may_send = send_batch(*connection, unanswered++ == 0 ? lost_ : 0, batch);
                if (may_send) sent += batch.size();
                may_send &= sent < records.size();
            }
            if (unanswered-- == 0)
                fail(Errc::too_large, "a record is too long; the limit is {} MiB",
                     max_sent_record_bytes >> 20);
            const auto answer = with_context(socket_.native(), [&] {
                return answer_on(*connection, records.first(sent).subspan(written));
            });
            if (const auto* obstacle = std::get_if<Error>(&answer)) return *obstacle;
            lost_ = 0;
            const std::size_t batch = first_batch_of(records.subspan(written)).size();
            written += std::min(std::get<std::size_t>(answer), batch);
            if (std::get<std::size_t>(answer) < batch) return std::nullopt;
        } while (written < records.size());
        connection_.emplace(std::move(*connection));
        return std::nullopt;
    }

    /// How many bytes the next answer acknowledges, or why all that is `unanswered` must be sent
    /// again.
    std::variant<std::size_t, Error> answer_on(Connection& connection, ByteView unanswered) {
        using Received = Connection::Received;
        ByteView body;
        const Received result =
            connection.receive(body, wire::max_reply_bytes(wire::AppendRequest{}),
                               Steady::now() + AgentClient::default_timeout);
        if (result == Received::too_late)
            fail(Errc::storage, "the log's writer did not answer within two minutes");
        if (result != Received::all) {
            // The writer writes a batch only once it has answered the one before.
            const ByteView batch = first_batch_of(unanswered);
            if (!batch.empty() && (result == Received::ended || batch.size() < unanswered.size()))
                repeated_ += count_line_ends(batch.first(batch.size() - 1)) + 1;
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
        return appended->bytes;
    }

    Path socket_;
    std::chrono::milliseconds wait_;
    std::uint64_t process_ = this_process();
    std::optional<Connection> connection_;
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
