#include <muster/array/origins.hpp>

#include <algorithm>

namespace muster::array {
namespace {

constexpr std::size_t boxes_in_a_run = 64;

}  // namespace

bool Origins::add(const Box& box, std::int64_t rank, std::string_view file) {
    if (size() == most_boxes || names_.size() + file.size() > most_name_bytes) {
        return false;
    }
    axes_ = box.axes();
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        bounds_.push_back(box.origin[axis]);
        bounds_.push_back(box.end(axis));
        if (size() % boxes_in_a_run == 0) {
            hulls_.insert(hulls_.end(), bounds_.end() - 2, bounds_.end());
        } else {
            std::int64_t* const ends = &hulls_[hulls_.size() - 2 * (axes_ - axis)];
            ends[0] = std::min(ends[0], box.origin[axis]);
            ends[1] = std::max(ends[1], box.end(axis));
        }
    }
    ranks_.push_back(rank);
    names_ += file;
    name_ends_.push_back(static_cast<std::uint32_t>(names_.size()));
    return true;
}

void Origins::get_box(std::size_t position, Box& box) const {
    box.origin.resize(axes_);
    box.shape.resize(axes_);
    for (std::size_t axis = 0; axis < axes_; ++axis) {
        const std::int64_t* const ends = &bounds_[2 * (position * axes_ + axis)];
        box.origin[axis] = ends[0];
        box.shape[axis] = ends[1] - ends[0];
    }
}

std::string_view Origins::file(std::size_t position) const {
    const std::size_t begin = position == 0 ? 0 : name_ends_[position - 1];
    return std::string_view(names_).substr(begin, name_ends_[position] - begin);
}

std::vector<std::size_t> Origins::meeting(const Box& box) const {
    const auto meets = [&](const Coords& all, std::size_t position) {
        for (std::size_t axis = 0; axis < axes_; ++axis) {
            const std::int64_t* const ends = &all[2 * (position * axes_ + axis)];
            if (std::max(ends[0], box.origin[axis]) >= std::min(ends[1], box.end(axis))) {
                return false;
            }
        }
        return true;
    };
    std::vector<std::size_t> found;
    for (std::size_t first = 0; first < size(); first += boxes_in_a_run) {
        const std::size_t end = meets(hulls_, first / boxes_in_a_run) ? std::min(first + boxes_in_a_run, size()) : 0;
        for (std::size_t position = first; position < end; ++position) {
            if (meets(bounds_, position)) {
                found.push_back(position);
            }
        }
    }
    return found;
}

}  // namespace muster::array
