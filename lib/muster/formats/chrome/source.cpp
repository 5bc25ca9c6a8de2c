#include <muster/formats/chrome/source.hpp>
namespace muster::formats::chrome {
bool recognise(ByteView) { return false; }
void open(const TraceSurvey&) {}
}  // namespace muster::formats::chrome
