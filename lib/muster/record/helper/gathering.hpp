#pragma once

#include <muster/base/io/output_file.hpp>
#include <muster/record/orders.hpp>

namespace muster::record {

/// The logs of all ranks, for `--merge`. Those that lie on another host's disk are copied to a folder beside the
/// output.
class Gathering {
public:
    explicit Gathering(Destination destination) : destination_(std::move(destination)) {}

    /// False if its bytes have to be brought.
    bool offer(const LogFile& log, const std::string& path);
    void add_piece(ByteView bytes);
    void merge(const Context& context);

private:
    Destination destination_;
    std::vector<std::string> paths_;
    std::optional<Temporary> folder_;
    Descriptor copy_;
};

}  // namespace muster::record
