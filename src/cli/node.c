#include "cli/node.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/random.h"

typedef struct card {
    uint64_t host, cpus; /* hashes */
    uint64_t space;      /* of process numbers: containers have their own */
    int64_t process;
} card;

static bool is_gone(pid_t process)
{
    return kill(process, 0) != 0 && errno == ESRCH;
}

tl_node_ranks tl_node_meet(tl_ranks *ranks)
{
    tl_node_ranks node = {0};
    struct stat space = {0};
    gethostname(node.host, sizeof node.host - 1);
    (void)stat("/proc/self/ns/pid", &space);
    const card own = {tl_mix_in_text(0, node.host), tl_machine_cpu_set(), space.st_ino, getpid()};
    size_t count = 1;
    card *cards = tl_ranks_pool(ranks, memcpy(tl_allocate(1, sizeof own), &own, sizeof own), &count,
                                sizeof own);
    node.visible = tl_allocate(count, sizeof *node.visible);
    for (size_t rank = 0; rank < count; rank++) {
        const card *other = &cards[rank];
        if (other->host != own.host) {
            continue;
        }
        node.sharing.node++;
        node.sharing.cpus += other->cpus == own.cpus;
        if (other->space == own.space && !is_gone((pid_t)other->process)) {
            node.visible[node.visible_count++] = (tl_neighbor){(int)rank, (pid_t)other->process};
        }
    }
    free(cards);
    return node;
}

/* So that a death is told once, the first rank tells of any, and the second of the first's alone.
 * The others leave when both have. */
tl_loss tl_node_find_loss(const tl_node_ranks *node, int own)
{
    const tl_neighbor *all = node->visible;
    const tl_loss none = {-1, false};
    if (node->visible_count < 2) {
        return none;
    }
    if (own != all[0].rank && !is_gone(all[0].process)) {
        return none;
    }
    if (own > all[1].rank) {
        return is_gone(all[1].process) ? (tl_loss){all[1].rank, false} : none;
    }
    for (size_t i = 1; i < node->visible_count; i++) {
        if (is_gone(all[i].process)) {
            return (tl_loss){all[i].rank, own == all[0].rank};
        }
    }
    return own == all[0].rank ? none : (tl_loss){all[0].rank, true};
}
