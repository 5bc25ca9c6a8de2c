#include <muster/formats/array/xdmf/description.hpp>

#include <muster/base/bytes.hpp>
#include <muster/formats/array/xdmf/names.hpp>

#include <fmt/ranges.h>

namespace muster::formats::xdmf {
namespace {

// The type that a reader is to ask libhdf5 for. XDMF 2 would cut unsigned integers of 8 bytes to 4.
std::pair<std::string_view, std::size_t> xdmf_type(const array::ElementType& type) {
    const bool is_unsigned = type.kind == array::Kind::unsigned_integer;
    if (type.kind > array::Kind::unsigned_integer || (is_unsigned && type.size == 8)) {
        return {"Float", type.size <= 4 ? 4 : 8};
    }
    if (type.size == 1) {
        return {is_unsigned ? "UChar" : "Char", 1};
    }
    if (type.size == 2) {
        return {is_unsigned ? "UShort" : "Short", 2};
    }
    return {is_unsigned ? "UInt" : "Int", type.size};
}

class XmlWriter {
public:
    XmlWriter(const Description& description, OutputFile& output) : all_(&description), output_(&output) {}

    void run() {
        const Scene& scene = all_->scene;
        // Readers take the extent of a lone grid for that of all times.
        const auto is_like_first = [&](const Grid& grid) {
            const Grid& first = scene.grids.front();
            return grid.shape() == first.shape() && grid.is_cubic() == first.is_cubic() &&
                   grid.curved.has_value() == first.curved.has_value();
        };
        const bool has_one_grid =
            std::ranges::all_of(scene.grids, is_like_first) &&
            std::ranges::all_of(scene.frames, [](const Frame& one) { return one.fields.size() == 1; });
        output_->write(as_bytes(preamble));
        open("Xdmf", R"( Version="2.0")");
        open("Domain", "");
        if (scene.frames.front().time) {
            open("Grid", R"( Name="steps" GridType="Collection" CollectionType="Temporal")");
        }
        for (const Frame& frame : scene.frames) {
            write_frame(frame, has_one_grid);
        }
        while (!open_.empty()) {
            close();
        }
    }

private:
    void line(const std::string& text) { output_->write(as_bytes(std::string(2 * open_.size(), ' ') + text + '\n')); }

    void open(std::string_view element, const std::string& attributes) {
        line(fmt::format("<{}{}>", element, attributes));
        open_.push_back(element);
    }

    void close() {
        const std::string_view element = open_.back();
        open_.pop_back();
        line(fmt::format("</{}>", element));
    }

    // "./" keeps the readers from trimming the start of the name.
    void refer_to(const gridded::Array& dataset) {
        const auto [type, precision] = xdmf_type(dataset.type);
        const auto first = static_cast<unsigned char>(all_->file_name.front());
        line(fmt::format(R"(<DataItem Dimensions="{}" NumberType="{}" Precision="{}" Format="HDF">{}{}:/{}</DataItem>)",
                         fmt::join(dataset.shape, " "), type, precision, first > ' ' && first <= '~' ? "" : "./",
                         xml_text(all_->file_name), xml_text(dataset.path)));
    }

    void write_time(const Frame& frame) {
        if (frame.time) {
            line(fmt::format(R"(<Time Value="{}"/>)", *frame.time));
        }
    }

    void write_geometry(const Grid& grid) {
        const std::vector<gridded::Array>& datasets = all_->datasets.plan().arrays;
        const auto begin = [&](std::string_view topology, std::string_view geometry) {
            line(fmt::format(R"(<Topology TopologyType="{}D{}" Dimensions="{}"/>)", grid.axes.size(), topology,
                             fmt::join(grid.shape(), " ")));
            open("Geometry", fmt::format(R"( GeometryType="{}")", geometry));
        };
        if (grid.curved) {
            begin("SMesh", "XYZ");
            refer_to(datasets[all_->places.dataset_of(grid)]);
        } else if (grid.is_cubic()) {
            begin("CoRectMesh", "ORIGIN_DXDYDZ");
            for (const double number : {grid.axes[0].first, grid.axes[0].distance}) {
                line(fmt::format(
                    R"(<DataItem Dimensions="3" NumberType="Float" Precision="8" Format="XML">{0} {0} {0}</DataItem>)",
                    number));
            }
        } else {
            begin("RectMesh", grid.axes.size() == 3 ? "VXVYVZ" : "VXVY");
            for (std::size_t axis = grid.axes.size(); axis-- > 0;) {
                refer_to(datasets[all_->places.dataset_of(grid.axes[axis])]);
            }
        }
        close();
    }

    [[nodiscard]] std::string name_of(const Field& field) const {
        return xml_text(array::bare_name(all_->selection.choices[field.choice].variable.name));
    }

    void write_frame(const Frame& frame, bool has_one_grid) {
        if (!has_one_grid) {
            open("Grid", R"( Name="grids" GridType="Collection" CollectionType="Spatial")");
            write_time(frame);
        }
        for (const auto& [grid, fields] : frame.fields) {
            open("Grid", fmt::format(R"( Name="{}" GridType="Uniform")",
                                     has_one_grid ? "grid" : "grid of " + name_of(fields.front())));
            if (has_one_grid) {
                write_time(frame);
            }
            write_geometry(all_->scene.grids[grid]);
            for (const Field& field : fields) {
                open("Attribute", fmt::format(R"( Name="{}" AttributeType="Scalar" Center="Node")", name_of(field)));
                refer_to(all_->datasets.shown(all_->plan.slots[field.choice][field.position]));
                close();
            }
            close();
        }
        if (!has_one_grid) {
            close();
        }
    }

    const Description* all_;
    OutputFile* output_;
    std::vector<std::string_view> open_;
};

}  // namespace

void write_description(const Description& description, OutputFile& output) { XmlWriter(description, output).run(); }

}  // namespace muster::formats::xdmf
