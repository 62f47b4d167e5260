#include "exec/erasure/audit.h"

#include "base/text.h"
#include "catalog/parquet/format.h"
#include "catalog/parquet/splice.h"
#include "catalog/store/location.h"

bool audit_is_tracked(const audit *a, const table_file *f)
{
    return f->is_live || f->removed_millis >= 0 || map_get(&a->first_version, f->location);
}

static void note_holder(audit *a, const table_file *file)
{
    map_put(&a->holding, file->location, file);
    a->history_holds_values |= file_is_history(file) || audit_is_tracked(a, file);
}

void audit_note(audit *a, dropped_column *column, place_kind kind, const table_file *file,
                int64_t size)
{
    if (!column)
        return;
    for (size_t i = column->places.count; i > 0; i--) {
        const place *noted = column->places.items[i - 1];
        if (noted->file != file)
            break;
        if (noted->kind == kind)
            return;
    }
    list_push(a->plan->arena, &column->places, MAKE(a->plan->arena, place, kind, file, size));
    note_holder(a, file);
}

bool audit_note_unreadable(audit *a, const table_file *file)
{
    context *cx = a->plan->cx;
    arena *lasting = cx->arena;
    TRY(!failed_with(cx, "OPERATION_CANCELED") && !failed_with(cx, "MISSING_LIBRARY"));
    list_push(lasting, &a->unreadable,
              MAKE(lasting, diagnostic, .message = text_copy(lasting, cx->error->message),
                   .subject = file->location));
    note_holder(a, file);
    return true;
}

const char *audit_peek(context *cx, const audit *a, const table_file *file)
{
    buffer start = {.arena = cx->arena};
    TRY(store_read(cx, a->snapshot->storage, file->location, 0, strlen(PARQUET_MAGIC), &start));
    return buffer_text(&start);
}

static place_kind kind_of(const audit *a, const table_file *f)
{
    if (f->is_live)
        return PLACE_LIVE_FILE;
    if (!audit_is_tracked(a, f))
        return PLACE_UNTRACKED_FILE;
    return file_is_change_data(a->snapshot, f) ? PLACE_CHANGE_FILE : PLACE_OLD_FILE;
}

static bool inspect_parquet(context *cx, audit *a, const table_file *f)
{
    const parquet_file *file = parquet_open(cx, a->snapshot->storage, f->location);
    TRY(file);
    const int64_t *since = map_get(&a->first_version, f->location);
    /* An old file may be from before the table mapped its columns by id. */
    table_form form = *a->form;
    form.reads_by_id &= f->is_live;
    list parts = parts_of_file(cx->arena, &form, file->root);
    FOR_EACH (const stored_part, part, parts)
        audit_note(a,
                   lineage_find(cx->arena, &a->lineage, part,
                                f->is_live ? INT64_MAX
                                : since    ? *since
                                           : 0),
                   kind_of(a, f), f, node_stored_size(file, part->node));
    return true;
}

static bool is_bookkeeping(const table_file *f)
{
    return !f->info.size || text_after(f->name, "deletion_vector_") ||
           (*f->name == '.' && text_ends_with(f->name, ".crc"));
}

static bool inspect_data_files(audit *a, list files)
{
    plan *p = a->plan;
    context cx = context_scratch(p->cx);
    int64_t done = 0, total = 0;
    FOR_EACH (const table_file, f, files)
        total += f->info.size;
    FOR_EACH (const table_file, f, files) {
        arena_reset(cx.arena);
        TRY(plan_progress(p, done += f->info.size, total));
        if (f->is_in_log || is_bookkeeping(f))
            continue;
        const char *start = audit_peek(&cx, a, f);
        if (start && !text_after(start, "PAR") && !text_ends_with(f->name, ".parquet"))
            list_push(p->arena, &a->unseen,
                      CONCAT(p->arena, f->location, " is not Parquet, and was not read."));
        else
            TRY((start && inspect_parquet(&cx, a, f)) || audit_note_unreadable(a, f));
    }
    return true;
}

static void inspect_folder_names(audit *a)
{
    arena *scratch = a->plan->arena;
    FOR_EACH (const table_file, folder, a->found.folders) {
        if (folder->is_live || folder->is_in_log || !strchr(folder->name, '='))
            continue;
        const char *column =
            location_from_uri(scratch, "/",
                              text_slice(scratch, folder->name, strcspn(folder->name, "="))) +
            1;
        list parts = parts_of_statistics(
            scratch, a->form->schema, json_with(scratch, NULL, column, json_string(scratch, "")));
        FOR_EACH (const stored_part, part, parts)
            audit_note(a, lineage_find(scratch, &a->lineage, part, INT64_MAX), PLACE_FOLDER_NAME,
                       folder, 0);
    }
}

/* Within a version: the commit, and then its checkpoints. Files without a version come last. */
static int log_order(const void *left, const void *right)
{
    const table_file *l = *(void *const *)left, *r = *(void *const *)right;
    uint64_t first = (uint64_t)log_version_of(l->name), second = (uint64_t)log_version_of(r->name);
    if (first != second)
        return first < second ? -1 : 1;
    size_t left_length = strlen(l->name), right_length = strlen(r->name);
    return left_length != right_length ? (left_length < right_length ? -1 : 1)
                                       : strcmp(l->location, r->location);
}

/* Live files that lie outside the folder, or behind a link. */
static list files_elsewhere(audit *a)
{
    arena *lasting = a->plan->arena;
    list files = {0};
    FOR_EACH (const char, location, a->found.elsewhere)
        list_push(
            lasting, &files,
            MAKE(lasting, table_file, location, ".parquet", {true, .size = 1}, .is_live = true));
    if (files.count)
        list_push(
            lasting, &a->unseen,
            text_format(
                lasting,
                "%u live files are missing or lie outside the folder. Nothing there is deleted.",
                files.count));
    return files;
}

audit *audit_table(plan *p, const snapshot *s)
{
    arena *lasting = p->arena;
    audit *a = MAKE(lasting, audit, p, s, form_of(p->cx, &s->metadata),
                    .lineage = lineage_start(lasting), {lasting}, {lasting});
    TRY(a->form && inventory_take(p, s, true, &a->found));
    list_sort(&a->found.files, log_order);
    list log_files = {0};
    FOR_EACH (const table_file, f, a->found.files)
        if (f->is_in_log && !is_bookkeeping(f))
            list_push(lasting, &log_files, f);
    TRY(log_files.count ||
        fail(p->cx, NOT_EXECUTABLE, "the log of %s lies behind a link, which is not followed",
             s->location));
    TRY(audit_read_history(a, log_files) && audit_log_files(a, log_files) &&
        inspect_data_files(a, a->found.files) && inspect_data_files(a, files_elsewhere(a)));
    inspect_folder_names(a);
    TRY(audit_predicates(a, log_files));
    FOR_EACH (const char, location, a->found.skipped)
        list_push(lasting, &a->unseen,
                  CONCAT(lasting, location, " is a link or another table, and was not entered."));
    list_push(lasting, &a->unseen,
              "Clones, backups, snapshots of the disk and old versions in a bucket cannot be seen "
              "from here.");
    return a;
}
