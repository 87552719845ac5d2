// geoconv's own options and operands, and which of them go together.
#pragma once
#include "cli/common/options.h"
#include "core/geodesy/converter.h"
#include "io/points/request.h"

typedef struct {
    Conversion conversion;
    PointRequest request; // Without what depends on the files and frames.
    Ellipsoid ellipsoid;
    bool from_is_given; // By --from. Else a CRS that the input declares comes first.
    bool from_is_local;
    double epoch;            // Or NaN.
    const char *origin_text; // As given, or NULL.
    bool origin_is_first;
    Point origin;     // Else this, with its angles in degrees.
    char reverse[32]; // For request.reverse.
} Choices;

extern const Option GEOCONV_OPTIONS[];

Choices choices_default(void);
void print_conversions(FILE *stream);
// `command` is A2B or transform. Refuses combinations that mean nothing.
bool choices_complete(Choices *choices, const char *command, Error *error);
