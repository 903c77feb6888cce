#pragma once

#include <memory>
#include <utility>

namespace fsig::detail {

/// `PrimeHash`, `Domain` and `Parameters` are public handles that point to private data. They name
/// this as their friend, so that the library can get from a handle to its data and back.
struct Access {
    template <class Handle>
    [[nodiscard]] static const auto& data(const Handle& handle) {
        return *handle.data_;
    }

    template <class Handle, class Data>
    [[nodiscard]] static Handle wrap(Data data) {
        return Handle(std::make_shared<const Data>(std::move(data)));
    }
};

/// The private data behind a public handle.
template <class Handle>
[[nodiscard]] const auto& inside(const Handle& handle) {
    return Access::data(handle);
}

}  // namespace fsig::detail
