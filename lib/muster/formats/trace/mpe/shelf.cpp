#include <muster/formats/trace/mpe/shelf.hpp>

#include <muster/base/fail.hpp>

namespace muster::formats::mpe {

std::uint64_t Shelf::append(ByteView bytes) {
    std::unique_lock lock(mutex_);
    const std::uint64_t offset = std::exchange(size_, size_ + bytes.size());
    if (size_ <= context_->memory / 16) {
        memory_.append(bytes);
        return offset;
    }
    if (!file_.is_open()) {
        file_ = Descriptor::scratch(context_->tmpdir);
        file_.write_at(0, std::exchange(memory_, {}));
    }
    lock.unlock();
    file_.write_at(offset, bytes);
    return offset;
}

void Shelf::read(std::uint64_t offset, ByteSpan into) const {
    std::unique_lock lock(mutex_);
    if (!file_.is_open()) {
        std::copy_n(memory_.begin() + offset, into.size(), into.begin());
        return;
    }
    lock.unlock();
    if (file_.read_at(offset, into) != into.size()) {
        fail(Fault::io, "{}: does not read back as it was written", file_.name());
    }
}

void Shelf::copy_to(OutputFile& output, std::uint64_t offset, std::uint64_t size) const {
    constexpr std::uint64_t bytes_at_a_time = 1U << 18U;
    Bytes buffer;
    for (std::uint64_t done = 0; done < size; done += buffer.size()) {
        buffer.resize(std::min(size - done, bytes_at_a_time));
        read(offset + done, buffer);
        output.write(buffer);
    }
}

std::uint64_t Shelf::size() const {
    const std::scoped_lock lock(mutex_);
    return size_;
}

}  // namespace muster::formats::mpe
