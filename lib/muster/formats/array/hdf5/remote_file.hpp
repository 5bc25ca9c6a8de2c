#pragma once

// libhdf5 crashes or spins on some damaged files, so only processes of read-hdf5 let it see an input.

#include <muster/formats/array/hdf5/protocol.hpp>

namespace muster::formats::hdf5 {

class Readers;

/// The processes that all open HDF5 files share. None starts before it is needed, and all end when their last holder
/// has gone. So whoever opens files one after the other should hold them.
[[nodiscard]] std::shared_ptr<Readers> share_readers(const Context& context);

/// A file as read-hdf5 sees it. Whatever becomes of that process is thrown as an `Error`: as `Malformed` if it is
/// damage whose message lacks the file's name. Safe on several threads at once.
class RemoteFile {
public:
    RemoteFile(const Context& context, InputPointer input);

    [[nodiscard]] InputFile& input() const { return *input_; }

    [[nodiscard]] protocol::Listing survey(protocol::SurveyOptions options) const;
    /// Empty if they cannot be had at once.
    [[nodiscard]] std::vector<protocol::Place> locate_all(const protocol::Dataset& dataset) const;
    /// Of the chunk at this position in C order. Recent pages are remembered, as are those that failed.
    [[nodiscard]] protocol::Place locate(const protocol::Dataset& dataset, std::int64_t position) const;
    /// `into` lies in the dataset's shape.
    void read(const protocol::Dataset& dataset, const array::View& into) const;

private:
    [[nodiscard]] std::string exchange(protocol::Request request, ByteSpan into) const;

    std::shared_ptr<Readers> readers_;
    InputPointer input_;
    std::uint64_t number_;
};

}  // namespace muster::formats::hdf5
