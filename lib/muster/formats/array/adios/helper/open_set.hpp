#pragma once

#include <muster/formats/array/adios/protocol.hpp>

#include <memory>

namespace muster::formats::adios {

/// A BP set that ADIOS2 has open. The library's exceptions pass through.
class OpenSet {
public:
    OpenSet(const std::string& path, int version);
    OpenSet(const OpenSet&) = delete;
    OpenSet& operator=(const OpenSet&) = delete;
    ~OpenSet();

    [[nodiscard]] std::string answer(const protocol::Request& request);

private:
    struct Library;
    std::unique_ptr<Library> library_;
};

}  // namespace muster::formats::adios
