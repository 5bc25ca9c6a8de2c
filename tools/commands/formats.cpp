#include <commands/commands.hpp>

#include <cli/options/output.hpp>

#include <array>

namespace muster::cli {
namespace {

Exit run_formats(Invocation& call) {
    const TextOutput output(call);
    call.parse();

    OutputFile file = output.open();
    Table table(file,
                {{"kind"},
                 {"format"},
                 {"reads"},
                 {"writes"},
                 {"extensions"},
                 Column::of_text("description", 1),
                 Column::of_text("needs")},
                output.table_options());
    Rows rows(table);
    for (const formats::Half half : {formats::Half::array, formats::Half::trace}) {
        for (const formats::Format* format : formats::formats_of(half)) {
            const bool is_there = format->module == nullptr || format->module->is_installed();
            const std::array<std::string_view, 7> cells{half == formats::Half::array ? "array" : "trace",
                                                        format->name,
                                                        is_there && format->reads ? "yes" : "no",
                                                        is_there && format->writes ? "yes" : "no",
                                                        format->extensions,
                                                        format->title,
                                                        is_there ? "" : format->module->package};
            for (const std::size_t column : table.chosen()) {
                rows.text(cells.at(column));
            }
            rows.end_row();
        }
    }
    table.print(rows);
    table.finish();
    file.commit();
    return Exit::done;
}

}  // namespace

const Command formats_command{.name = "formats",
                              .summary = "List the formats that this installation reads and writes",
                              .examples = "muster formats",
                              .run = run_formats};

}  // namespace muster::cli
