#include "bvsweep/worker/find_python.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <system_error>
#include <vector>

namespace bvsweep {
namespace {

constexpr int lacks_package = 3;

/// `-m bvsweep.worker` would search the current folder first, and be loud if the package is absent.
/// The descriptors above 5 are the launcher's, which would wait for any child that inherits one.
constexpr std::string_view bootstrap =
    "import os, sys\n"
    "os.closerange(6, max(map(int, os.listdir('/proc/self/fd'))) + 1)\n"
    "sys.path[:] = filter(None, sys.path)\n"
    "try: import bvsweep.worker\n"
    "except ImportError: sys.exit(3)\n"
    "from bvsweep.worker.serve import main\n"
    "main()";

/// Throws `InputError` with the cause alone.
std::unique_ptr<WorkerProcess> start_in(const std::string& python, const Poll& poll) {
    try {
        auto process = std::make_unique<WorkerProcess>(
            std::vector<std::string>{python, "-c", std::string(bootstrap)});
        if (process->receive(poll) != Message{"bvsweep", "2"}) {
            throw InputError("its bvsweep package is of another release than this program");
        }
        return process;
    } catch (const std::system_error& error) {
        throw InputError(fmt::format("it cannot be started: {}", error.code().message()));
    } catch (const WorkerEnded& error) {
        throw InputError(error.exit_status == lacks_package
                             ? "it lacks the bvsweep package, or has too old a one"
                             : fmt::format("{} as it started", error.what()));
    }
}

std::vector<std::string> usual_pythons() {
    namespace fs = std::filesystem;
    std::error_code unknown;
    const fs::path folder = fs::read_symlink("/proc/self/exe", unknown).parent_path();
    std::vector<std::string> found;
    if (fs::exists(folder / "python3", unknown)) {  // an environment need not be activated
        found.push_back((folder / "python3").string());
    }
    found.emplace_back("python3");
    // A build folder is build/, or one below it.
    for (const fs::path& path : {folder.parent_path() / ".venv/bin/python3",
                                 folder.parent_path().parent_path() / ".venv/bin/python3"}) {
        if (fs::exists(path, unknown)) {
            found.push_back(path.string());
        }
    }
    return found;
}

}  // namespace

std::unique_ptr<WorkerProcess> start_python(const std::string& named, const Poll& poll) {
    if (!named.empty()) {
        return start_in(named, poll);
    }
    std::vector<std::string> causes;
    for (const std::string& python : usual_pythons()) {
        try {
            return start_in(python, poll);
        } catch (const InputError& error) {
            causes.push_back(fmt::format("{}: {}", python, error.what()));
        }
    }
    throw InputError(fmt::format(
        "found no Python to run it in ({}); install the bvsweep package with pip, or name a Python "
        "that has it with --python",
        fmt::join(causes, "; ")));
}

}  // namespace bvsweep
