#include "core/geodesy/converter/context.h"

#include <stdio.h>
#include <string.h>

static void keep_complaint(void *data, int level, const char *message) {
    Context *context = data;
    if (level == PJ_LOG_ERROR)
        snprintf(context->complaint, sizeof context->complaint, "%s", message);
}

bool context_open(Context *context, bool uses_files, Error *error) {
    *context = (Context){.proj = proj_context_create()};
    if (!context->proj)
        return fail_memory(error);
    proj_log_func(context->proj, context, keep_complaint);
    // PROJ opens its database for any operation if it can find it.
    if (!uses_files)
        proj_context_set_search_paths(context->proj, 1, (const char *[]){"/dev/null"});
    return true;
}

void context_close(Context *context) {
    if (context->proj)
        proj_context_destroy(context->proj);
    context->proj = NULL;
}

const char *context_complaint(Context *context) {
    const char *cause = proj_context_errno_string(context->proj, proj_context_errno(context->proj));
    return *context->complaint || !cause ? context->complaint : cause;
}

const char *crs_name_or(const PJ *crs, const char *otherwise) {
    const char *name = proj_get_name(crs);
    return name && strncmp(name, "unknown", strlen("unknown")) != 0 ? name : otherwise;
}
