#include "bvsweep/io/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <system_error>
#include <tuple>
#include <utility>

#include "bvsweep/core/errors.hpp"
#include "bvsweep/io/seal.hpp"

namespace bvsweep {
namespace {

namespace fs = std::filesystem;

/// Returns errno, or 0.
int flush_to_disk(const fs::path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return errno;
    }
    const int error = fsync(descriptor) == 0 ? 0 : errno;
    close(descriptor);
    return error;
}

bool is_still_named(int descriptor, const fs::path& path) {
    struct stat opened {};
    struct stat named {};
    return fstat(descriptor, &opened) == 0 && stat(path.c_str(), &named) == 0 &&
           opened.st_ino == named.st_ino;
}

/// Also a link whose file is not there yet. Throws if the folder is missing, or the links loop.
fs::path follow_links(const fs::path& path) {
    std::ignore = fs::status(path);  // finds a loop
    const fs::path found = fs::canonical(fs::absolute(path).parent_path()) / path.filename();
    return fs::is_symlink(found) ? follow_links(found.parent_path() / fs::read_symlink(found))
                                 : found;
}

[[noreturn]] void refuse_output(const fs::path& name, std::string_view cause) {
    throw InputError(fmt::format("--output '{}': {}", name.string(), cause));
}

}  // namespace

fs::path writable_target(const fs::path& path) {
    if (path.string().find_first_of("\r\n") != std::string::npos) {
        throw InputError("--output: the file's name has a line break");
    }
    fs::path target;
    try {
        target = follow_links(path);
    } catch (const fs::filesystem_error& error) {
        refuse_output(path, "it cannot be written: " + error.code().message());
    }
    if (!target.has_filename() || (fs::exists(target) && !fs::is_regular_file(target))) {
        refuse_output(path, "it is a folder or a device, not a file");
    }
    if (faccessat(AT_FDCWD, target.parent_path().c_str(), W_OK, AT_EACCESS) != 0) {
        refuse_output(path, fmt::format("it cannot be written: {}", std::strerror(errno)));
    }
    return target;
}

bool is_read_only(const fs::path& path) {
    constexpr fs::perms writing =
        fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write;
    return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0 ||
           (fs::status(path).permissions() & writing) == fs::perms::none;
}

OutputFile::OutputFile(const fs::path& path)
    : name_(path), target_(writable_target(path)), writer_(std::random_device()()) {
    take_lock();
    // The lock file names its holder, so that the next one can clear up after a kill.
    if (std::uint32_t killed = 0; pread(lock_, &killed, sizeof killed, 0) == sizeof killed) {
        unlink(part_path(killed).c_str());
    }
    std::ignore = pwrite(lock_, &writer_, sizeof writer_, 0);
    known_seal_ = read_seal(target_);
}

OutputFile::~OutputFile() {
    unlink(lock_path().c_str());
    close(lock_);
}

void OutputFile::take_lock() {
    // The last holder removes the lock file, perhaps between this run's open and its lock.
    while (lock_ < 0 || !is_still_named(lock_, lock_path())) {
        if (lock_ >= 0) {
            close(lock_);
        }
        lock_ = open(lock_path().c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (lock_ < 0) {
            refuse_output(name_, fmt::format("it cannot be written: {}", std::strerror(errno)));
        }
        // This is an fcntl lock, since on GPFS one from flock holds on its own node only.
        // Any other error means a file system without locks.
        if (lockf(lock_, F_TLOCK, 0) != 0 && (errno == EAGAIN || errno == EACCES)) {
            close(lock_);
            refuse_output(
                name_, "another bvsweep is writing it; wait for that one, or choose another name");
        }
    }
}

fs::path OutputFile::lock_path() const {
    return target_.parent_path() / fmt::format(".{}.lock", target_.filename().string());
}

fs::path OutputFile::part_path(std::uint32_t writer) const {
    return target_.parent_path() / fmt::format(".bvsweep-{:08x}.part", writer);
}

fs::path OutputFile::aside_path(std::string_view label) const {
    return fmt::format("{}.{}{:08x}", target_.string(), label, writer_);
}

void OutputFile::replace(const std::function<void(const fs::path&)>& write) const {
    const fs::path part = part_path(writer_);
    bool is_contested = false;
    try {
        write_part(write);
        const std::string own_seal = read_seal(part);
        const std::string seal = read_seal(target_);
        is_contested = !seal.empty() && seal != known_seal_;
        if (!is_contested) {
            // With a second link, the output is never missing. Not every file system has links.
            if (std::exchange(keeps_earlier_, false) && exists() &&
                link(target_.c_str(), aside_path("earlier-").c_str()) != 0) {
                fs::rename(target_, aside_path("earlier-"));
            }
            fs::rename(part, target_);
            known_seal_ = own_seal;
        }
    } catch (const std::exception& error) {
        unlink(part.c_str());
        throw std::runtime_error(fmt::format("cannot write '{}': {}{}", name_.string(),
                                             describe_failure(error),
                                             exists() ? "; the earlier file is intact" : ""));
    }
    if (is_contested) {
        give_way();
    }
    flush_to_disk(target_.parent_path());  // not every file system can, and the data is safe
}

void OutputFile::discard_earlier() const {
    unlink(aside_path("earlier-").c_str());
}

std::optional<fs::path> OutputFile::restore_earlier() const {
    // What another run has written meanwhile is not this one's to move.
    if (!fs::exists(aside_path("earlier-")) || read_seal(target_) != known_seal_) {
        return std::nullopt;
    }
    fs::rename(target_, aside_path("failed-"));
    fs::rename(aside_path("earlier-"), target_);
    return aside_path("failed-");
}

void OutputFile::write_part(const std::function<void(const fs::path&)>& write) const {
    const fs::path part = part_path(writer_);
    struct stat earlier {};
    const bool replaces = stat(target_.c_str(), &earlier) == 0;
    // A private result must be private while it is written, too.
    const int created = creat(part.c_str(), replaces ? 0600 : 0666);
    if (created < 0) {
        throw std::system_error(errno, std::generic_category());
    }
    close(created);
    write(part);
    append_seal(part);
    if (const int error = flush_to_disk(part); error != 0) {
        throw std::system_error(error, std::generic_category());
    }
    if (replaces) {  // as far as the file system and this user's groups allow
        std::ignore = chown(part.c_str(), static_cast<uid_t>(-1), earlier.st_gid);
        chmod(part.c_str(), earlier.st_mode & 0777U);
    }
}

void OutputFile::give_way() const {
    const fs::path aside = aside_path("");
    fs::rename(part_path(writer_), aside);
    throw std::runtime_error(
        fmt::format("another bvsweep has written '{}' meanwhile, so this one has saved its trials "
                    "in '{}' and stops",
                    name_.string(), aside.string()));
}

}  // namespace bvsweep
