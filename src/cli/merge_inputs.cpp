#include "bvsweep/cli/merge_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "bvsweep/core/errors.hpp"

namespace bvsweep {
namespace {

using Paths = std::vector<std::filesystem::path>;

Paths results_in_folder(const std::filesystem::path& folder) {
    Paths files;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
        if (entry.path().extension() == ".h5") {
            files.push_back(entry.path());
        }
    }
    if (files.empty()) {
        throw InputError(fmt::format("cannot merge the folder '{}': {}", folder.string(),
                                     error ? error.message() : "it holds no .h5 file"));
    }
    std::sort(files.begin(), files.end());
    return files;
}

Paths files_listed_in(const std::string& list) {
    Paths files;
    std::ifstream lines(list);
    for (std::string line; std::getline(lines, line);) {
        if (line.find('\0') != std::string::npos) {
            throw InputError(fmt::format("--files-from '{}': it is not a list of names", list));
        }
        if (!line.empty()) {
            files.emplace_back(line);
        }
    }
    if (!lines.eof() || files.empty()) {
        throw InputError(fmt::format("--files-from '{}': {}", list,
                                     lines.eof() ? "it names no file" : std::strerror(errno)));
    }
    return files;
}

}  // namespace

Paths merge_inputs(const Arguments& arguments) {
    Paths files;
    if (const auto list = arguments.options.find("files-from"); list != arguments.options.end()) {
        files = files_listed_in(list->second);
    }
    for (const std::filesystem::path& named : arguments.files) {
        std::error_code missing;  // is reported when the file is read
        const Paths found = is_directory(named, missing) ? results_in_folder(named) : Paths{named};
        files.insert(files.end(), found.begin(), found.end());
    }
    return files;
}

}  // namespace bvsweep
