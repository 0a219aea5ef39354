/* How a mechanism takes a blow. */
#include "joints/mechanism.h"

static void add_load(tl_link *link, const double *impulses)
{
    for (size_t i = 0; i < link->row_count; i++) {
        const tl_row *row = &link->rows[i];
        if (tl_row_angular(row)) {
            link->load.angular =
                tl_vec3_add_scaled(link->load.angular, row->angular[1], impulses[i]);
        } else {
            link->load.linear = tl_vec3_add_scaled(link->load.linear, row->linear, impulses[i]);
        }
    }
}

void tl_mechanism_strike(tl_mechanism *mechanism, const tl_mover *struck, tl_screw blow, double h,
                         bool real)
{
    tl_member *members = mechanism->members;
    mechanism->jolted |= real;
    for (size_t i = 0; i < mechanism->member_count; i++) {
        members[i].pending = members[i].mover == struck ? blow : (tl_screw){0};
        members[i].trial =
            members[i].mover == struck ? tl_member_respond(&members[i]) : (tl_screw){0};
    }
    tl_system_factor_rigid(mechanism, h);
    double *vector = tl_system_vector(mechanism);
    for (size_t node = 0; node < mechanism->link_count; node++) {
        const tl_link *link = &mechanism->links[node];
        for (size_t i = 0; i < link->row_count; i++) {
            vector[node * TL_BLOCK + i] =
                -tl_row_rate(&link->rows[i], &link->members[0]->trial, &link->members[1]->trial);
        }
    }
    tl_system_solve(mechanism);
    for (size_t node = 0; node < mechanism->link_count; node++) {
        tl_link_push(&mechanism->links[node], &vector[node * TL_BLOCK]);
        if (real) {
            add_load(&mechanism->links[node], &vector[node * TL_BLOCK]);
        }
    }
    for (size_t i = 0; i < mechanism->dynamic_count; i++) {
        members[i].trial = tl_screw_add_scaled(members[i].trial, tl_member_respond(&members[i]), 1);
    }
}

tl_screw tl_mechanism_recoil(const tl_mechanism *mechanism, size_t member)
{
    return mechanism->members[member].trial;
}
