#include <muster/formats/hdf5/module/library.hpp>
