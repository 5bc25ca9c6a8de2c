// The public calls that take the names of files.

#include <muster/array/reader.hpp>
#include <muster/formats/array_files.hpp>
#include <muster/formats/trace_files.hpp>

namespace muster {
namespace {

// Owns what a format's sink refers to, and gives the file its name at the end.
class FileSink final : public array::Sink {
public:
    FileSink(Context context, const formats::Format& format, const Destination& destination)
        : context_(std::move(context)),
          file_(format.open_output(destination.path, destination.overwrite)),
          sink_(formats::create_array_sink(context_, format, file_)) {}

    array::Needs begin(const array::Delivery& delivery) override {
        if (std::exchange(has_begun_, true)) {
            throw Error(Fault::usage, file_.name() + ": a sink takes only one copy");
        }
        return sink_->begin(delivery);
    }
    Commit begin_field(array::OutputField& field) override { return sink_->begin_field(field); }
    Commit prepare(const array::OutputField& field, const array::Chunk& chunk, array::OutputTile& tile) override {
        return sink_->prepare(field, chunk, tile);
    }
    void end_step(array::Step step) override { sink_->end_step(step); }
    void finish() override {
        sink_->finish();
        file_.commit();
    }

private:
    Context context_;
    OutputFile file_;
    std::unique_ptr<array::Sink> sink_;
    bool has_begun_ = false;
};

// A manifest names the inputs by itself.
array::Dataset open_paths(const Context& context, const std::vector<std::string>& paths,
                          const formats::ArrayInputOptions& options) {
    const bool needs_none = paths.empty() && !options.placing.manifest.empty();
    return formats::open_arrays(context, needs_none ? std::vector<Input>() : list_inputs(context, paths), options);
}

}  // namespace

array::Reader::Reader(const std::vector<std::string>& paths, const Context& context,
                      const formats::ArrayInputOptions& options)
    : Reader(open_paths(context, paths, options)) {}

std::shared_ptr<array::Sink> formats::create_array_sink(const Context& context, const Destination& destination) {
    return std::make_shared<FileSink>(context, output_format(Half::array, destination.path, destination.format),
                                      destination);
}

void formats::write_trace(const trace::Trace& trace, const Destination& destination) {
    const Format& format = output_format(Half::trace, destination.path, destination.format);
    OutputFile file = format.open_output(destination.path, destination.overwrite);
    write_trace(trace, format, file);
    file.commit();
}

}  // namespace muster
