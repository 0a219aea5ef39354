#include "model/track.h"

#include "base/interval.h"

/* The last key at or before `time`, which is within the keys and before the last. */
static size_t find_key(const tl_track *track, double time)
{
    return tl_interval_find(track->times, track->key_count - 1, time);
}

static double chord_slope(const tl_track *track, size_t key, int axis)
{
    return (tl_vec3_at(track->values[key + 1], axis) - tl_vec3_at(track->values[key], axis)) /
           (track->times[key + 1] - track->times[key]);
}

/* The harmonic mean of the chords on either side, which never overshoots a key (Fritsch and
 * Butland 1984). A track that does not loop starts and ends at rest. */
static double key_slope(const tl_track *track, size_t key, int axis)
{
    const size_t last = track->key_count - 1;
    if (!track->loop && (key == 0 || key == last)) {
        return 0;
    }
    const double before = chord_slope(track, key == 0 ? last - 1 : key - 1, axis);
    const double after = chord_slope(track, key == last ? 0 : key, axis);
    return before * after > 0 ? 2 / (1 / before + 1 / after) : 0;
}

static tl_vec3 interpolate(const tl_track *track, double time)
{
    const size_t key = find_key(track, time);
    if (track->interpolation == TL_INTERPOLATE_STEP) {
        return track->values[key];
    }
    const double span = track->times[key + 1] - track->times[key];
    const double u = (time - track->times[key]) / span;
    const tl_vec3 change = tl_vec3_sub(track->values[key + 1], track->values[key]);
    if (track->interpolation == TL_INTERPOLATE_LINEAR) {
        return tl_vec3_add_scaled(track->values[key], change, u);
    }
    tl_vec3 value = tl_vec3_add_scaled(track->values[key], change, u * u * (3 - 2 * u));
    for (int axis = 0; axis < 3; axis++) {
        const double bend =
            (1 - u) * key_slope(track, key, axis) - u * key_slope(track, key + 1, axis);
        tl_vec3_set(&value, axis, tl_vec3_at(value, axis) + span * u * (1 - u) * bend);
    }
    return value;
}

tl_vec3 tl_track_value(const tl_track *track, double time)
{
    if (track->key_count == 0) {
        const tl_vec3 nowhere = {0, 0, 0};
        return (tl_vec3){tl_formula_value(&track->formulas[0], time, nowhere),
                         tl_formula_value(&track->formulas[1], time, nowhere),
                         tl_formula_value(&track->formulas[2], time, nowhere)};
    }
    const double first = track->times[0];
    const double last = track->times[track->key_count - 1];
    if (track->loop && last > first && (time < first || time >= last)) {
        const double into = fmod(time - first, last - first);
        time = into < 0 ? last + into : first + into;
    }
    if (time >= last) {
        return track->values[track->key_count - 1];
    }
    return time > first ? interpolate(track, time) : track->values[0];
}
