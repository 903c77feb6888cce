#include "tests/support/support.hpp"

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <set>
#include <sstream>

#include "src/arith/backends/backend.hpp"

namespace test {

extern const fsig::detail::Backend emulated_ifma;

namespace {
bool any_skipped = false;
}

void skip(std::string_view reason) {
    std::cout << "skipped: " << reason << "\n";  // on one line, for scripts/check_skips.py
    any_skipped = true;
}

bool skipped() {
    return any_skipped;
}

Bytes Random::bytes(std::size_t count) {
    Bytes out(count);
    for (auto& byte : out) byte = static_cast<std::uint8_t>(engine_());
    return out;
}

void on_each_backend(const std::function<void()>& body) {
    if (std::getenv("FSIG_EMULATE_IFMA") != nullptr) {  // NOLINT(concurrency-mt-unsafe)
        fsig::detail::use_backend(emulated_ifma);
        return body();
    }
    // The last is the default, so it is left as it was found.
    for (const std::string_view name : fsig::available_backends()) {
        INFO("back end " << name);
        fsig::set_backend(name);
        body();
    }
}

void check_error(Errc code, std::string_view words, const std::function<void()>& action) {
    try {
        action();
        FAIL_CHECK("no error was thrown");
    } catch (const fsig::Error& error) {
        const std::string_view message = error.what();
        INFO(message);
        CHECK(error.code() == code);
        CHECK(message.find(words) != std::string_view::npos);
    }
}

fsig::Parameters stored_parameters(const std::string& name) {
    return fsig::read_parameters(Path(FSIG_VECTORS) / (name + ".params"));
}

fsig::Parameters toy_parameters(std::uint64_t periods) {
    return fsig::Parameters::generate(
        {.profile = {512, 128, 127}, .periods = fsig::PeriodCount{periods}, .allow_weak = true});
}

Folder::Folder() {
    std::string name = std::filesystem::temp_directory_path() / "fsig-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::system_error(errno, std::generic_category());
    path_ = std::filesystem::canonical(name);
}

Folder::~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::string Folder::names() const {
    std::set<std::string> sorted;
    for (const auto& entry : std::filesystem::directory_iterator(path_)) {
        sorted.insert(entry.path().filename());
    }
    std::string joined;
    for (const std::string& name : sorted) joined += (joined.empty() ? "" : " ") + name;
    return joined;
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment meanwhile
OwnState::OwnState() {
    const char* const outer = std::getenv("XDG_STATE_HOME");
    // What follows the last test case must not fall back to the real folder either.
    outer_ = outer != nullptr ? outer : "/dev/null";
    setenv("XDG_STATE_HOME", (home_ / "").c_str(), 1);
}

OwnState::~OwnState() {
    setenv("XDG_STATE_HOME", outer_.c_str(), 1);
}
// NOLINTEND(concurrency-mt-unsafe)

std::string read_text(const Path& path) {
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

void write_text(const Path& path, std::string_view text) {
    std::ofstream(path, std::ios::binary) << text;
}

}  // namespace test
