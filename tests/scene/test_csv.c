#include <string.h>

#include "scene/csv.h"
#include "scene/fixture.h"

static tl_error fault;

static tl_status read_column(const char *bytes, size_t length, const char *name, double values[4])
{
    tl_csv table;
    size_t column = 0;
    tl_status status = tl_csv_parse("data.csv", bytes, length, &table, &fault);
    status = status == TL_OK ? tl_csv_find(&table, name, &column, &fault) : status;
    if (status == TL_OK) {
        ck_assert_msg(table.row_count == 2, "%zu rows in %s", table.row_count, bytes);
        status = tl_csv_column(&table, column, false, values, &fault);
    }
    tl_csv_free(&table);
    return status;
}

TEST(tables_as_people_save_them_read_like_clean_ones)
{
    static const char *const files[] = {
        "t,h\n0,1.5\n1,-1200\n",
        "\xef\xbb\xbft,h\r\n0,1.5\r\n1,-1200",
        "t,h\r0,1.5\r1,-1200\r",
        "# a comment, with a comma\nGauge 4\nRun,17\n\nt,h\n\n0,1.5\n,\n1,-1200\n\nSource: lab\n",
        "\"t\",\"h\"\n\"0\",\"1.5\"\n\"1\",\"-1,200\"\n",
        "t;h\n0;1,5\n1;-1200\n",
        "sep=;\nt;h;\n0;1,5;\n1;-1.200,0;\n",
        "t\th\n0\t1,5\n1\t\u22121\u202f200\n",
        "  t    h\n  0  1.5D0\n  1 -1.2e+3\n",
        "# t h\n0 1.5\n1 -1200\n",
        "t | H \n0 | 1.5\n1 | -1200 # late\n",
        "t (s),h (m)\n0,1.5\n1,-1200\n",
        "t (s)  h (m)\n0 1.5\n1 -1200\n",
        "'t','h'\n0,1.5\n1,-1200\n",
        "t_s,h / m\n0,1.5\n1,-1200\n",
        "t,h [ms^-1]\n0,1.5\n1,-1200\n",
        "h,t\nlevel,clock\n1.5,0\n-1200,1\n",
        "Nozzle of 5 mm\nt,h\n0,1.5\n1,-1200\n",
        "Origin,3,4\nt,h\n0,1.5\n1,-1200\n",
        "//t,h\n2\n0,1.5\n1,-1200\n",
        "name,h\na,1.5\nb,-1200\nTotal:,-1198.5\nMean,-599.25\n",
        "t,h\n0,1.5\n1,-1200\nExported by,Jane\n",
        "t,h\ns,m\n0,1.5\nt,h\n1,-1200\n",
        "note,h,t\n\"two\nlines, \"\"quoted\"\"\",1.5,0\nH\xf6he,-1200,1\n",
    };
    for (size_t i = 0; i < TL_COUNT(files); i++) {
        double values[4] = {0};
        ck_assert_msg(read_column(files[i], strlen(files[i]), "h", values) == TL_OK, "%s: %s",
                      files[i], fault.message);
        ck_assert_msg(values[0] == 1.5 && values[1] == -1200, "%s", files[i]);
    }
}

TEST(only_a_true_unit_is_taken_for_one)
{
    static const char *const plain[] = {
        "x_min",    "q_in",     "z/h",         "x_bar",        "h2",        "g",
        "x (left)", "time (t)", "torque (Nm)", "depth (in m)", "probes.h.x"};
    for (size_t i = 0; i < TL_COUNT(plain); i++) {
        ck_assert_msg(tl_csv_heading_unit(plain[i]) <= TL_CSV_UNIT_SI, "%s", plain[i]);
    }
}

TEST(utf16_is_read_and_columns_count_from_one)
{
    static const char bytes[] = "\xff\xfe"
                                "0\0\t\0"
                                "7\0\n\0"
                                "1\0\t\0"
                                "8\0";
    double values[4] = {0};
    ck_assert_int_eq(read_column(bytes, sizeof bytes - 1, "2", values), TL_OK);
    ck_assert(values[0] == 7 && values[1] == 8);
}

TEST(a_doubtful_table_is_refused_with_line_and_value)
{
    static const char *const cases[][3] = {
        {"t\th\n0\t1,234\n1\t2\n", "data.csv:2", "\"1,234\" in column 2 may have decimals"},
        {"t;h\n0,5;1\n1;1.234\n", "data.csv:3", "\"1.234\" in column 2 may have decimals"},
        {"t,h\n0,1\n1,2,5\n", "data.csv:3", "3 cells"},
        {"t,h\n0,1.o\n1,2\n", "data.csv:2", "\"1.o\""},
        {"t,h\n0,1\n1,2 cm\n", "data.csv:3", "SI"},
        {"t,h\ns,mm\n0,1\n1,2\n", "data.csv:2", "in \"mm\""},
        {"t,h (mm)\n0,1\n1,2\n", "data.csv:1", "\"h (mm)\""},
        {"t,h_mm\n0,1\n1,2\n", "data.csv:1", "\"h_mm\""},
        {"t,h in cm\n0,1\n1,2\n", "data.csv:1", "\"h in cm\""},
        {"t,H [KM/H]\n0,1\n1,2\n", "data.csv:1", "not plain SI"},
        {"t,h (cm above bed)\n0,1\n1,2\n", "data.csv:1", "not plain SI"},
        {"# t h\n# s \xb5m\n0 1\n1 2\n", "data.csv:2", "\"\u00b5m\""},
        {"Levels in mm\nt,h\n0,1\n1,2\n", "data.csv:1", "the unit in \"Levels in mm\""},
        {"lap time h\n0 1\n1 2\n", "data.csv:1", "more words"},
        {"t;h\n0;980\n1;1.020\n", "data.csv:3", "may have decimals"},
        {"t,h\n0,1\nnoon;2\n", "data.csv:3", "no value"},
        {"0,1,2\n0.5,1.0,2.0\n1.5,1.0,2.0\n", "data.csv:1", "the numbers of the columns"},
        {"PK\3\4 xl/workbook.xml", "data.csv", "an Excel workbook"},
        {"h,t\n#DIV/0!,1\n1,2\n", "data.csv:2", "#DIV/0!"},
        {"t,h\n0,1\n1,\n", "data.csv:3", "no value"},
        {"t,h\n0,1\n1,1e999\n", "data.csv:3", "too large"},
        {"h,h\n0,1\n1,2\n", "data.csv:1", "both"},
        {"0,1\n1,2\n", "data.csv", "no header"},
        {"t,h\n", "data.csv", "no rows"},
    };
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        double values[4];
        ck_assert_msg(read_column(cases[i][0], strlen(cases[i][0]), "h", values) == TL_BAD_INPUT,
                      "%s", cases[i][0]);
        assert_contains(fault.message, cases[i][2]);
        ck_assert_str_eq(fault.place, cases[i][1]);
    }
}
