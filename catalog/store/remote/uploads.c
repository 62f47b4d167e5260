/* Creating an object only if it is absent, and knowing afterwards whether that has happened. */
#include "base/text.h"
#include "catalog/store/remote/objects.h"

enum { PART_SIZE = 8 << 20, WITNESS_LIMIT = 1 << 20 };

static http_request *put_of(arena *a, const address *at, const char *key, bytes content)
{
    http_request *request = remote_request(a, at, "PUT", key);
    request->body = content;
    return request;
}

static http_request *if_absent(arena *a, http_request *request)
{
    http_add(a, &request->headers, "if-none-match", "*");
    return request;
}

static bool says_taken(context *cx, const http_reply *reply)
{
    return reply->status == 412 ||
           (reply->status == 409 && text_equal(remote_error_code(cx, reply), "BlobAlreadyExists"));
}

/* Testing the endpoint */

void remote_offer_witness(arena *a, const address *at, bytes content)
{
    const char *name = CONCAT(a, "witness ", at->url);
    if (at->is_vendor || content.length > WITNESS_LIMIT ||
        utf8_valid_length(content) < content.length || http_recall(a, at->client, name))
        return;
    json *witness = json_object(a);
    json_add_text(a, witness, "key", at->key);
    json_add_text(a, witness, "content", text_from_bytes(a, content));
    http_remember(a, at->client, name, witness);
}

static bool try_put(context *cx, const address *at, const char *key, bytes content,
                    bool *was_refused)
{
    http_reply reply;
    TRY(remote_send(cx, at, if_absent(cx->arena, put_of(cx->arena, at, key, content)), &reply));
    *was_refused = says_taken(cx, &reply);
    return *was_refused || reply.status / 100 == 2 || remote_refuse(cx, at, "write", &reply);
}

/* Writes over an object that exists, with its own content; or else twice to a new name. */
static bool check_conditions_hold(context *cx, const address *at)
{
    arena *a = cx->arena;
    const char *name = CONCAT(a, "tested ", at->url);
    if (at->is_vendor || http_recall(a, at->client, name))
        return true;
    const json *witness = http_recall(a, at->client, CONCAT(a, "witness ", at->url));
    const char *slash = strrchr(at->key, '/');
    const char *key =
        witness ? json_get_text(witness, "key")
                : CONCAT(a, text_slice(a, at->key, slash ? (size_t)(slash + 1 - at->key) : 0),
                         random_uuid(a, cx->random, "."), ".tmp");
    bytes content = text_to_bytes(a, witness ? json_get_text(witness, "content") : "");
    bool holds, was_there;
    TRY(try_put(cx, at, key, content, &was_there));
    holds = was_there;
    TRY(holds || try_put(cx, at, key, content, &holds));
    TRY((witness && (was_there || !holds)) || object_delete(cx, at, key));
    TRY(holds ||
        fail(cx, "STORAGE_ERROR",
             "will not write to %s: its endpoint ignores If-None-Match, so one writer could "
             "overwrite another's commit",
             at->location) ||
        hint(cx, "Use a server that supports conditional writes."));
    http_remember(a, at->client, name, json_boolean(a, true));
    return true;
}

/* Creating */

/* A commit has a random txnId, so the same content is the same commit. A large upload has just its
 * size. */
static bool read_back(context *cx, const address *at, bytes content, bool *exists, bool *is_ours)
{
    buffer stored = {.arena = cx->arena};
    file_info info;
    if (!content.data) {
        TRY(object_stat(cx, at, &info));
        *exists = info.exists;
        *is_ours = info.exists && (size_t)info.size == content.length;
        return true;
    }
    *exists = object_read(cx, at, 0, content.length + 1, &stored);
    *is_ours = *exists && stored.length == content.length &&
               memcmp(buffer_text(&stored), content.data, content.length) == 0;
    return *exists || failed_with(cx, STORE_MISSING);
}

static bool warn_of_doubt(context *cx)
{
    return hint(cx, "It is not known whether the write took place. Look before you repeat it.");
}

