#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "bvsweep/cli/commands.hpp"
#include "bvsweep/cli/wrapping.hpp"
#include "bvsweep/core/errors.hpp"

namespace bvsweep {

// Line by line, since Open MPI 5's mpirun can put half a line on standard error (OpenPMIx #3858).
void print_data(std::string_view text) {
    while (!text.empty()) {
        const std::size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
        if (std::fwrite(text.data(), 1, length, stdout) != length || std::fflush(stdout) != 0) {
            throw std::system_error(errno, std::generic_category(),
                                    "cannot write to standard output");
        }
        text.remove_prefix(length);
    }
}

void print_result(std::string_view text) {
    print_data(wrap(text, terminal_width(stdout)));
}

// A log that cannot be written is no reason to lose a run.
void print_note(std::string_view text) {
    const std::string wrapped = wrap(text, terminal_width(stderr));
    static_cast<void>(std::fwrite(wrapped.data(), 1, wrapped.size(), stderr));
}

void print_warning(std::string_view text) {
    print_note("bvsweep: warning: " + std::string(text) + "\n");
}

int print_error(const std::exception& error) {
    print_note("bvsweep: error: " + describe_failure(error) + "\n");
    return dynamic_cast<const InputError*>(&error) != nullptr ? exit_status::bad_input
                                                              : exit_status::failure;
}

}  // namespace bvsweep
