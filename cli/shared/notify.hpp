#pragma once

namespace cli {

/// Tells systemd that a service of `Type=notify` has started. Otherwise it does nothing.
void notify_ready();

}  // namespace cli
