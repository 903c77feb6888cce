#pragma once

#include <string>
#include <vector>

#include "src/os/file.hpp"

namespace fsig::detail {

/// Another program, whose standard output is read. No shell sees its arguments. Errors: `storage`.
class Child {
public:
    /// Finds `arguments[0]` in the PATH. `input` is all of its standard input.
    explicit Child(std::vector<std::string> arguments, std::string_view input = {});
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    /// Ends it, if it has not been waited for.
    ~Child();

    /// Returns the output up to the next `end`, which is taken too, or nothing after the last.
    [[nodiscard]] std::optional<std::string> next(char end = '\n');
    /// Returns the next `count` bytes, or fewer at the end.
    [[nodiscard]] std::string take(std::size_t count);

    /// Waits for it, and returns its exit code. Errors: `storage`, with what it wrote to standard
    /// error, if the code is above `most`.
    int finish(int most = 0);

    /// The first line that it has written to standard error.
    [[nodiscard]] std::string complaint() const;

private:
    bool read_more();

    std::string name_;
    File errors_;
    std::optional<File> output_;
    pid_t process_ = 0;
    std::string buffer_;
    std::size_t used_ = 0;  // of `buffer_`
};

}  // namespace fsig::detail
