#include "exec/expr/patterns.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <utf8proc.h>

#include "base/dynamic.h"
#include "base/text.h"

#define PCRE2 "libpcre2-8.so.0"

enum { SHARP_S = 0xDF };

bytes utf8_with_case(arena *a, bytes text, letter_case wanted)
{
    buffer out = {.arena = a};
    for (size_t at = 0; at < text.length;) {
        utf8proc_int32_t letter;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text.data + at,
                                                 (utf8proc_ssize_t)(text.length - at), &letter);
        bool upper =
            wanted == UPPER_CASE || (wanted == TITLE_CASE && (!at || text.data[at - 1] == ' '));
        if (size < 1 || !letter)
            buffer_add_char(&out, text.data[at]);
        else if (upper && letter == SHARP_S)
            buffer_add(&out, wanted == UPPER_CASE ? "SS" : "Ss");
        else
            utf8_append(&out, (uint32_t)(upper ? utf8proc_toupper : utf8proc_tolower)(letter));
        at += (size_t)MAX(size, 1);
    }
    return buffer_bytes(&out);
}

static size_t after_character(bytes text, size_t at)
{
    while (++at < text.length && (text.data[at] & 0xC0) == 0x80)
        continue;
    return at;
}

/* On a mismatch, the last % takes one more character. */
static bool like_matches(bytes text, bytes pattern, char escape)
{
    size_t at = 0, step = 0, retry_at = 0, retry_step = 0;
    while (at < text.length || step < pattern.length) {
        bool escaped = step + 1 < pattern.length && pattern.data[step] == escape;
        int wanted = step < pattern.length ? pattern.data[step + escaped] : INT32_MAX;
        if (wanted == '%' && !escaped) {
            retry_step = ++step;
            retry_at = at;
        } else if (at < text.length && (wanted == text.data[at] || (wanted == '_' && !escaped))) {
            at = wanted == '_' ? after_character(text, at) : at + 1;
            step += 1U + escaped;
        } else {
            TRY(retry_step && retry_at < text.length);
            at = retry_at = after_character(text, retry_at);
            step = retry_step;
        }
    }
    return true;
}

bool like(invocation *c)
{
    bytes text = c->arguments[0].data, pattern = c->arguments[1].data;
    if (c->count > 2 && c->arguments[2].data.length != 1)
        return fail(c->cx, "INVALID_ESCAPE_CHAR", "the escape must be one ASCII character");
    if (c->term->function->variant) {
        text = utf8_with_case(c->cx->arena, text, LOWER_CASE);
        pattern = utf8_with_case(c->cx->arena, pattern, LOWER_CASE);
    }
    return give_integer(
        c, like_matches(text, pattern, (char)(c->count > 2 ? *c->arguments[2].data.data : '\\')));
}

/* The pattern that a call used last. */
typedef struct {
    arena *lasting, *of_pattern;
    bytes pattern;
    pcre2_code *code;
    pcre2_match_data *match;
    __typeof__(pcre2_match) *search;
    const size_t *groups; /* the start and end of each */
    size_t group_count;
} regexp;

bool type_regexp(context *cx, term *call)
{
    call->state = MAKE(cx->arena, regexp, .lasting = cx->arena);
    if (call->function->variant)
        call->type = type_array(cx->arena, type_of_kind(TYPE_STRING));
    return true;
}

static const regexp *compiled(const invocation *c)
{
    context *cx = c->cx;
    regexp *r = c->term->state;
    bytes pattern = c->arguments[1].data;
    if (r->code &&
        !value_compare(type_of_kind(TYPE_STRING), (value){.data = r->pattern}, c->arguments[1]))
        return r;
    if (r->of_pattern)
        arena_free(r->of_pattern);
    *r = (regexp){r->lasting, arena_child(r->lasting), .search = DYNAMIC(cx, PCRE2, pcre2_match_8)};
    TRY(r->search);
    void **code =
        arena_defer(r->of_pattern, (void (*)(void *))dynamic_load(cx, PCRE2, "pcre2_code_free_8"));
    void **match = arena_defer(
        r->of_pattern, (void (*)(void *))dynamic_load(cx, PCRE2, "pcre2_match_data_free_8"));
    r->pattern = (bytes){arena_copy(r->of_pattern, pattern.data, pattern.length), pattern.length};
    int error;
    size_t place;
    *code = DYNAMIC(cx, PCRE2, pcre2_compile_8)((PCRE2_SPTR)r->pattern.data, pattern.length,
                                                PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &error, &place,
                                                NULL);
    TRY(*code || fail(cx, "INVALID_PARAMETER_VALUE.PATTERN",
                      "the regular expression '%s' is malformed near byte %zu",
                      value_as_text(cx->arena, c->arguments[1]), place));
    if (!(r->match = *match =
              DYNAMIC(cx, PCRE2, pcre2_match_data_create_from_pattern_8)(*code, NULL)))
        arena_exhausted(cx->arena);
    r->groups = DYNAMIC(cx, PCRE2, pcre2_get_ovector_pointer_8)(r->match);
    r->group_count = DYNAMIC(cx, PCRE2, pcre2_get_ovector_count_8)(r->match);
    r->code = *code;
    return r;
}

