// Turns an address into a line of source, with libdw.

#include <muster/trace/journal/source_line.hpp>

#include <cxxabi.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <cstdlib>
#include <map>
#include <memory>
#include <mutex>
#include <span>

namespace muster::trace::journal {
namespace {

template <class T>
using Malloced = std::unique_ptr<T, decltype([](T* memory) { std::free(memory); })>;

struct ElfFile {
    explicit ElfFile(const std::string& path) {
        // The standard search would go on to the servers that this names.
        static const bool has_servers = std::getenv("DEBUGINFOD_URLS") != nullptr;  // NOLINT(concurrency-mt-unsafe)
        static const Dwfl_Callbacks callbacks{.find_debuginfo = has_servers ? dwfl_build_id_find_debuginfo
                                                                            : dwfl_standard_find_debuginfo};
        session.reset(dwfl_begin(&callbacks));
        module = dwfl_report_elf(session.get(), path.c_str(), path.c_str(), -1, 0, true);
        dwfl_report_end(session.get(), nullptr, nullptr);
    }

    std::unique_ptr<Dwfl, decltype(&dwfl_end)> session{nullptr, dwfl_end};
    /// Null if the file cannot be read.
    Dwfl_Module* module = nullptr;
};

std::string demangled(const char* symbol) {
    const Malloced<char> plain(
        std::string_view(symbol).starts_with("_Z") ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr);
    return plain ? plain.get() : symbol;
}

// Clang writes no table of the units' addresses, so there they have to be searched.
Dwarf_Die* unit_at(Dwfl_Module* module, Dwarf_Addr address, Dwarf_Addr& bias) {
    Dwarf_Die* unit = dwfl_module_addrdie(module, address, &bias);
    if (unit != nullptr && dwarf_haspc(unit, address - bias) > 0) {
        return unit;
    }
    for (unit = dwfl_module_nextcu(module, nullptr, &bias);
         unit != nullptr && dwarf_haspc(unit, address - bias) <= 0;) {
        unit = dwfl_module_nextcu(module, unit, &bias);
    }
    return unit;
}

// The innermost, which may have been inlined. Empty if the unit does not say.
std::string function_at(Dwarf_Die* unit, Dwarf_Addr address) {
    Dwarf_Die* first = nullptr;
    const int count = dwarf_getscopes(unit, address, &first);
    const Malloced<Dwarf_Die> owner(first);
    for (Dwarf_Die& scope : std::span(first, std::max(count, 0))) {
        if (dwarf_tag(&scope) == DW_TAG_subprogram || dwarf_tag(&scope) == DW_TAG_inlined_subroutine) {
            Dwarf_Attribute attribute;
            const char* const symbol = dwarf_formstring(dwarf_attr_integrate(&scope, DW_AT_linkage_name, &attribute));
            const char* const name = dwarf_diename(&scope);
            // Only its symbol has a C++ function's class.
            return symbol != nullptr && std::string_view(symbol).starts_with("_Z") ? demangled(symbol)
                   : name != nullptr                                               ? name
                                                                                   : "";
        }
    }
    return "";
}

void find_line(Dwfl_Module* module, Dwarf_Addr address, SourceLine& found) {
    Dwarf_Addr bias = 0;
    if (Dwarf_Die* const unit = unit_at(module, address, bias)) {
        found.function = function_at(unit, address - bias);
        Dwarf_Line* const line = dwarf_getsrc_die(unit, address - bias);
        if (const char* const file = dwarf_linesrc(line, nullptr, nullptr); file != nullptr) {
            found.file = file;
            dwarf_lineno(line, &found.line);
        }
    }
    GElf_Sym symbol{};
    GElf_Off offset = 0;
    const char* const name = dwfl_module_addrinfo(module, address, &offset, &symbol, nullptr, nullptr, nullptr);
    // In a stripped file, the nearest symbol may be another function's.
    if (name != nullptr && offset < symbol.st_size && (found.line == 0 || found.function.empty())) {
        found.function = demangled(name);
        found.offset = offset + 1;
    }
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void muster_find_line(const std::string& path, std::uint64_t address,
                                                                SourceLine& found) {
    static std::mutex mutex;
    static std::map<std::string, ElfFile> files;
    const std::scoped_lock lock(mutex);
    if (Dwfl_Module* const module = files.try_emplace(path, path).first->second.module) {
        // The return address may belong to the next line.
        find_line(module, address - 1, found);
    }
}

}  // namespace muster::trace::journal
