// Grid shifts against PROJ, on the grids that come with it and on ones written here.
#include "core/geodesy/cpu.h"
#include "io/gdal/delayed.h"
#include "io/grids/store.h"
#include "tests/geodesy/datum_steps.h"
#include "tests/unit.h"

#include <gdal.h>
#include <ogr_srs_api.h>
#include <stdlib.h>
#include <unistd.h>

enum { COUNT = 4000, SIDE = 24 };

static GridStore *store;
static char folder[] = "/tmp/geodesy_grids.XXXXXX";

// A quarter lie close to an edge, on either side; the rest in and around the grid.
static double sample_along(uint64_t *seed, int nodes) {
    if (random_next(seed) % 4)
        return (nodes - 1) * (1.1 * random_fraction(seed) - 0.05);
    double offset = ldexp(random_next(seed) % 2 ? 1.0 : -1.0, -(int)(random_next(seed) % 24));
    return (random_next(seed) % 2 ? nodes - 1 : 0) + offset * (0.5 + random_fraction(seed));
}

static void fill_around(const Grid *grid, Points points) {
    uint64_t seed = 9;
    for (size_t i = 0; i < COUNT; i++) {
        double lat = grid->south + sample_along(&seed, grid->rows) / grid->rows_per_degree;
        double lon = grid->west + sample_along(&seed, grid->columns) / grid->columns_per_degree;
        if (i % 5 == 0)
            lon -= copysign(360, lon);
        points_set(points, i, point_of(lat, lon, 1000 * random_fraction(&seed)));
    }
}

static void expect_like_proj(const char *definition) {
    static double given[3 * COUNT], found[3 * COUNT];
    PJ *theirs = proj_create(NULL, definition);
    assert_non_null(theirs);
    for (int inverse = 0; inverse < 2; inverse++) {
        GeodesyTask task = {points_within(given, COUNT), points_within(found, COUNT), COUNT,
                            .plan.step_count = 1};
        if (!step_from_text(definition, inverse, NAN, store, task.plan.steps))
            fail_msg("%s was left to PROJ", definition);
        fill_around(step_grid(task.plan.steps), task.input);
        geodesy_on_cpu(&task);
        size_t rejected = 0;
        for (size_t i = 0; i < COUNT; i++) {
            Point point = points_get(task.input, i);
            Point ours = points_get(task.results, i);
            Point expected = proj_result(theirs, inverse, point, 0);
            double miss = 111e3 * hypot(ours.x - expected.x, remainder(ours.y - expected.y, 360)) +
                          fabs(ours.z - expected.z);
            rejected += isnan(expected.x) != 0;
            if (isnan(expected.x) ? !isnan(ours.x) : !(miss <= 1e-6))
                fail_msg(
                    "%s, inverse %d: %.15g %.15g gave %.15g %.15g %.15g, not %.15g %.15g %.15g",
                    definition, inverse, point.x, point.y, ours.x, ours.y, ours.z, expected.x,
                    expected.y, expected.z);
        }
        assert_true(rejected >= 1 && rejected <= COUNT * 3 / 4);
    }
    proj_destroy(theirs);
}

static void installed_grids_agree_with_proj(void **) {
    expect_like_proj("proj=vgridshift grids=egm96_15.gtx");
    expect_like_proj("proj=vgridshift grids=us_nga_egm96_15.tif multiplier=1");
    expect_like_proj("proj=hgridshift grids=de_adv_BETA2007.tif");
    expect_like_proj("proj=hgridshift grids=@ntf_r93.gsb");
    expect_like_proj("proj=hgridshift grids=nzgd2kgrid0005.gsb");
    expect_like_proj("proj=hgridshift grids=CHENYX06a.gsb");
}

typedef struct {
    const char *name, *driver;
    int bands;
    GDALDataType type;
    double west, step;     // Of the nodes.
    double size;           // Of the values.
    double hole;           // Written to a third of the nodes, unless 0.
    double scale;          // Unless 0.
    const char *raster_is; // AREA_OR_POINT
    const char *unit, *positive;
} Recipe;

static void fill_band(const Recipe *recipe, GDALRasterBandH band, int number) {
    uint64_t seed = (uint64_t)number;
    double values[SIDE * SIDE];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = recipe->hole && random_next(&seed) % 3 == 0
                        ? recipe->hole
                        : recipe->size * (1 + 0.1 * random_fraction(&seed));
    assert_int_equal(
        GDALRasterIO(band, GF_Write, 0, 0, SIDE, SIDE, values, SIDE, SIDE, GDT_Float64, 0, 0),
        CE_None);
    if (recipe->hole && recipe->raster_is)
        GDALSetRasterNoDataValue(band, recipe->hole);
    if (recipe->scale) {
        GDALSetRasterScale(band, recipe->scale);
        GDALSetRasterOffset(band, -3);
    }
    if (recipe->unit) {
        GDALSetRasterUnitType(band, recipe->unit);
        GDALSetDescription(band, number == 1 ? "latitude_offset" : "longitude_offset");
    }
    if (recipe->positive)
        GDALSetMetadataItem(band, "positive_value", recipe->positive, NULL);
}

