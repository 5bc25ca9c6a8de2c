#include "targets.hpp"

#include <iostream>

namespace muster::fuzz {
namespace {

using Target = void (*)(Case&);

void read_tables(Case& input) {
    parse_typed_text(input);
    read_arrays(input);
    read_traces(input);
}

// Those with one function differ in their seeds.
Target chosen_target() {
    const std::map<std::string, Target> targets{
        {"mar", read_native_arrays}, {"pieces", read_arrays}, {"netcdf", read_arrays},     {"zarr", read_arrays},
        {"bp", inspect_bp},          {"otf2", inspect_otf2},  {"mtr", read_native_traces}, {"clog", read_traces},
        {"rlog", read_traces},       {"chrome", read_traces}, {"tables", read_tables}};
    const char* name = std::getenv("MUSTER_FUZZ_TARGET");  // NOLINT(concurrency-mt-unsafe): there is one thread.
    if (name == nullptr || !targets.contains(name)) {
        std::cerr << "MUSTER_FUZZ_TARGET must be one of:";
        for (const auto& target : targets) {
            std::cerr << ' ' << target.first;
        }
        std::cerr << '\n';
        std::_Exit(2);
    }
    return targets.at(name);
}

}  // namespace
}  // namespace muster::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const muster::fuzz::Target target = muster::fuzz::chosen_target();
    muster::fuzz::Case input({data, size});
    target(input);
    return 0;
}
