#include <muster/record/rank/sites.hpp>

#include <link.h>
#include <sys/stat.h>
#include <unwind.h>

#include <climits>
#include <cstdlib>

namespace muster::record {
namespace {

struct Module {
    std::uintptr_t address = 0;
    /// Null for code that lies in none.
    const char* path = nullptr;
    std::uintptr_t base = 0;
};

// Unlike dladdr, this does not wait for another thread that is in a library's constructor.
Module module_at(const void* address) {
    Module found{.address = reinterpret_cast<std::uintptr_t>(address)};
    ::dl_iterate_phdr(
        [](dl_phdr_info* module, std::size_t, void* data) {
            Module& wanted = *static_cast<Module*>(data);
            for (const ElfW(Phdr) & segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
                if (segment.p_type == PT_LOAD &&
                    wanted.address - module->dlpi_addr - segment.p_vaddr < segment.p_memsz) {
                    wanted = {.address = wanted.address, .path = module->dlpi_name, .base = module->dlpi_addr};
                    return 1;
                }
            }
            return 0;
        },
        &found);
    return found;
}

std::vector<const char*>& tools() {
    static auto* const paths = new std::vector<const char*>();  // MPI may be called after static destructors.
    return *paths;
}

bool is_part_of_mpi(const char* path) {
    const std::string_view name = std::string_view(path).substr(std::string_view(path).rfind('/') + 1);
    constexpr std::array starts{"libmpi.",  "libmpi_",  "libmpi++",  "libmpich",    "libmpifort", "libmpicxx",
                                "libmpigc", "libmpigf", "libfmpich", "libopen-pal", "libmca_",    "mca_"};
    return std::ranges::any_of(starts, [&](const char* start) { return name.starts_with(start); }) ||
           std::ranges::count(tools(), path) > 0;
}

void define_site(Journal& journal, const Module& module) {
    const char* const name = module.path == nullptr ? "" : module.path[0] == '\0' ? "/proc/self/exe" : module.path;
    struct stat status{};
    ::stat(name, &status);
    std::array<char, PATH_MAX> path{};
    journal.add(
        {.type = Type::site},
        journal::Site{.offset = module.address - module.base,
                      .file_size = static_cast<std::uint64_t>(status.st_size),
                      .modified = status.st_mtim.tv_sec * trace::nanoseconds_per_second + status.st_mtim.tv_nsec},
        std::string_view(::realpath(name, path.data()) != nullptr           ? path.data()
                         : module.path != nullptr && module.path[0] == '\0' ? program_invocation_name
                                                                            : name));
    // Its line can be found only while the module's file is there.
    journal.hurry();
}

}  // namespace

void Sites::add_tool(const void* address) {
    if (const char* const path = module_at(address).path; !is_part_of_mpi(path)) {
        tools().push_back(path);
    }
}

Sites::Place& Sites::place_of(const void* address) {
    const auto [entry, is_new] = places_.try_emplace(address);
    Place& place = entry->second;
    if (is_new) {
        const Module module = module_at(address);
        if (module.path == module_at(reinterpret_cast<const void*>(&define_site)).path) {
            place.owner = Owner::recorder;
        } else if (module.path != nullptr && is_part_of_mpi(module.path)) {
            place.owner = Owner::mpi;
        } else {
            place.site = ++count_;
            define_site(*journal_, module);
        }
    }
    return place;
}

// On x86-64, a frame ends with its return address.
[[gnu::no_sanitize_address]] const Sites::Place* Sites::through_known_frames(Caller caller) {
    const Place* place = &place_of(caller.return_address);
    while (place->owner == Owner::mpi) {
        if (place->frame_size == 0) {
            return nullptr;
        }
        caller.frame += place->frame_size;
        const auto next = places_.find(reinterpret_cast<const void* const*>(caller.frame)[-1]);
        if (next == places_.end()) {
            return nullptr;
        }
        place = &next->second;
    }
    return place;
}

const Sites::Place* Sites::by_unwinding(Caller caller) {
    struct Walk {
        Sites* sites;
        Caller caller;
        Place* place = nullptr;

        _Unwind_Reason_Code step(const void* address, const char* frame) {
            // A frame that has room from alloca differs from call to call. Even so, a small one leads only to stack.
            constexpr std::size_t largest_frame = 1024;
            if (place == nullptr && address != caller.return_address) {
                return _URC_NO_REASON;  // These are the recorder's own.
            }
            if (place != nullptr) {
                const auto size = static_cast<std::size_t>(frame - caller.frame);
                place->has_varying_frame |=
                    size > largest_frame || (place->frame_size != 0 && place->frame_size != size);
#ifdef __x86_64__
                place->frame_size = place->has_varying_frame ? 0 : size;
#endif
            }
            caller = {address, frame};
            place = &sites->place_of(address);
            return place->owner == Owner::mpi ? _URC_NO_REASON : _URC_END_OF_STACK;
        }
    } walk{.sites = this, .caller = caller};
    _Unwind_Backtrace(
        [](_Unwind_Context* context, void* data) {
            // NOLINTBEGIN(performance-no-int-to-ptr)
            return static_cast<Walk*>(data)->step(reinterpret_cast<const void*>(_Unwind_GetIP(context)),
                                                  reinterpret_cast<const char*>(_Unwind_GetCFA(context)));
            // NOLINTEND(performance-no-int-to-ptr)
        },
        &walk);
    return walk.place;
}

std::uint32_t Sites::look_up(Caller caller) {
    if (const Place& own = place_of(caller.return_address); own.owner == Owner::program) {
        recent_of(caller.return_address) = {.address = caller.return_address, .site = own.site};
    }
    const Place* place = through_known_frames(caller);
    place = place != nullptr ? place : by_unwinding(caller);
    return place != nullptr ? place->site : 0;
}

}  // namespace muster::record
