#include "exec/migrate/migrate.h"

#include "base/text.h"
#include "exec/core/names.h"
#include "exec/execute.h"
#include "exec/migrate/effects.h"

static session *session_like(arena *a, const session *model, session_mode mode)
{
    session *s = session_new(a, catalog_storage(model->catalog), catalog_warehouse(model->catalog),
                             mode, model->dialect);
    s->on_progress = model->on_progress;
    s->host = model->host;
    s->has_no_other_writers = model->has_no_other_writers;
    return s;
}

bool migrate_open(context *cx, migration_run *run, const char *folder, const map *variables)
{
    return folder_read(cx, folder, variables, &run->migrations) &&
           (run->history = history_load(cx, run->model->catalog));
}

static bool check_folder(context *cx, const migration_run *run)
{
    list all = list_copy(cx->arena, run->migrations);
    const migration_state *states = folder_assess(cx, run->history, &all);
    TRY(states);
    FOR_EACH (const migration, m, all)
        TRY(migration_check_state(cx, run->history, m, states[m_index]));
    return true;
}

/* Where `m` goes on from; without a file if nothing of it is left to do. */
static bool find_start(context *cx, const history *h, const progress *done, migration *m,
                       progress *start)
{
    migration_state state;
    TRY(migration_state_of(cx, h, m, &state) && migration_check_state(cx, h, m, state));
    *start = *done;
    if (state != STATE_PARTIAL || !text_equal(done->file, m->name))
        *start = (progress){done->position, state > STATE_MARKED ? m->name : NULL,
                            .session = json_with(h->arena, done->session, "views", NULL)};
    return !start->file || migration_split(cx, m);
}

/* Rehearsing */

static bool rehearse(context *cx, migration_run *run, list migrations, session *s)
{
    context scratch = context_scratch(cx);
    progress done = run->history->done, start;
    bool has_begun = false, is_shown = s->mode == MODE_DRY_RUN;
    FOR_EACH (migration, m, migrations) {
        run->at_fault = m;
        TRY(find_start(cx, run->history, &done, m, &start));
        if (!start.file)
            continue;
        TRY(has_begun || session_from_json(cx, s, start.session));
        has_begun = true;
        for (unit u = {.text = &(piece){0}, .after = start}; u.text; arena_reset(scratch.arena)) {
            start = u.after;
            TRY(unit_plan(&scratch, s, m, &start, run->history->id, &u) &&
                (plan_apply(&u.plan) || blame(cx, u.text->span)));
            if (is_shown)
                run->on_unit(run->state, m, &u);
            done = (progress){u.after.position};
        }
        if (is_shown)
            run->on_file(run->state, m);
    }
    return true;
}

/* The warehouse may change under a rehearsal, so a failure counts only if no runner has moved. */
static bool check_pending(context *cx, migration_run *run, list migrations)
{
    for (bool has_moved = true; has_moved;) {
        arena *sandbox = arena_child(cx->arena);
        if (rehearse(cx, run, migrations, session_like(sandbox, run->model, MODE_REHEARSAL)))
            return true;
        diagnostic error = *cx->error;
        TRY(history_refresh(cx, run->history, &has_moved));
        *cx->error = error;
    }
    return false;
}

/* Running */

/* Of several commits only the last completes the unit. Those before it are safe to plan again. */
static bool commit_unit(history *h, unit *u)
{
    plan *p = &u->plan;
    const commit *last = plan_last_commit(p);
    list steps = {0};
    FOR_EACH (const plan_step, step, p->steps) {
        if (step->commit)
            commit_set_transaction((commit *)step->commit, history_mark_name(p->arena, h),
                                   step->commit == last ? u->after.position : h->done.position);
        if (!step->entry)
            list_push(p->arena, &steps, step);
    }
    list all = p->steps;
    p->steps = steps;
    bool applied = plan_apply(p);
    p->steps = all;
    return applied;
}

