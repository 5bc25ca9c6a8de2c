#include <muster/formats/trace/mpe/alog/format.hpp>

#include <muster/formats/trace/mpe/alog/lines.hpp>
#include <muster/formats/trace/mpe/alog/sink.hpp>
#include <muster/formats/trace/mpe/alog/source.hpp>

namespace muster::formats::alog {

const TraceFormat format{
    {.name = "alog", .title = "Upshot log", .extensions = ".alog", .recognise = recognise},
    {.open = open,
     .create = create_sink,
     .capacity = {.parts = {DefinitionPart::unused_names, DefinitionPart::colours, DefinitionPart::job_size},
                  .own_attribute = definitions_key}}};

}  // namespace muster::formats::alog
