#include <muster/plot/module/surface.hpp>

#include <muster/base/fail.hpp>

#include <cairo-pdf.h>
#include <cairo-svg.h>

namespace muster::plot {

Surface::Surface(const Canvas& canvas, OutputFile& output)
    : output_(&output),
      surface_(create(canvas), cairo_surface_destroy),
      context_(cairo_create(surface_.get()), cairo_destroy) {}

cairo_surface_t* Surface::create(const Canvas& canvas) {
    const auto [width, height] = canvas.size;
    if (canvas.medium == Medium::png) {
        return cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
    }
    if (canvas.medium == Medium::pdf) {
        return cairo_pdf_surface_create_for_stream(write, this, width, height);
    }
    cairo_surface_t* const svg = cairo_svg_surface_create_for_stream(write, this, width, height);
    cairo_svg_surface_set_document_unit(svg, CAIRO_SVG_UNIT_PX);
    return svg;
}

// No exception may pass through Cairo.
cairo_status_t Surface::write(void* self, const unsigned char* data, unsigned size) noexcept {
    auto* const surface = static_cast<Surface*>(self);
    try {
        surface->output_->write({data, size});
        return CAIRO_STATUS_SUCCESS;
    } catch (...) {
        surface->error_ = std::current_exception();
        return CAIRO_STATUS_WRITE_ERROR;
    }
}

void Surface::finish() {
    cairo_status_t status = cairo_status(context());
    if (status == CAIRO_STATUS_SUCCESS && cairo_surface_get_type(surface_.get()) == CAIRO_SURFACE_TYPE_IMAGE) {
        status = cairo_surface_write_to_png_stream(surface_.get(), write, this);
    } else if (status == CAIRO_STATUS_SUCCESS) {
        cairo_surface_finish(surface_.get());
        status = cairo_surface_status(surface_.get());
    }
    if (error_) {
        std::rethrow_exception(error_);
    }
    if (status != CAIRO_STATUS_SUCCESS) {
        fail(Fault::io, "{}: cannot draw: {}", output_->name(), cairo_status_to_string(status));
    }
}

}  // namespace muster::plot
