#include <support/folder.hpp>
#include <support/property.hpp>
#include <support/test.hpp>

#include <muster/base/table/table_reader.hpp>
#include <muster/base/table/text_table.hpp>

namespace muster::test {
namespace {

using Pairs = std::vector<std::pair<std::string, std::string>>;

Pairs read_pairs(const InputPointer& file) {
    TableReader table(file, {"key", "value"});
    Pairs pairs;
    while (table.next()) {
        pairs.emplace_back(table.cell(table.column("key")), table.cell(table.column("value")));
    }
    return pairs;
}

Pairs read_text(const std::string& text) {
    const Folder folder;
    write_file(folder / "t.csv", text);
    return read_pairs(std::make_shared<InputFile>(folder / "t.csv"));
}

TEST_CASE("a table reads the same however it was saved", "[base][table]") {
    const std::string text = GENERATE(as<std::string>(), "key,value\na,\"1,2\"\nb,\n", "key;value\r\na;1,2\r\nb;",
                                      "\xEF\xBB\xBFkey\tvalue\ra\t\"1,2\"\rb\r", "key\tvalue\na\t1,2\nb\t\n",
                                      "My run, \"final\n\n,,\n Value , KEY ,,\n \"1,2\" , a ,,\n,,,\n\n,b,,\n",
                                      "sep=;\n\"key\";\"value\"\n\"a\";\"1,2\"\n\"b\";\"\"\n",
                                      "# key,value\na,\"1,2\"\n# key,value\nb,\n", ",key,value\n0,a,\"1,2\"\n1,b,\n");
    CAPTURE(text);
    CHECK(read_text(text) == Pairs{{"a", "1,2"}, {"b", ""}});
    CHECK(read_pairs(pipe_of(text)) == Pairs{{"a", "1,2"}, {"b", ""}});
}

TEST_CASE("what is wrong with a table is told with its line", "[base][table]") {
    const auto problem = [](const std::string& text) { return message_of([&] { return read_text(text); }); };
    CHECK_THAT(problem("title\r\nkey,valve\r\n"), Contains("t.csv: line 2: the header lacks the column 'value'"));
    CHECK_THAT(problem(""), Contains("lacks the columns 'key', 'value'"));
    CHECK_THAT(problem("key,value,\n\"a\nb\",1\nc,1,2\n"), Contains("line 4: has 3 cells, and the header has 2"));
    CHECK_THAT(problem("key,value\n\na,\"1\n"), Contains("line 3: a quote is never closed"));
    CHECK_THAT(problem("key,value\n\"a\"b,1\n"), Contains("line 2: text follows the closing quote"));
    CHECK_THAT(problem("key,value,Key\n"), Contains("two columns named 'key'"));
    CHECK_THAT(problem(std::string("\xFF\xFEk\0e\0y\0", 8)), Contains("not UTF-8"));
}

TEST_CASE("our own TSV and CSV read back, across the reader's blocks", "[base][table]") {
    check_property(30, [] {
        Pairs pairs(pick::between(1, 8));
        for (auto& [key, value] : pairs) {
            key = std::string(pick::one_of<std::size_t>({1, 1, 87370, 262130}) + pick::between(0, 9), 'k');
            for (std::int64_t length = pick::between(0, 6); length > 0; --length) {
                value +=
                    pick::one_of<char>({'\t', '\n', '\r', '\\', '"', '\'', '=', ',', ';', ' ', 'n', 'x', '\1', '\xE9'});
            }
        }
        OutputFile file = OutputFile::scratch("");
        Table table(file, {{"value"}, {"key"}}, {.style = pick::coin() ? TableStyle::tsv : TableStyle::csv});
        Rows rows(table);
        for (const auto& [key, value] : pairs) {
            rows.text(value);
            rows.text(key);
            rows.end_row();
        }
        table.print(rows);
        table.finish();
        expect(read_pairs(file.read_back()) == pairs, "the cells");
    });
}

}  // namespace
}  // namespace muster::test
