#include <muster/formats/perfetto/sink.hpp>
namespace muster::formats::perfetto {
std::unique_ptr<trace::Sink> create_sink(const Context&, const trace::Definitions&, OutputFile&) {
    throw Error(Fault::usage, "PLACEHOLDER");
}
}  // namespace muster::formats::perfetto
