#include <support/damage.hpp>

#include <algorithm>
#include <cstring>
#include <random>

namespace muster::test {
namespace {

constexpr std::size_t file_header_size = 32;
constexpr std::size_t frame_header_size = 48;

template <class Number>
Number number_at(const std::string& file, std::size_t at) {
    Number number = 0;
    std::memcpy(&number, &file.at(at), sizeof number);
    return number;
}

}  // namespace

std::vector<StoredFrame> frames_of(const std::string& file) {
    std::vector<StoredFrame> frames;
    for (std::size_t at = file_header_size; at < file.size(); at = frames.back().end) {
        frames.push_back({.begin = at,
                          .end = at + frame_header_size + number_at<std::uint32_t>(file, at + 40),
                          .type = number_at<std::uint16_t>(file, at + 4)});
    }
    return frames;
}

void for_each_damage(const std::string& file, const std::function<void(const Damage&)>& visit) {
    const auto overwrite = [&](const std::string& name, std::size_t at, const std::string& with) {
        std::string bytes = file;
        bytes.replace(at, with.size(), with);
        const auto begin = static_cast<std::size_t>(std::ranges::mismatch(bytes, file).in1 - bytes.begin());
        const auto end =
            static_cast<std::size_t>(bytes.rend() - std::mismatch(bytes.rbegin(), bytes.rend(), file.rbegin()).first);
        if (begin < end) {
            visit({.name = name + " at " + std::to_string(at), .bytes = bytes, .begin = begin, .end = end});
        }
    };
    std::mt19937 random(file.size());
    for (std::size_t at = 0; at < file.size(); ++at) {
        overwrite("flip", at, std::string(1, static_cast<char>(file[at] ^ (1 << (at % 8)))));
        if (at > 0) {
            visit({.name = "cut at " + std::to_string(at),
                   .bytes = file.substr(0, at),
                   .begin = at,
                   .end = file.size(),
                   .is_cut = true});
        }
        if (at >= file_header_size && at % 7 == 0) {
            std::string garbage(file.size() - at, '\0');
            overwrite("zeroed tail", at, garbage);
            overwrite("zeroed stretch", at, garbage.substr(0, 200));
            std::ranges::generate(garbage, [&] { return static_cast<char>(random()); });
            overwrite("garbage tail", at, garbage);
        }
    }
    for (const StoredFrame& frame : frames_of(file)) {
        if (frame.end < file.size()) {
            visit({.name = "missing frame at " + std::to_string(frame.begin),
                   .bytes = file.substr(0, frame.begin) + file.substr(frame.end),
                   .begin = frame.begin,
                   .end = frame.end});
        }
    }
}

}  // namespace muster::test
