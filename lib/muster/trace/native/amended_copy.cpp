#include <muster/trace/native/amended_copy.hpp>

#include <muster/trace/native/file.hpp>

namespace muster::trace::native {

void copy_amended(const std::string& path, std::uint64_t size, journal::Amendments& amendments, FileWriter& copy) {
    const Context context;
    File log(context, std::make_shared<InputFile>(path));
    log.set_limits(copy.definitions());
    container::Scanner scanner(log.reader());
    for (container::Frame frame; scanner.position().offset < size && log.scan(scanner, frame);) {
        if (frame.header.type == clock_frame) {
            Catalogue found;
            decode_clock(frame.payload(), frame.header.base, found);
            copy.write_clock(found.clocks.begin()->first, found.clocks.begin()->second.front());
        } else if (frame.header.type == block_frame) {
            const SlicePointer events = log.decode(frame);
            amendments.apply(*events);
            for (const PreparedBlock& block : prepare_blocks(*events, false, context.level)) {
                copy.write(block);
            }
        }
    }
}

}  // namespace muster::trace::native
