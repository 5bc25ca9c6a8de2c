#pragma once

#include <muster/formats/array/hdf5/remote_file.hpp>

#include <map>

namespace muster::formats::hdf5 {

struct Description;
struct Holdings;

/// Makes the elements of one command's datasets, which share their room. What thousands of files say alike is kept
/// once. Safe on several threads at once.
class ElementsMaker {
public:
    /// `is_lazy` is as for the surveys.
    ElementsMaker(const Context& context, bool is_lazy);

    /// Cells past the dataset's shape, which netCDF shows when another variable has made a dimension longer, read as if
    /// they had never been written. So do those that are salvaged around. Throws `Malformed` if `storage` makes no
    /// sense.
    [[nodiscard]] std::shared_ptr<const Elements> make(std::shared_ptr<const RemoteFile> file,
                                                       protocol::Storage storage);

private:
    const Context* context_;
    std::shared_ptr<Holdings> holdings_;
    std::mutex mutex_;
    /// By their encodings.
    std::map<std::string, std::shared_ptr<const Description>> descriptions_;
};

}  // namespace muster::formats::hdf5
