#include <muster/base/memory/store.hpp>

namespace muster {
namespace {

constexpr std::size_t page_bytes = std::size_t{1} << 16U;

}  // namespace

template <class Visit>
std::size_t Store::for_each_page(std::uint64_t offset, std::size_t size, const Visit& in_memory) const {
    std::size_t done = 0;
    while (done < size) {
        std::unique_lock lock(mutex_);
        const std::uint64_t at = offset + done;
        if (at / page_bytes >= pages_.size()) {
            break;
        }
        const ByteSpan rest = ByteSpan(pages_[at / page_bytes]).subspan(at % page_bytes);
        lock.unlock();
        const ByteSpan stretch = rest.first(std::min(rest.size(), size - done));
        in_memory(stretch, std::exchange(done, done + stretch.size()));
    }
    return done;
}

Store::Place Store::append(ByteView bytes) {
    std::unique_lock lock(mutex_);
    const Place place{.offset = size_, .size = bytes.size()};
    while (!file_ && pages_.size() * page_bytes < size_ + bytes.size()) {
        if (claim_.held() + page_bytes <= claim_.spare_room()) {
            claim_.hold(claim_.held() + page_bytes);
            pages_.emplace_back(page_bytes);
        } else {
            file_ = std::make_shared<ScratchFile>(tmpdir_, claim_.another());
        }
    }
    size_ += bytes.size();
    lock.unlock();
    overwrite(place.offset, bytes);
    return place;
}

// The pages are no longer added to once there is a file.
void Store::overwrite(std::uint64_t offset, ByteView bytes) {
    const std::size_t done = for_each_page(offset, bytes.size(), [&](ByteSpan stretch, std::size_t at) {
        std::memcpy(stretch.data(), &bytes[at], stretch.size());
    });
    if (done < bytes.size()) {
        file_->write(offset + done - pages_.size() * page_bytes, bytes.subspan(done));
    }
}

void Store::read(std::uint64_t offset, ByteSpan into) const {
    const std::size_t done = for_each_page(offset, into.size(), [&](ByteSpan stretch, std::size_t at) {
        std::memcpy(&into[at], stretch.data(), stretch.size());
    });
    if (done < into.size()) {
        file_->read(offset + done - pages_.size() * page_bytes, into.subspan(done));
    }
}

Bytes Store::read(const Place& place) const {
    Bytes bytes(place.size);
    read(place.offset, bytes);
    return bytes;
}

void Store::copy_to(OutputFile& output, const Place& place) const {
    Bytes buffer;
    for (std::uint64_t done = 0; done < place.size; done += buffer.size()) {
        buffer.resize(std::min<std::uint64_t>(place.size - done, 4 * page_bytes));
        read(place.offset + done, buffer);
        output.write(buffer);
    }
}

std::uint64_t Store::size() const {
    const std::scoped_lock lock(mutex_);
    return size_;
}

bool Store::has_spilled() const {
    const std::scoped_lock lock(mutex_);
    return file_ != nullptr;
}

void Store::clear() {
    pages_.clear();
    claim_.hold(0);
    file_.reset();
    size_ = 0;
}

}  // namespace muster
