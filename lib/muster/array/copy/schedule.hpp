#pragma once

#include <muster/array/copy/output_field.hpp>

namespace muster::array {

/// A task that one of several processes has to do.
struct Work {
    std::uint64_t bytes = 0;
    /// Both null if it moves no cells.
    const OutputField* field = nullptr;
    const Box* box = nullptr;
};

/// Shares the tasks of a copy among processes, each of which plans all of it. Each task is offered in order, and is
/// done only if it is taken. Either way it is `passed` in turn, after its commits.
class MUSTER_INTERNAL Schedule {
public:
    virtual ~Schedule() = default;

    [[nodiscard]] virtual bool takes(const Work& work) = 0;
    virtual void passed(std::uint64_t bytes) = 0;
};

}  // namespace muster::array
