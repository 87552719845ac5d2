// Which of GDAL's drivers writes an output, and the options that keep it from losing anything.
#pragma once
#include "core/error.h"
#include "io/points/request.h"

#include <gdal.h>

// Whether the driver has one of these comma-separated names. Accepts NULL.
bool driver_is(GDALDriverH driver, const char *names);
// Whether this item of the driver's metadata lists the word.
bool driver_lists(GDALDriverH driver, const char *item, const char *word);
bool driver_has_option(GDALDriverH driver, const char *list, const char *key);
bool driver_needs_unique_ids(GDALDriverH driver);

// NULL if the output is not named as a vector format.
GDALDriverH driver_for_output(const PointRequest *request);
bool driver_takes_layers(GDALDriverH driver, const PointRequest *request);

// Fails for a --co that is neither a dataset's option nor a layer's.
bool driver_knows_options(GDALDriverH driver, const PointRequest *request, Error *error);
// Our defaults and --co, so far as they are in this list of the driver's. Free with CSLDestroy.
char **driver_options(GDALDriverH driver, const char *list, const PointRequest *request);
