#include "bvsweep/table/decoding.hpp"

#include <fmt/format.h>
#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <memory>

#include "bvsweep/core/text.hpp"
#include "bvsweep/study/limits.hpp"

namespace bvsweep {
namespace {

using Chunk = std::array<char, 65536>;

void append_within_limit(std::string& text, const Chunk& chunk, std::size_t unused) {
    if (text.size() + chunk.size() - unused > limits::table_bytes) {
        throw InputError(fmt::format("once unzipped and decoded, it is larger than the limit of {}",
                                     format_bytes(limits::table_bytes)));
    }
    text.append(chunk.data(), chunk.size() - unused);
}

std::string gunzip(std::string& bytes, const Poll& poll) {
    z_stream stream{};
    constexpr int gzip_format = 16;
    if (inflateInit2(&stream, MAX_WBITS + gzip_format) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_stream*)> cleanup(&stream, inflateEnd);
    stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    std::string text;
    for (Chunk chunk;; poll()) {
        stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
        stream.avail_out = chunk.size();
        const int status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END) {
            throw InputError("the gzip data is damaged or cut short");
        }
        append_within_limit(text, chunk, stream.avail_out);
        if (status == Z_STREAM_END) {
            // A tape, or a copy by blocks, pads a file with zeros.
            if (bytes.find_first_not_of('\0', bytes.size() - stream.avail_in) == bytes.npos) {
                return text;
            }
            inflateReset(&stream);  // `cat a.gz b.gz` is a gzip file too
        }
    }
}

std::string to_utf8(std::string& bytes, const std::string& encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
        throw InputError(fmt::format(
            "--encoding '{}' is not known; 'iconv -l' lists the names, such as cp1252, latin1 and "
            "utf-16",
            excerpt(encoding)));
    }
    const std::unique_ptr<void, int (*)(iconv_t)> cleanup(converter, iconv_close);
    std::string text;
    char* in = bytes.data();
    std::size_t unread = bytes.size();
    Chunk chunk;
    for (bool flushed = false; !flushed;) {
        char* out = chunk.data();
        std::size_t unused = chunk.size();
        flushed = unread == 0;  // some encodings hold the last letter back, for an accent
        const std::size_t status =
            iconv(converter, flushed ? nullptr : &in, &unread, &out, &unused);
        const bool failed = status == static_cast<std::size_t>(-1) && errno != E2BIG;
        append_within_limit(text, chunk, unused);
        if (failed) {
            throw InputError(fmt::format("line {} is not in --encoding '{}'",
                                         1 + std::count(text.begin(), text.end(), '\n'),
                                         excerpt(encoding)));
        }
    }
    return text;
}

}  // namespace

std::string unzipped(std::string bytes, const Poll& poll) {
    return bytes.starts_with("\x1f\x8b") ? gunzip(bytes, poll) : std::move(bytes);
}

std::string decode_table(std::string bytes, const std::string& encoding, const Poll& poll) {
    bytes = unzipped(std::move(bytes), poll);
    if (!encoding.empty()) {
        bytes = to_utf8(bytes, encoding);
    }
    if (bytes.ends_with('\x1a')) {  // the end-of-file mark of DOS
        bytes.pop_back();
    }
    return bytes;
}

}  // namespace bvsweep
