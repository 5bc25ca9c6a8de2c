#include <muster/base/bytes.hpp>

#include <muster/base/fail.hpp>

namespace muster {

void ByteReader::throw_past_end() { malformed("a field runs past the end of its record"); }

void ByteReader::throw_long_varint() { malformed("a number has more than 64 bits"); }

void ByteReader::throw_left_over(std::size_t count) { malformed("{} bytes follow the last field of a record", count); }

void ByteReader::throw_out_of_range(const char* what, std::uint64_t value, std::uint64_t most) {
    malformed("{} is {}, where at most {} is possible", what, value, most);
}

}  // namespace muster
