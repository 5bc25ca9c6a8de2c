#pragma once

// Code that needs a heavy library lies in the folder "muster" beside libmuster.so, and is loaded when a file needs it.

#include <muster/base.hpp>

#include <string>
#include <string_view>

namespace muster {

struct MUSTER_INTERNAL Module {
    /// A shared object, or a helper program.
    std::string_view file;
    /// What has to be installed when muster is built.
    std::string_view package;

    [[nodiscard]] bool is_installed() const;
    /// Throws if it is not installed.
    [[nodiscard]] std::string path() const;

    /// A function with C linkage. Throws if the module cannot be loaded.
    template <class Function>
    [[nodiscard]] Function* find(const char* name) const {
        return reinterpret_cast<Function*>(address_of(name));
    }

private:
    [[nodiscard]] void* address_of(const char* name) const;
};

}  // namespace muster
