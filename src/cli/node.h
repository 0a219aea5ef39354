/* The ranks that run on the same machine as this one. */
#ifndef TALUS_CLI_NODE_H
#define TALUS_CLI_NODE_H

#include <sys/types.h>

#include "base/ranks.h"
#include "cli/machine.h"

enum {
    TL_HOST_SIZE = 72
};

typedef struct tl_neighbor {
    int rank;
    pid_t process;
} tl_neighbor;

typedef struct tl_node_ranks {
    char host[TL_HOST_SIZE];
    tl_sharing sharing;
    tl_neighbor *visible; /* those whose processes it can see, itself too, by rank */
    size_t visible_count;
} tl_node_ranks;

/* Collective. The caller frees `visible`. */
tl_node_ranks tl_node_meet(tl_ranks *ranks);

typedef struct tl_loss {
    int rank;   /* that has died, or -1 */
    bool tells; /* whether this rank is the one of the node to say so */
} tl_loss;

/* A rank that learns of a loss must exit, which is how the others learn of it. */
tl_loss tl_node_find_loss(const tl_node_ranks *node, int own);

#endif
