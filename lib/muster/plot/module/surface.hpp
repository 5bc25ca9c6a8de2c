#pragma once

#include <muster/plot/canvas.hpp>

#include <cairo.h>

#include <exception>
#include <memory>

namespace muster::plot {

using SurfacePointer = std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)>;

/// A Cairo context whose drawing goes to an output, in the canvas's medium.
class Surface {
public:
    Surface(const Canvas& canvas, OutputFile& output);
    Surface(const Surface&) = delete;
    Surface& operator=(const Surface&) = delete;
    ~Surface() = default;

    [[nodiscard]] cairo_t* context() const { return context_.get(); }
    /// Throws if drawing or writing has failed.
    void finish();

private:
    static cairo_status_t write(void* self, const unsigned char* data, unsigned size) noexcept;
    cairo_surface_t* create(const Canvas& canvas);

    OutputFile* output_;
    std::exception_ptr error_;
    SurfacePointer surface_;
    std::unique_ptr<cairo_t, decltype(&cairo_destroy)> context_;
};

}  // namespace muster::plot