static bool apply_unit(context *cx, history *h, const migration *m, unit *u)
{
    arena *a = cx->arena;
    if (!u->text)
        return history_complete(cx, h, list_of(a, m->name), list_of(a, m->checksum), &u->after,
                                false);
    const commit *first = plan_first_commit(&u->plan);
    const json *effects =
        effects_of(&u->plan, text_format(a, "%s:%lld", h->id, (long long)u->after.position));
    bool took_place;
    return (effects &&
            history_attempt(cx, h, &u->after, first ? entry_label(a, u->plan.subject->entry) : NULL,
                            first ? first->base : NULL, effects) &&
            commit_unit(h, u) &&
            history_settle(cx, h, first ? plan_last_commit(&u->plan)->outcome->version : NO_VERSION,
                           &took_place) &&
            (took_place || fail(cx, STORE_TAKEN, "another writer has changed the catalog"))) ||
           blame(cx, u->text->span);
}

/* Applies one unit, or finds that another runner has. Fails with STORE_TAKEN to be called again. */
static bool take_step(context *cx, migration_run *run, const migration *m, const progress *start,
                      bool *has_moved)
{
    history *h = run->history;
    session *s = session_like(cx->arena, run->model, MODE_RUN);
    unit u = {{cx, cx->arena, s}};
    *has_moved = false;
    if (session_from_json(cx, s, start->session) && unit_plan(cx, s, m, start, h->id, &u) &&
        history_refresh(cx, h, has_moved) && !*has_moved && apply_unit(cx, h, m, &u)) {
        run->on_unit(run->state, m, &u);
        if (!u.text)
            run->on_file(run->state, m);
        return *has_moved = true;
    }
    plan_discard(&u.plan);
    diagnostic error = *cx->error;
    TRY(*has_moved ||
        (!failed_with(cx, "OPERATION_CANCELED") && history_refresh(cx, h, has_moved)));
    *cx->error = error;
    return *has_moved;
}

static bool run_file(context *cx, migration_run *run, migration *m)
{
    context scratch = context_scratch(cx);
    const history *h = run->history;
    const json *entry = map_get(&h->applied, m->name);
    run->at_fault = m;
    for (uint64_t losses = 0;; arena_reset(scratch.arena)) {
        progress start;
        bool has_moved;
        TRY(find_start(cx, h, &h->done, m, &start));
        /* A runner with another text of a repeatable file has had the last word. */
        if (!start.file || entry != map_get(&h->applied, m->name))
            break;
        TRY(plan_progress(&(plan){cx, cx->arena, (session *)run->model}, 0, 0));
        if (take_step(&scratch, run, m, &start, &has_moved))
            losses = 0;
        else
            TRY(wait_to_try_again(&scratch, ++losses));
    }
    arena_free(scratch.arena);
    return true;
}

bool migrate_up_to(context *cx, migration_run *run, const char *version)
{
    list chosen = run->migrations;
    size_t count = chosen.count;
    TRY((!version || folder_cut(cx, chosen, version, &count)) && check_folder(cx, run));
    /* Repeatable files are written for the newest schema, so they wait for that. */
    if (count < chosen.count && !((const migration *)chosen.items[count])->file->repeatable)
        chosen = list_head(chosen, count);
    if (run->model->mode != MODE_RUN) {
        session *s = session_like(cx->arena, run->model, MODE_DRY_RUN);
        s->catalog = run->history->catalog;
        return rehearse(cx, run, chosen, s);
    }
    TRY(check_pending(cx, run, chosen));
    FOR_EACH (migration, m, chosen)
        TRY(run_file(cx, run, m));
    return true;
}

bool migrate_mark(context *cx, migration_run *run, const char *version)
{
    history *h = run->history;
    size_t count;
    TRY(folder_cut(cx, run->migrations, version, &count));
    for (;;) {
        list marked = {0}, names = {0}, checksums = {0};
        TRY(check_folder(cx, run));
        FOR_EACH (const migration, m, list_head(run->migrations, count)) {
            if (map_get(&h->applied, m->name))
                continue;
            list_push(cx->arena, &marked, m);
            list_push(cx->arena, &names, m->name);
            list_push(cx->arena, &checksums, m->checksum);
        }
        progress after = {h->done.position,
                          .session = json_with(cx->arena, h->done.session, "views", NULL)};
        if (!marked.count || run->model->mode != MODE_RUN ||
            history_complete(cx, h, names, checksums, &after, true)) {
            FOR_EACH (const migration, m, marked)
                run->on_file(run->state, m);
            return true;
        }
        TRY(failed_with(cx, STORE_TAKEN) && history_refresh(cx, h, &(bool){0}));
    }
}
