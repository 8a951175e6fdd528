#include "base/rng.h"
#include "base/tasks.h"
#include "io/reading.h"

#include <zlib.h>

TEST(a_header_alone_and_a_single_row_are_tables)
{
    assert_reads("a,b\n", "a,b\n");
    assert_reads("a,b\n1,x", "a,b\n1,x\n");
    assert_reads("a\n1.5\n", "a\n1.5\n");
    assert_reads("id,a,b\nP1,,\n", "id,a,b\nP1,,\n");
}

TEST(bad_files_are_refused_with_their_place)
{
    assert_refused("", NULL, "in.csv is empty");
    assert_refused("\n \n", NULL, "is empty");
    assert_refused("a,b,c\n1,2,3\n4,5\n6,7,8\n", NULL, "in.csv:3: this row has 2 cells, but the table has 3");
    assert_refused("a,b\n1,2\n3,4\n5,6,7\n", NULL, "in.csv:4: this row has 3 cells");
    assert_refused("a,b,c\n1,2\n3,4\n", NULL, "in.csv:2: this row has 2 cells");
    assert_refused("a,b\n1,2\n3,D\xfcse\n", NULL, "in.csv:3: this is not UTF-8 text; name its encoding");
    assert_refused("a,b\n1,2\n3,\"x\n4,5\n", NULL, "in.csv:3: a quote opens");
    assert_refused("a,b\n1,2\n3,\"x\n4,\"y\n5,6\n", NULL, "in.csv:3: a quote opens");
}

TEST(quotes_and_line_ends)
{
    FOR_EACH_SIMD_LEVEL (level) {
        assert_reads("\"a, km\",\"b\"\"\"\r\n1,\"x\ny\"\r\n\r\n2,5\" pipe\r\n",
                     "\"a, km\",\"b\"\"\"\n1,\"x\ny\"\n2,\"5\"\" pipe\"\n");
        assert_reads("\ufeffa,b\r1, \"x,y\" \r2,\"\"\r", "a,b\n1,\"x,y\"\n2,\n");
    }
}

TEST(types_are_inferred)
{
    GError *error = NULL;
    g_autoptr(Table) table = read_text("n,c,t,id\n1.5,OK,2021-10-05 10:33:00,007\nNA,ok ,2021-10-06T00:00,8\n"
                                       "ERR,NG,,9\n-2e3,?,2021-10-07,10\n",
                                       NULL, &error);
    assert_no_error(error);
    assert_table_is(table, "n,c,t,id\n1.5,OK,2021-10-05 10:33:00,007\n,OK,2021-10-06 00:00:00,8\n,NG,,9\n"
                           "-2000,,2021-10-07 00:00:00,10\n");
    assert_int_equal(table->columns[0]->stray_count, 1);
    assert_string_equal(table->columns[0]->first_stray, "ERR");
    assert_int_equal(table->columns[1]->level_count, 2);
    assert_near(table->columns[2]->numbers[0], 1633429980, 0);
    assert_int_equal(table->columns[3]->type, COLUMN_CATEGORY);
    g_autofree char *place = table_place(table, 2);
    assert_contains(place, "in.csv:4");
}

TEST(a_schema_is_obeyed_and_kept_text_is_verbatim)
{
    g_autoptr(Schema) schema = schema_new();
    schema_set_type(schema, "mould", COLUMN_CATEGORY);
    schema_set_type(schema, "x*", COLUMN_NUMBER);
    schema_set_type(schema, "absent", COLUMN_TIME);
    schema_keep_text(schema, "id");
    schema_keep_text(schema, "result");
    g_autoptr(Table) table = read_text("id,mould,x1,x2,result\n9007199254740993,1,,a,---\n1.50,1.0,,b,Fehler\n",
                                       &(ReadOptions){.schema = schema}, NULL);
    assert_table_is(table, "id,mould,x1,x2,result\n9007199254740993,1,,,---\n1.50,1,,,Fehler\n");
    assert_int_equal(table->columns[1]->level_count, 1);
    assert_int_equal(table->columns[2]->type, COLUMN_NUMBER);
    assert_int_equal(table->columns[3]->stray_count, 2);
    assert_int_equal(table->columns[4]->level_count, 2);

    json_auto_t *captured = schema_capture(table, (const char *[]){"mould", "result", NULL});
    g_autoptr(Schema) restored = schema_new();
    assert_true(schema_restore(restored, captured, NULL));
    g_autoptr(Table) later = read_text("result,mould\n---,2\n", &(ReadOptions){.schema = restored}, NULL);
    assert_string_equal(later->columns[0]->levels[0], "---");
    assert_string_equal(later->columns[1]->levels[0], "2");
}

