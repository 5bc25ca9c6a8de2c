#include <muster/formats/trace/mpe/clog2/format.hpp>

#include <muster/formats/trace/mpe/clog2/constants.hpp>
#include <muster/formats/trace/mpe/clog2/sink.hpp>
#include <muster/formats/trace/mpe/clog2/source.hpp>

namespace muster::formats::clog2 {

const TraceFormat format{
    {.name = "clog2", .title = "MPE2 log, merged or per-rank", .extensions = ".clog2", .recognise = recognise},
    {.open = open,
     .create = create_sink,
     .capacity = {
         .parts = {DefinitionPart::unused_names, DefinitionPart::colours, DefinitionPart::layouts,
                   DefinitionPart::unused_communicators, DefinitionPart::members, DefinitionPart::empty_locations,
                   DefinitionPart::hosts, DefinitionPart::corrections, DefinitionPart::job_size},
         .own_attribute = constants_key}}};

}  // namespace muster::formats::clog2
