#pragma once

#include <memory>
#include <utility>

namespace fsig::detail {

/// The library's way into the public types that name it as their friend.
struct Access {
    template <class T>
    [[nodiscard]] static const auto& data(const T& outside) {
        return *outside.data_;
    }

    template <class T>
    [[nodiscard]] static const auto& state(const T& outside) {
        return *outside.state_;
    }

    template <class T, class Data>
    [[nodiscard]] static T around(Data data) {
        return T(std::make_shared<const Data>(std::move(data)));
    }

    template <class Key, class Target>
    static void check_target(const Key& key, Target target) {
        key.check_target(target);
    }

    template <class Passphrase, class... Args>
    [[nodiscard]] static auto stretched(const Passphrase& passphrase, const Args&... args) {
        return passphrase.stretched(args...);
    }
};

template <class T>
[[nodiscard]] const auto& inside(const T& outside) {
    return Access::data(outside);
}

}  // namespace fsig::detail
