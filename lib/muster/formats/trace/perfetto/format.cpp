#include <muster/formats/trace/perfetto/format.hpp>

#include <muster/formats/trace/perfetto/entry_point.hpp>

namespace muster::formats::perfetto {

namespace {

constexpr Module perfetto_module{.file = "perfetto.so", .package = "libprotozero-dev"};

std::unique_ptr<trace::Sink> create(const Context& context, const trace::Definitions& definitions, OutputFile& output) {
    return std::unique_ptr<trace::Sink>(
        perfetto_module.find<CreateSink>("muster_create_perfetto_sink")(context, definitions, output));
}

}  // namespace

const TraceFormat format{{.name = "perfetto",
                          .title = "Perfetto protobuf",
                          .extensions = ".pftrace .perfetto-trace",
                          .module = &perfetto_module},
                         {.create = create,
                          .capacity = {.parts = {DefinitionPart::categories, DefinitionPart::empty_locations,
                                                 DefinitionPart::location_names, DefinitionPart::hosts}}}};

}  // namespace muster::formats::perfetto