/* Looks in the first argument from `*at` on, and moves that past the match. */
static bool find_next(const invocation *c, const regexp *r, size_t *at, bool *found)
{
    bytes text = c->arguments[0].data;
    int outcome = *at > text.length ? PCRE2_ERROR_NOMATCH
                                    : r->search(r->code, (PCRE2_SPTR)(text.length ? text.data : ""),
                                                text.length, *at, 0, r->match, NULL);
    if ((*found = outcome >= 0))
        *at = r->groups[1] > r->groups[0] ? r->groups[1] : after_character(text, r->groups[1]);
    return *found || outcome == PCRE2_ERROR_NOMATCH ||
           fail(c->cx, "LIMIT_EXCEEDED", "the regular expression takes too long to match");
}

static bool write_group(const invocation *c, const regexp *r, int64_t group, buffer *out)
{
    if (group < 0 || (size_t)group >= r->group_count)
        return fail(c->cx, "INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX",
                    "the regular expression has no group %lld", (long long)group);
    const size_t *ends = r->groups + 2 * group;
    if (ends[0] < ends[1])
        buffer_append(out, c->arguments[0].data.data + ends[0], ends[1] - ends[0]);
    return true;
}

bool regexp_matches(invocation *c)
{
    const regexp *r = compiled(c);
    bool found;
    return r && find_next(c, r, &(size_t){0}, &found) && give_integer(c, found);
}

bool regexp_extract(invocation *c)
{
    buffer out = {.arena = c->cx->arena};
    TRY(regexp_matches(c));
    TRY(!c->result->integer ||
        write_group(c, c->term->state, c->count > 2 ? c->arguments[2].integer : 1, &out));
    return give(c, (value){.data = buffer_bytes(&out)});
}

static bool write_replacement(const invocation *c, const regexp *r, buffer *out)
{
    bytes text = c->arguments[2].data;
    for (size_t i = 0; i < text.length; i++) {
        if (text.data[i] == '$' && i + 1 < text.length)
            TRY(write_group(c, r, is_digit(text.data[++i]) ? text.data[i] - '0' : -1, out));
        else
            buffer_add_char(out, text.data[i += text.data[i] == '\\' && i + 1 < text.length]);
    }
    return true;
}

bool regexp_replace(invocation *c)
{
    const regexp *r = compiled(c);
    bytes text = c->arguments[0].data;
    buffer out = {.arena = c->cx->arena};
    size_t copied = 0, at = 0;
    for (int64_t position = c->count > 3 ? c->arguments[3].integer : 1;
         position > 1 && at <= text.length; position--)
        at = after_character(text, at);
    for (bool found = true; found;) {
        TRY(r && find_next(c, r, &at, &found));
        buffer_append(&out, text.data + copied,
                      (found ? MAX(r->groups[0], copied) : text.length) - copied);
        TRY(!found || write_replacement(c, r, &out));
        copied = r->groups[1];
    }
    return give(c, (value){.data = buffer_bytes(&out)});
}

bool regexp_split(invocation *c)
{
    const regexp *r = compiled(c);
    bytes text = c->arguments[0].data;
    buffer parts = {.arena = c->cx->arena};
    int64_t left =
        c->count > 2 && c->arguments[2].integer > 0 ? c->arguments[2].integer : INT64_MAX;
    size_t start = 0, at = 0;
    for (bool found = true; found;) {
        TRY(r && find_next(c, r, &at, &found));
        if (found && r->groups[1] == 0)
            continue;
        found &= --left > 0 && (r->pattern.length || r->groups[0] < text.length);
        size_t end = found ? MAX(r->groups[0], start) : text.length;
        buffer_append(&parts, &(value){.data = {text.data + start, end - start}}, sizeof(value));
        start = r->groups[1];
    }
    return give(c,
                (value){.items = (const void *)parts.data, .count = parts.length / sizeof(value)});
}
