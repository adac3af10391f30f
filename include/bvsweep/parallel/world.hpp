#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <stdexcept>

namespace bvsweep {

/// A failure that every rank has been told of, so that they can end in good order.
class SharedFailure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// The ranks of a run, for as long as this object lives: those of the launch that were given the
/// same arguments. All that communicates is collective.
class World {
public:
    World();
    ~World();
    World(const World&) = delete;
    World& operator=(const World&) = delete;

    [[nodiscard]] std::size_t rank() const { return rank_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool is_root() const { return rank_ == 0; }
    [[nodiscard]] std::size_t ranks_on_this_node() const;

    /// Runs `step`. If it throws on any rank, the lowest such rank's error is thrown on all, as an
    /// `InputError`, `Interrupted` or `SharedFailure`. `step` itself must not communicate.
    void together(const std::function<void()>& step) const;

    /// `together`, with a step for rank 0 alone.
    void on_root(const std::function<void()>& step) const;

    /// Copies a string or a vector of plain values from rank `from` to all others.
    template <class Container>
    void share(Container& values, std::size_t from = 0) const {
        std::size_t count = values.size();
        share_value(count, from);
        values.resize(count);
        share_bytes(std::as_writable_bytes(std::span(values)), from);
    }

    template <class Plain>
    void share_value(Plain& value, std::size_t from = 0) const {
        share_bytes(std::as_writable_bytes(std::span(&value, 1)), from);
    }

    [[nodiscard]] std::size_t minimum(std::size_t value) const;
    void maximum_everywhere(std::span<std::int32_t> values) const;
    void sum_on(std::size_t owner, std::span<std::int64_t> values) const;

    /// Ends all ranks at once, for a failure that the others cannot be told of.
    [[noreturn]] void abort(int status) const;

private:
    void share_bytes(std::span<std::byte> bytes, std::size_t from) const;

    std::size_t rank_ = 0;
    std::size_t size_ = 1;
};

}  // namespace bvsweep
