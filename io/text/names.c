#include "io/text/names.h"

#include "core/geodesy/converter/crs_parts.h"
#include "core/geodesy/maths.h"

#include <ctype.h>

enum { LONGEST_WORD = 31 };

static const struct {
    const char *title, *words;
    double size;
    bool is_angle;
} UNITS[] = {
    {"metres", "m meter meters metre metres masl", 1, false},
    {"kilometres", "km kilometer kilometers kilometre kilometres", 1000, false},
    {"centimetres", "cm centimeters centimetres", 0.01, false},
    {"millimetres", "mm millimeters millimetres", 0.001, false},
    {"feet", "ft feet foot ift", 0.3048, false},
    {"US survey feet", "usft ftus sft usfeet", US_SURVEY_FOOT, false},
    {"yards", "yd yds yard yards", 0.9144, false},
    {"degrees", "deg degree degrees dd", 1, true},
    {"radians", "rad radian radians", DEGREES_PER_RADIAN, true},
    {"gon", "gon grad grads", 0.9, true},
};
static const char OTHER_UNITS[] = "inch inches ins dm mi mile miles nmi fathom fathoms";

// Words that leave a coordinate's meaning alone. With any other, as in lat_error, it is not one.
static const char NEUTRAL[] =
    "above coord coordinate dec decimal dms geodetic gnss gps in level mean survey us wgs84 wgs 84";
static const char ELLIPSOID[] = "ell ellipsoid ellipsoidal hae";
static const char SEA[] = "msl amsl asl masl sea sealevel abovesealevel ortho orthometric navd88";
static const char GROUND[] = "agl ground takeoff";

static bool is_listed(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *found = strstr(list, word); found; found = strstr(found + 1, word))
        if ((found == list || found[-1] == ' ') && (found[length] == ' ' || !found[length]))
            return true;
    return false;
}

typedef struct {
    Span rest;
    bool split_capitals; // As in heightMSL.
    bool in_brackets;
    char word[LONGEST_WORD + 1]; // In lower case.
} Words;

static bool next_word(Words *words) {
    const unsigned char *at = (const unsigned char *)words->rest.start;
    const unsigned char *end = (const unsigned char *)words->rest.end;
    for (; at < end && !isalnum(*at); at++)
        words->in_brackets |= *at == '(' || *at == '[';
    int length = 0;
    while (at < end && isalnum(*at) && length < LONGEST_WORD) {
        words->word[length++] = (char)tolower(*at++);
        if (words->split_capitals && at < end && islower(at[-1]) && isupper(*at))
            break;
    }
    words->word[length] = '\0';
    words->rest.start = (const char *)at;
    return length > 0;
}

static bool read_unit(const char *word, ColumnName *name) {
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        if (is_listed(word, UNITS[i].words)) {
            name->unit = UNITS[i].size;
            name->unit_is_angle = UNITS[i].is_angle;
            name->unit_is_exact = !is_listed(word, "ft feet foot yd yds yard yards");
            return true;
        }
    }
    return false;
}

static bool read_qualifier(const char *word, ColumnName *name) {
    HeightReference reference = is_listed(word, SEA)         ? ABOVE_SEA
                                : is_listed(word, GROUND)    ? ABOVE_GROUND
                                : is_listed(word, ELLIPSOID) ? ABOVE_ELLIPSOID
                                                             : ABOVE_UNSTATED;
    if (reference != ABOVE_UNSTATED)
        name->reference = reference;
    return read_unit(word, name) || reference != ABOVE_UNSTATED || is_listed(word, NEUTRAL);
}

// As in utm_x or ecef_x.
static bool names_frame(const char *word, const Frame *frame) {
    return frame->is_projected ? is_listed(word, "utm grid map proj projected")
                               : strcmp(word, frame->name) == 0 || is_listed(word, "ecef");
}

static int axis_named(const char *word, const Frame *frame) {
    for (int axis = 0; axis < 3; axis++)
        if (is_listed(word, frame->axes[axis].aliases))
            return axis;
    return -1;
}

// In "X (N)" the letter is a direction, which the name must not contradict.
static int axis_of_word(const Words *words, const Frame *frame) {
    static const char *const DIRECTIONS[] = {"east", "north", "west", "south"};
    if ((words->in_brackets || frame->is_projected) && !words->word[1])
        for (size_t i = 0; i < COUNT_OF(DIRECTIONS); i++)
            if (*words->word == *DIRECTIONS[i])
                return axis_named(DIRECTIONS[i], frame);
    return axis_named(words->word, frame);
}

