#include <muster/formats/trace/mpe/clog/format.hpp>

#include <muster/formats/trace/mpe/clog/source.hpp>

namespace muster::formats::clog {

const TraceFormat format{{.name = "clog", .title = "MPE log of MPICH 1", .extensions = ".clog", .recognise = recognise},
                         {.open = open}};

}  // namespace muster::formats::clog
