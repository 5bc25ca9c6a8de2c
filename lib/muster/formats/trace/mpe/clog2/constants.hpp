#pragma once

// Records of constants: those with which MPE describes its MPI library, and those in which muster keeps corrections.

#include <muster/base/account.hpp>
#include <muster/formats/trace/mpe/clog2/layout/records.hpp>
#include <muster/trace/event.hpp>

#include <map>

namespace muster::formats::clog2 {

class BlockWriter;

/// The trace attribute that holds MPE's, by their names.
constexpr std::string_view constants_key = "clog2_constants";

struct Constants {
    std::map<std::string, std::int32_t> values;
    std::vector<trace::Correction> corrections;

    /// Throws `Malformed`.
    void add(const Record& record, Account& account);
    void add_to(trace::Definitions& definitions) const;
};

void write_constants(const trace::Definitions& definitions, BlockWriter& blocks, double seconds);

}  // namespace muster::formats::clog2
