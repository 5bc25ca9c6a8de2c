#include <muster/formats/trace/chrome/format.hpp>

#include <muster/formats/trace/chrome/read/source.hpp>
#include <muster/formats/trace/chrome/write/sink.hpp>

namespace muster::formats::chrome {

const TraceFormat format{
    {.name = "chrome", .title = "Chrome trace-event JSON", .extensions = ".json .json.gz", .recognise = recognise},
    {.open = open,
     .create = create_sink,
     .capacity = {.parts = DefinitionParts::all(), .has_json_attributes = true},
     .recognise_past_head = recognise_past_head}};

}  // namespace muster::formats::chrome
