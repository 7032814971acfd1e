/* A sliding puzzle of R rows and N columns. The gap counts as the last tile. */

#define LAST (R * N - 1)
#define slide(to) tile[gap] = tile[to]; tile[to] = LAST; gap = to

byte tile[R * N];
byte gap = LAST;

active proctype player() {
  byte c;
  d_step { for (c : 0 .. LAST) { tile[c] = c }; c = 0 }
  do
  :: d_step { gap % N > 0 -> slide(gap - 1) }
  :: d_step { gap % N < N - 1 -> slide(gap + 1) }
  :: d_step { gap >= N -> slide(gap - N) }
  :: d_step { gap + N <= LAST -> slide(gap + N) }
  od
}
