#include <muster/plot/report/page_data.hpp>

#include <muster/base/io/encodings.hpp>
#include <muster/base/text/base64.hpp>

namespace muster::plot {

std::string PageData::finish() {
    json.end_object();
    const OutputFile::Encoding compress = gzip_encoding();
    Bytes packed;
    compress(as_bytes(text_ + '\0'), false, packed);
    compress(std::exchange(arrays_, {}), true, packed);
    return to_base64(packed);
}

}  // namespace muster::plot
