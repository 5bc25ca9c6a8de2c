#include <muster/formats/trace/otf2/module/library.hpp>

#include <array>
#include <cstdarg>
#include <cstdio>
#include <utility>

namespace muster::formats::otf2 {
namespace {

struct Trouble {
    OTF2_ErrorCode code = OTF2_SUCCESS;
    std::string message;
    std::exception_ptr thrown;
};
thread_local Trouble trouble;

OTF2_ErrorCode remember(void* /*data*/, const char* /*source*/, std::uint64_t /*line*/, const char* /*function*/,
                        OTF2_ErrorCode code, const char* format, va_list arguments) {
    if (code > OTF2_SUCCESS && trouble.code == OTF2_SUCCESS) {
        std::array<char, 256> text{};
        if (format != nullptr) {
            static_cast<void>(std::vsnprintf(text.data(), text.size(), format, arguments));
        }
        trouble.code = code;
        trouble.message = text.data();
    }
    return code;
}

}  // namespace

void capture_errors() { [[maybe_unused]] static const auto previous = OTF2_Error_RegisterCallback(remember, nullptr); }

void keep_for_check(std::exception_ptr error) { trouble.thrown = std::move(error); }

void check(OTF2_ErrorCode code, std::string_view file, bool is_writing) {
    if (code == OTF2_SUCCESS && trouble.code == OTF2_SUCCESS) {
        return;
    }
    const Trouble met = std::exchange(trouble, {});
    if (met.thrown) {
        std::rethrow_exception(met.thrown);
    }
    code = met.code == OTF2_SUCCESS ? code : met.code;
    const char* const cause = OTF2_Error_GetDescription(code);
    if ((code >= OTF2_ERROR_E2BIG && code <= OTF2_ERROR_EXDEV) || code == OTF2_ERROR_MEM_FAULT ||
        code == OTF2_ERROR_MEM_ALLOC_FAILED) {
        fail(Fault::io, "{}: cannot {}: {}", file, is_writing ? "write" : "read", cause);
    }
    fail(is_writing ? Fault::io : Fault::damaged, "{}: libotf2 cannot {} it: {} ({})", file,
         is_writing ? "write" : "read", cause, met.message);
}

void CloseReader::operator()(OTF2_Reader* reader) const {
    OTF2_Reader_Close(reader);
    trouble = {};
}

Reader open_reader(const std::string& stem) {
    const std::string anchor = stem + ".otf2";
    Reader reader(OTF2_Reader_Open(anchor.c_str()));
    check(reader.get(), anchor);
    check(OTF2_Reader_SetSerialCollectiveCallbacks(reader.get()), anchor);
    return reader;
}

}  // namespace muster::formats::otf2
