"""Whether meshes pass through each other or themselves, found from a recording's numbers alone."""
import numpy as np


def mesh_of(run, names):
    """The positions [frames, vertices, axes], edges and faces of some deformables together."""
    positions, edges, faces, first = [], [], [np.zeros((0, 3), int)], 0
    for name in names:
        positions.append(run.vertices(name))
        edges.append(run[f"deformables/{name}/edges"].astype(int) + first)
        if "faces" in run.file[f"deformables/{name}"]:
            faces.append(run[f"deformables/{name}/faces"].astype(int).reshape(-1, 3) + first)
        first += positions[-1].shape[1]
    return np.concatenate(positions, 1), np.concatenate(edges), np.concatenate(faces)


def near_pairs(points, first, second, margin=0.0):
    """The rows of two lists of corners that share no vertex, and whose boxes overlap."""
    low, high = points[first].min(1) - margin, points[first].max(1) + margin
    others = points[second].min(1), points[second].max(1)
    axis = np.ptp(points, axis=0).argmax()
    order = np.argsort(others[0][:, axis])
    starts = others[0][order, axis]
    begin = np.searchsorted(starts, low[:, axis] - (others[1] - others[0])[:, axis].max())
    counts = np.searchsorted(starts, high[:, axis], "right") - begin
    i = np.repeat(np.arange(len(first)), counts)
    j = order[np.arange(len(i)) + np.repeat(begin + counts - counts.cumsum(), counts)]
    for axis in range(points.shape[1]):
        keep = (low[i, axis] <= others[1][j, axis]) & (others[0][j, axis] <= high[i, axis])
        i, j = i[keep], j[keep]
    keep = (first[i][:, :, None] != second[j][:, None, :]).all((1, 2))
    return first[i[keep]], second[j[keep]]


def turn(a, *others):
    """The side of a line or a plane on which the last point lies; 0 within a float's rounding."""
    arms = np.stack([other - a for other in others], 1)
    lengths = np.linalg.norm(arms, axis=2)
    volume = np.linalg.det(arms)
    rounding = 2e-7 * abs(a).max(initial=0) * lengths.max(1) ** (len(others) - 1)
    return np.sign(volume) * (abs(volume) > rounding)


def crossings(points, edges, faces):
    """How many edges pierce a face, as one must where two triangles cross; in 2D, cross an edge."""
    flat = points.shape[1] == 2
    lines, others = near_pairs(points, edges, edges if flat else faces)
    p, q = points[lines.T]
    corners = points[others.T]
    through = turn(*corners, p) * turn(*corners, q) < 0
    if flat:
        return int((through & (turn(p, q, corners[0]) * turn(p, q, corners[1]) < 0)).sum())
    sides = sum(turn(p, q, corners[n], corners[n - 1]) for n in range(3))
    return int((through & (abs(sides) == 3)).sum())


def crossings_by_frame(run, *names):
    positions, edges, faces = mesh_of(run, names)
    return [crossings(points, edges, faces) for points in positions]
