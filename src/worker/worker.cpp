#include "bvsweep/worker/worker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>

#include "bvsweep/core/clock.hpp"
#include "bvsweep/core/text.hpp"
#include "bvsweep/study/python_text.hpp"
#include "bvsweep/worker/find_python.hpp"

namespace bvsweep {
namespace {

Worker* this_ranks_worker = nullptr;

std::string read_objects(std::string_view path) {
    return read_file(path, std::numeric_limits<std::int32_t>::max());
}

}  // namespace

WorkerSetup read_worker_setup(const Settings& settings) {
    if (options_in_python(settings).empty()) {
        for (const std::string_view option : {"python", "python-objects"}) {
            // A table may need Python to be read, and `bvsweep.run` cannot see into a study file.
            if (settings.has(option) && !settings.has("data")) {
                settings.refuse(option,
                                "it applies only with --estimator, --truth python:EXPR or --data");
            }
        }
        return {};
    }
    WorkerSetup setup;
    if (settings.has("python")) {
        setup.python = settings.text("python");
    } else if (const char* const variable = std::getenv("BVSWEEP_PYTHON")) {
        setup.python = variable;
    }
    if (settings.has("python-objects")) {
        setup.objects = settings.parse("python-objects", read_objects);
    }
    return setup;
}

Worker::Worker(Settings settings, WorkerSetup setup, const std::filesystem::path& study_file,
               std::function<bool()> signalled)
    : settings_(std::move(settings)),
      signalled_(std::move(signalled)),
      named_python_(std::move(setup.python)) {
    definitions_.push_back({"setup", "", study_file.parent_path().string(), "."});
    definitions_.back()[1] = std::move(setup.objects);  // a list of values would copy a frame
    choose();
}

void Worker::choose() {
    this_ranks_worker = this;
}

Worker::~Worker() {
    this_ranks_worker = this_ranks_worker == this ? nullptr : this_ranks_worker;
    if (process_) {
        process_->let_finish();
    }
}

Worker& Worker::of_this_rank() {
    if (this_ranks_worker == nullptr) {
        throw std::logic_error("only 'bvsweep run' evaluates Python");
    }
    return *this_ranks_worker;
}

Message Worker::ask(Request request, const Poll& poll, WorkerWarnings& warnings) {
    poll();
    try {
        if (!process_) {
            start(poll);
        }
        return exchange(request, poll, warnings);
    } catch (const PythonError&) {
        throw;
    } catch (const WorkerEnded& error) {
        const std::size_t step = process_->step();
        process_.reset();
        throw PythonError(error.what(), step);
    } catch (...) {
        process_.reset();
        throw;
    }
}

void Worker::set_table(Message parts) {
    if (!parts.empty()) {
        parts.insert(parts.begin(), "table");
        definitions_.push_back(std::move(parts));
    }
}

void Worker::define(Request request, const Poll& poll, WorkerWarnings& warnings) {
    Message definition(request.begin(), request.end());
    if (std::ranges::find(definitions_, definition) == definitions_.end()) {
        ask(request, poll, warnings);
        definitions_.push_back(std::move(definition));
        versions_.clear();
    }
}

const std::string& Worker::versions(const Poll& poll) {
    if (versions_.empty()) {
        WorkerWarnings not_the_users;
        versions_ = ask({"versions"}, poll, not_the_users).at(0);
    }
    return versions_;
}

Poll Worker::patient_poll() const {
    constexpr double patience = 5;
    return [this, watch = Stopwatch()] {
        if (signalled_() && watch.seconds() > patience) {
            throw Interrupted();
        }
    };
}

void Worker::start(const Poll& poll) {
    try {
        process_ = start_python(named_python_, poll);
    } catch (const InputError& error) {
        if (named_python_.empty()) {
            settings_.refuse(options_in_python(settings_).back(), error.what());
        }
        if (settings_.has("python")) {
            settings_.refuse("python", error.what());
        }
        throw InputError(fmt::format("BVSWEEP_PYTHON '{}': {}", named_python_, error.what()));
    }
    WorkerWarnings counted_before;
    for (const Message& definition : definitions_) {
        exchange(std::vector<std::string_view>(definition.begin(), definition.end()), poll,
                 counted_before);
    }
}

Message Worker::exchange(std::span<const std::string_view> request, const Poll& poll,
                         WorkerWarnings& warnings) {
    process_->send(request, poll);
    Message answer = process_->receive(poll);
    if (!answer[1].empty()) {
        for (const std::string& warning : split(answer[1], '\n')) {
            const std::size_t space = warning.find(' ');
            warnings.emplace(std::stoul(warning.substr(0, space)), warning.substr(space + 1));
        }
    }
    if (answer[0] != "ok") {
        throw PythonError(answer.back(), process_->step());
    }
    answer.erase(answer.begin(), answer.begin() + 2);
    return answer;
}

void read_numbers(const Message& answer, std::span<double> out) {
    if (answer.size() != 1 || answer[0].size() != out.size_bytes()) {
        throw std::runtime_error("the Python worker's answer is of the wrong size");
    }
    std::memcpy(out.data(), answer[0].data(), out.size_bytes());
}

}  // namespace bvsweep
