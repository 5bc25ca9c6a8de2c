#include <muster/bindings/c/boundary.hpp>

namespace muster::bindings {
namespace {

thread_local std::string kept;
thread_local const char* message = "";

static_assert(MUSTER_ERROR_USAGE + static_cast<int>(Fault::limit) == MUSTER_ERROR_LIMIT);

muster_status keep(muster_status status, const char* cause, std::string_view hint = {}) noexcept {
    try {
        kept = hint.empty() ? cause : fmt::format("{}\nhint: {}", cause, hint);
        message = kept.c_str();
    } catch (const std::bad_alloc&) {
        message = "out of memory";
    }
    return status;
}

}  // namespace

muster_status report_exception() noexcept {
    try {
        throw;
    } catch (const Error& error) {
        return keep(static_cast<muster_status>(MUSTER_ERROR_USAGE + static_cast<int>(error.fault())), error.what(),
                    error.hint());
    } catch (const std::bad_alloc&) {
        return keep(MUSTER_ERROR_MEMORY, "out of memory");
    } catch (const std::exception& error) {
        return keep(MUSTER_ERROR_OTHER, error.what());
    } catch (...) {
        return keep(MUSTER_ERROR_OTHER, "an unknown exception");
    }
}

}  // namespace muster::bindings

const char* muster_message() { return muster::bindings::message; }
