#pragma once

#include <cstdlib>
#include <thread>

#include "keys/tpm/tpm.hpp"
#include "src/os/child.hpp"
#include "tests/support/support.hpp"

namespace test {

/// Gives this process a new state folder and a simulated TPM, for as long as this exists.
class Simulator {
public:
    /// Skips the test, and returns false, if there can be none.
    [[nodiscard]] static bool is_possible() {
#ifdef FSIG_SWTPM
        return true;
#else
        skip("there is no swtpm, or this build has no tpm2-tss");
        return false;
#endif
    }

    Simulator()
        : process_({"swtpm", "socket", "--tpm2", "--flags", "not-need-init,startup-clear",
                    "--tpmstate", "dir=" + path(""), "--server", "type=unixio,path=" + path("s"),
                    "--ctrl", "type=unixio,path=" + path("s.ctrl"), "--log",
                    "level=2,file=" + path("log")}) {
        // NOLINTNEXTLINE(concurrency-mt-unsafe)
        setenv("FSIG_TPM", ("swtpm:path=" + path("s")).c_str(), 1);
        for (int tries = 0; !answers(); ++tries) {
            REQUIRE(tries < 1000);
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
    }
    Simulator(const Simulator&) = delete;
    Simulator& operator=(const Simulator&) = delete;
    ~Simulator() { unplug(); }

    static void unplug() { setenv("FSIG_TPM", "none", 1); }  // NOLINT(concurrency-mt-unsafe)

    /// How many TPM2_NV_Write commands the simulator has logged.
    [[nodiscard]] std::size_t writes() const {
        const std::string log = read_text(path("log"));
        std::size_t count = 0;
        for (auto at = log.find("SWTPM_IO_Read"); at != std::string::npos;
             at = log.find("SWTPM_IO_Read", at + 1))
            count += log.compare(log.find('\n', at) + 20, 11, "00 00 01 37") == 0 ? 1U : 0U;
        return count;
    }

    /// The folder of stores, which it makes.
    [[nodiscard]] Path stores() const {
        create_directories(state_ / "tpm");
        return state_ / "tpm";
    }

private:
    [[nodiscard]] std::string path(const std::string& name) const { return folder_ / name; }

    [[nodiscard]] static bool answers() try {
        const fsig::detail::Tpm tpm;
        return true;
    } catch (const fsig::Error&) {
        return false;
    }

    OwnState state_;
    Folder folder_;
    fsig::detail::Child process_;
};

}  // namespace test
