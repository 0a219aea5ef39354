/* What the files of this folder share. A joint is a few rows, each one coordinate of its second
 * body against its first, with a law that ties the coordinate's rate to an impulse. Only
 * tl_joint_memory lasts from step to step: the rest is worked out from it and from the movers. */
#ifndef TALUS_JOINTS_MECHANISM_H
#define TALUS_JOINTS_MECHANISM_H

#include "base/memory.h"
#include "joints/joints.h"
#include "joints/sparse.h"

/* Of a row's unit: a greater error is closed without force, by moving the bodies. */
#define TL_JOINT_SLACK 1e-5

typedef enum tl_row_kind {
    TL_ROW_POINT,    /* the anchors' gap along an axis of the world */
    TL_ROW_SLIDE,    /* that along an axis of the first body */
    TL_ROW_LENGTH,   /* the anchors' distance */
    TL_ROW_SWAY,     /* across that; it has no value, and only steadies a rod under great load */
    TL_ROW_TWIST,    /* this and the rest are angles */
    TL_ROW_TILT,     /* of the axis, towards one side */
    TL_ROW_SWING,    /* of the axis, towards any */
    TL_ROW_CIRCLING, /* across that; like TL_ROW_SWAY, it steadies a narrow cone */
    TL_ROW_RUBBING,  /* across both swing and twist; it has no value, only friction */
    TL_ROW_ROTATION, /* a component of the rotation vector */
} tl_row_kind;

/* The part of its law that a row is on. */
typedef enum tl_row_mode {
    TL_MODE_FREE,
    TL_MODE_BEHIND, /* its goal, with all of the motor's force */
    TL_MODE_AHEAD,
    TL_MODE_HELD, /* this and the rest fix the rate */
    TL_MODE_LOW,
    TL_MODE_HIGH
} tl_row_mode;

/* Doubles only, for the state table. */
typedef struct tl_joint_memory {
    double forces[TL_BLOCK];  /* by row; the mean of the last substep */
    double modes[TL_BLOCK];   /* by row */
    double carried[TL_BLOCK]; /* by sprung row; the share of its last rate that holders gave */
    double servo_masses[2];   /* what a motor with a target moves, sliding and turning; or 0 */
    double turn;              /* rad; near enough to count whole turns */
    double pace;              /* 1/s²; see tl_tension_pace. Negative before its first step */
    tl_vec3 force, torque;
} tl_joint_memory;

/* A joint's geometry in its bodies' frames. */
typedef struct tl_joint_frame {
    tl_vec3 anchors[2];
    tl_quat start;    /* the first body's rotation against the second */
    tl_basis turning; /* on the first body, as is the next; the joint's axis comes first */
    tl_basis sliding;
} tl_joint_frame;

typedef struct tl_row {
    tl_vec3 linear;     /* the rate is this times the second velocity less the first, */
    tl_vec3 angular[2]; /* plus these times the spins */
    double bias;        /* plus this, for the curve of the coming drift */
    double impulse;     /* of this stage */
    double goal;        /* the rate when held */
    double softness;    /* as last factored; negative if it was left out */
    double per_unit;    /* 1 over the joint's size, or 1 for an angle */
    double value;
    double compliance;       /* m/N or rad/(N m) when it is rigid or at a limit; 0 in a tree */
    double give, motor_give; /* that as a rate for an impulse */
    double rest_impulse;     /* with which it gives nothing */
    tl_row_kind kind;
    int axis;
    tl_row_mode mode;
    const tl_freedom_def *freedom;        /* NULL if it is rigid */
    double low, high;                     /* bounds of the rate */
    double most;                          /* the motor's impulse */
    double push, drag;                    /* the spring's impulse is push - drag * rate */
    double end_push, end_goal, end_value; /* for the substep's second stage */
    double start_rate;
    double first_impulse; /* of the substep's first stage */
    double last_bias, next_bias;
    double excess; /* the error that this substep's forces leave alone */
} tl_row;

/* A mover as one mechanism sees it. */
typedef struct tl_member {
    tl_screw motion;
    tl_screw pending; /* impulses not yet in its motion */
    tl_vec3 inverse_mass;
    tl_sym3 inverse_inertia;
    tl_pose pose;   /* for which the rows stand */
    tl_pose ahead;  /* after the coming drift */
    tl_screw shift; /* what it has for one drift only, to close errors */
    tl_screw trial;
    tl_screw warm_motion;
    tl_sym3 stiffness; /* N m/rad with which its joints' forces resist turning it */
    double sway;       /* 1/s² that its distance joints add */
    tl_mover *mover;
    size_t joint_count;
    ptrdiff_t id;
    double mass, moment; /* the mean of its moments of inertia; 0 for a holder */
} tl_member;

typedef struct tl_link {
    tl_member *members[2];
    tl_row *rows;
    size_t row_count;
    size_t joint;
    const tl_joint_def *def;
    const tl_joint_frame *frame;
    tl_joint_memory *memory;
    bool turns, slides; /* whether any row needs the rotation, or the sliding axes */
    bool lawful;        /* whether any row is not rigid */
    tl_vec3 arms[2];    /* from the centres to where the force acts */
    double length, rod; /* m; of a distance joint, now and at the start */
    double mobility[2]; /* 1/kg and 1/(kg m²), roughly, whatever the locks */
    double pull;        /* N */
    tl_screw load;      /* the impulses of this step */
    tl_freedom_def twist, cone, spring, rubbing; /* a ball's, taken apart */
} tl_link;

typedef struct tl_system tl_system;

