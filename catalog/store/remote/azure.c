/* Azure Blob Storage. Accounts with a hierarchical namespace are reached through the same API. */
#include "catalog/store/remote/azure.h"

#include <time.h>

#include "base/digest.h"
#include "base/text.h"
#include "catalog/store/remote/service.h"
#include "catalog/store/remote/xml.h"

#define API_VERSION "2021-12-02"
#define PUBLIC_CLOUD "core.windows.net"
/* A table's log can name any host, so credentials go only to these, or to the endpoint that is set.
 */
#define CLOUDS PUBLIC_CLOUD " core.chinacloudapi.cn core.usgovcloudapi.net fabric.microsoft.com"

/* abfss://container@account.dfs.core.windows.net, or az://container. */
static bool locate(context *cx, address *at)
{
    arena *a = cx->arena;
    azure_settings settings = azure_settings_of(a);
    const char *host = strchr(at->bucket, '@'),
               *suffix = settings.suffix ? settings.suffix : PUBLIC_CLOUD;
    at->scope = host               ? text_slice(a, host + 1, strcspn(host + 1, "."))
                : settings.account ? settings.account
                                   : "";
    at->bucket = text_slice(a, at->bucket, strcspn(at->bucket, "@"));
    TRY((*at->bucket && text_equal(http_encode(a, at->bucket), at->bucket) &&
         text_equal(http_encode(a, at->scope), at->scope)) ||
        fail(cx, "STORAGE_ERROR", "the location does not start with the name of a container") ||
        hint(cx,
             "Write abfss://container@account.dfs.core.windows.net/path, or az://container/path."));
    if (settings.endpoint && (!settings.account || text_equal(settings.account, at->scope))) {
        at->url = CONCAT(a, settings.endpoint, text_ends_with(settings.endpoint, "/") ? "" : "/",
                         at->bucket);
        return http_request_for(a, "", at->url) ||
               fail(cx, "STORAGE_ERROR", "the Azure endpoint must be https://host[:port][/path]");
    }
    TRY(*at->scope ||
        fail(cx, "STORAGE_ERROR",
             "no Azure credentials were found: the location names no account") ||
        hint(cx, "Set AZURE_STORAGE_ACCOUNT and a key, or AZURE_STORAGE_CONNECTION_STRING."));
    const char *service_name = host ? strchr(host, '.') : NULL,
               *cloud = service_name ? strchr(service_name + 1, '.') : NULL;
    TRY(!service_name ||
        (cloud && (name_among(cloud + 1, CLOUDS) || text_equal(cloud + 1, suffix))) ||
        fail(cx, "STORAGE_ERROR", "%s is not a host of Azure Storage", host + 1) ||
        hint(cx, "For another server, set AZURE_STORAGE_ENDPOINT."));
    at->url =
        CONCAT(a, "https://", at->scope, ".blob.", cloud ? cloud + 1 : suffix, "/", at->bucket);
    at->is_vendor = true;
    return http_request_for(a, "", at->url) ||
           fail(cx, "STORAGE_ERROR", "the connection string's EndpointSuffix is malformed");
}

static bool sign(context *cx, const address *at, http_request *request)
{
    arena *a = cx->arena;
    char now[64];
    struct tm parts;
    size_t length = strftime(now, sizeof now, "%a, %d %b %Y %H:%M:%S GMT",
                             gmtime_r(&(time_t){time(NULL)}, &parts));
    http_add(a, &request->headers, "x-ms-date", text_slice(a, now, length));
    http_add(a, &request->headers, "x-ms-version", API_VERSION);
    if (text_equal(request->method, "PUT") && !request->query.count)
        http_add(a, &request->headers, "x-ms-blob-type", "BlockBlob");
    return azure_authorise(cx, at->client, at->scope, request);
}

/* This version of the API cannot start a listing after a name. */
static bool list_page(context *cx, const address *at, const char *prefix, const char *after,
                      size_t most, listing_page *page)
{
    (void)after;
    arena *a = cx->arena;
    http_request *request = remote_request(a, at, "GET", NULL);
    http_add(a, &request->query, "restype", "container");
    http_add(a, &request->query, "comp", "list");
    http_add(a, &request->query, "include", "metadata");
    http_add(a, &request->query, "delimiter", "/");
    http_add(a, &request->query, "prefix", *prefix ? prefix : NULL);
    http_add(a, &request->query, "maxresults", text_from_integer(a, (int64_t)most));
    http_add(a, &request->query, "marker", page->marker);
    const json *result = remote_ask_xml(cx, at, "list", request, "EnumerationResults");
    TRY(result);
    JSON_EACH (item, json_get(result, "Blobs")) {
        const json *properties = json_get(item, "Properties");
        bool is_folder =
            text_equal(json_key(item), "BlobPrefix") ||
            text_equal(json_get_text(properties, "ResourceType"), "directory") ||
            text_equal(json_get_text(json_get(item, "Metadata"), "hdi_isfolder"), "true");
        folder_entry *entry = MAKE(
            a, folder_entry, json_get_text(item, "Name"), is_folder,
            .info.modified_millis = remote_time_millis(json_get_text(properties, "Last-Modified")));
        if (entry->name &&
            (is_folder ||
             text_to_integer(json_get_text(properties, "Content-Length"), &entry->info.size)))
            list_push(a, &page->entries, entry);
    }
    const char *marker = json_get_text(result, "NextMarker");
    page->marker = marker && *marker ? marker : NULL;
    return true;
}

/* The ids of a blob's blocks must be of one length, and must not be those of another writer. */
static bool send_part(context *cx, const address *at, multipart *m, bytes content)
{
    arena *a = cx->arena;
    m->id = m->id ? m->id : random_uuid(m->arena, cx->random, "");
    const char *block =
        to_base64(cx, text_to_bytes(a, text_format(a, "%s-%05u", m->id, m->parts.count)));
    TRY(block);
    http_request *request = remote_request(a, at, "PUT", at->key);
    http_add(a, &request->query, "comp", "block");
    http_add(a, &request->query, "blockid", block);
    request->body = content;
    list_push(m->arena, &m->parts, text_copy(m->arena, block));
    return remote_ask(cx, at, "write", request, &(http_reply){0});
}

static http_request *completion(arena *a, const address *at, const multipart *m)
{
    http_request *request = remote_request(a, at, "PUT", at->key);
    buffer body = {.arena = a};
    buffer_add(&body, "<?xml version=\"1.0\" encoding=\"utf-8\"?><BlockList>");
    FOR_EACH (const char, block, m->parts)
        xml_write(&body, "Latest", block);
    buffer_add(&body, "</BlockList>");
    http_add(a, &request->query, "comp", "blocklist");
    request->body = buffer_bytes(&body);
    return request;
}

static const known_error errors[] = {
    {"ContainerNotFound", "the container does not exist", "Check its name and the account."},
    {"AuthenticationFailed InvalidAuthenticationInfo",
     "the key, signature or token is wrong or has expired",
     "Check the credentials, and this machine's clock."},
    {"AuthorizationFailure",
     "the key or signature is wrong, or the account's firewall denies access",
     "Check the credentials, and the account's network rules."},
    {"AuthorizationPermissionMismatch AuthorizationResourceTypeMismatch "
     "InsufficientAccountPermissions",
     "access is denied",
     "The credentials need to list and read, and for changes also to create, write and delete: the "
     "role Storage Blob Data Contributor."},
    {0},
};

/* Blocks that are never committed go by themselves within a week. */
const service azure_service = {locate, sign, list_page, send_part, completion, NULL, errors};
