#include "exec/migrate/effects.h"

#include "base/text.h"
#include "catalog/delta/keep.h"
#include "catalog/store/location.h"

bool step_is_lasting(const plan_step *step)
{
    return step->kind != STEP_USE && step->kind != STEP_SET &&
           !(step->entry && step->entry->temporary);
}

/* A table that makes no sense can still be dropped, but it has no id. */
static bool add_deleted_id(const plan *p, json *stored, const plan_step *step)
{
    if (!step || step->kind != STEP_DELETE_TABLE)
        return true;
    const snapshot *s = catalog_load(p->cx, p->session->catalog, step->entry->location);
    json_add_text(p->arena, stored, "table_id", s ? s->metadata.id : NULL);
    return s || !failed_by_circumstance(p->cx);
}

const json *effects_of(const plan *p, const char *mark)
{
    arena *a = p->arena;
    const char *warehouse = catalog_warehouse(p->session->catalog);
    json *effects = json_array(a);
    FOR_EACH (const plan_step, step, p->steps) {
        if (!step->entry || !step_is_lasting(step))
            continue;
        json *effect = json_object(a), *entry = entry_to_json(a, step->entry, warehouse);
        if (step->kind == STEP_PUT) {
            TRY(add_deleted_id(
                p, entry, step_index + 1 < p->steps.count ? p->steps.items[step_index + 1] : NULL));
            json_add_text(a, entry, "migration", mark);
            json_add(a, effect, "put", json_strings(a, step->entry->name));
            json_add_integer(a, effect, "generation", step->entry->generation + 1);
            json_add(a, effect, "entry", entry);
        } else {
            json_add(a, effect, step->kind == STEP_DELETE_TABLE ? "delete_table" : "delete_folder",
                     json_get(entry, "location"));
            TRY(add_deleted_id(p, effect, step));
        }
        json_append(a, effects, effect);
    }
    return effects;
}

/* A folder that holds another table by now is spared. A half-deleted log has lost its start. */
static bool delete_table(context *cx, catalog *c, const char *location, const char *id)
{
    static const char REMNANTS[] = "DELTA_TRUNCATED_TRANSACTION_LOG DELTA_VERSIONS_NOT_CONTIGUOUS "
                                   "DELTA_STATE_RECOVER_ERROR " STORE_MISSING;
    const snapshot *s = catalog_load(cx, c, location);
    TRY(s || !failed_by_circumstance(cx));
    bool is_that_table = s ? s->version == NO_VERSION || table_id_is_up_to(s->metadata.id, id)
                           : !id || name_among(cx->error->code, REMNANTS);
    return !is_that_table || catalog_delete_table(cx, c, location);
}

static bool apply_effect(context *cx, catalog *c, const json *effect, bool *held)
{
    arena *a = cx->arena;
    const char *table = json_get_text(effect, "delete_table"),
               *folder = json_get_text(effect, "delete_folder");
    list name = {0};
    if (table)
        return delete_table(cx, c, location_resolve(a, catalog_warehouse(c), table),
                            json_get_text(effect, "table_id"));
    if (folder)
        return catalog_delete_folder(cx, c, location_resolve(a, catalog_warehouse(c), folder));
    TRY(json_texts(a, json_get(effect, "put"), &name) ||
        fail(cx, "MIGRATION_HISTORY_DAMAGED",
             "the newest migration record has an effect that is not known"));
    return catalog_put_stored(cx, c, name, json_get_integer(effect, "generation", NO_GENERATION),
                              json_get(effect, "entry"), held);
}

bool effects_apply(context *cx, catalog *c, const json *effects, bool *all_held)
{
    *all_held = true;
    JSON_EACH (effect, effects)
        TRY(!*all_held || apply_effect(cx, c, effect, all_held));
    return true;
}

/* Others have no meaning here, and some hold credentials. */
static bool is_worth_keeping(const char *key)
{
    return (text_after(key, "spark.sql.") && !text_after(key, "spark.sql.catalog.")) ||
           text_after(key, "spark.databricks.delta.");
}

const json *session_to_json(arena *a, const session *s)
{
    json *stored = json_object(a), *settings = json_object(a), *views = json_object(a);
    MAP_EACH (setting, s->settings)
        if (is_worth_keeping(setting->key))
            json_add_text(a, settings, setting->key, setting->value);
    list temporary = catalog_list_temporary(a, s->catalog);
    FOR_EACH (const catalog_entry, view, temporary)
        json_add(a, views, list_last(view->name), view->details);
    json_add(a, stored, "namespace", json_strings(a, s->namespace));
    json_add(a, stored, "settings", json_first(settings) ? settings : NULL);
    json_add(a, stored, "views", temporary.count ? views : NULL);
    return stored;
}

bool session_from_json(context *cx, session *s, const json *stored)
{
    list current = {0};
    if (!json_texts(cx->arena, json_get(stored, "namespace"), &current) || current.count != 2)
        current = usual_namespace(cx->arena);
    s->namespace = texts_keep(s->arena, current);
    s->settings = (map){s->arena};
    JSON_EACH (setting, json_get(stored, "settings"))
        if (json_key(setting))
            map_put(&s->settings, text_keep(s->arena, json_key(setting)),
                    text_keep(s->arena, json_text(setting)));
    JSON_EACH (view, json_get(stored, "views"))
        TRY(!json_key(view) ||
            catalog_put(cx, s->catalog,
                        &(catalog_entry){list_of(cx->arena, json_key(view)), OBJECT_VIEW,
                                         NO_GENERATION, true, .details = view}));
    return true;
}

const json *session_for_file(arena *a, const json *stored, bool is_repeatable)
{
    const json *earlier = json_get(stored, SESSION_BEFORE_FILE);
    const json *lasting = json_with(a, earlier ? earlier : stored, "views", NULL);
    return is_repeatable ? json_with(a, lasting, SESSION_BEFORE_FILE, lasting) : lasting;
}
