#include "bindings/c/guard.hpp"

#include <array>
#include <new>

namespace fsig::capi {
namespace {

static_assert(FSIG_INVALID_ARGUMENT == static_cast<int>(Errc::invalid_argument) &&
              FSIG_BAD_KEYRING == static_cast<int>(Errc::bad_keyring));

/// The text that `fsig_message` returns. Its size is fixed, so that reporting a failure cannot
/// fail.
thread_local std::array<char, 2048> last_message{};

fsig_status noted(fsig_status status, std::string_view message) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::size_t size = 0;
    for (const std::uint8_t byte : bytes_of(message)) {
        if (size + 4 >= last_message.size()) break;
        if (byte >= ' ' && byte <= '~') {
            last_message[size++] = static_cast<char>(byte);
        } else {
            for (const char c : {'\\', 'x', digits[byte / 16], digits[byte % 16]})
                last_message[size++] = c;
        }
    }
    last_message[size] = '\0';
    return status;
}

}  // namespace

fsig_status status_of_exception() noexcept {
    try {
        throw;
    } catch (const Error& error) {
        return noted(static_cast<fsig_status>(error.code()), error.what());
    } catch (const Refusal& refusal) {
        return noted(refusal.status, refusal.message);
    } catch (const std::bad_alloc&) {
        return noted(FSIG_OUT_OF_MEMORY, "out of memory");
    } catch (const std::exception& error) {
        return noted(FSIG_INTERNAL, error.what());
    } catch (...) {
        return noted(FSIG_INTERNAL, "a callback threw an exception");
    }
}

std::span<std::uint8_t> room(void* buffer, std::size_t* size, std::size_t needed) {
    if (std::exchange(*given(size, "size"), needed) < needed)
        throw Refusal{FSIG_SHORT_BUFFER, "the buffer is too short; `*size` is what it needs"};
    return {static_cast<std::uint8_t*>(given(buffer, "buffer")), needed};
}

void give_text(std::string_view text, char* buffer, std::size_t* size) {
    *std::ranges::copy(bytes_of(text), room(buffer, size, text.size() + 1).data()).out = 0;
}

}  // namespace fsig::capi

const char* fsig_message() {
    return fsig::capi::last_message.data();
}
