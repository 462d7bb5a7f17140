"""Run the game of life on a torus, and draw the Mandelbrot set."""

import numpy as np


def step(board):
    neighbours = sum(
        np.roll(board, (i, j), axis=(0, 1))
        for i in (-1, 0, 1)
        for j in (-1, 0, 1)
        if (i, j) != (0, 0)
    )
    return ((neighbours == 3) | ((board == 1) & (neighbours == 2))).astype(np.uint8)


board = np.zeros((12, 12), dtype=np.uint8)
board[1:4, 1:4] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
start = board.copy()
seen = {}
for generation in range(100):
    key = board.tobytes()
    if key in seen:
        break
    seen[key] = generation
    board = step(board)
print("period", generation - seen[key], "home", np.all(board == start))
board[8, 5:8] = 1
for _ in range(20):
    board = step(board)
print("alive", np.count_nonzero(board), np.argwhere(board).tolist())
for row in board:
    print("".join("#" if cell else "." for cell in row))

y, x = np.meshgrid(np.linspace(-1.2, 1.2, 15), np.linspace(-2, 0.6, 48), indexing="ij")
c = x + 1j * y
z = np.zeros_like(c)
escape = np.full(c.shape, 30)
active = np.ones(c.shape, dtype=bool)
for i in range(30):
    z[active] = z[active] ** 2 + c[active]
    gone = active & (np.abs(z) > 2)
    escape[gone] = i
    active &= ~gone
shades = " .:-=+*#%@"
for row in escape * 9 // 30:
    print("".join(shades[v] for v in row))
print("inside", active.sum(), "of", active.size)
