#include <muster/formats/trace/mpe/rlog/format.hpp>

#include <muster/formats/trace/mpe/rlog/sink.hpp>
#include <muster/formats/trace/mpe/rlog/source.hpp>

namespace muster::formats::rlog {

const TraceFormat format{
    {.name = "rlog", .title = "MPICH2 log, merged", .extensions = ".rlog", .recognise = recognise},
    {.open = open,
     .create = create_sink,
     .capacity = {.parts = {DefinitionPart::unused_names, DefinitionPart::colours, DefinitionPart::empty_locations}}}};

const TraceFormat per_rank_format{
    {.name = "irlog", .title = "MPICH2 log, per-rank", .extensions = ".irlog", .recognise = recognise_per_rank},
    {.open = open_per_rank}};

}  // namespace muster::formats::rlog
