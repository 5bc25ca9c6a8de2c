#pragma once

// What the C API's opaque pointers point to.

#include <muster.h>
#include <muster/array/live/step_reader.hpp>
#include <muster/array/writer.hpp>
#include <muster/trace/log_writer.hpp>

#include <map>
#include <mutex>

struct muster_writer {
    struct Defined {
        muster::array::VariableId id;
        muster::array::ElementType type;
    };

    /// Shared, so that handles may be closed in any order.
    std::shared_ptr<void> staging;
    muster::array::Writer writer;
    std::map<std::string, Defined, std::less<>> variables;
};

struct muster_reader {
    struct Description {
        std::optional<muster::array::Coords> shape;
        std::vector<const char*> axis_names;
        /// A string's needs a NUL after it.
        muster::Bytes fill;
        std::vector<muster_attribute> attributes;
    };
    struct Finished {
        muster::array::Reader arrays;
        std::vector<muster::array::Step> steps;
        muster::array::Step step = muster::array::no_step;
    };
    /// What the caller may hold pointers to, until the step is released.
    struct Lent {
        std::map<std::string, Description> descriptions;
        std::optional<std::vector<muster_attribute>> attributes;
        /// Of one variable, so that a loop over them reads them once.
        std::optional<std::string> blocks_name;
        std::vector<muster::array::Values> blocks;
    };

    std::shared_ptr<void> staging;
    /// One of these two is set.
    std::optional<muster::array::StepReader> steps;
    std::optional<Finished> finished;
    std::string holdup;
    Lent lent;
};

struct muster_thread {
    muster::trace::LogWriter* writer;
    muster::trace::ThreadLog* events;
};

struct muster_log {
    muster::trace::LogWriter writer;
    std::mutex mutex;
    std::map<std::uint32_t, muster_thread> threads;
};

namespace muster::bindings {

[[nodiscard]] MUSTER_INTERNAL array::WriterOptions writer_options(const muster_writer_options* given);

}  // namespace muster::bindings
