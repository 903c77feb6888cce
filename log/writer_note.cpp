#include "log/writer_note.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "formats/seals_reader.hpp"
#include "src/encoding/codec.hpp"

namespace fsig::detail {

namespace {

constexpr std::string_view note_header = "FSIG WRITER NOTE V1\n";

}  // namespace

WriterNote::WriterNote(const Path& secret_file)
    : path_(
          anchored(secret_file).replace_filename("." + secret_file.filename().string() + ".note")) {
    try {
        const SecretBuffer content = start_of_file(path_);
        Reader in(content.view());
        if (text_of(in.bytes(note_header.size(), "its header")) != note_header) return;
        inode_ = in.u64("the inode");
        lost_ = in.u64("the count");
    } catch (const Error&) {
        inode_ = 0;
    }
}

void WriterNote::set(std::uint64_t inode, std::uint64_t lost) try {
    if (inode == inode_ && lost == lost_) return;
    inode_ = inode;
    lost_ = lost;
    if (inode == 0 && lost == 0) return static_cast<void>(unlink(path_.c_str()));
    // It is changed in place, which works on a full disk.
    File file(path_, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK, 0644);
    file.write_at(0, Writer().bytes(bytes_of(note_header)).u64(inode).u64(lost).view());
    file.sync();
    sync_folder_of(path_);
} catch (const Error&) {
    return;
}

std::optional<Path> WriterNote::find_renamed(const Path& log) const {
    using Walk = std::filesystem::recursive_directory_iterator;
    std::error_code error;
    for (Walk each(folder_of(log), std::filesystem::directory_options::skip_permission_denied,
                   error);
         !error && each != Walk(); each.increment(error)) {
        if (each.depth() == 1) each.disable_recursion_pending();
        // The inode of a file that has been deleted may now be any other file's.
        const Path& path = each->path();
        struct stat status {};
        if (path.filename().native().starts_with(log.stem().native()) &&
            !is_compressed_by_name(path) && lstat(path.c_str(), &status) == 0 &&
            status.st_ino == inode_ && S_ISREG(status.st_mode) && path.extension() != ".seals" &&
            (each.depth() != 0 || path.filename() != log.filename()))
            return path;
    }
    return std::nullopt;
}

}  // namespace fsig::detail
