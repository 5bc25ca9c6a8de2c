#include <muster/base.hpp>

namespace muster {

std::string_view version() { return MUSTER_VERSION; }

}  // namespace muster
