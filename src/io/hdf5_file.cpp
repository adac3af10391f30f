#include "bvsweep/io/hdf5_file.hpp"

#include <fmt/format.h>
#include <hdf5.h>
#include <hdf5_hl.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <utility>

#include "bvsweep/io/hdf5_calls.hpp"
#include "bvsweep/io/seal.hpp"

namespace bvsweep {
namespace {

using hdf5::checked;
using hdf5::Handle;

Handle text_type() {
    Handle type(H5Tcopy(H5T_C_S1));
    checked(H5Tset_size(type, H5T_VARIABLE));
    checked(H5Tset_cset(type, H5T_CSET_UTF8));
    return type;
}

hid_t stored_type(Stored stored) {
    switch (stored) {
        case Stored::float32: return H5T_IEEE_F32LE;
        case Stored::int64: return H5T_STD_I64LE;
        case Stored::int32: return H5T_STD_I32LE;
        case Stored::int8: return H5T_STD_I8LE;
        case Stored::float64: break;
    }
    return H5T_IEEE_F64LE;
}

template <class Number>
hid_t memory_type() {
    if constexpr (std::is_floating_point_v<Number>) {
        return H5T_NATIVE_DOUBLE;
    }
    return sizeof(Number) == 8 ? H5T_NATIVE_INT64 : H5T_NATIVE_INT32;
}

/// netCDF needs the order of creation, and times would make equal results differ.
Handle creation_properties(hid_t kind) {
    Handle properties(H5Pcreate(kind));
    constexpr unsigned tracked = H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED;
    checked(H5Pset_attr_creation_order(properties, tracked));
    checked(H5Pset_obj_track_times(properties, false));
    if (kind != H5P_DATASET_CREATE) {
        checked(H5Pset_link_creation_order(properties, tracked));
    }
    return properties;
}

Handle create_dataset(hid_t file, const std::string& path, hid_t type,
                      const std::vector<hsize_t>& shape, bool checksummed) {
    const Handle properties = creation_properties(H5P_DATASET_CREATE);
    const auto rank = static_cast<int>(shape.size());
    if (checksummed) {
        // The last chunk is stored whole, so the chunks are cut to one size.
        constexpr hsize_t most_in_chunk = 1U << 16U;
        std::vector<hsize_t> chunk = shape;
        for (hsize_t& length : chunk) {
            const hsize_t size =
                std::accumulate(chunk.begin(), chunk.end(), hsize_t{1}, std::multiplies<>());
            const hsize_t pieces = (size + most_in_chunk - 1) / most_in_chunk;
            length = (length + pieces - 1) / pieces;
        }
        checked(H5Pset_chunk(properties, rank, chunk.data()));
        checked(H5Pset_fletcher32(properties));
    }
    const Handle space(H5Screate_simple(rank, shape.data(), nullptr));
    return Handle(
        H5Dcreate2(file, path.c_str(), type, space, H5P_DEFAULT, properties, H5P_DEFAULT));
}

Handle open_dataset(hid_t file, const std::string& path) {
    return Handle(H5Dopen2(file, path.c_str(), H5P_DEFAULT));
}

std::string leaf(const std::string& path) {
    return path.substr(path.rfind('/') + 1);
}

void write_attribute(hid_t file, const std::string& object, const std::string& name, hid_t type,
                     const void* value, hsize_t count = 1) {
    const Handle space(count == 1 ? H5Screate(H5S_SCALAR) : H5Screate_simple(1, &count, nullptr));
    const Handle attribute(H5Acreate_by_name(file, object.c_str(), name.c_str(), type, space,
                                             H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
    checked(H5Awrite(attribute, type, value));
}

/// Calls `transfer(memory_space, file_space)` for all of a dataset, or a stretch of its one axis.
template <class Transfer>
void select(const Handle& dataset, hsize_t offset, hsize_t count, Transfer transfer) {
    const Handle space(H5Dget_space(dataset));
    if (count == static_cast<hsize_t>(checked(H5Sget_simple_extent_npoints(space)))) {
        checked(transfer(H5S_ALL, H5S_ALL));
        return;
    }
    if (H5Sget_simple_extent_ndims(space) != 1) {
        throw Hdf5Error("an array has the wrong shape");
    }
    checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, &offset, nullptr, &count, nullptr));
    checked(transfer(Handle(H5Screate_simple(1, &count, nullptr)), space));
}

}  // namespace

Hdf5File::Hdf5File(const std::filesystem::path& path, Mode mode) {
    hdf5::prepare_library();
    const Handle access(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_file_locking(access, false, true));  // its locks fail on Lustre
    if (mode == Mode::read) {
        verify_seal(path);
        file_ = checked(H5Fopen(path.c_str(), H5F_ACC_RDONLY, access));
        return;
    }
    checked(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18));  // checksummed headers
    file_ = checked(
        H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation_properties(H5P_FILE_CREATE), access));
}

