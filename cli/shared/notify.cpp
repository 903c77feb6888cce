#include "cli/shared/notify.hpp"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>
#include <string_view>

namespace cli {

// This is the whole protocol of sd_notify(3). Linking libsystemd for it would slow every command's
// start, and Debian has no static build of it.
void notify_ready() {
    const char* const setting = secure_getenv("NOTIFY_SOCKET");
    const std::string_view name = setting != nullptr ? setting : "";
    sockaddr_un address{AF_UNIX, {}};
    if (name.empty() || name.size() >= sizeof address.sun_path) return;
    name.copy(address.sun_path, name.size());
    if (name.front() == '@') address.sun_path[0] = '\0';  // an abstract name
    constexpr std::string_view message = "READY=1";
    const int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (sender < 0) return;
    sendto(sender, message.data(), message.size(), MSG_NOSIGNAL,
           reinterpret_cast<const sockaddr*>(&address),
           static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + name.size()));
    close(sender);
}

}  // namespace cli
