#include <string.h>

#include "model/expression.h"
#include "model/token.h"
#include "support/suite.h"

static tl_arena arena;
static tl_error fault;
static uint64_t seed;

static tl_lookup look_up(void *context, const char *name, int depth, tl_value *value,
                         tl_error *error)
{
    static const double size[] = {4, 5, 6};
    (void)context;
    (void)depth;
    if (strcmp(name, "a") == 0) {
        *value = (tl_value){.number = {-2, NULL}};
    } else if (strcmp(name, "size") == 0) {
        *value = (tl_value){TL_VALUE_VECTOR, .components = size, .count = 3};
    } else if (strcmp(name, "kind") == 0) {
        *value = (tl_value){TL_VALUE_TEXT, .text = "weir"};
    } else {
        tl_fail(error, TL_BAD_INPUT, "no %s", name);
        return TL_LOOKUP_UNKNOWN;
    }
    return TL_LOOKUP_FOUND;
}

static tl_status draw_key(void *context, uint64_t *key, tl_error *error)
{
    (void)context;
    (void)error;
    *key = seed;
    return TL_OK;
}

static tl_status compile(const char *text, tl_buffer *filled, tl_value *value)
{
    const tl_scope scope = {look_up, draw_key, .variables = "txyz", .arena = &arena,
                            .filled = filled};
    return tl_expression_compile(text, &scope, value, &fault);
}

/* At t = 2 and (x, y, z) = (3, 4, 5). */
static double value_of(const char *text)
{
    tl_value value;
    ck_assert_msg(compile(text, NULL, &value) == TL_OK, "%s: %s", text, fault.message);
    return tl_formula_value(&value.number, 2, (tl_vec3){3, 4, 5});
}

TEST(expressions_follow_the_rules_of_arithmetic)
{
    static const struct {
        const char *text;
        double value;
    } cases[] = {{"1 + 2 * 3", 7},
                 {"8 - 4 - 2", 2},
                 {"8 / 4 / 2", 1},
                 {"-2^2", -4},
                 {"2^3^2", 512},
                 {"2**-1", 0.5},
                 {"a^2 + $a", 2},
                 {"010 + 1_000", 1010},
                 {".5e1", 5},
                 {"\u22123", -3},
                 {"mod(-1, 3)", 2},
                 {"min(3, 1, 2) + MAX(1, 4)", 5},
                 {"clamp(9, 0, 2) + floor(-0.5) + abs(a)", 3},
                 {"if(a < 0, 1, 0 / 0)", 1},
                 {"1 < 2 and not 2 <= 1 or false", 1},
                 {"size.y + size[1 + 1]", 11},
                 {"kind == weir", 1},
                 {"kind != 'weir'", 0},
                 {"cos(pi) + exp(0) + log(1)", 0},
                 {"sqrt(x * x + y * y) - z + t", 2},
                 {"if(t > 1, x, y) * a", -6},
                 {"max(1, t, 0)", 2},
                 {"-.inf", -INFINITY}};
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        ck_assert_msg(value_of(cases[i].text) == cases[i].value, "%s", cases[i].text);
    }
    ck_assert(isnan(value_of("min(sqrt(-t), 1)")));
}

TEST(a_bad_expression_names_its_cause)
{
    static const char *const cases[][2] = {{"2 cm", "units are SI"},
                                           {"5kg", "units are SI"},
                                           {"90\u00b0", "degrees"},
                                           {"0,5", "decimals take a point"},
                                           {"(1 + 2", "\")\" is missing"},
                                           {"1 +", "missing"},
                                           {"sqr(2)", "did you mean \"sqrt\""},
                                           {"atan2(1)", "takes 2 values"},
                                           {"0 < a < 1", "do not chain"},
                                           {"size + 1", "vector"},
                                           {"size[3]", "no such component"},
                                           {"kind * 2", "is text"},
                                           {"uniform(0, t)", "draws once"},
                                           {"uniform(2, 1)", "lower end"},
                                           {"randint(0, 1.5)", "whole"},
                                           {"choice(1, kind)", "all numbers"},
                                           {"a = 1", "=="}};
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        tl_value value;
        ck_assert_int_eq(compile(cases[i][0], NULL, &value), TL_BAD_INPUT);
        ck_assert_msg(strstr(fault.message, cases[i][1]), "%s: %s", cases[i][0], fault.message);
    }
}

TEST(expressions_nest_256_deep_and_no_deeper)
{
    for (int depth = 256; depth <= 257; depth++) {
        tl_buffer text = {0};
        for (int i = 0; i < 2 * depth + 1; i++) {
            tl_buffer_append_text(&text, i < depth ? "if(0, t, " : i == depth ? "x" : ")");
        }
        tl_value value;
        ck_assert(depth == 256 ? value_of(text.bytes) == 3
                               : compile(text.bytes, NULL, &value) != TL_OK);
        tl_buffer_free(&text);
    }
}

TEST(draws_have_the_mean_and_variance_of_their_distribution)
{
    static const struct {
        const char *text;
        double mean, variance;
    } cases[] = {{"uniform(1, 3)", 2, 1.0 / 3},
                 {"normal(5, 2)", 5, 4},
                 {"randint(1, 6)", 3.5, 35.0 / 12},
                 {"choice(0, 3, 6)", 3, 6},
                 {"uniform(0, 1) - uniform(0, 1)", 0, 1.0 / 6}};
    const int count = 4000;
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        double sum = 0;
        double squares = 0;
        for (seed = 0; seed < (uint64_t)count; seed++) {
            const double offset = value_of(cases[i].text) - cases[i].mean;
            sum += offset;
            squares += offset * offset;
        }
        ck_assert_double_eq_tol(sum / count, 0, 4 * sqrt(cases[i].variance / count));
        ck_assert_double_eq_tol(squares / count / cases[i].variance, 1, 0.1);
    }
}

TEST(filling_in_names_and_draws_keeps_the_value)
{
    const char *text = "a^2 * t + sin(a * x) + uniform(0, size.x)";
    tl_buffer filled = {0};
    tl_value value;
    ck_assert_int_eq(compile(text, &filled, &value), TL_OK);
    ck_assert_ptr_nonnull(strstr(filled.bytes, "(-2)^2 * t + sin((-2) * x) + "));
    ck_assert_ptr_null(strstr(filled.bytes, "uniform"));
    ck_assert(value_of(filled.bytes) == value_of(text));
    tl_buffer_free(&filled);
}

TEST(tidying_gives_one_spelling)
{
    tl_buffer text = {0};
    tl_token_tidy("- 1.50*max( a,-1e0 )^ 2+size . x", &text);
    ck_assert_str_eq(text.bytes, "-1.5 * max(a, -1)^2 + size.x");
    tl_buffer_free(&text);
}