TEST(formulas_are_guarded_and_read_back)
{
    const char *guarded = "'=1+1,b\n'@SUM(A1),-5\n''=x,-0.5\n'-a,1\n's,2\n";
    g_autoptr(Table) table = read_text(guarded, NULL, NULL);
    assert_string_equal(table->columns[0]->name, "=1+1");
    assert_string_equal(table->columns[0]->levels[0], "@SUM(A1)");
    assert_string_equal(table->columns[0]->levels[1], "'=x");
    assert_table_is(table, guarded);
}

TEST(gzip_is_unpacked_and_checked)
{
    const char *path = scratch_path("in.gz");
    for (int member = 0; member < 2; member++) {
        gzFile file = gzopen(path, "ab");
        gzputs(file, member ? "3,4\n" : "a,b\n1,2\n");
        gzclose(file);
    }
    GError *error = NULL;
    g_autoptr(Table) table = table_read((const char *[]){path, NULL}, NULL, &error);
    assert_table_is(table, "a,b\n1,2\n3,4\n");
    assert_int_equal(truncate(path, 20), 0);
    assert_null(table_read((const char *[]){path, NULL}, NULL, &error));
    assert_error_says(error, "damaged or incomplete gzip");
}

/* Many pieces, with quoted line breaks across their borders. */
TEST(a_large_table_reads_back_on_any_number_of_threads)
{
    g_autoptr(GString) text = g_string_new("id,note,x\n");
    Rng rng = {1};
    for (int row = 0; row < 20000; row++)
        g_string_append_printf(text, "P%d,%s,%d.%d5\n", row, rng_below(&rng, 3) ? "\"a\n\"\"b,\nc\nd\"" : "plain",
                               (int)rng_below(&rng, 100000), (int)rng_below(&rng, 10000));
    FOR_EACH_SIMD_LEVEL (level) {
        tasks_set_threads(level + 1);
        assert_reads(text->str, text->str);
    }
}

TEST(numbers_are_correctly_rounded_at_any_length)
{
    g_autoptr(GString) text = g_string_new("x,y\n");
    g_autoptr(GArray) expected = g_array_new(false, false, sizeof(double));
    Rng rng = {2};
    for (int row = 0; row < 30000; row++) {
        size_t start = text->len;
        size_t length = 1 + rng_below(&rng, 24);
        size_t point = rng_below(&rng, length + 2);
        g_string_append(text, row % 2 ? "-" : "");
        for (size_t i = 0; i < length; i++)
            g_string_append_printf(text, "%s%d", i == point ? "." : "", (int)rng_below(&rng, 10));
        if (row % 7 == 0)
            g_string_append_printf(text, "e%d", (int)rng_below(&rng, 80) - 40);
        double value = g_ascii_strtod(text->str + start, NULL);
        g_array_append_val(expected, value);
        g_string_append(text, ",1\n");
    }
    FOR_EACH_SIMD_LEVEL (level) {
        g_autoptr(Table) table = read_text(text->str, NULL, NULL);
        assert_int_equal(table->rows, expected->len);
        assert_memory_equal(table->columns[0]->numbers, expected->data, expected->len * sizeof(double));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_header_alone_and_a_single_row_are_tables),
        cmocka_unit_test(bad_files_are_refused_with_their_place),
        cmocka_unit_test(quotes_and_line_ends),
        cmocka_unit_test(types_are_inferred),
        cmocka_unit_test(a_schema_is_obeyed_and_kept_text_is_verbatim),
        cmocka_unit_test(formulas_are_guarded_and_read_back),
        cmocka_unit_test(gzip_is_unpacked_and_checked),
        cmocka_unit_test(a_large_table_reads_back_on_any_number_of_threads),
        cmocka_unit_test(numbers_are_correctly_rounded_at_any_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
