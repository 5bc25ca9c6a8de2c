#include "halo.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>

int main(int argc, char** argv) {
    const std::map<std::string, void (*)(const bench::Halo&, const std::string&)> writers{
        {"mtr", bench::write_native},
        {"clog2", bench::write_clog2},
#ifdef MUSTER_HAVE_OTF2
        {"otf2", bench::write_otf2},
#endif
    };
    if (argc != 5 || !writers.contains(argv[1])) {
        fmt::print(stderr, "usage: make-halo mtr|clog2|otf2 RANKS EVENTS FOLDER\n");
        return 2;
    }
    std::filesystem::create_directories(argv[4]);
    writers.at(argv[1])(bench::Halo::sized(std::stoi(argv[2]), std::stoll(argv[3])), argv[4]);
}
