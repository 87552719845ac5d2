// The frames that points are given in, and what readers and writers need to know of their axes.
#pragma once
#include <string.h>

typedef struct {
    const char *name;        // As a column is named on output.
    const char *title;       // As messages call it.
    const char *aliases;     // Blank-separated names that a column may have on input.
    const char *hemispheres; // For an angle, the positive and negative letter; else NULL.
    double limit;            // The largest magnitude, in degrees or metres.
    double unit;             // Of a length, in metres; of an angle, in degrees.
    bool is_height;          // Above the ellipsoid. An input may lack it.
} Axis;

typedef struct {
    const char *name;
    // lat,lon,h; x,y,z; easting,northing,h; east,north,up; north,east,down; az,el,range. Those of a
    // pipeline are as cct takes and gives them. A CRS may have a westing, southing or depth.
    Axis axes[3];
    bool swapped;       // Without a header the second axis comes first, as its CRS orders them.
    bool second_is_x;   // GIS files hold the second axis as their x, as they do the longitude.
    bool northing_is_x; // Its CRS calls the northing X, so x,y headers are ambiguous.
    bool is_projected;
    bool above_sea; // As an input: it has a vertical datum, or the geoid applies to it.
    bool keeps_2d;  // As an output: points without heights get none.
} Frame;

extern const Frame FRAME_LLA, FRAME_ECEF, FRAME_ENU, FRAME_NED, FRAME_AER;
extern const Frame FRAME_PROJECTED; // In metres, easting first.

static inline bool axis_is_angle(const Axis *axis) {
    return axis->hemispheres;
}

static inline bool frame_is_geographic(const Frame *frame) {
    return axis_is_angle(&frame->axes[0]) && *frame->axes[0].hemispheres;
}

static inline bool frame_is_geocentric(const Frame *frame) {
    return !frame->axes[2].is_height && strcmp(frame->axes[2].name, FRAME_ECEF.axes[2].name) == 0;
}
