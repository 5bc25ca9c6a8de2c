#include <muster/formats/otf2/otf2.hpp>
namespace muster::formats::otf2 {
bool recognise(ByteView) { return false; }
bool is_archive_folder(const std::string&) { return false; }
void open(const TraceSurvey&) {}
std::unique_ptr<trace::Sink> create_sink(const Context&, const trace::Definitions&, OutputFile&) {
    throw Error(Fault::usage, "PLACEHOLDER");
}
}  // namespace muster::formats::otf2
