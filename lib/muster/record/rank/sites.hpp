#pragma once

#include <muster/record/rank/journal.hpp>

#include <unordered_map>

namespace muster::record {

/// Where a call came from.
struct Caller {
    const void* return_address;
    /// The caller's stack pointer at the call.
    const char* frame;
};

/// Finds the first address outside MPI and its bindings, and defines it in the journal.
class Sites {
public:
    explicit Sites(Journal& journal) : journal_(&journal) {}

    /// 0 if MPI itself has made the call, within another, or if the stack does not tell.
    [[nodiscard]] std::uint32_t of(Caller caller) {
        const Recent& recent = recent_of(caller.return_address);
        return recent.address == caller.return_address ? recent.site : look_up(caller);
    }
    /// Takes the module at this address for a part of MPI. Call it before MPI starts.
    static void add_tool(const void* address);

private:
    enum class Owner : std::uint8_t { program, mpi, recorder };
    struct Place {
        Owner owner = Owner::program;
        std::uint32_t site = 0;
        /// Of a function of MPI: how far above lies its own caller's frame. It spares Fortran's calls an unwinding.
        std::size_t frame_size = 0;
        bool has_varying_frame = false;
    };

    /// A call that comes straight from the program.
    struct Recent {
        const void* address = nullptr;
        std::uint32_t site = 0;
    };

    [[nodiscard]] Recent& recent_of(const void* address) {
        return recent_[reinterpret_cast<std::uintptr_t>(address) % recent_.size()];
    }
    [[nodiscard]] std::uint32_t look_up(Caller caller);
    [[nodiscard]] Place& place_of(const void* address);
    [[nodiscard]] const Place* through_known_frames(Caller caller);
    [[nodiscard]] const Place* by_unwinding(Caller caller);

    Journal* journal_;
    std::unordered_map<const void*, Place> places_;
    std::array<Recent, 256> recent_;
    std::uint32_t count_ = 0;
};

}  // namespace muster::record
