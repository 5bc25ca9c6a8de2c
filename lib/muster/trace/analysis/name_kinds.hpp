#pragma once

// What a name says of its states.

#include <muster/trace/event.hpp>

namespace muster::trace {

/// The call in lower case and without its prefix, as "waitall". Empty for any other name.
[[nodiscard]] std::string mpi_call_of(const Name& name);
[[nodiscard]] std::vector<bool> flag_mpi_calls(const Definitions& definitions);

/// How the span begins that a profiler puts around all that it has recorded.
constexpr std::string_view bookkeeping_name = "PyTorch Profiler (";
[[nodiscard]] inline bool is_bookkeeping(const Name& name) { return name.text.starts_with(bookkeeping_name); }

enum class GpuWork : std::uint8_t { none, compute, communication, transfer };

/// Tells kernels, copies and memsets by their category, as PyTorch gives it; or else by the name of their thread, as
/// Score-P and rocprof give it.
class GpuNames {
public:
    explicit GpuNames(const Definitions& definitions);

    [[nodiscard]] bool has(GpuWork work) const { return found_.at(static_cast<std::size_t>(work)); }
    [[nodiscard]] bool has_any() const {
        return has(GpuWork::compute) || has(GpuWork::communication) || has(GpuWork::transfer);
    }
    [[nodiscard]] GpuWork of(Location location, NameId name) const;

private:
    std::vector<GpuWork> by_category_;
    /// What each name would be on a stream of a GPU.
    std::vector<GpuWork> on_stream_;
    /// Ascending.
    std::vector<Location> streams_;
    std::array<bool, 4> found_{};
};

}  // namespace muster::trace
