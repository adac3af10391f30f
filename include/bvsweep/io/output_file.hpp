#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace bvsweep {

/// The file that `path` names, with links followed. Touches nothing; throws `InputError` if a
/// result cannot be written there.
std::filesystem::path writable_target(const std::filesystem::path& path);

/// Whether the file's permissions forbid this user to change it or, for root, forbid everyone.
bool is_read_only(const std::filesystem::path& path);

/// The right to write one result file, held through a lock file beside it.
///
/// Some file systems have no locks, or keep them to one node. There, too, a file is never broken
/// and no run replaces another's work: each has a temporary file of its own, and looks before it
/// puts that in place.
class OutputFile {
public:
    /// Throws `InputError` if the file cannot be written, or another run is writing it.
    explicit OutputFile(const std::filesystem::path& path);
    ~OutputFile();
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    [[nodiscard]] const std::filesystem::path& name() const { return name_; }
    [[nodiscard]] bool exists() const { return std::filesystem::exists(target_); }

    /// Calls `write` with a temporary name, seals that file, and puts it in place in one step, with
    /// the earlier file's permissions. If anything fails, the earlier file stays as it was.
    void replace(const std::function<void(const std::filesystem::path&)>& write) const;

    /// Makes the next `replace` set the present file aside, under a name that outlasts a kill,
    /// until it is discarded or restored.
    void keep_earlier() { keeps_earlier_ = true; }
    void discard_earlier() const;
    /// If a file was set aside, puts it back, and returns the new name of the one that replaced it.
    [[nodiscard]] std::optional<std::filesystem::path> restore_earlier() const;

private:
    void take_lock();
    [[nodiscard]] std::filesystem::path lock_path() const;
    [[nodiscard]] std::filesystem::path part_path(std::uint32_t writer) const;
    [[nodiscard]] std::filesystem::path aside_path(std::string_view label) const;
    void write_part(const std::function<void(const std::filesystem::path&)>& write) const;
    [[noreturn]] void give_way() const;

    std::filesystem::path name_;    ///< as the user gave it
    std::filesystem::path target_;  ///< with links followed
    std::uint32_t writer_;          ///< a random number that tells this run from others
    int lock_ = -1;
    mutable bool keeps_earlier_ = false;
    mutable std::string known_seal_;  ///< of the target, as this run found it or last wrote it
};

}  // namespace bvsweep
