#include <fcntl.h>
#include <openssl/evp.h>

#include <algorithm>
#include <map>

#include "formats/helpers.hpp"
#include "fsig/checksums.hpp"
#include "fsig/signature.hpp"
#include "src/openssl.hpp"
#include "src/os/file.hpp"

namespace fsig {

using namespace detail;

namespace {

/// A file to be checked, and all that a list says of it.
struct FileToCheck {
    std::string path;
    std::vector<ListedFile> lines;
};

/// Where a list and its signature are.
struct ListPlace {
    Path list, signature;
};

Bytes hash_with(const EVP_MD* function, const Path& path) {
    const Owned<EVP_MD_CTX, EVP_MD_CTX_free> state(EVP_MD_CTX_new());
    check_openssl(state && EVP_DigestInit_ex(state.get(), function, nullptr) == 1, "hashing");
    File(path, O_RDONLY).read_in_blocks("hashing", [&](ByteView block) {
        check_openssl(EVP_DigestUpdate(state.get(), block.data(), block.size()) == 1, "hashing");
    });
    Bytes hash(static_cast<std::size_t>(EVP_MD_get_size(function)));
    check_openssl(EVP_DigestFinal_ex(state.get(), hash.data(), nullptr) == 1, "hashing");
    return hash;
}

bool has_hash(const Path& path, const ListedFile& line) {
    Bytes wanted(line.hash.begin(), line.hash.end());
    wanted.insert(wanted.end(), line.rest_of_hash.begin(), line.rest_of_hash.end());
    const auto by = [&](const EVP_MD* function) { return hash_with(function, path) == wanted; };
    switch (line.kind) {
    case HashKind::sha256:
        return std::ranges::equal(hash_file(path), wanted);
    case HashKind::sha384:
        return by(EVP_sha384());
    case HashKind::sha512:
        return by(EVP_sha512());
    case HashKind::sha3_256:
        return by(EVP_sha3_256());
    case HashKind::sha3_512:
        return by(EVP_sha3_512());
    case HashKind::blake2b:
        return by(EVP_blake2b512());
    case HashKind::sha512_or_blake2b:
        return by(EVP_sha512()) || by(EVP_blake2b512());
    }
    return false;
}

using Inode = std::pair<dev_t, ino_t>;

std::optional<Inode> inode_of(const Path& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return std::nullopt;
    return Inode{status.st_dev, status.st_ino};
}

/// Follows no link. Otherwise a link to the list could stand in for a listed file, unchecked.
bool spells(const Path& path, const Path& other) {
    return !other.empty() &&
           anchored(path).lexically_normal() == anchored(other).lexically_normal();
}

bool lies_under(const Path& path, const Inode& folder) {
    std::error_code ignored;
    const Path resolved = std::filesystem::weakly_canonical(anchored(folder_of(path)), ignored);
    for (Path above : {anchored(path).lexically_normal(), resolved / path.filename()}) {
        while (above.has_relative_path()) {
            above = above.parent_path();
            if (inode_of(above) == folder) return true;
        }
    }
    return false;
}

/// The paths that a listed name stands for. If the file is nowhere, that is one path, for the
/// error.
std::vector<Path> paths_of_name(const std::string& name, const ListPlace& place) {
    const Path here = name;
    const Path beside = place.list.parent_path() / name;
    for (const Path& own : {place.list, place.signature}) {
        if (spells(beside, own) || spells(here, own)) return {};
    }
    if (!name_is_taken(here)) return {beside};
    if (!name_is_taken(beside) || inode_of(beside) == inode_of(here)) return {here};
    return {beside, here};
}

std::vector<FileToCheck> all_listed_files(std::span<const ListedFile> lines,
                                          const ListPlace& place) {
    std::vector<FileToCheck> files;
    std::map<Path, std::size_t> positions;
    for (const ListedFile& line : lines) {
        for (const Path& path : paths_of_name(line.name, place)) {
            const auto [at, is_new] = positions.emplace(path, files.size());
            if (is_new) files.push_back({path, {}});
            files[at->second].lines.push_back(line);
        }
    }
    return files;
}

std::vector<FileToCheck> only_named(const std::vector<FileToCheck>& listed,
                                    std::span<const std::string> named, const ListPlace& place) {
    std::map<std::optional<Inode>, std::vector<ListedFile>> lines;
    for (const FileToCheck& file : listed) {
        if (const auto inode = inode_of(file.path))
            std::ranges::copy(file.lines, std::back_inserter(lines[inode]));
    }
    std::vector<FileToCheck> files;
    for (const std::string& name : named) {
        const auto inode = inode_of(name);
        std::error_code ignored;
        if (inode && lines[inode].empty() && std::filesystem::is_directory(name, ignored)) {
            std::ranges::copy_if(listed, std::back_inserter(files), [&](const FileToCheck& file) {
                return lies_under(file.path, *inode);
            });
        } else {
            files.push_back({name, lines[inode]});
            // The user may mean a name as the list has it, and so the file beside the list.
            const Path beside = place.list.parent_path() / name;
            if (const auto twin = inode_of(beside); inode && twin != inode && !lines[twin].empty())
                files.push_back({beside, lines[twin]});
        }
    }
    return files;
}

std::vector<FileToCheck> find_listed_files(std::span<const ListedFile> lines,
                                           const ListPlace& place,
                                           std::span<const std::string> named) {
    std::vector<FileToCheck> files = all_listed_files(lines, place);
    // A pattern such as * also names the list and its signature.
    std::vector<std::string> others;
    std::ranges::copy_if(named, std::back_inserter(others), [&](const Path& name) {
        return std::ranges::none_of(std::array{place.list, place.signature}, [&](const Path& own) {
            return name.filename() == own.filename() &&
                   inode_of(folder_of(name)) == inode_of(folder_of(own));
        });
    });
    if (!others.empty()) files = only_named(files, others, place);
    if (files.empty())
        fail(Errc::invalid_argument, "it lists no files{}",
             others.empty() ? " but itself" : " in the folders that were named");
    return files;
}

CheckedFile check_listed_file(const FileToCheck& file, const std::string& list) try {
    // A pipe could make the caller wait for ever.
    if (!S_ISREG(File(file.path, O_PATH).status().st_mode))
        fail(Errc::storage, "{}: not a regular file", file.path);
    if (file.lines.empty())
        return {file.path, FileVerdict::not_listed,
                formatted("{}: NOT LISTED: {} gives no strong hash of it", file.path, list)};
    if (std::ranges::all_of(file.lines,
                            [&](const auto& line) { return has_hash(file.path, line); }))
        return {file.path, FileVerdict::good};
    return {file.path, FileVerdict::changed,
            formatted("{}: CHANGED: its hash is not the one in {}", file.path, list)};
} catch (const Error& error) {
    const bool is_padded = file.path.ends_with(' ') || file.path.ends_with('\t');
    return {file.path, FileVerdict::error,
            formatted("{}{}", error.what(),
                      is_padded ? "; in the list, its name ends with white space" : "")};
}

}  // namespace

std::string_view name_of(FileVerdict verdict) {
    return std::array{"good", "changed", "not-listed", "error"}.at(
        static_cast<std::size_t>(verdict));
}

bool ListReport::good() const {
    return verification.good() && !files.empty() &&
           std::ranges::count(files, FileVerdict::good, &CheckedFile::verdict) == std::ssize(files);
}

ListReport verify_list(const Verifier& verifier, const Path& list, const ListOptions& options) {
    // The list is read only once, so the bytes that are parsed are those that were verified.
    const Bytes text = read_bytes(list, max_checksum_list_bytes);
    const Path signature = options.signature ? *options.signature : Path(signature_beside(list));
    ListReport report{read_signature(signature), {}};
    report.verification = verifier.verify(hash_bytes(text), report.signature);
    if (options.notify) options.notify(report);
    if (!report.verification.good()) return report;

    const bool is_piped = list == "/dev/stdin";
    const std::string name = is_piped ? "standard input" : list.string();
    const auto files = with_context(name, [&] {
        const auto lines = parse_checksum_list(
            text, [&](const std::string& line) { report.warnings.push_back(name + ": " + line); });
        return find_listed_files(lines, {is_piped ? "" : list, signature}, options.files);
    });
    for (const std::string& file : options.files) {
        if (std::error_code ignored; std::filesystem::is_directory(file, ignored))
            report.warnings.push_back(file +
                                      ": is a folder, so only the listed files in it are checked");
    }
    for (const FileToCheck& file : files) {
        report.files.push_back(check_listed_file(file, name));
        if (options.notify) options.notify(report);
    }
    return report;
}

}  // namespace fsig
