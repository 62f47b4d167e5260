#include "base/calendar.h"
#include "base/digest.h"
#include "base/text.h"
#include "catalog/store/remote/azure.h"
#include "catalog/store/remote/service.h"

#define MEMORY "azure token"

enum { RENEWAL_MILLIS = 120000 };

static const char *setting(arena *a, list connection, const char *name, const char *variables)
{
    const char *given = http_get(connection, name);
    return given ? given : environment(a, variables);
}

azure_settings azure_settings_of(arena *a)
{
    const char *text = environment(a, "AZURE_STORAGE_CONNECTION_STRING");
    list parts = text ? text_split(a, text, ';') : (list){0}, connection = {0};
    FOR_EACH (const char, part, parts)
        if (strchr(part, '='))
            http_add(a, &connection, text_slice(a, part, strcspn(part, "=")),
                     strchr(part, '=') + 1);
    return (azure_settings){
        setting(a, connection, "AccountName", "AZURE_STORAGE_ACCOUNT AZURE_STORAGE_ACCOUNT_NAME"),
        setting(a, connection, "AccountKey",
                "AZURE_STORAGE_KEY AZURE_STORAGE_ACCOUNT_KEY AZURE_STORAGE_ACCESS_KEY"),
        setting(a, connection, "SharedAccessSignature",
                "AZURE_STORAGE_SAS_TOKEN AZURE_STORAGE_SAS_KEY"),
        setting(a, connection, "BlobEndpoint",
                "AZURE_STORAGE_SERVICE_ENDPOINT AZURE_STORAGE_ENDPOINT"),
        http_get(connection, "EndpointSuffix")};
}

const char *azure_string_to_sign(arena *a, const http_request *request, const char *account)
{
    static const char *const standard[] = {"content-encoding",
                                           "content-language",
                                           "content-length",
                                           "content-md5",
                                           "content-type",
                                           "date",
                                           "if-modified-since",
                                           "if-match",
                                           "if-none-match",
                                           "if-unmodified-since",
                                           "range"};
    list headers = http_sorted(a, request->headers), query = http_sorted(a, request->query);
    http_add(a, &headers, "content-length",
             request->body.length ? text_from_integer(a, (int64_t)request->body.length) : NULL);
    buffer text = {.arena = a};
    buffer_format(&text, "%s\n", request->method);
    for (size_t i = 0; i < COUNT_OF(standard); i++)
        buffer_format(&text, "%s\n",
                      http_get(headers, standard[i]) ? http_get(headers, standard[i]) : "");
    FOR_EACH (const http_pair, header, headers)
        if (text_after(header->name, "x-ms-"))
            buffer_format(&text, "%s:%s\n", header->name, header->value);
    buffer_format(&text, "/%s%s", account, request->path);
    FOR_EACH (const http_pair, parameter, query)
        buffer_format(&text, "\n%s:%s", parameter->name, parameter->value);
    return buffer_text(&text);
}

static bool sign_with_key(context *cx, const char *account, const char *key, http_request *request)
{
    arena *a = cx->arena;
    bytes secret, signature;
    TRY(from_base64(cx, key, &secret) &&
        (secret.data ||
         fail(cx, "STORAGE_ERROR", "the Azure account key is wrong: it is not Base64")));
    TRY(keyed_digest(cx, secret, text_to_bytes(a, azure_string_to_sign(a, request, account)),
                     &signature));
    const char *text = to_base64(cx, signature);
    TRY(text);
    http_add(a, &request->headers, "authorization", CONCAT(a, "SharedKey ", account, ":", text));
    return true;
}

static const json *new_token(context *cx, http_client *c, const char *tenant, list form)
{
    arena *a = cx->arena;
    const char *authority = environment(a, "AZURE_AUTHORITY_HOST");
    authority = !authority                 ? "https://login.microsoftonline.com"
                : strstr(authority, "://") ? authority
                                           : CONCAT(a, "https://", authority);
    http_request *request =
        http_request_for(a, "POST",
                         CONCAT(a, authority, text_ends_with(authority, "/") ? "" : "/",
                                http_encode(a, tenant), "/oauth2/v2.0/token"));
    TRY(request || fail(cx, "STORAGE_ERROR", "AZURE_AUTHORITY_HOST is not a URL"));
    http_add(a, &form, "grant_type", "client_credentials");
    http_add(a, &form, "scope", "https://storage.azure.com/.default");
    http_add(a, &request->headers, "content-type", "application/x-www-form-urlencoded");
    request->body = text_to_bytes(a, http_query_text(a, form));
    http_reply reply;
    TRY(http_send_patiently(cx, c, request, &reply));
    const json *answer = json_parse(a, reply.body);
    TRY(json_get_text(answer, "access_token") ||
        fail(cx, "STORAGE_ERROR", "%s gave no token for the service principal: %s", request->origin,
             reply.trouble ? reply.trouble
                           : text_format(a, "HTTP %ld %s", reply.status,
                                         plain_word(json_get_text(answer, "error")))) ||
        hint(cx, "Check AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET."));
    int64_t seconds = MIN(MAX(json_get_integer(answer, "expires_in", 0), 0), INT32_MAX);
    const json *token =
        json_with(a, answer, "expiry", json_number(a, clock_millis() + 1000 * seconds));
    http_remember(a, c, MEMORY, token);
    return token;
}

static bool sign_as_principal(context *cx, http_client *c, http_request *request)
{
    arena *a = cx->arena;
    const char *tenant = environment(a, "AZURE_TENANT_ID");
    list form = {0};
    http_add(a, &form, "client_id", environment(a, "AZURE_CLIENT_ID"));
    http_add(a, &form, "client_secret", environment(a, "AZURE_CLIENT_SECRET"));
    TRY((tenant && form.count == 2) ||
        fail(cx, "STORAGE_ERROR", "no Azure credentials were found for this account") ||
        hint(cx,
             "Set AZURE_STORAGE_KEY, AZURE_STORAGE_SAS_TOKEN or AZURE_STORAGE_CONNECTION_STRING; "
             "or AZURE_TENANT_ID, AZURE_CLIENT_ID and AZURE_CLIENT_SECRET."));
    const json *token = http_recall(a, c, MEMORY);
    TRY(json_get_integer(token, "expiry", 0) > clock_millis() + RENEWAL_MILLIS ||
        (token = new_token(cx, c, tenant, form)));
    http_add(a, &request->headers, "authorization",
             CONCAT(a, "Bearer ", json_get_text(token, "access_token")));
    return true;
}

/* A key or a signature is for one account, and goes to no other. */
bool azure_authorise(context *cx, http_client *c, const char *account, http_request *request)
{
    azure_settings settings = azure_settings_of(cx->arena);
    bool is_own = !settings.account || text_equal(settings.account, account);
    if (is_own && settings.key)
        return *account ? sign_with_key(cx, account, settings.key, request)
                        : fail(cx, "STORAGE_ERROR", "an Azure key needs the account's name") ||
                              hint(cx, "Set AZURE_STORAGE_ACCOUNT.");
    if (!is_own || !settings.signature)
        return sign_as_principal(cx, c, request);
    request->secret_query = settings.signature + (*settings.signature == '?');
    return true;
}
