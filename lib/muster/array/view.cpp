#include <muster/array/view.hpp>

#include <muster/base/bytes.hpp>

#include <array>

namespace muster::array {
namespace {

struct Loop {
    std::int64_t count;
    std::int64_t from_stride;
    std::int64_t to_stride;
};

// A copy as few nested loops as will do, around a run of bytes.
class Copy {
public:
    Copy(const View& from, const View& to) : run_(from.element_size), padding_(to.element_size - from.element_size) {
        for (std::size_t axis = from.box.axes(); axis-- > 0;) {
            const Loop loop{from.box.shape[axis], from.strides[axis], to.strides[axis]};
            const auto run = static_cast<std::int64_t>(run_);
            if (depth_ == 0 && padding_ == 0 && loop.from_stride == run && loop.to_stride == run) {
                run_ *= loop.count;
            } else if (loop.count > 1) {
                loops_[depth_++] = loop;
            }
        }
        if (depth_ == 0) {
            loops_[depth_++] = {1, 0, 0};
        }
    }

    void run(const std::uint8_t* from, std::uint8_t* to) const { outer(depth_ - 1, from, to); }

private:
    void outer(std::size_t level, const std::uint8_t* from, std::uint8_t* to) const {
        if (level == 0) {
            inner(from, to);
            return;
        }
        const Loop loop = loops_[level];
        for (std::int64_t i = 0; i < loop.count; ++i) {
            outer(level - 1, from + i * loop.from_stride, to + i * loop.to_stride);
        }
    }

    void inner(const std::uint8_t* from, std::uint8_t* to) const {
        const Loop loop = loops_[0];
        const auto each = [&](auto size) {
            for (std::int64_t i = 0; i < loop.count; ++i) {
                std::memcpy(to + i * loop.to_stride, from + i * loop.from_stride, size);
            }
        };
        if (run_ == 4) {
            each(std::integral_constant<std::size_t, 4>());
        } else if (run_ == 8) {
            each(std::integral_constant<std::size_t, 8>());
        } else {
            each(run_);
        }
        for (std::int64_t i = 0; padding_ > 0 && i < loop.count; ++i) {
            std::memset(to + i * loop.to_stride + run_, 0, padding_);
        }
    }

    std::array<Loop, max_axes> loops_{};
    std::size_t depth_ = 0;
    std::size_t run_;
    std::size_t padding_;
};

template <class Word>
void swap_words(ByteSpan bytes) {
    std::uint8_t* const data = bytes.data();
    for (std::size_t at = 0, size = bytes.size(); at < size; at += sizeof(Word)) {
        store(data + at, byte_swapped(load<Word>(data + at)));
    }
}

}  // namespace

View View::dense(void* data, std::size_t element_size, Box box) {
    Coords strides(box.axes());
    auto stride = static_cast<std::int64_t>(element_size);
    for (std::size_t axis = box.axes(); axis-- > 0;) {
        strides[axis] = stride;
        stride *= box.shape[axis];
    }
    return {static_cast<std::uint8_t*>(data), element_size, std::move(box), std::move(strides)};
}

View View::in(Bytes& storage, std::size_t element_size, const Box& box) {
    storage.clear();
    storage.resize(volume(box.shape) * element_size);
    return dense(storage.data(), element_size, box);
}

std::uint8_t* View::at(const Coords& index) const {
    std::int64_t offset = 0;
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
        offset += (index[axis] - box.origin[axis]) * strides[axis];
    }
    return data + offset;
}

bool View::is_dense() const {
    auto stride = static_cast<std::int64_t>(element_size);
    for (std::size_t axis = box.axes(); axis-- > 0;) {
        if (box.shape[axis] > 1 && strides[axis] != stride) {
            return false;
        }
        stride *= box.shape[axis];
    }
    return true;
}

ByteView View::gather(Bytes& storage) const {
    if (is_dense()) {
        return {data, size_in_bytes()};
    }
    copy(*this, in(storage, element_size, box));
    return storage;
}

void copy(const View& from, const View& to) {
    if (!from.box.empty()) {
        Copy(from, to).run(from.data, to.data);
    }
}

void fill(const View& view, ByteView element) {
    Bytes padded(view.element_size);
    std::ranges::fill(padded, 0);
    std::ranges::copy(element, padded.begin());
    copy({padded.data(), padded.size(), view.box, Coords(view.box.axes(), 0)}, view);
}

bool needs_normalising(const StoredType& stored) {
    return (stored.big_endian && stored.type.word_size() > 1) || stored.type.kind == Kind::x87_extended;
}

void normalise(ByteSpan elements, const StoredType& stored) {
    const std::size_t word = stored.big_endian ? stored.type.word_size() : 1;
    if (word == 2) {
        swap_words<std::uint16_t>(elements);
    } else if (word == 4) {
        swap_words<std::uint32_t>(elements);
    } else if (word == 8) {
        swap_words<std::uint64_t>(elements);
    }
    constexpr std::size_t x87_size = 10;
    for (std::size_t at = 0; word == 16 && at < elements.size(); at += word) {
        std::ranges::reverse(elements.subspan(at, word));
    }
    for (std::size_t at = 0; stored.type.kind == Kind::x87_extended && at < elements.size(); at += stored.type.size) {
        std::ranges::fill(elements.subspan(at + x87_size, stored.type.size - x87_size), 0);
    }
}

}  // namespace muster::array
