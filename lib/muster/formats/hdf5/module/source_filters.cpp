#include <muster/formats/hdf5/module/source_filters.hpp>

#include <muster/base/fail.hpp>
#include <muster/formats/fixed/shuffle.hpp>

#include <libdeflate.h>

namespace muster::formats::hdf5::source {
namespace {

void inflate(ByteView raw, ByteSpan to) {
    thread_local const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> inflater(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!inflater) {
        throw std::bad_alloc();
    }
    if (libdeflate_zlib_decompress(inflater.get(), raw.data(), raw.size(), to.data(), to.size(), nullptr) !=
        LIBDEFLATE_SUCCESS) {
        malformed("a deflated chunk is damaged");
    }
}

}  // namespace

Filters::Filters(hid_t creation, std::size_t element_size) : element_size_(element_size) {
    const auto count = static_cast<unsigned>(checked(H5Pget_nfilters(creation)));
    for (unsigned i = 0; i < count && are_known_; ++i) {
        unsigned parameter = 0;
        std::size_t parameters = 1;
        const H5Z_filter_t filter =
            checked(H5Pget_filter2(creation, i, nullptr, &parameters, &parameter, 0, nullptr, nullptr));
        if (filter == H5Z_FILTER_SHUFFLE && i == 0 && parameter == element_size) {
            shuffle_bit_ = 1;
        } else if (filter == H5Z_FILTER_DEFLATE && deflate_bit_ == 0) {
            deflate_bit_ = 1U << i;
        } else {
            are_known_ = false;
        }
    }
    unsigned options = 0;
    checked(H5Pget_chunk_opts(creation, &options));
    are_known_ = are_known_ && options == 0;
}

void Filters::undo(Bytes raw, std::uint32_t skipped, ByteSpan chunk) const {
    const bool is_shuffled = (shuffle_bit_ & ~skipped) != 0;
    if ((deflate_bit_ & ~skipped) != 0) {
        if (!is_shuffled) {
            inflate(raw, chunk);
            return;
        }
        Bytes planes(chunk.size());
        inflate(raw, planes);
        raw = std::move(planes);
    }
    if (raw.size() != chunk.size()) {
        malformed("a chunk has {} bytes, and should have {}", raw.size(), chunk.size());
    }
    if (is_shuffled) {
        fixed::unshuffle(raw, element_size_, chunk);
    } else {
        std::ranges::copy(raw, chunk.begin());
    }
}

}  // namespace muster::formats::hdf5::source
