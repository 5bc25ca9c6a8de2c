#include <muster/formats/array/adios/readers.hpp>

#include <muster/base/fail.hpp>
#include <muster/base/text/parse.hpp>
#include <muster/formats/array/adios/adios.hpp>

namespace muster::formats::adios {
namespace {

using protocol::Request;

// The library's messages have colours, a date and the names of its functions, and may take several lines.
std::string plain_cause(std::string_view text) {
    constexpr std::string_view end_of_origin = "> : ";
    constexpr std::size_t longest = 400;
    if (const std::size_t origin = text.rfind(end_of_origin); origin != std::string_view::npos) {
        text.remove_prefix(origin + end_of_origin.size());
    }
    std::string plain;
    for (std::size_t i = 0; i < text.size() && plain.size() < longest; ++i) {
        if (text[i] == '\x1b') {
            i = std::min(text.find('m', i), text.size());
        } else {
            plain += text[i] == '\n' ? ' ' : text[i];
        }
    }
    return std::string(trim(plain));
}

std::string subject_of(const Request& request) {
    return request.variable.empty() ? "it" : fmt::format("'{}' at step {}", request.variable, request.step);
}

[[noreturn]] void throw_failure(const Request& request, const helper::Failure& failure) {
    const std::string& text = failure.cause;
    // Its cause is the name of the file that is too short.
    if (failure.fault == Fault::truncated) {
        fail(Fault::truncated, "{}: truncated: it ends before the end of {}", text.empty() ? request.path : text,
             request.variable.empty() ? "the metadata" : subject_of(request));
    }
    if (failure.fault == Fault::io) {
        fail(Fault::io, "{}: cannot read {}: {}", request.path, subject_of(request), text);
    }
    const std::string message =
        fmt::format("{}: ADIOS2 cannot read {}: {}", request.path, subject_of(request), plain_cause(text));
    if (const std::string cause = lower_case(plain_cause(text));
        cause.find("operator") != std::string::npos || cause.find("compile") != std::string::npos) {
        throw Error(Fault::limit, message,
                    "it is compressed in a way that this ADIOS2 lacks; --exclude the variable, or build muster with "
                    "the ADIOS2 that wrote it");
    }
    throw Error(Fault::damaged, message);
}

}  // namespace

Readers::Readers(std::uint64_t memory) : memory_(memory), pool_(helper_program, helper::Pool::Blame::at_once) {}

std::string Readers::exchange(const Request& request, ByteSpan into) {
    constexpr std::uint64_t empty_process = std::uint64_t{1} << 25U;
    const std::uint64_t needed = 4 * request.metadata_size + 3 * into.size();
    if (needed > 2 * memory_) {
        throw Error(Fault::limit,
                    fmt::format("{}: to read {}, ADIOS2 needs about {} MiB, which is past --memory", request.path,
                                subject_of(request), needed >> 20U),
                    fmt::format("give --memory {}M", (needed >> 20U) + 1));
    }
    const std::uint64_t each = empty_process + needed;
    const std::size_t most = into.empty() ? 1 : std::max<std::uint64_t>(memory_ / each, 1);
    helper::Reply reply = pool_.exchange(encoded(request), into, most);
    if (reply.failure) {
        throw_failure(request, *reply.failure);
    }
    return std::move(reply.answer);
}

}  // namespace muster::formats::adios
