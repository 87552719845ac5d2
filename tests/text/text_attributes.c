// What a writer of another kind gets from a table.
#include "tests/unit.h"

#include "io/text/table.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_ATTRIBUTES = 8 };

// A line of names, then one for each point: its state (V, E or B), then its values. ~ is missing.
static void print_batch(void *file, const PointBatch *batch, FILE *out) {
    const PointReader *reader = TEXT_FORMAT.reader;
    PointContents contents = reader->contents(file);
    assert_true(contents.attribute_count >= 0 && contents.attribute_count <= MOST_ATTRIBUTES);
    for (int i = 0; batch->offset == 0 && i < contents.attribute_count; i++)
        fprintf(out, "[%s]", contents.attributes[i].name);
    for (size_t point = 0; point < batch->count; point++) {
        AttributeValue values[MOST_ATTRIBUTES];
        reader->values(file, batch, point, values);
        fprintf(out, "\n%c", "VEB"[batch_state(batch, point)]);
        for (int i = 0; i < contents.attribute_count; i++)
            fprintf(out, values[i].missing ? "~" : "[%.*s]", (int)values[i].length, values[i].text);
    }
}

// Or the message of a refusal. The caller frees it.
static char *read_table(const char *table, const char *encoding) {
    int descriptor = memfd_create("table", 0);
    assert_int_equal(write(descriptor, table, strlen(table)), strlen(table));
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    PointRequest request = {.on_error = ON_ERROR_KEEP,
                            .height = NAN,
                            .encoding = encoding,
                            .from = &FRAME_LLA,
                            .to = &FRAME_ECEF};
    const PointReader *reader = TEXT_FORMAT.reader;
    Error error = {};
    Input *input = input_open(path, &error);
    assert_non_null(input);
    void *file = reader->open(input, &request, &error);
    assert_non_null(file);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    PointBatch batch = {};
    ReadResult result;
    while ((result = reader->read(file, &batch, &error)) == READ_BATCH &&
           reader->decode(file, &batch, &error))
        print_batch(file, &batch, out);
    if (result != READ_END)
        fputs(strchr(error.message, ':'), out);
    fclose(out);
    reader->release(&batch);
    batch_free(&batch);
    reader->close(file);
    input_close(input);
    close(descriptor);
    return text;
}

static void expect(const char *table, const char *encoding, const char *expected) {
    char *found = read_table(table, encoding);
    assert_string_equal(found, expected);
    free(found);
}

static void other_columns_are_named_and_unquoted(void **) {
    expect("\uFEFF\"i\"\"d\",lat,,lon,h,note,\r\n007,1,\"\",2,3,\" a,\"\"b\"\"\nc \"\r\n"
           "# comment\r\n\"A\" or \"B\",1,é,2,3\r\n",
           NULL, "[i\"d][field_3][note]\nV[007][][ a,\"b\"\nc ]\nV[\"A\" or \"B\"][é]~");
    expect("n,lat,lon\r\"a\rb\",1,2\r", NULL, "[n]\nV[a\rb]");
    expect("1.5 2 3 # remark\n1.5 2 3 old gate\n", NULL,
           "[field_4][field_5]\nV[#][remark]\nV[old][gate]");
}

static void rows_without_a_point_keep_their_values(void **) {
    expect("n,lat,lon,h\na,,,\n\nb,91,2,3\nc,1\n", NULL, "[n]\nE[a]\nB[b]\nB[c]");
    expect("a,,,\nb,1,2,3\n", NULL, "[field_1]\nE[a]\nV[b]");
}

static void surplus_fields_are_not_lost(void **) {
    expect("lat,lon,h,n\n1,2,3,a, b,,\n", NULL, "[n]\nV[a, b]");
    expect("lat,lon,h,\n1,2,3,\n1,2,3,a\n", NULL,
           ":3: \"a\" stands past the last column and would be lost; give its column a name");
}

static void text_is_utf8_or_refused(void **) {
    const char *table = "lat,lon,n\n# \351\n1\260,2,a\n1,2,caf\351\n";
    expect(table, "LATIN1", "[n]\nV[a]\nV[café]");
    expect(table, NULL,
           ":4: \"caf\351\" is not UTF-8; name the file's encoding, as in --encoding CP1252");
    expect("lat,lon,\351\n", NULL,
           ":1: \"\351\" is not UTF-8; name the file's encoding, as in --encoding CP1252");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_columns_are_named_and_unquoted),
        cmocka_unit_test(rows_without_a_point_keep_their_values),
        cmocka_unit_test(surplus_fields_are_not_lost),
        cmocka_unit_test(text_is_utf8_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
