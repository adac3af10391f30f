#include "bvsweep/table/conversion.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "bvsweep/study/limits.hpp"
#include "bvsweep/worker/find_python.hpp"

namespace bvsweep {

bool is_workbook(std::string_view bytes) {
    // The second is .xls, or a workbook with a password, of which the reader tells the user.
    return bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xd0\xcf\x11\xe0");
}

bool is_parquet(std::string_view bytes) {
    return bytes.starts_with("PAR1") &&
           bytes.find('\0') != bytes.npos;  // and no column called PAR1
}

std::string convert_table(std::string_view bytes, const TableRequest& request, Remarks& remarks,
                          const Poll& poll) {
    const char* const variable = std::getenv("BVSWEEP_PYTHON");
    const std::string python =
        request.python.empty() && variable != nullptr ? variable : request.python;
    const std::string most_bytes = std::to_string(limits::table_bytes);
    const std::string most_values = std::to_string(limits::table_values);
    Message answer;
    try {
        // Not the rank's own worker, which would keep the libraries and their memory to the end.
        const std::unique_ptr<WorkerProcess> process = start_python(python, poll);
        process->send(
            std::to_array<std::string_view>(
                {"convert", is_workbook(bytes) ? "workbook" : "parquet", bytes, request.sheet,
                 request.decimal_mark == ',' ? "," : ".", most_bytes, most_values}),
            poll);
        answer = process->receive(poll);
    } catch (const InputError& error) {
        throw InputError(fmt::format("reading it needs Python{}: {}",
                                     python.empty() ? "" : fmt::format(" ('{}')", python),
                                     error.what()));
    } catch (const WorkerEnded& error) {
        throw InputError(fmt::format("while it was read, {}", error.what()));
    }
    if (answer[0] != "ok") {
        throw InputError(answer.back());
    }
    if (!answer.at(2).empty()) {
        remarks.notes.push_back(answer[2]);
    }
    return std::move(answer.at(3));
}

}  // namespace bvsweep
