// Stands in for libFuzzer: gives each named file to the target once.

#include "targets.hpp"

#include <filesystem>
#include <iostream>

int main(int argc, char** argv) {
    const std::filesystem::path start = std::filesystem::current_path();
    for (const char* path : std::span(argv, argc).subspan(1)) {
        std::cout << path << '\n' << std::flush;
        muster::InputFile file(start / path);
        const muster::Bytes bytes = file.head(file.size());
        LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
    }
}