struct tl_mechanism {
    tl_joints *joints;
    tl_link *links;
    size_t link_count;
    tl_member *members; /* the dynamic ones, then the holders, then the world if it holds */
    size_t dynamic_count, holder_count, member_count;
    uint32_t *indices; /* of their movers */
    tl_system *system;
    bool lawful, sprung; /* whether any row is */
    bool overdetermined; /* whether loops or locks may make rows redundant */
    bool placed;         /* whether the rows stand for the members' poses */
    bool factored, only_rigid;
    bool struck; /* whether a limit was met in this substep */
    bool jolted; /* whether it has bounced in this substep */
    bool warmed, shifted, stiffened;
    double implicit; /* s²; times the stiffness, it is added to the inertia */
    double elapsed;  /* s of this step */
    double relief;   /* this step's ratio of the true pace to its bound; 0 until it is needed */
    double relieved; /* 1/s²; the bound for which that was found */
};

struct tl_joints {
    const tl_model *model;
    tl_joint_frame *frames;
    tl_joint_memory *memories;
    uint8_t *intact;
    uint8_t *roles;        /* by joint, as last grouped: a bit for each dynamic body */
    uint64_t *barred_keys; /* pairs of ids that must not collide, rising */
    uint32_t *barred_joints;
    size_t barred_count;
    tl_mover *movers;
    const int32_t *index_of;
    tl_mover world;
    tl_mechanism *mechanisms;
    size_t mechanism_count;
    tl_arena arena; /* of the mechanisms */
};

static inline double tl_row_rate(const tl_row *row, const tl_screw *first, const tl_screw *second)
{
    return tl_vec3_dot(row->linear, tl_vec3_sub(second->linear, first->linear)) +
           tl_vec3_dot(row->angular[0], first->angular) +
           tl_vec3_dot(row->angular[1], second->angular);
}

static inline double tl_link_rate(const tl_link *link, const tl_row *row)
{
    return tl_row_rate(row, &link->members[0]->motion, &link->members[1]->motion);
}

/* The rate that a fixed row loses for each unit of impulse. A motor yields far less than the
 * rest, only so that two on one axle share their load. */
static inline double tl_row_yield(const tl_row *row)
{
    return row->mode == TL_MODE_HELD && row->freedom != NULL ? row->motor_give : row->give;
}

static inline bool tl_row_angular(const tl_row *row)
{
    return row->kind >= TL_ROW_TWIST;
}

/* rows.c: geometry. */

tl_joint_frame tl_joint_frame_of(const tl_model *model, const tl_joint_def *def,
                                 const tl_pose poses[2]);

/* The coordinates and the anchor of a reading. */
void tl_joint_locate(const tl_joint_def *def, const tl_joint_frame *frame, const tl_pose poses[2],
                     double near_turn, tl_joint_reading *reading);

/* Gives a link that has all else its rows. */
void tl_link_build(tl_link *link, int dimensions, tl_arena *arena);

/* Sets the rows' values and directions for the members' poses. */
void tl_link_place(tl_link *link);

/* The rows' values for the poses that are `h` ahead. */
void tl_link_foresee(const tl_link *link, double h, double *values);

/* rad/s about its axis, nearly. */
double tl_link_turn_rate(const tl_link *link);

/* laws.c: limits, springs and motors. */

void tl_laws_steer(tl_mechanism *mechanism, double time, double h);

/* With the velocities of the first stage, before the drift. */
void tl_laws_look_ahead(tl_link *link, bool struck, double h);

void tl_laws_settle(tl_mechanism *mechanism, double h);

/* Changes velocities and impulses until every row is on its law. Returns the greatest rate that it
 * had to mend, in units a second. */
double tl_laws_enforce(tl_mechanism *mechanism, double h);

/* system.c: the linear equations. */

tl_system *tl_system_create(const tl_mechanism *mechanism, tl_arena *arena);

/* For the rows' present modes, if that is not done. */
void tl_system_factor(tl_mechanism *mechanism);

/* For the rows that are always rigid, in a substep of `h`. */
void tl_system_factor_rigid(tl_mechanism *mechanism, double h);

/* TL_BLOCK numbers for each link, by row: changes of rate before tl_system_solve, and after it the
 * impulses that bring them about, which are 0 for rows that are left out. */
double *tl_system_vector(const tl_mechanism *mechanism);
void tl_system_solve(const tl_mechanism *mechanism);

/* Adds impulses, by row, to what is pending. */
void tl_link_push(const tl_link *link, const double *impulses);

/* What the pending impulse, which it clears, adds to a member's motion. */
static inline tl_screw tl_member_respond(tl_member *member)
{
    const tl_screw p = member->pending;
    const tl_vec3 w = member->inverse_mass;
    member->pending = (tl_screw){0};
    return (tl_screw){{p.linear.x * w.x, p.linear.y * w.y, p.linear.z * w.z},
                      tl_sym3_apply(&member->inverse_inertia, p.angular)};
}

/* Turns the pending impulses into motion. */
void tl_system_flush(tl_mechanism *mechanism);

/* tension.c: the stiffness that forces give. */

/* The squared angular frequency of the fastest sway under the last step's mean forces. */
double tl_tension_pace(tl_mechanism *mechanism);

/* Decides from the rows' impulses how much of the stiffness is taken implicitly. Returns what
 * that adds to the inertia of the fastest sway, as a share of it. */
double tl_tension_weigh(tl_mechanism *mechanism, double h);

/* Damps the members' sway by that, and adds it to their inertia until tl_tension_release. */
void tl_tension_stiffen(tl_mechanism *mechanism);

/* Adds to the inertia the stiffness of the impulses in the system's vector, acting for a time. */
void tl_tension_brace(tl_mechanism *mechanism, double duration);

void tl_tension_release(tl_mechanism *mechanism);

#endif
