#include "io/vector/crs.h"

#include "core/log.h"
#include "io/vector/drivers.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <string.h>

enum { WGS_84 = 4326 };

bool crs_is_stated(OGRSpatialReferenceH crs) {
    const char *name = crs ? OSRGetName(crs) : NULL;
    return name && !OSRIsLocal(crs) && !STARTS_WITH_CI(name, "Undefined ") &&
           !strcasestr(name, "Undefined_geographic_SRS");
}

char *crs_as_text(OGRSpatialReferenceH crs) {
    static const char *const OPTIONS[] = {"FORMAT=WKT2_2019", NULL};
    char *text = NULL;
    OSRExportToWktEx(crs, &text, OPTIONS);
    return text;
}

static int first_data_axis(OGRSpatialReferenceH crs) {
    int count = 0;
    const int *mapping = OSRGetDataAxisToSRSAxisMapping(crs, &count);
    return count > 0 ? mapping[0] : 1;
}

bool crs_has_y_first(OGRSpatialReferenceH crs) {
    OGRSpatialReferenceH usual = OSRClone(crs);
    OSRSetAxisMappingStrategy(usual, OAMS_TRADITIONAL_GIS_ORDER);
    bool differs = first_data_axis(usual) != first_data_axis(crs);
    OSRRelease(usual);
    return differs;
}

static OGRSpatialReferenceH crs_from(const char *text) {
    OGRSpatialReferenceH crs = OSRNewSpatialReference(NULL);
    OSRSetAxisMappingStrategy(crs, OAMS_TRADITIONAL_GIS_ORDER);
    if (OSRSetFromUserInput(crs, text) == OGRERR_NONE)
        return crs;
    OSRRelease(crs);
    return NULL;
}

bool crs_of_target(const PointTarget *target, OGRSpatialReferenceH *crs, Error *error) {
    *crs = target->crs ? crs_from(target->crs) : NULL;
    if (*crs && target->epoch != 0)
        OSRSetCoordinateEpoch(*crs, target->epoch);
    return *crs || !target->crs || fail(error, "GDAL cannot read the output's CRS");
}

static OGRSpatialReferenceH horizontal_part(OGRSpatialReferenceH crs) {
    OGRSpatialReferenceH part = OSRClone(crs);
    if (!OSRIsGeocentric(part) && OSRGetAxesCount(part) > 2)
        OSRDemoteTo2D(part, NULL);
    return part;
}

static bool are_same(OGRSpatialReferenceH a, OGRSpatialReferenceH b) {
    static const char *const OPTIONS[] = {"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES",
                                          "IGNORE_COORDINATE_EPOCH=YES", NULL};
    return OSRIsSameEx(a, b, OPTIONS);
}

// Formats rename datums and reorder axes, which a PROJ string does not show.
static bool agree_horizontally(OGRSpatialReferenceH a, OGRSpatialReferenceH b) {
    OGRSpatialReferenceH parts[] = {horizontal_part(a), horizontal_part(b)};
    char *texts[] = {NULL, NULL};
    CPLPushErrorHandler(CPLQuietErrorHandler);
    bool agree =
        are_same(parts[0], parts[1]) ||
        (OSRExportToProj4(parts[0], &texts[0]) == OGRERR_NONE &&
         OSRExportToProj4(parts[1], &texts[1]) == OGRERR_NONE && strcmp(texts[0], texts[1]) == 0);
    CPLPopErrorHandler();
    for (int i = 0; i < 2; i++) {
        VSIFree(texts[i]);
        OSRRelease(parts[i]);
    }
    return agree;
}

static bool fail_misstated(OGRSpatialReferenceH crs, GDALDriverH driver,
                           const PointRequest *request, const char *why, Error *error) {
    return fail(error, "%s: %s would misstate the output's CRS (%s): %s; write a .gpkg",
                request->output, GDALGetDriverShortName(driver),
                crs ? OSRGetName(crs) : "a local frame or a pipeline's", why);
}

