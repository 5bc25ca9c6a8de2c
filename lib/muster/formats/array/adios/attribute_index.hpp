#pragma once

// BP3 and BP4 keep every value that an attribute has had, but ADIOS2 shows only one.

#include <muster/base/account.hpp>
#include <muster/base/bytes.hpp>
#include <muster/formats/array/adios/histories.hpp>

namespace muster::formats::adios {

/// Takes a table with its count and length. What it cannot make out is not damage, since ADIOS2 may, but is entered.
void read_attribute_index(ByteView table, Histories& histories, Account& account);

}  // namespace muster::formats::adios
