#pragma once

// Both muster and read-adios use this, so all of it is in the header.

#include <muster/formats/array/adios/protocol.hpp>

#include <map>

namespace muster::formats::adios {

/// The values that a set's attributes take in turn.
class Histories {
public:
    void add(protocol::Attribute attribute) {
        protocol::History& history = by_name_[attribute.name];
        if (history.empty() || history.back().type != attribute.type || history.back().elements != attribute.elements) {
            history.push_back(std::move(attribute));
        }
    }

    /// Those that have several.
    [[nodiscard]] std::vector<protocol::History> of_the_changed() const {
        std::vector<protocol::History> changed;
        for (const auto& [name, history] : by_name_) {
            if (history.size() > 1) {
                changed.push_back(history);
            }
        }
        return changed;
    }

    [[nodiscard]] const std::map<std::string, protocol::History>& by_name() const { return by_name_; }

private:
    std::map<std::string, protocol::History> by_name_;
};

}  // namespace muster::formats::adios
