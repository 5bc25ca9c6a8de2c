#pragma once

#include <muster/formats/registry.hpp>

namespace muster::operations {

/// Where a merge writes, and what becomes of its inputs.
struct Output {
    const formats::Format* format = nullptr;
    /// Which no input may be.
    std::string path;
    /// Called once, on one process.
    std::function<OutputFile()> open;
    /// The output is read back before it gets its name.
    bool verifies = false;
    /// It is verified, and then the inputs are deleted if it is proved to hold all that they do. If not, that is a
    /// loss.
    bool removes_inputs = false;
};

}  // namespace muster::operations