Hdf5File::Hdf5File(const Hdf5File& parent, const std::string& group)
    : file_(checked(H5Gopen2(parent.file_, group.c_str(), H5P_DEFAULT))) {}

Hdf5File::~Hdf5File() {
    if (file_ >= 0) {
        H5Idec_ref(file_);
    }
}

bool Hdf5File::has_signature(const std::filesystem::path& path) {
    hdf5::prepare_library();
    return !read_seal(path).empty() || H5Fis_hdf5(path.c_str()) != 0;
}

void Hdf5File::close() {
    checked(H5Fclose(std::exchange(file_, -1)));
}

void Hdf5File::set_attribute(const std::string& object, const std::string& name,
                             const std::string& value) {
    const char* const text = value.c_str();
    write_attribute(file_, object, name, text_type(), &text);
}

void Hdf5File::set_attribute(const std::string& object, const std::string& name,
                             std::int64_t value) {
    write_attribute(file_, object, name, H5T_NATIVE_INT64, &value);
}

void Hdf5File::set_attribute(const std::string& object, const std::string& name, double value) {
    write_attribute(file_, object, name, H5T_NATIVE_DOUBLE, &value);
}

void Hdf5File::set_attribute(const std::string& object, const std::string& name,
                             std::span<const std::int8_t> values) {
    write_attribute(file_, object, name, H5T_NATIVE_INT8, values.data(), values.size());
}

void Hdf5File::add_group(const std::string& path) {
    const Handle link(H5Pcreate(H5P_LINK_CREATE));
    checked(H5Pset_char_encoding(link, H5T_CSET_UTF8));
    const Handle group(
        H5Gcreate2(file_, path.c_str(), link, creation_properties(H5P_GROUP_CREATE), H5P_DEFAULT));
}

void Hdf5File::add_axis(const std::string& path, std::span<const double> values, Stored stored) {
    Handle axis = create_dataset(file_, path, stored_type(stored), {values.size()}, true);
    checked(H5Dwrite(axis, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()));
    checked(H5DSset_scale(axis, leaf(path).c_str()));
    axis.close_dataset();
}

void Hdf5File::add_axis(const std::string& path, const std::vector<std::string>& labels) {
    std::vector<const char*> texts(labels.size());
    std::transform(labels.begin(), labels.end(), texts.begin(), std::mem_fn(&std::string::c_str));
    const Handle type = text_type();
    Handle axis =
        create_dataset(file_, path, type, {labels.size()}, false);  // Fletcher32 refuses text
    checked(H5Dwrite(axis, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, texts.data()));
    checked(H5DSset_scale(axis, leaf(path).c_str()));
    axis.close_dataset();
}

void Hdf5File::add_bare_axis(const std::string& path, std::size_t length) {
    Handle axis = create_dataset(file_, path, H5T_IEEE_F32BE, {length}, false);
    // The words by which netCDF knows such an axis.
    const std::string name =
        fmt::format("This is a netCDF dimension but not a netCDF variable.{:10}", length);
    checked(H5DSset_scale(axis, name.c_str()));
    axis.close_dataset();
}

