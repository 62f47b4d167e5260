/* A statement with a list of columns does what one statement for each of them would. */
#include "tests/unit/warehouse.h"

enum { SEEDS = 6, EDITS = 12 };

static const char *const holders[] = {"", "s.", "s.l.element.", "m.value."};

/* Both sides of the width from which a struct finds its fields by hash. */
static const size_t widths[] = {EDITS + 2, 70};

static const struct {
    const char *verb;
    bool is_new, is_placed;
    const char *unplaced;
} edits[] = {
    {"DROP COLUMNS ", .unplaced = ""},
    {"ADD COLUMNS ", true, true, ""},
    {"ALTER COLUMN ", false, true, " COMMENT 'x'"},
};

static void create(const char *table, size_t width)
{
    buffer fields = {.arena = a};
    for (size_t i = 0; i < width; i++)
        buffer_format(&fields, "%sc%zu INT", i ? ", " : "", i);
    const char *plain = buffer_text(&fields);
    must_run(CONCAT(a, "CREATE TABLE ", table, " (s STRUCT<", plain, ", l ARRAY<STRUCT<", plain,
                    ">>>, ", plain, ", m MAP<INT, STRUCT<", plain, ">>)" MAPPED));
}

static void compare_edits(size_t kind, size_t width, uint64_t seed)
{
    start_warehouse("");
    create("together", width);
    create("apart", width);
    list items = {0};
    for (size_t i = 0; i < EDITS; i++) {
        buffer item = {.arena = a};
        buffer_format(&item, edits[kind].is_new ? "%snew%zu INT" : "%sC%zu",
                      holders[seeded_below(&seed, COUNT_OF(holders))], i * 5 % EDITS);
        size_t place = edits[kind].is_placed ? seeded_below(&seed, 3) : 0;
        if (place == 2)
            buffer_format(&item, " AFTER c%zu", seeded_below(&seed, width));
        else
            buffer_add(&item, place ? " FIRST" : edits[kind].unplaced);
        list_push(a, &items, buffer_text(&item));
        must_run(CONCAT(a, "ALTER TABLE apart ", edits[kind].verb, buffer_text(&item)));
    }
    const char *before = columns_of("together");
    must_run(CONCAT(a, "ALTER TABLE together ", edits[kind].verb, text_join(a, items, ", ")));
    ck_assert(!text_equal(columns_of("together"), before));
    ck_assert_msg(text_equal(rows_of("DESCRIBE together", 3), rows_of("DESCRIBE apart", 3)), "%s%s",
                  edits[kind].verb, text_join(a, items, ", "));
}

TEST_EACH(a_list_of_edits_equals_each_in_turn, edits)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        compare_edits((size_t)row, widths[seed % COUNT_OF(widths)], seed);
}
