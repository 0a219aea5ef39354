#include "view/render/palette.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/vector.h"

enum {
    BITS = 6, /* of each channel that a cell of colour space keeps */
    CELL_WIDTH = 256 >> BITS,
    CELL_COUNT = 1 << 3 * BITS,
    UNKNOWN = TL_PALETTE_SIZE,
    REFINEMENTS = 3
};

struct tl_palette {
    uint32_t counts[CELL_COUNT];
    uint8_t nearest[CELL_COUNT]; /* found when first needed */
    tl_vec3 colors[TL_PALETTE_SIZE];
};

/* A cell that some pixel fell in. */
typedef struct shade {
    tl_vec3 color;
    double weight;
    int group;
} shade;

/* Weighted sums over a group of shades. */
typedef struct group {
    double weight;
    tl_vec3 sum, squares;
} group;

tl_palette *tl_palette_create(void)
{
    return tl_allocate(1, sizeof(tl_palette));
}

void tl_palette_destroy(tl_palette *palette)
{
    free(palette);
}

static int cell_of(const uint8_t pixel[3], int nudge)
{
    int cell = 0;
    for (int i = 0; i < 3; i++) {
        const int value = pixel[i] + nudge;
        cell = cell << BITS | (value < 0 ? 0 : value > 255 ? 255 : value) / CELL_WIDTH;
    }
    return cell;
}

static tl_vec3 color_of(int cell)
{
    const int mask = (1 << BITS) - 1;
    const tl_vec3 corner = {cell >> 2 * BITS, cell >> BITS & mask, cell & mask};
    const double half = (CELL_WIDTH - 1) / 2.0;
    return tl_vec3_add_scaled((tl_vec3){half, half, half}, corner, CELL_WIDTH);
}

void tl_palette_count(tl_palette *palette, const tl_image *image)
{
    for (size_t i = 0; i < (size_t)image->width * (size_t)image->height; i++) {
        palette->counts[cell_of(image->pixels + 3 * i, 0)]++;
    }
}

static void add_to_group(group *sums, const shade *item)
{
    const tl_vec3 c = item->color;
    sums->weight += item->weight;
    sums->sum = tl_vec3_add_scaled(sums->sum, c, item->weight);
    sums->squares =
        tl_vec3_add_scaled(sums->squares, (tl_vec3){c.x * c.x, c.y * c.y, c.z * c.z}, item->weight);
}

static tl_vec3 mean_of(const group *sums)
{
    return tl_vec3_scale(sums->sum, sums->weight > 0 ? 1 / sums->weight : 0);
}

/* Halves, at its mean, the group and channel with the greatest squared error, making group `fresh`
 * of the upper half. */
static void split_worst(shade *shades, size_t count, group *groups, int fresh)
{
    int worst = 0;
    int channel = 0;
    double most = 0;
    for (int i = 0; i < fresh; i++) {
        for (int axis = 0; axis < 3; axis++) {
            const double error =
                tl_vec3_at(groups[i].squares, axis) -
                tl_vec3_at(groups[i].sum, axis) * tl_vec3_at(mean_of(&groups[i]), axis);
            if (error > most) {
                most = error;
                worst = i;
                channel = axis;
            }
        }
    }
    const double middle = tl_vec3_at(mean_of(&groups[worst]), channel);
    groups[worst] = (group){0};
    for (size_t i = 0; i < count; i++) {
        if (shades[i].group == worst) {
            shades[i].group = tl_vec3_at(shades[i].color, channel) > middle ? fresh : worst;
            add_to_group(&groups[shades[i].group], &shades[i]);
        }
    }
}

static int find_nearest(const tl_palette *palette, tl_vec3 color)
{
    int nearest = 0;
    double least = INFINITY;
    for (int i = 0; i < TL_PALETTE_SIZE; i++) {
        const tl_vec3 apart = tl_vec3_sub(palette->colors[i], color);
        if (tl_vec3_dot(apart, apart) < least) {
            least = tl_vec3_dot(apart, apart);
            nearest = i;
        }
    }
    return nearest;
}

/* Splitting (after Heckbert 1982), then a few rounds of k-means. A shade weighs the root of its
 * count, so that wide plain areas leave colours for small ones such as the legend. */
void tl_palette_choose(tl_palette *palette, tl_color colors[TL_PALETTE_SIZE])
{
    shade *shades = tl_allocate(CELL_COUNT, sizeof *shades);
    group groups[TL_PALETTE_SIZE] = {0};
    size_t count = 0;
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        if (palette->counts[cell] > 0) {
            shades[count] = (shade){color_of(cell), sqrt(palette->counts[cell]), 1};
            add_to_group(&groups[1], &shades[count++]);
        }
    }
    for (int fresh = 2; fresh < TL_PALETTE_SIZE; fresh++) {
        split_worst(shades, count, groups, fresh);
    }
    for (int round = 0; round <= REFINEMENTS; round++) {
        for (int i = 0; i < TL_PALETTE_SIZE; i++) {
            palette->colors[i] = i > 0 ? mean_of(&groups[i]) : (tl_vec3){255, 255, 255};
            groups[i] = (group){0};
        }
        for (size_t i = 0; i < count && round < REFINEMENTS; i++) {
            add_to_group(&groups[find_nearest(palette, shades[i].color)], &shades[i]);
        }
    }
    free(shades);
    for (int i = 0; i < TL_PALETTE_SIZE; i++) {
        const tl_vec3 c = palette->colors[i];
        colors[i] = (tl_color){(uint8_t)round(c.x), (uint8_t)round(c.y), (uint8_t)round(c.z), 255};
    }
    memset(palette->nearest, UNKNOWN, sizeof palette->nearest);
    palette->nearest[CELL_COUNT - 1] = 0;
}

void tl_palette_apply(tl_palette *palette, const tl_image *image, uint8_t *indices)
{
    /* An ordered dither, just strong enough to hide the steps in a soft shadow. */
    static const int NUDGES[2][2] = {{-3, 1}, {3, -1}};
    for (int y = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++) {
            const int cell = cell_of(tl_image_pixel(image, x, y), NUDGES[y % 2][x % 2]);
            if (palette->nearest[cell] == UNKNOWN) {
                palette->nearest[cell] = (uint8_t)find_nearest(palette, color_of(cell));
            }
            *indices++ = palette->nearest[cell];
        }
    }
}
