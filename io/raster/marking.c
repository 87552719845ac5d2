#include "io/raster/marking.h"

static bool changes_validity(const Inputs *inputs, const RankFilter *filter) {
    const RasterSource *source = inputs->sources;
    // An overlapping tile may be valid in only some of the bands that share a mask.
    bool parts_bands = inputs->neighbours && inputs->neighbours->overlap &&
                       source->masks == MASKS_SHARED && source->band_count > 1;
    return filter->layers || filter->holes != HOLES_KEEP || source->unused_alpha ||
           source->mask_file.name || parts_bands;
}

// Whether a window or stack of valid pixels alone may give an invalid result.
static bool may_fall_short(const RankFilter *filter) {
    const Window *window = &filter->window;
    return filter->min_valid > 1 ||
           (window->cells && !window->cells[window->width * window->height / 2]);
}

// One value can mark the output only if it marks every input: elsewhere it may be a measurement.
static bool share_nodata(const Inputs *inputs) {
    Nodata first = inputs->sources->bands->nodata.matches;
    for (const RasterSource *s = inputs->sources; s < inputs->sources + inputs->count; s++)
        for (const SourceBand *band = s->bands; band < s->bands + s->band_count; band++)
            if (!band->is_alpha && !nodata_same(band->nodata.matches, first))
                return false;
    return !inputs->neighbours || !inputs->neighbours->nodata_clashes;
}

static Masks masks_needed(const Inputs *inputs, const RankFilter *filter, bool same_nodata) {
    Masks masks = same_nodata ? MASKS_NONE : MASKS_PER_BAND;
    for (int i = 0; i < inputs->count; i++)
        masks = GREATER(masks, inputs->sources[i].masks);
    if (inputs->neighbours)
        masks = GREATER(masks, inputs->neighbours->masks);
    if (masks != MASKS_NONE && filter->statistic == STAT_SORT)
        return MASKS_PER_BAND;
    bool gaps_spread = inputs->neighbours && filter->holes == HOLES_SPREAD;
    if (masks == MASKS_NONE && (may_fall_short(filter) || gaps_spread) &&
        inputs->sources->alpha < 0)
        return MASKS_SHARED;
    // With one band the two are the same, and a GeoTIFF can hold only a shared one.
    bool one_band = inputs->sources->band_count == 1 || (filter->layers && inputs->count == 1);
    return one_band ? LESSER(masks, MASKS_SHARED) : masks;
}

Marking marking_choose(const Inputs *inputs, const RankFilter *filter, bool holds_masks) {
    const RasterSource *source = inputs->sources;
    DeclaredNodata nodata = source->bands->nodata;
    bool same_nodata = share_nodata(inputs);
    bool fills_masked = !holds_masks && source->masks != MASKS_NONE && nodata.matches.present;
    if (same_nodata && !fills_masked && !changes_validity(inputs, filter) &&
        !may_fall_short(filter))
        return (Marking){.nodata = nodata, .masks = source->masks};
    if (same_nodata && nodata.matches.present)
        return (Marking){.renewed = true, .nodata = nodata};
    if (nodata_parse("nan", source->type, &nodata))
        return (Marking){.renewed = true, .nodata = nodata};
    return (Marking){.renewed = true, .masks = masks_needed(inputs, filter, same_nodata)};
}
