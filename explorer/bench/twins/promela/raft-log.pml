/* Raft with log replication and commit, for three nodes, with the slots and codes of murphi/raft-log.m. */
#ifndef T
#define T 3
#endif
#ifndef L
#define L 1
#endif
#if N != 3 || T > 5 || L > 3 || L * T > 9
#error "out of range"
#endif
#define VOTE 1
#define ASK 2
#define ACK 0
#define NACK (L + 1)
#define APPEND (2 * L + 1)
#define CANDIDATE 1
#define LEADER 2

/* Two of three votes win, so none need be kept. */
typedef Server { unsigned role : 2; unsigned term : 3; unsigned voted : 2; unsigned last : 2; unsigned commit : 2; unsigned log : 12 }
Server s[3];
/* Link 2i goes from i to i+1, and 2i+1 to i+2. Its progress is next + 8 * match. */
byte progress[6], size[6], slot[6 * 2 * T];
hidden int m, k, a, b, prior, fresh;

#define LINK(i, j) (2 * (i) + ((j) + 2 - (i)) % 3)
#define ENTRY(i, at) (s[i].log >> 3 * (at) & 7)
#define PLACE(i) (s[i].last == 0 -> 0 : (ENTRY(i, s[i].last) - 1) * L + s[i].last)
#define NEXT(link) (progress[link] & 7)
#define TERM (k / 2 + 1)
#define ELECTION (k % 2 == 0)

inline send(i, link, replication, code) { slot[2 * ((link) * T + s[i].term - 1) + replication] = code; size[link]++ }

inline follow(i) { s[i].role = 0; progress[2 * i] = 0; progress[2 * i + 1] = 0 }

inline replicate(i, link) {
  if
  :: NEXT(link) <= s[i].last ->
     m = (NEXT(link) == 1 -> 0 : (NEXT(link) - 2) * T + ENTRY(i, NEXT(link) - 1));
     send(i, link, 1, APPEND + (m * T + ENTRY(i, NEXT(link)) - 1) * (L + 1) + s[i].commit)
  :: else
  fi
}

/* Leader j has what i has committed. */
#define HAS(i, j) (s[j].role != LEADER || s[j].term < s[i].term || \
  s[i].commit <= s[i].last && ((s[i].log ^ s[j].log) & (8 << 3 * s[i].commit) - 1) == 0)
#define KEPT(i) (s[i].commit == 0 || HAS(i, 0) && HAS(i, 1) && HAS(i, 2))

inline expire(i) {
  if
  :: s[i].role == LEADER ->
     s[i].last++; s[i].log = s[i].log | s[i].term << 3 * s[i].last;
     for (a : 2 * i .. 2 * i + 1) { if :: NEXT(a) == s[i].last -> replicate(i, a) :: else fi }
  :: else ->
     s[i].role = CANDIDATE; s[i].term++; s[i].voted = i + 1;
     send(i, 2 * i, 0, ASK + PLACE(i)); send(i, 2 * i + 1, 0, ASK + PLACE(i))
  fi
}

inline receive(i, j) {
  a = 2 * T * LINK(j, i); b = LINK(i, j); k = 0;
  do :: slot[a + k] == 0 -> k++ :: else -> break od;
  m = slot[a + k]; slot[a + k] = 0; size[LINK(j, i)]--;
  if :: TERM > s[i].term -> follow(i); s[i].term = TERM; s[i].voted = 0 :: else fi;
  if
  :: TERM < s[i].term
  :: TERM == s[i].term && ELECTION && m >= ASK + PLACE(i) && s[i].voted == 0 -> s[i].voted = j + 1; send(i, b, 0, VOTE)
  :: TERM == s[i].term && ELECTION && m == VOTE && s[i].role == CANDIDATE ->
     s[i].role = LEADER;
     for (a : 2 * i .. 2 * i + 1) { progress[a] = (s[i].last == 0 -> 1 : s[i].last); replicate(i, a) }
  :: TERM == s[i].term && !ELECTION && m >= APPEND ->
     follow(i);
     m = m - APPEND; fresh = m / (L + 1) % T + 1; a = m / (L + 1) / T; prior = (a + T - 1) / T;
     if
     :: prior > 0 && ENTRY(i, prior) != (a - 1) % T + 1 -> send(i, b, 1, NACK + prior)
     :: else ->
        if
        :: ENTRY(i, prior + 1) != fresh -> s[i].last = prior + 1; s[i].log = s[i].log & (8 << 3 * prior) - 1 | fresh << 3 * s[i].last
        :: else
        fi;
        m = (m % (L + 1) > prior -> prior + 1 : m % (L + 1)); s[i].commit = (m > s[i].commit -> m : s[i].commit);
        send(i, b, 1, ACK + prior + 1)
     fi
  :: TERM == s[i].term && !ELECTION && s[i].role == LEADER && NEXT(b) == m - NACK + 1 -> progress[b]--; replicate(i, b)
  :: TERM == s[i].term && !ELECTION && s[i].role == LEADER && m < NACK && m > progress[b] / 8 ->
     progress[b] = m + 1 + 8 * m;
     s[i].commit = (ENTRY(i, m) == s[i].term && m > s[i].commit -> m : s[i].commit);
     replicate(i, b)
  :: else
  fi
}

#define STEP(guard, body) :: d_step { guard -> body; assert(KEPT(0) && KEPT(1) && KEPT(2)) }
#define EXPIRES(i) STEP((s[i].role == LEADER -> s[i].last < L : s[i].term < T), expire(i))
#define RECEIVES(i, j) STEP(size[LINK(j, i)] > 0, receive(i, j))

active proctype raft() {
end:
  do
  EXPIRES(0) EXPIRES(1) EXPIRES(2)
  RECEIVES(0, 1) RECEIVES(0, 2) RECEIVES(1, 0) RECEIVES(1, 2) RECEIVES(2, 0) RECEIVES(2, 1)
  od
}
