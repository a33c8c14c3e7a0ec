-- The twin of raft-election with terms up to 4, packed by hand.
-- A message is the bit kind + 3 * (term - 1), and a channel is a mask whose head is its lowest bit. That is an exact
-- FIFO: within a term, a link carries either one vote, or a request and then perhaps a heartbeat.
const N: 3;
const TERMS: 4;
const REQUEST: 1;
const VOTE: 2;
const HEARTBEAT: 4;

type
  Node: 0 .. N - 1;
  Port: 0 .. N - 2;
  Kind: 1 .. 4;
  Term: 0 .. TERMS;

var
  q: array [Node] of array [Port] of 0 .. 4095;
  role: array [Node] of enum { follower, candidate, leader };
  term: array [Node] of Term;
  votedFor: array [Node] of 0 .. N;
  votes: array [Node] of 0 .. N; -- A count is enough: without duplication, a voter's vote arrives once.

procedure send(i: Node; p: Port; kind: Kind);
begin
  q[i][p] := q[i][p] + (kind << (3 * (term[i] - 1)));
end;

procedure count(i: Node);
begin
  votes[i] := votes[i] + 1;
  if 2 * votes[i] > N then
    for k: Node do assert role[k] != leader | term[k] != term[i] "one leader per term"; end;
    role[i] := leader; votes[i] := 0;
    for p: Port do send(i, p, HEARTBEAT); end;
  end;
end;

startstate begin
  clear q; clear role; clear term; clear votedFor; clear votes;
end;

ruleset i: Node do
  rule "timeout" role[i] != leader & term[i] < TERMS ==>
  begin
    term[i] := term[i] + 1; role[i] := candidate; votedFor[i] := i + 1; votes[i] := 0;
    for p: Port do send(i, p, REQUEST); end;
    count(i);
  end;

  ruleset p: Port do
    rule "deliver" q[i][p] != 0 ==>
    var head: 0 .. 4095;
    begin
      alias waiting: q[i][p] + 0 do head := waiting ^ (waiting & (waiting - 1)); end;
      q[i][p] := q[i][p] - head;
      alias j: (i + 1 + p) % N; t: (head < 8 ? 1 : (head < 64 ? 2 : (head < 512 ? 3 : 4)));
            kind: head >> (3 * (t - 1)) do
        if t > term[j] then term[j] := t; role[j] := follower; votedFor[j] := 0; votes[j] := 0; end;
        if t = term[j] then
          if kind = REQUEST & (votedFor[j] = 0 | votedFor[j] = i + 1) then
            votedFor[j] := i + 1; send(j, N - 2 - p, VOTE);
          elsif kind = VOTE & role[j] = candidate then
            count(j);
          elsif kind = HEARTBEAT & role[j] = candidate then
            role[j] := follower; votes[j] := 0;
          end;
        end;
      end;
    end;
  end;
end;
