#pragma once

#include <muster/base/helper/pool.hpp>
#include <muster/formats/array/adios/protocol.hpp>

namespace muster::formats::adios {

/// Processes of read-adios, shared by all the sets of a command. Each loads a set's metadata for itself, so a second
/// one is started only to decode blocks. Whatever becomes of one is thrown as an `Error`. Safe on several threads at
/// once.
class Readers {
public:
    /// The processes may take about `memory` bytes together, or one of them twice that.
    explicit Readers(std::uint64_t memory);

    template <class Answer>
    [[nodiscard]] Answer ask(const protocol::Request& request) {
        return helper::decoded<Answer>(exchange(request, {}));
    }
    void decode(const protocol::Request& request, ByteSpan into) { static_cast<void>(exchange(request, into)); }

private:
    [[nodiscard]] std::string exchange(const protocol::Request& request, ByteSpan into);

    std::uint64_t memory_;
    helper::Pool pool_;
};

}  // namespace muster::formats::adios
