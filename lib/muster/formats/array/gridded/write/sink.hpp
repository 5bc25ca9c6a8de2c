#pragma once

// The sink of every format with fixed shapes. It cuts the cells into the plan's chunks; a `Store` is the rest.

#include <muster/array/copy/output_field.hpp>
#include <muster/formats/array/gridded/write/relay.hpp>
#include <muster/formats/array/gridded/write/store.hpp>

namespace muster::formats::gridded {

[[nodiscard]] std::unique_ptr<array::Sink> create_sink(const Site& site, std::unique_ptr<Store> store);

/// `array::copy` by all the processes of `relay`, each with a store of its own. Collective.
MUSTER_INTERNAL void copy_together(const array::Delivery& delivery, const Site& site, std::unique_ptr<Store> store,
                                   Relay& relay);

}  // namespace muster::formats::gridded
