#include <muster/trace/native/sink.hpp>

#include <muster/trace/native/file_writer.hpp>

namespace muster::trace::native {
namespace {

class OrderedSink : public Sink {
public:
    OrderedSink(const Definitions& definitions, OutputFile& output, int level)
        : writer_(output, true, level), level_(level) {
        writer_.write_all_definitions(definitions);
    }

    Commit prepare(SlicePointer slice) override {
        return [this, blocks = prepare_blocks(*slice, true, level_)] {
            for (const PreparedBlock& block : blocks) {
                writer_.write(block);
            }
        };
    }
    void finish() override { writer_.finish(); }

private:
    FileWriter writer_;
    int level_;
};

}  // namespace

std::unique_ptr<Sink> create_sink(const Context& context, const Definitions& definitions, OutputFile& output) {
    return std::make_unique<OrderedSink>(definitions, output, context.level);
}

}  // namespace muster::trace::native
