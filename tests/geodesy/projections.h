// Projections of every kind and variant, each with a place where it is used.
#pragma once
#include "tests/geodesy/step_text.h"

typedef struct {
    const char *definition;
    double latitude, longitude;
} ProjectionSample;

static const ProjectionSample PROJECTION_SAMPLES[] = {
    {"+proj=utm +zone=32 +ellps=WGS84", 48, 9},
    {"+proj=utm +zone=60 +south +ellps=intl", -38, 177},
    {"+proj=tmerc +lat_0=49 +lon_0=-2 +k=0.9996012717 +x_0=4e5 +y_0=-1e5 +ellps=airy", 54, -2},
    {"+proj=tmerc +lat_0=-90 +lon_0=-60 +x_0=5500000 +ellps=intl", -35, -60},
    {"+proj=tmerc +axis=wsu +lat_0=-22 +lon_0=17 +x_0=100 +y_0=200 +ellps=bess_nam", -22, 17},
    {"+proj=tmerc +lon_0=28 +pm=ferro +ellps=bessel", 47, 10},
    {"+proj=tmerc +lat_0=20 +lon_0=137 +a=3396190 +rf=169.8944472236118", 20, 137},
    {"+proj=tmerc +lat_0=30 +lon_0=10 +k_0=0.999 +R=6371000", 35, 10},
    {"+proj=merc +lon_0=110 +k=0.997 +x_0=3900000 +y_0=900000 +ellps=bessel", 0, 110},
    {"+proj=merc +lat_ts=-41 +lon_0=100 +ellps=WGS84", -41, 179},
    {"+proj=merc +lat_ts=30 +R=6371000", 30, 0},
    {"+proj=webmerc +lat_0=0 +lon_0=0 +x_0=0 +y_0=0 +ellps=WGS84", 60, -120},
    {"+proj=lcc +lat_0=46.5 +lon_0=3 +lat_1=49 +lat_2=44 +x_0=700000 +y_0=6600000", 46, 3},
    {"+proj=lcc +lat_1=46.8 +k_0=0.99987742 +x_0=6e5 +y_0=22e5 +ellps=clrk80ign +pm=paris", 47, 2},
    {"+proj=lcc +lat_0=90 +lon_0=4.3675 +lat_1=51.16667 +lat_2=49.83333 +ellps=intl", 50, 4},
    {"+proj=lcc +lat_0=-41 +lon_0=173 +lat_1=-37.5 +lat_2=-44.5 +x_0=3e6 +y_0=7e6", -41, 178},
    {"+proj=lcc +lat_1=10 +lat_2=25 +R=6370000", 18, 0},
    {"+proj=aea +lat_0=23 +lon_0=-96 +lat_1=29.5 +lat_2=45.5", 38, -96},
    {"+proj=aea +lon_0=132 +lat_1=-18 +lat_2=-36 +x_0=1000 +y_0=2000", -27, 132},
    {"+proj=aea +lat_0=50 +lon_0=-154 +lat_1=60 +lat_2=60 +ellps=clrk66", 55, -179},
    {"+proj=aea +lat_0=40 +lat_1=20 +lat_2=60 +R=6371000", 40, 0},
    {"+proj=laea +lat_0=52 +lon_0=10 +x_0=4321000 +y_0=3210000", 52, 10},
    {"+proj=laea +lon_0=20 +ellps=WGS84", 0, 20},
    {"+proj=laea +lat_0=90 +lon_0=-40 +ellps=WGS84", 80, 0},
    {"+proj=laea +lat_0=-90 +ellps=WGS84", -80, 180},
    {"+proj=laea +lat_0=45 +lon_0=-100 +R=6370997", 45, -100},
    {"+proj=laea +lat_0=90 +R=6371228", 80, 0},
    {"+proj=stere +lat_0=90 +lat_ts=70 +lon_0=-45 +ellps=WGS84", 80, 0},
    {"+proj=stere +lat_0=-90 +lat_ts=-71 +lon_0=70 +x_0=6e6 +y_0=6e6 +ellps=WGS84", -80, 180},
    {"+proj=stere +lat_0=-90 +lon_0=180 +k=0.994 +x_0=5e6 +y_0=1e6", -80, 170},
    {"+proj=stere +lat_0=90 +lat_ts=60 +lon_0=10 +R=6370040", 52, 10},
    {"+proj=ups +ellps=WGS84", 86, 0},
    {"+proj=ups +south +ellps=WGS84", -86, 90},
    {"+proj=sterea +lat_0=52.15616 +lon_0=5.38764 +k=0.9999079 +x_0=155000 +ellps=bessel", 52, 5},
    {"+proj=sterea +lat_0=-21 +lon_0=178 +R=6371000", -21, 178},
    {"+proj=somerc +lat_0=46.95241 +lon_0=7.43958 +x_0=26e5 +y_0=12e5 +ellps=bessel", 47, 8},
    {"+proj=somerc +lat_0=-30 +lon_0=19 +k_0=0.99993 +R=6371000", -30, 19},
};

static inline bool projection_from_text(const char *definition, bool inverse, Step *step) {
    return step_from_text(definition, inverse, NAN, NULL, step);
}
