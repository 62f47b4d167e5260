#include "tests/unit/checking.h"

#include <unistd.h>

const char *script_at(const char *path, const char *content)
{
    static const char *folder;
    if (!folder)
        ck_assert_int_eq(chdir(folder = temporary_folder()), 0);
    write_file(location_resolve(a, folder, path), bytes_of(content));
    return path;
}

const char *history_of(const char *history)
{
    static int histories;
    const char *folder = text_format(a, "history%d", ++histories);
    for (int version = 1;; version++) {
        const char *end = strstr(history, THEN);
        script_at(text_format(a, "%s/V%d__step.sql", folder, version),
                  end ? text_slice(a, history, (size_t)(end - history)) : history);
        if (!end)
            return folder;
        history = end + strlen(THEN);
    }
}

const deltaddl_report *try_check(deltaddl_check_options options)
{
    const deltaddl_report *r;
    options.version = DELTADDL_CHECK_OPTIONS_VERSION;
    reopen((deltaddl_options){0});
    return deltaddl_check(db, &options, &r) == DELTADDL_OK ? r : NULL;
}

const deltaddl_report *check_history(const char *history, deltaddl_check_options options)
{
    options.paths = TEXTS(history_of(history));
    const deltaddl_report *r = try_check(options);
    ck_assert_msg(r, "%s", deltaddl_error(db)->message);
    return r;
}

static const char *listed(const deltaddl_report *r, const char *code, bool only_errors)
{
    static const char *const severities[] = {" error", " warning", " note"};
    list all = {0};
    for (size_t i = 0; i < r->finding_count; i++) {
        const deltaddl_diagnostic *d = r->findings[i];
        if ((code && !text_equal(d->code, code)) ||
            (only_errors && d->severity != DELTADDL_SEVERITY_ERROR))
            continue;
        const char *slash = strrchr(d->file, '/'), *name = slash ? slash + 1 : d->file;
        list_push(a, &all,
                  text_format(a, "%.*s:%u%s%s%s", (int)strcspn(name, "_."), name, d->line,
                              only_errors ? "" : severities[d->severity], code ? "" : " ",
                              code ? "" : d->code));
    }
    return text_join(a, all, ", ");
}

const char *findings_of(const deltaddl_report *r)
{
    return listed(r, NULL, false);
}

const char *findings_with(const deltaddl_report *r, const char *code)
{
    return listed(r, code, false);
}

const char *errors_of(const deltaddl_report *r)
{
    return listed(r, NULL, true);
}

const deltaddl_diagnostic *the_finding(const deltaddl_report *r, const char *code)
{
    list found = {0};
    for (size_t i = 0; i < r->finding_count; i++)
        if (text_equal(r->findings[i]->code, code))
            list_push(a, &found, r->findings[i]);
    ck_assert_msg(found.count == 1, "expected one %s among: %s", code, findings_of(r));
    return found.items[0];
}
