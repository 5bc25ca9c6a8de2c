#include <muster/base/io/temporary.hpp>

#include <muster/base/io/interruption.hpp>
#include <muster/base/random_id.hpp>

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <utility>

namespace muster {
namespace {

// A list that only grows and takes no lock, so that a signal handler can walk it.
struct Slot {
    std::atomic<const char*> path = nullptr;
    Slot* next = nullptr;
};
std::atomic<Slot*> slots = nullptr;
// Spares each of thousands of outputs a walk over the slots of all the others.
std::atomic<std::ptrdiff_t> vacant_slots = 0;

Slot* claim_slot(const char* path) {
    for (Slot* slot = slots; slot != nullptr && vacant_slots > 0; slot = slot->next) {
        if (const char* vacant = nullptr; slot->path.compare_exchange_strong(vacant, path)) {
            --vacant_slots;
            return slot;
        }
    }
    auto* slot = new Slot{.path = path, .next = slots};
    while (!slots.compare_exchange_weak(slot->next, slot)) {
    }
    return slot;
}

// std::filesystem::remove_all allocates, which a signal handler may not.
void remove_tree(int parent, const char* name) noexcept {
    if (::unlinkat(parent, name, 0) == 0) {
        return;
    }
    // Other threads may still be adding files.
    for (int attempt = 0; attempt < 8; ++attempt) {
        const int folder = ::openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (folder < 0) {
            return;
        }
        alignas(dirent64) std::array<char, 1024> entries{};
        for (ssize_t size = 0; (size = ::syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
            for (ssize_t at = 0; at < size;) {
                const auto* entry = reinterpret_cast<const dirent64*>(entries.data() + at);
                if (const std::string_view own = entry->d_name; own != "." && own != "..") {
                    remove_tree(folder, entry->d_name);
                }
                at += entry->d_reclen;
            }
        }
        ::close(folder);
        ::unlinkat(parent, name, AT_REMOVEDIR);
    }
}

}  // namespace

Temporary::Temporary(std::string path) : path_(std::move(path)), slot_(&claim_slot(path_.c_str())->path) {}

std::string Temporary::name_beside(const std::string& target) {
    return std::filesystem::path(target).parent_path() / fmt::format(".muster-{:016x}.tmp", random_id());
}

void Temporary::keep() noexcept {
    if (slot_ != nullptr) {
        *std::exchange(slot_, nullptr) = nullptr;
        ++vacant_slots;
    }
}

Temporary::~Temporary() {
    if (slot_ != nullptr) {
        // A handler on another thread may be reading the path.
        const Uninterrupted whole;
        remove_tree(AT_FDCWD, path_.c_str());
        *slot_ = nullptr;
        ++vacant_slots;
    }
}

void remove_temporaries() noexcept {
    for (const Slot* slot = slots; slot != nullptr; slot = slot->next) {
        if (const char* path = slot->path) {
            remove_tree(AT_FDCWD, path);
        }
    }
}

}  // namespace muster
