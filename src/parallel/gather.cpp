#include "bvsweep/parallel/gather.hpp"

#include <algorithm>

#include "bvsweep/parallel/communicator.hpp"

namespace bvsweep {

void gather_bytes(const World& world, std::span<const std::byte> own,
                  const std::function<std::span<std::byte>(std::size_t bytes)>& room) {
    constexpr std::size_t most = std::size_t{1} << 27U;  // MPI counts in int
    constexpr int channel = 0;
    const auto length = [&](std::size_t left) { return static_cast<int>(std::min(most, left)); };
    const std::uint64_t size = own.size();
    std::vector<std::uint64_t> sizes(world.is_root() ? world.size() : 0);
    complete([&](MPI_Request* request) {
        MPI_Igather(&size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, 0, world_communicator(),
                    request);
    });
    for (std::size_t at = 0; !world.is_root() && at < size; at += most) {
        complete([&](MPI_Request* request) {
            MPI_Isend(&own[at], length(size - at), MPI_BYTE, 0, channel, world_communicator(),
                      request);
        });
    }
    for (std::size_t rank = 1; rank < sizes.size(); ++rank) {
        const std::span<std::byte> bytes = room(sizes[rank]);
        for (std::size_t at = 0; at < bytes.size(); at += most) {
            complete([&](MPI_Request* request) {
                MPI_Irecv(&bytes[at], length(bytes.size() - at), MPI_BYTE, static_cast<int>(rank),
                          channel, world_communicator(), request);
            });
        }
    }
}

}  // namespace bvsweep
