#include <muster/formats/array/mitgcm/mitgcm.hpp>

#include <array>

namespace muster::formats::mitgcm {

constexpr std::array siblings{MultiFile::Sibling{.main = ".meta", .part = ".data"},
                              MultiFile::Sibling{.main = ".meta"}};

const ArrayFormat format{{.name = "mds",
                          .title = "MITgcm .meta and .data",
                          .recognise = recognise,
                          .multi_file = {.siblings = siblings, .main_file_of = meta_of_bare_data}},
                         {.open_set = open}};

}  // namespace muster::formats::mitgcm
