#include "base/lanes.h"

uint16_t tl_slot_table[256][8];
uint8_t tl_bit_counts[256];

__attribute__((constructor)) static void fill_tables(void)
{
    for (unsigned bits = 0; bits < 256; bits++) {
        for (unsigned lane = 0; lane < 8; lane++) {
            if ((bits >> lane & 1) != 0) {
                tl_slot_table[bits][tl_bit_counts[bits]++] = (uint16_t)(2 * lane);
            }
        }
    }
}
