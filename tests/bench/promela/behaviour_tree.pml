/* A delivery robot in a corridor of N rooms. A step carries out its last decision, may take an order,
   and ticks its tree. */

#define FULL (4 * N)

mtype = { success, failure, running, rest, forward, back, charge, load, hand_over };

byte at, battery = FULL, orders;
byte order[N];
bool carrying, recharging;
mtype status = failure, decided = rest;
/* Both are 0 between steps. */
byte s, is_waiting;

inline act() {
  if
  :: decided == forward -> at++; battery--
  :: decided == back -> at--; battery--
  :: decided == charge -> battery = (battery + 3 > FULL -> FULL : battery + 3)
  :: decided == load -> carrying = true
  :: decided == hand_over ->
     carrying = false;
     for (s : 0 .. N - 2) { order[s] = order[s + 1] };
     order[N - 1] = 0;
     orders--
  :: else
  fi
}

inline go_to(place, action, then) {
  status = running;
  if
  :: at < place -> decided = forward
  :: at > place -> decided = back
  :: else -> decided = action; status = then
  fi
}

inline tick(room) {
  act();
  for (s : 0 .. N - 1) { is_waiting = is_waiting || order[s] == room };
  if
  :: room > 0 && !is_waiting -> order[orders] = room; orders++
  :: else
  fi;
  recharging = battery < FULL && (recharging || battery <= at + 1);
  if
  :: recharging -> go_to(0, charge, running)
  :: !recharging && carrying -> go_to(order[0], hand_over, success)
  :: !recharging && !carrying && orders > 0 -> go_to(0, load, success)
  :: else -> decided = rest; status = failure
  fi;
  s = 0;
  is_waiting = false;
  assert(battery >= at)
}

active proctype robot() {
  do
  :: d_step { tick(0) }
  :: d_step { N >= 1 -> tick(1) }
  :: d_step { N >= 2 -> tick(2) }
  :: d_step { N >= 3 -> tick(3) }
  :: d_step { N >= 4 -> tick(4) }
  :: d_step { N >= 5 -> tick(5) }
  :: d_step { N >= 6 -> tick(6) }
  :: d_step { N >= 7 -> tick(7) }
  od
}