static bool holds_only_wgs_84(GDALDriverH driver, const PointRequest *request) {
    return driver_is(driver, "KML,LIBKML,GPX,GeoJSONSeq") ||
           (driver_is(driver, "GeoJSON") &&
            CSLFetchBoolean(request->options.creation, "RFC7946", FALSE));
}

// GeoJSON names a CRS by its code alone. Failing one, its heights go unstated.
static OGRSpatialReferenceH with_code(OGRSpatialReferenceH crs) {
    OGRSpatialReferenceH named =
        OSRGetAuthorityCode(crs, NULL) ? OSRClone(crs) : horizontal_part(crs);
    if (OSRGetAuthorityCode(named, NULL))
        return named;
    int count = 0;
    OGRSpatialReferenceH *matches = OSRFindMatches(named, NULL, &count, NULL);
    OGRSpatialReferenceH match = count > 0 && are_same(named, *matches) ? OSRClone(*matches) : NULL;
    OSRFreeSRSArray(matches);
    OSRRelease(named);
    if (match)
        OSRSetAxisMappingStrategy(match, OAMS_TRADITIONAL_GIS_ORDER);
    return match;
}

bool crs_for_driver(OGRSpatialReferenceH crs, GDALDriverH driver, const PointRequest *request,
                    OGRSpatialReferenceH *given, Error *error) {
    *given = NULL;
    if (holds_only_wgs_84(driver, request)) {
        *given = crs_from(CPLSPrintf("EPSG:%d", WGS_84));
        return (crs && *given && agree_horizontally(crs, *given)) ||
               fail_misstated(crs, driver, request,
                              "it holds only longitude and latitude on WGS 84", error);
    }
    if (driver_is(driver, "GeoJSON"))
        return (crs && (*given = with_code(crs))) ||
               fail_misstated(crs, driver, request, "one with no code is read as WGS 84", error);
    if (crs && OSRIsGeocentric(crs) && driver_is(driver, "ESRI Shapefile"))
        return fail_misstated(crs, driver, request, "a .prj file cannot be geocentric", error);
    if (crs)
        *given = OSRClone(crs);
    else if (driver_is(driver, "GPKG,ESRI Shapefile")) // The first would call it geographic.
        *given = crs_from("LOCAL_CS[\"Undefined Cartesian SRS\",UNIT[\"metre\",1]]");
    return true;
}

bool crs_survives(OGRSpatialReferenceH crs, OGRSpatialReferenceH found, GDALDriverH driver,
                  const PointRequest *request, Error *error) {
    const char *format = GDALGetDriverShortName(driver);
    if (!crs_is_stated(found)) {
        if (crs && driver_is(driver, "ESRI Shapefile"))
            return fail_misstated(crs, driver, request, "a .prj file cannot hold it", error);
        if (crs)
            log_note("%s: %s does not record the CRS (%s)", request->output, format,
                     OSRGetName(crs));
        return true;
    }
    if (!crs || !agree_horizontally(crs, found))
        return fail_misstated(crs, driver, request,
                              CPLSPrintf("it would be read as %s", OSRGetName(found)), error);
    if (OSRIsCompound(crs) && !OSRIsCompound(found)) {
        if (OSRGetAxesCount(found) > 2)
            return fail_misstated(crs, driver, request, "its heights would be read as ellipsoidal",
                                  error);
        if (holds_only_wgs_84(driver, request) && request->to->axes[2].unit != 1)
            return fail_misstated(crs, driver, request, "its heights are in metres", error);
        if (!driver_is(driver, "LIBKML") || !strstr(OSRGetName(crs), "EGM96"))
            log_note("%s: %s does not record the heights' datum and unit (%s)", request->output,
                     format, OSRGetName(crs));
    }
    if (OSRGetCoordinateEpoch(crs) != 0 && OSRGetCoordinateEpoch(found) == 0)
        log_note("%s: %s does not record the epoch (%g)", request->output, format,
                 OSRGetCoordinateEpoch(crs));
    return true;
}
