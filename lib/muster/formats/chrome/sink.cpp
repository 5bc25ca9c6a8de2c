#include <muster/formats/chrome/sink.hpp>
namespace muster::formats::chrome {
std::unique_ptr<trace::Sink> create_sink(const Context&, const trace::Definitions&, OutputFile&) {
    throw Error(Fault::usage, "PLACEHOLDER");
}
}  // namespace muster::formats::chrome