static bool create_by(context *cx, const address *at, http_request *request, bytes content)
{
    bool may_have_landed = false, exists = false, is_ours = false;
    TRY(check_conditions_hold(cx, at));
    if_absent(cx->arena, request);
    for (int tries = 1;; tries++) {
        http_reply reply;
        TRY(remote_send_once(cx, at, request, &reply));
        /* S3 can report the failure of a completion in the body of a success. */
        bool fails_late = reply.status == 200 && *remote_error_code(cx, &reply);
        if (reply.status / 100 == 2 && !fails_late)
            return true;
        bool is_unclear = fails_late || remote_is_passing(cx, &reply),
             is_taken = says_taken(cx, &reply);
        may_have_landed |= is_unclear || (reply.may_be_repeat && (is_taken || reply.status == 404));
        if (may_have_landed && !read_back(cx, at, content, &exists, &is_ours))
            return warn_of_doubt(cx);
        if (is_ours)
            return true;
        if (exists || is_taken)
            return fail(cx, STORE_TAKEN, "%s already exists", at->location);
        if (!is_unclear || tries == HTTP_MOST_TRIES)
            return remote_refuse(cx, at, "write", &reply);
        TRY(http_back_off(cx, tries) || warn_of_doubt(cx));
    }
}

bool remote_create(context *cx, void *client, const char *location, bytes content, durability kept)
{
    (void)kept;
    const address *at = object_address(cx, client, location);
    content.data = content.data ? content.data : "";
    return at && create_by(cx, at, put_of(cx->arena, at, at->key, content), content);
}

/* Uploads in parts */

typedef struct {
    const address *address;
    buffer waiting;
    size_t size;
    multipart multipart;
    bool is_finished;
} remote_upload;

/* This is tried once. The parts that it misses are for the bucket's lifecycle rules. */
static void send_abandonment(arena *a, const remote_upload *u)
{
    random_source unused = {0};
    context cx = {a, &(diagnostic){0}, &unused};
    if (setjmp(*arena_escape(a)))
        return;
    const http_request *request = u->address->service->abandonment(a, u->address, &u->multipart);
    if (!remote_send_once(&cx, u->address, request, &(http_reply){0}))
        return;
}

static void abandon(void *resource)
{
    const remote_upload *u = resource;
    arena *a =
        u->multipart.id && !u->is_finished && u->address->service->abandonment ? arena_new() : NULL;
    if (!a)
        return;
    send_abandonment(a, u);
    arena_free(a);
}

void *remote_begin(context *cx, void *client, const char *location)
{
    remote_upload *u =
        MAKE(cx->arena, remote_upload, .address = object_address(cx, client, location),
             .waiting = {.arena = cx->arena}, .multipart = {.arena = cx->arena});
    TRY(u->address);

    return *arena_defer(cx->arena, abandon) = u;
}

static bool send_waiting(context *outer, remote_upload *u)
{
    context cx = context_scratch(outer);
    TRY(u->address->service->send_part(&cx, u->address, &u->multipart, buffer_bytes(&u->waiting)));
    arena_free(cx.arena);
    u->waiting.length = 0;
    return true;
}

/* Some servers want all parts but the last to be of one size. */
bool remote_append(context *cx, void *begun, bytes content)
{
    remote_upload *u = begun;
    u->size += content.length;
    for (size_t taken; content.length;
         content = (bytes){content.data + taken, content.length - taken}) {
        TRY(u->waiting.length < PART_SIZE || send_waiting(cx, u));
        taken = MIN(content.length, PART_SIZE - u->waiting.length);
        buffer_append(&u->waiting, content.data, taken);
    }
    return true;
}

bool remote_finish(context *cx, void *begun)
{
    remote_upload *u = begun;
    const address *at = u->address;
    bytes rest = buffer_bytes(&u->waiting);
    if (!u->multipart.id)
        return create_by(cx, at, put_of(cx->arena, at, at->key, rest), rest);
    return u->is_finished = send_waiting(cx, u) &&
                            create_by(cx, at, at->service->completion(cx->arena, at, &u->multipart),
                                      (bytes){NULL, u->size});
}
