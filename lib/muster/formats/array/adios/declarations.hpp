#pragma once

// The variables that a set's own metadata has. ADIOS2 lists only those that it can read.

#include <map>
#include <string>

namespace muster::formats::adios {

struct Declaration {
    /// In the format's own words.
    std::string type;
    /// A later step gives the name to another type, whose bytes ADIOS2 takes for the first.
    bool changes_type = false;
    bool is_struct = false;
    /// Its writer defined it by an expression of others.
    bool is_derived = false;
    /// Only told in BP5, where ADIOS2 gives such an array the shape of its last step at every step.
    bool is_joined = false;
};

using Declarations = std::map<std::string, Declaration, std::less<>>;

/// Enters a variable, which may be there already.
Declaration& declare(Declarations& declarations, std::string_view name, std::string_view type);

/// From the bytes of BP5's mmd.0.
[[nodiscard]] Declarations declarations_in(std::string_view formats);

}  // namespace muster::formats::adios
