/* N words with Fletcher's checksum modulo M at both ends of a line that may garble three of them. */

byte word, heard, sent, garbled;
byte low[2], high[2];

#define add(side, value) low[side] = (low[side] + value) % M; high[side] = (high[side] + low[side]) % M
#define pick(x) x = 0; do :: x < M - 1 -> x++ :: break od

active proctype line() {
end:
  do
  :: atomic {
       sent < N ->
       pick(word);
       if
       :: garbled < 3 -> pick(heard)
       :: else -> heard = word
       fi;
       d_step {
         garbled = garbled + (heard != word);
         sent++;
         add(0, word);
         add(1, heard);
         assert(garbled > 0 || low[0] == low[1] && high[0] == high[1])
       }
     }
  od
}