static void write_grid(const Recipe *recipe, const char *path) {
    GDALDatasetH file = GDALCreate(GDALGetDriverByName(recipe->driver), path, SIDE, SIDE,
                                   recipe->bands, recipe->type, NULL);
    assert_non_null(file);
    GDALSetGeoTransform(file,
                        (double[]){recipe->west - recipe->step / 2, recipe->step, 0, 40, 0, -0.3});
    if (recipe->raster_is) {
        GDALSetProjection(file, SRS_WKT_WGS84_LAT_LONG);
        GDALSetMetadataItem(file, "AREA_OR_POINT", recipe->raster_is, NULL);
    }
    for (int i = 1; i <= recipe->bands; i++)
        fill_band(recipe, GDALGetRasterBand(file, i), i);
    GDALClose(file);
}

static void written_grids_agree_with_proj(void **) {
    static const Recipe RECIPES[] = {
        {"holes.gtx", "GTX", 1, GDT_Float32, 250, 0.1, 30, .hole = -88.8888},
        {"large-holes.gtx", "GTX", 1, GDT_Float32, 179, 0.1, 30, .hole = -2147479936},
        {"globe.gtx", "GTX", 1, GDT_Float32, 0, 360.0 / SIDE, .size = 30},
        {"holes.tif", "GTiff", 1, GDT_Float32, -3, 0.1, 3000, -32768, .raster_is = "Point"},
        {"scaled.tif", "GTiff", 1, GDT_Int16, -3, 0.1, 9000, -32768, 0.001, .raster_is = "Area"},
        {"seconds.tif", "GTiff", 2, GDT_Float32, 179, 0.1, 20, .raster_is = "Point"},
        {"west.tif", "GTiff", 2, GDT_UInt16, -100, 0.1, 9000, 0, 0.001, "Point", "arc-second",
         "west"},
        {"unnamed.tif", "GTiff", 2, GDT_Float32, 5, 0.1, 20, 0, 0, "Point", NULL, "west"},
        {"steep.tif", "GTiff", 2, GDT_Float32, 5, 0.1, 300, .raster_is = "Point"},
        {"degrees.tif", "GTiff", 2, GDT_Float32, 5, 0.2, 0.01, 0, 0, "Area", "degree", "east"},
    };
    for (size_t i = 0; i < COUNT_OF(RECIPES); i++) {
        char path[128];
        char definition[256];
        snprintf(path, sizeof path, "%s/%s", folder, RECIPES[i].name);
        snprintf(definition, sizeof definition, "proj=%cgridshift grids=%s",
                 RECIPES[i].bands == 1 ? 'v' : 'h', path);
        write_grid(&RECIPES[i], path);
        expect_like_proj(definition);
        unlink(path);
    }
}

static void other_grids_are_left_to_proj(void **) {
    Step step;
    assert_false(
        step_from_text("proj=hgridshift grids=ntf_r93.gsb,BETA2007.gsb", false, NAN, store, &step));
    assert_false(step_from_text("proj=hgridshift grids=@absent.gsb", false, NAN, store, &step));
    assert_false(step_from_text("proj=vgridshift grids=BETA2007.gsb", false, NAN, store, &step));

    char path[128];
    snprintf(path, sizeof path, "%s/nested.tif", folder);
    write_grid(&(Recipe){"", "GTiff", 2, GDT_Float32, 5, 0.1, 20, .raster_is = "Point"}, path);
    GDALClose(GDALCreate(GDALGetDriverByName("GTiff"), path, 4, 4, 2, GDT_Float32,
                         (char *[]){"APPEND_SUBDATASET=YES", NULL}));
    assert_null(store->load(store, path, false));
    unlink(path);

    snprintf(path, sizeof path, "%s/more-than-a-turn.gtx", folder);
    write_grid(&(Recipe){"", "GTX", 1, GDT_Float32, 0, 360.0 / (SIDE - 1), .size = 30}, path);
    assert_null(store->load(store, path, true));
    unlink(path);
}

static void a_file_is_read_once(void **) {
    PJ_GRID_INFO geoid = proj_grid_info("egm96_15.gtx");
    const Grid *grid = store->load(store, geoid.filename, true);
    assert_non_null(grid);
    assert_ptr_equal(store->load(store, geoid.filename, true), grid);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(installed_grids_agree_with_proj),
        cmocka_unit_test(written_grids_agree_with_proj),
        cmocka_unit_test(other_grids_are_left_to_proj),
        cmocka_unit_test(a_file_is_read_once),
    };
    Error error;
    if (!gdal_require(&(FormatOptions){}, &error))
        return 1;
    proj_log_level(NULL, PJ_LOG_NONE);
    store = grid_store_open();
    int failed = !mkdtemp(folder) || cmocka_run_group_tests(tests, NULL, NULL);
    grid_store_close(store);
    rmdir(folder);
    return failed;
}
