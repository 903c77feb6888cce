#pragma once

#include <filesystem>
#include <functional>
#include <random>
#include <string>
#include <string_view>

#include "fsig/fsig.hpp"
#include "tests/support/catch.hpp"

namespace test {

/// Runs `action`, with its progress going to `progress`.
template <class Action>
auto reporting_to(const fsig::Progress& progress, Action action) {
    const fsig::ProgressScope scope(progress);
    return action();
}

using fsig::Bytes;
using fsig::ByteView;
using fsig::Errc;
using fsig::Period;
using Path = std::filesystem::path;

/// Whether this build has a sanitizer, under which memory differs and all is slower.
#ifdef FSIG_SANITIZED
constexpr bool sanitized = true;
#else
constexpr bool sanitized = false;
#endif

/// Has the run reported as skipped, unless something fails. The caller then returns.
void skip(std::string_view reason);
[[nodiscard]] bool skipped();

/// The same bytes on every run.
class Random {
public:
    explicit Random(std::uint64_t seed) : engine_(seed) {}

    Bytes bytes(std::size_t count);
    std::uint64_t below(std::uint64_t bound) { return engine_() % bound; }

private:
    std::mt19937_64 engine_;
};

/// Runs `body` with each back end that this CPU has as the current one; or, if the environment
/// has FSIG_EMULATE_IFMA, with the IFMA back end on stand-ins for its instructions.
void on_each_backend(const std::function<void()>& body);

class WithThreads {
public:
    explicit WithThreads(unsigned count) { fsig::set_threads(count); }
    WithThreads(const WithThreads&) = delete;
    WithThreads& operator=(const WithThreads&) = delete;
    ~WithThreads() { fsig::set_threads(0); }
};

/// Checks that `action` throws an `fsig::Error` with this code and these words.
void check_error(Errc code, std::string_view words, const std::function<void()>& action);

#define CHECK_ERROR(code, words, ...)                                                        \
    do {                                                                                     \
        INFO(__FILE__ << ":" << __LINE__);                                                   \
        test::check_error(fsig::Errc::code, words, [&] { static_cast<void>(__VA_ARGS__); }); \
    } while (false)

/// tests/vectors/NAME.params, for 30 periods, made ready for the current back end.
fsig::Parameters stored_parameters(const std::string& name);

/// A new setup on a 512-bit modulus.
fsig::Parameters toy_parameters(std::uint64_t periods);

/// A folder that is removed with all it holds.
class Folder {
public:
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    [[nodiscard]] Path operator/(const std::string& name) const { return path_ / name; }
    /// In order, with a space between them.
    [[nodiscard]] std::string names() const;

private:
    Path path_;
};

/// Gives this process a new, empty state folder for as long as this exists, as if it had moved to
/// another machine. `main` makes one too, so no test touches the real state folder.
class OwnState {
public:
    OwnState();
    OwnState(const OwnState&) = delete;
    OwnState& operator=(const OwnState&) = delete;
    ~OwnState();

    /// The path of `name` within the state folder.
    [[nodiscard]] Path operator/(const std::string& name) const { return home_ / "fsig" / name; }

private:
    Folder home_;
    std::string outer_;
};

std::string read_text(const Path& path);
void write_text(const Path& path, std::string_view text);

inline Bytes copy_of(const fsig::SecretBuffer& secret) {
    return {secret.view().begin(), secret.view().end()};
}

}  // namespace test
