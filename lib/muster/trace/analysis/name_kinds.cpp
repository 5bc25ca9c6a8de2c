#include <muster/trace/analysis/name_kinds.hpp>

#include <muster/base/text/parse.hpp>

#include <algorithm>

namespace muster::trace {
namespace {

GpuWork work_named(const std::string& text) {
    const std::string lower = lower_case(text.substr(0, 32));
    const auto starts = [&](auto... prefixes) { return (lower.starts_with(prefixes) || ...); };
    return starts("nccl", "rccl", "void nccl", "void rccl")                     ? GpuWork::communication
           : starts("memcpy", "memset", "copyhost", "copydevice", "fillbuffer") ? GpuWork::transfer
                                                                                : GpuWork::compute;
}

bool is_stream(std::string_view thread) {
    return std::ranges::any_of(std::array{"CUDA[", "HIP[", "GPU", "COPY "},
                               [&](const char* prefix) { return thread.starts_with(prefix); });
}

}  // namespace

std::string mpi_call_of(const Name& name) {
    std::string_view text = name.text;
    text.remove_prefix(text.starts_with("PMPI_") ? 1 : 0);
    // The first releases of MPE leave out the prefix.
    for (const std::string_view call :
         {"SEND",    "SSEND",     "BSEND",   "ISEND",    "RECV",     "IRECV",    "SENDRECV",  "WAIT",
          "WAITALL", "WAITANY",   "PROBE",   "BARRIER",  "BCAST",    "REDUCE",   "ALLREDUCE", "GATHER",
          "GATHERV", "ALLGATHER", "SCATTER", "SCATTERV", "ALLTOALL", "ALLTOALLV"}) {
        if (text == call) {
            return lower_case(text);
        }
    }
    // Some tools log Fortran's calls by their symbols.
    const bool is_symbol = text.size() > 5 && text.starts_with("mpi_") && text.ends_with('_');
    return is_symbol || text.starts_with("MPI_") ? lower_case(text.substr(4, text.size() - (is_symbol ? 5 : 4))) : "";
}

std::vector<bool> flag_mpi_calls(const Definitions& definitions) {
    std::vector<bool> flags;
    for (const Name& name : definitions.names) {
        flags.push_back(!mpi_call_of(name).empty());
    }
    return flags;
}

GpuNames::GpuNames(const Definitions& definitions) {
    for (const LocationInfo& info : definitions.locations) {
        if (is_stream(info.name)) {
            streams_.push_back(info.location);
        }
    }
    for (const Name& name : definitions.names) {
        const std::string category = lower_case(name.category);
        const bool is_transfer =
            category == "gpu_memcpy" || category == "gpu_memset" || category == "memcpy" || category == "memset";
        // A table keeps no categories.
        const bool is_kernel =
            category == "kernel" ||
            (category.empty() && (name.text.starts_with("ncclKernel") || name.text.starts_with("ncclDevKernel")));
        const GpuWork named = work_named(name.text);
        by_category_.push_back(is_transfer                       ? GpuWork::transfer
                               : !is_kernel                      ? GpuWork::none
                               : named == GpuWork::communication ? named
                                                                 : GpuWork::compute);
        on_stream_.push_back(category.empty() && !streams_.empty() ? named : by_category_.back());
        found_.at(static_cast<std::size_t>(on_stream_.back())) = true;
    }
}

GpuWork GpuNames::of(Location location, NameId name) const {
    return on_stream_[name] != by_category_[name] && std::ranges::binary_search(streams_, location)
               ? on_stream_[name]
               : by_category_[name];
}

}  // namespace muster::trace