void Hdf5File::add_array(const std::string& path, const std::vector<std::string>& axes,
                         Stored stored) {
    std::vector<hsize_t> shape(axes.size());
    std::transform(axes.begin(), axes.end(), shape.begin(),
                   [&](const std::string& axis) { return size_of(axis); });
    Handle array = create_dataset(file_, path, stored_type(stored), shape, true);
    for (unsigned i = 0; i < axes.size(); ++i) {
        checked(H5DSattach_scale(array, open_dataset(file_, axes[i]), i));
    }
    array.close_dataset();
}

template <class Number>
void Hdf5File::write(const std::string& path, std::span<const Number> values, std::size_t offset) {
    Handle array = open_dataset(file_, path);
    select(array, offset, values.size(), [&](hid_t memory, hid_t disk) {
        return H5Dwrite(array, memory_type<Number>(), memory, disk, H5P_DEFAULT, values.data());
    });
    array.close_dataset();
}

bool Hdf5File::has(const std::string& path) const {
    const auto slash = path.rfind('/');
    return (slash == path.npos || has(path.substr(0, slash))) &&
           checked(H5Lexists(file_, path.c_str(), H5P_DEFAULT)) > 0;
}

std::optional<std::string> Hdf5File::text_attribute(const std::string& name) const {
    if (checked(H5Aexists(file_, name.c_str())) == 0) {
        return std::nullopt;
    }
    const Handle attribute(H5Aopen(file_, name.c_str(), H5P_DEFAULT));
    const Handle type(H5Aget_type(attribute));
    if (H5Tis_variable_str(type) <= 0 ||
        H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
        return std::nullopt;
    }
    char* text = nullptr;
    checked(H5Aread(attribute, type, &text));
    const std::unique_ptr<char, herr_t (*)(void*)> owner(text, H5free_memory);
    return text == nullptr ? "" : text;
}

std::vector<std::string> Hdf5File::read_labels(const std::string& path) const {
    std::vector<char*> texts(size_of(path));
    checked(H5Dread(open_dataset(file_, path), text_type(), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                    texts.data()));
    std::vector<std::string> labels;
    for (char* const text : texts) {
        labels.emplace_back(text == nullptr ? "" : text);
        H5free_memory(text);
    }
    return labels;
}

double Hdf5File::number_attribute(const std::string& name) const {
    const Handle attribute(H5Aopen(file_, name.c_str(), H5P_DEFAULT));
    if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
        throw Hdf5Error(fmt::format("the attribute '{}' is not one number", name));
    }
    double value = 0;
    checked(H5Aread(attribute, H5T_NATIVE_DOUBLE, &value));
    return value;
}

std::size_t Hdf5File::size_of(const std::string& path) const {
    const Handle space(H5Dget_space(open_dataset(file_, path)));
    return static_cast<std::size_t>(checked(H5Sget_simple_extent_npoints(space)));
}

template <class Number>
std::vector<Number> Hdf5File::read(const std::string& path, std::size_t offset,
                                   std::size_t count) const {
    const Handle array = open_dataset(file_, path);
    // A chunk lost from the index would otherwise read as zeros.
    if (H5Dget_storage_size(array) < size_of(path) * H5Tget_size(Handle(H5Dget_type(array)))) {
        throw Hdf5Error(fmt::format("part of '{}' is missing", path));
    }
    std::vector<Number> values(count);
    select(array, offset, count, [&](hid_t memory, hid_t disk) {
        return H5Dread(array, memory_type<Number>(), memory, disk, H5P_DEFAULT, values.data());
    });
    return values;
}

template void Hdf5File::write(const std::string&, std::span<const double>, std::size_t);
template void Hdf5File::write(const std::string&, std::span<const std::int32_t>, std::size_t);
template void Hdf5File::write(const std::string&, std::span<const std::int64_t>, std::size_t);
template std::vector<double> Hdf5File::read(const std::string&, std::size_t, std::size_t) const;
template std::vector<std::int32_t> Hdf5File::read(const std::string&, std::size_t,
                                                  std::size_t) const;
template std::vector<std::int64_t> Hdf5File::read(const std::string&, std::size_t,
                                                  std::size_t) const;

}  // namespace bvsweep
