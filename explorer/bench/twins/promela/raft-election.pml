/* The twin of raft-election with terms up to 4, packed by hand.
 * A message is the bit kind + 3 * (term - 1), and a channel is a mask whose head is its lowest bit. That is an exact
 * FIFO: within a term, a link carries either one vote, or a request and then perhaps a heartbeat. */
#define TERMS 4
#define REQUEST 1
#define VOTE 2
#define HEARTBEAT 4
#define FOLLOWER 0
#define CANDIDATE 1
#define LEADER 2
#define FROM(e) ((e) / (N - 1))
#define TO(e) ((FROM(e) + 1 + (e) % (N - 1)) % N)
#define LINK(i, j) ((i) * (N - 1) + ((j) + N - 1 - (i)) % N)
#define MAJORITY(v) (2 * (((v) & 1) + ((v) >> 1 & 1) + ((v) >> 2 & 1) + ((v) >> 3 & 1)) > N)

short q[N * (N - 1)];
byte role[N], term[N], votedFor[N], votes[N];
hidden int k, head, mterm;

#define SEND(e, what, t) q[e] = q[e] | (what) << 3 * ((t) - 1)

inline broadcast(i, what) {
	for (k : (i) * (N - 1) .. (i) * (N - 1) + N - 2) { SEND(k, what, term[i]) }
}

inline count(i, voter) {
	votes[i] = votes[i] | 1 << (voter);
	if
	:: MAJORITY(votes[i]) ->
		for (k : 0 .. N - 1) { assert(role[k] != LEADER || term[k] != term[i]) }
		role[i] = LEADER; votes[i] = 0; broadcast(i, HEARTBEAT)
	:: else
	fi
}

inline receive(e, j) {
	head = q[e] & -q[e]; q[e] = q[e] ^ head;
	mterm = 1 + (head >= 8) + (head >= 64) + (head >= 512); head = head >> 3 * (mterm - 1);
	if
	:: mterm > term[j] -> term[j] = mterm; role[j] = FOLLOWER; votedFor[j] = 0; votes[j] = 0
	:: else
	fi;
	if
	:: mterm == term[j] && head == REQUEST && (votedFor[j] == 0 || votedFor[j] == FROM(e) + 1) ->
		votedFor[j] = FROM(e) + 1; SEND(LINK(j, FROM(e)), VOTE, mterm)
	:: mterm == term[j] && head == VOTE && role[j] == CANDIDATE -> count(j, FROM(e))
	:: mterm == term[j] && head == HEARTBEAT && role[j] == CANDIDATE -> role[j] = FOLLOWER; votes[j] = 0
	:: else
	fi
}

#if N != 3
#error "the actions below are written out for three nodes"
#endif
#define NODE(i) :: d_step { role[i] != LEADER && term[i] < TERMS -> \
	term[i]++; role[i] = CANDIDATE; votedFor[i] = i + 1; votes[i] = 0; broadcast(i, REQUEST); count(i, i); skip }
#define CHANNEL(e) :: d_step { q[e] != 0 -> receive(e, TO(e)); skip }

active proctype cluster() {
end:	do
	NODE(0) NODE(1) NODE(2)
	CHANNEL(0) CHANNEL(1) CHANNEL(2) CHANNEL(3) CHANNEL(4) CHANNEL(5)
	od
}