static ColumnName read_words(Words words, const Frame *frame) {
    ColumnName name = {.axis = -1};
    bool foreign = false;
    bool survey = false;
    bool spelled_out = false;
    bool only_initials = frame->is_projected;
    while (next_word(&words)) {
        int axis = axis_of_word(&words, frame);
        survey |= is_listed(words.word, "us survey");
        name.unknown_unit |= is_listed(words.word, OTHER_UNITS);
        name.may_be_inches =
            is_listed(words.word, "in") || (name.may_be_inches && words.in_brackets);
        spelled_out |= axis >= 0 && !is_listed(words.word, "x y");
        only_initials &= axis < 0 || is_listed(words.word, "e n w s");
        if (axis >= 0 && (name.axis < 0 || name.axis == axis))
            name.axis = axis;
        else if (read_qualifier(words.word, &name) || is_listed(words.word, OTHER_UNITS) ||
                 names_frame(words.word, frame))
            continue;
        else if (!words.in_brackets ||
                 (axis >= 0 && !axis_is_angle(&frame->axes[axis]) && !frame->axes[axis].is_height))
            foreign = true;
        else // "(N)" or "(°E)" only confirm the positive direction.
            name.unknown_unit |= frame->is_projected || !is_listed(words.word, "n e north east");
    }
    name.may_be_inches &= name.unit == 0;
    name.is_letter = !spelled_out;
    name.is_initial = only_initials && name.axis >= 0;
    if (survey && name.unit == 0.3048) {
        name.unit = US_SURVEY_FOOT;
        name.unit_is_exact = true;
    }
    if (name.axis < 0 && (name.reference == ABOVE_SEA || name.reference == ABOVE_GROUND) &&
        frame->axes[2].is_height)
        name.axis = 2;
    if (foreign)
        name.axis = -1;
    return name;
}

ColumnName column_name_read(Span name, const Frame *frame) {
    ColumnName whole = read_words((Words){.rest = name}, frame);
    ColumnName split = read_words((Words){.rest = name, .split_capitals = true}, frame);
    ColumnName best = whole.axis >= 0 && !whole.unknown_unit ? whole : split;
    for (const char *at = name.start; at + 1 < name.end; at++)
        best.has_tick |=
            best.unit == 0 && (*at == '(' || *at == '[') && (at[1] == '\'' || at[1] == '"');
    return best;
}

double column_name_unit(const ColumnName *name, double expected) {
    // PROJ knows a dozen feet and yards, all within this of the international ones.
    double tolerance = name->unit_is_exact ? 1e-12 : 1e-4;
    return fabs(name->unit / expected - 1) < tolerance ? expected : name->unit;
}

bool unit_parse_height(const char *text, double *size, Error *error) {
    *size = strcmp(text, "m") == 0       ? 1
            : strcmp(text, "ft") == 0    ? 0.3048
            : strcmp(text, "us-ft") == 0 ? US_SURVEY_FOOT
                                         : 0;
    return *size != 0 || fail_usage(error, "expected m, ft or us-ft");
}

bool names_total(Span label) {
    static const char TOTALS[] =
        "total totals totale totaal sum sums summe summa suma somme gesamt";
    Words words = {.rest = label};
    if (!next_word(&words) || (is_listed(words.word, "grand") && !next_word(&words)))
        return false;
    return is_listed(words.word, TOTALS) && !next_word(&words);
}

const char *unit_title(double size, bool is_angle) {
    for (size_t i = 0; i < COUNT_OF(UNITS); i++)
        if (UNITS[i].is_angle == is_angle && fabs(size / UNITS[i].size - 1) < 1e-9)
            return UNITS[i].title;
    return "another unit";
}

static bool speaks_of_axis(const char *word, const Axis *axis) {
    char singular[LONGEST_WORD + 1] = {};
    size_t length = strlen(word);
    memcpy(singular, word, length - (length > 1 && word[length - 1] == 's'));
    return is_listed(singular, axis->aliases) || is_listed(singular, "unit coordinate") ||
           (axis->is_height && is_listed(word, "vertical")) ||
           (axis_is_angle(axis) && is_listed(singular, "angle"));
}

bool states_other_unit(Span text, const Axis *axis, double expected) {
    static const char LINKS[] = "are is given measured expressed values all the international";
    // "Antenna height in feet" is about something else.
    static const char OTHERS[] = "antenna instrument rod pole target tree building geoid "
                                 "horizontal sigma error accuracy precision residual";
    bool about_axis = false;
    bool about_other = false;
    for (Words words = {.rest = text}; next_word(&words);) {
        ColumnName name = {};
        if (speaks_of_axis(words.word, axis)) {
            about_axis = !about_other;
            continue;
        }
        bool qualifies = read_qualifier(words.word, &name);
        if (about_axis && name.unit != 0 && name.unit_is_angle == axis_is_angle(axis))
            return column_name_unit(&name, expected) != expected;
        if (about_axis && !axis_is_angle(axis) && is_listed(words.word, OTHER_UNITS))
            return true;
        about_axis &= qualifies || is_listed(words.word, LINKS);
        about_other = is_listed(words.word, OTHERS);
    }
    return false;
}

bool names_other_order(Span text, const Frame *frame) {
    bool second_seen = false;
    for (Words words = {.rest = text}; next_word(&words);) {
        int axis = words.word[1] ? axis_named(words.word, frame) : -1;
        if (axis == frame->swapped)
            return second_seen;
        second_seen |= axis == !frame->swapped;
    }
    return false;
}
