-- The twin of raft-election with terms up to 2 and one lost message, packed by hand.
-- A message is 1 + kind + 3 * (term - 1). A channel is a number in base 8 whose lowest digit is its head.
const N: 3;
const TERMS: 2;
const LOSS: 1;
const REQUEST: 0;
const VOTE: 1;
const HEARTBEAT: 2;

type
  Node: 0 .. N - 1;
  Port: 0 .. N - 2;
  Kind: 0 .. 2;
  Term: 0 .. TERMS;

var
  q: array [Node] of array [Port] of 0 .. 4095;
  role: array [Node] of enum { follower, candidate, leader };
  term: array [Node] of Term;
  votedFor: array [Node] of 0 .. N;
  votes: array [Node] of 0 .. N; -- A count is enough: without duplication, a voter's vote arrives once.
  lost: 0 .. LOSS;

procedure send(i: Node; p: Port; kind: Kind);
begin
  alias c: q[i][p] + 0 do
    q[i][p] := c + (1 + kind + 3 * (term[i] - 1)) * (c = 0 ? 1 : (c < 8 ? 8 : (c < 64 ? 64 : 512)));
  end;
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
  clear q; clear role; clear term; clear votedFor; clear votes; lost := 0;
end;

ruleset i: Node do
  rule "timeout" role[i] != leader & term[i] < TERMS ==>
  begin
    term[i] := term[i] + 1; role[i] := candidate; votedFor[i] := i + 1; votes[i] := 0;
    for p: Port do send(i, p, REQUEST); end;
    count(i);
  end;

  ruleset p: Port do
    rule "lose" q[i][p] != 0 & lost < LOSS ==> begin q[i][p] := q[i][p] / 8; lost := lost + 1; end;

    rule "deliver" q[i][p] != 0 ==>
    var head: 0 .. 6;
    begin
      head := q[i][p] % 8 - 1; q[i][p] := q[i][p] / 8;
      alias j: (i + 1 + p) % N; kind: head % 3; t: head / 3 + 1 do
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
