#pragma once

#include "cli/commands.hpp"

/// The commands under `fsig log`.
namespace cli {

struct LogAppend {
    KeyAccess key;
    std::string log;
    Flag seal_every;
    Flag seal_bytes;
    Flag heartbeat;
    Flag rotate_bytes;
    bool allow_weak = false;

    [[nodiscard]] Exit run() const;
};

struct LogRotate {
    KeyAccess key;
    std::string log;
    bool allow_weak = false;

    [[nodiscard]] Exit run() const;
};

struct LogVerify {
    Trust trust;
    std::vector<std::string> files;
    Flag max_age;
    std::vector<std::string> checkpoints;
    Flag start;
    Flag write_checkpoint;
    bool allow_truncated = false;
    bool force = false;
    bool json = false;

    [[nodiscard]] Exit run() const;
};

}  // namespace cli
