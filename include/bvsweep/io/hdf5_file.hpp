#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace bvsweep {

class Hdf5Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// How numbers are stored. In memory they are double, int32 or int64, and HDF5 converts.
enum class Stored { float64, float32, int64, int32, int8 };

/// An HDF5 file that is also valid netCDF-4, with checksums on all its numbers. Every call is
/// checked, the closing ones too, since that is where a full disk shows. Throws `Hdf5Error`.
class Hdf5File {
public:
    enum class Mode { create, read };

    Hdf5File(const std::filesystem::path& path, Mode mode);
    /// A group of `parent`, in which paths start. It must be closed before its parent.
    Hdf5File(const Hdf5File& parent, const std::string& group);
    ~Hdf5File();
    Hdf5File(const Hdf5File&) = delete;
    Hdf5File& operator=(const Hdf5File&) = delete;

    /// Whether the file begins as HDF5 files do or ends in a seal, damaged or not.
    static bool has_signature(const std::filesystem::path& path);

    void close();

    void set_attribute(const std::string& object, const std::string& name,
                       const std::string& value);
    void set_attribute(const std::string& object, const std::string& name, std::int64_t value);
    void set_attribute(const std::string& object, const std::string& name, double value);

    void set_attribute(const std::string& object, const std::string& name,
                       std::span<const std::int8_t> values);
    void add_group(const std::string& path);

    /// An axis is a dimension scale: with numbers, with labels, or with a length alone.
    void add_axis(const std::string& path, std::span<const double> values, Stored stored);
    void add_axis(const std::string& path, const std::vector<std::string>& labels);
    void add_bare_axis(const std::string& path, std::size_t length);

    /// `axes` are the paths of the array's axes. `write` then fills it.
    void add_array(const std::string& path, const std::vector<std::string>& axes, Stored stored);

    /// All of an array, or a stretch of one that has a single axis.
    template <class Number>
    void write(const std::string& path, std::span<const Number> values, std::size_t offset = 0);

    [[nodiscard]] bool has(const std::string& path) const;
    [[nodiscard]] std::optional<std::string> text_attribute(const std::string& name) const;
    [[nodiscard]] std::vector<std::string> read_labels(const std::string& path) const;
    [[nodiscard]] double number_attribute(const std::string& name) const;
    [[nodiscard]] std::size_t size_of(const std::string& path) const;

    template <class Number>
    [[nodiscard]] std::vector<Number> read(const std::string& path, std::size_t offset,
                                           std::size_t count) const;
    template <class Number>
    [[nodiscard]] std::vector<Number> read(const std::string& path) const {
        return read<Number>(path, 0, size_of(path));
    }

private:
    std::int64_t file_ = -1;
};

}  // namespace bvsweep
