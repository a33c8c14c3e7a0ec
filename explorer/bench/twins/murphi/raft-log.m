-- Raft with log replication and commit on FIFO channels, up to term T and L entries, packed by hand. An entry is its term.
-- A leader's timeout appends an entry, and any other node's starts an election. It takes T <= 5, L <= 3 and L * T <= 9.
--
-- In one term a link carries at most a request or a vote, and then at most one append or answer, since a leader waits for
-- each answer. So a slot for each is an exact FIFO, whose head is in the lowest slot that is not 0.
const N: 3;
const T: 3;
const L: 1;

-- The low 7 bits of link[i][j] are what i knows of j: next (3 bits), match (2), GRANTED by j, and i CHOSE j.
const GRANTED: 32;
const CHOSE: 64;
-- Each term then has 4 bits for the election: VOTE, or ASK + the place of the last entry.
const VOTE: 1;
const ASK: 2;
-- And it has 7 for replication: ACK + index, NACK + index, or APPEND + (previous place, entry, commit) in mixed radix.
const ACK: 0;
const NACK: L + 1;
const APPEND: 2 * L + 1;

const FOLLOWER: 0;
const CANDIDATE: 1;
const LEADER: 2;

-- The ranges fill whole bytes, with one value left for "undefined". Rumur runs twice as fast on those as on tight ones.
type
  Node: scalarset(N);
  Server: record
    term, role, last, commit: 0 .. 254;
    log: 0 .. 4294967294; -- Three bits for each index from 0.
  end;

var
  s: array [Node] of Server;
  link: array [Node] of array [Node] of 0 .. 18446744073709551614;

function entry(i: Node; index: 0 .. L): 0 .. T; begin return (s[i].log >> 3 * index) & 7; end;

-- A place numbers an index together with its entry, in the order in which logs are up to date.
function place(i: Node; index: 0 .. L): 0 .. L * T; begin return index = 0 ? 0 : (entry(i, index) - 1) * L + index; end;

procedure elect(i, j: Node; code: 0 .. 15); begin link[i][j] := link[i][j] + (code << 11 * s[i].term - 4); end;

procedure answer(i, j: Node; code: 0 .. 127); begin link[i][j] := link[i][j] + (code << 11 * s[i].term); end;

procedure forget(i: Node; bits: 0 .. 127);
begin
  for j: Node do link[i][j] := link[i][j] - (link[i][j] & bits); end;
end;

procedure replicate(i, j: Node);
begin
  alias next: link[i][j] & 7 do
    if next <= s[i].last then
      answer(i, j, APPEND + ((next = 1 ? 0 : (next - 2) * T + entry(i, next - 1)) * T + entry(i, next) - 1) * (L + 1) + s[i].commit);
    end;
  end;
end;

startstate begin clear s; clear link; end;

ruleset i: Node do alias me: s[i] do
  rule "append" me.role = LEADER & me.last < L ==> begin
    me.last := me.last + 1; me.log := me.log + (me.term << 3 * me.last);
    for j: Node do if (link[i][j] & 7) = me.last then replicate(i, j); end; end;
  end;

  rule "stand" me.role != LEADER & me.term < T ==> begin
    forget(i, 127);
    me.role := CANDIDATE; me.term := me.term + 1;
    for j: Node do if j = i then link[i][i] := GRANTED + CHOSE; else elect(i, j, ASK + place(i, me.last)); end; end;
  end;

  ruleset j: Node do
    rule "receive" link[j][i] >= 128 ==> var count: 0 .. N; begin
      alias q: link[j][i] >> 7;
            t: q % (1 << 11) > 0 ? 1 : (q % (1 << 22) > 0 ? 2 : (q % (1 << 33) > 0 ? 3 : (q % (1 << 44) > 0 ? 4 : 5)));
            election: (q >> 11 * (t - 1)) & 15; code: (q >> 11 * t - 7) & 127; back: link[i][j] do
        link[j][i] := link[j][i] - (election > 0 ? election << 11 * t - 4 : code << 11 * t);
        if t > me.term then forget(i, 127); me.role := FOLLOWER; me.term := t; end;
        count := 0;
        if t < me.term then
        elsif election >= ASK then
          if election - ASK >= place(i, me.last) & forall k: Node do (link[i][k] & CHOSE) = 0 end then
            back := back + CHOSE; elect(i, j, VOTE);
          end;
        elsif election = VOTE then
          if me.role = CANDIDATE then
            back := back + GRANTED;
            for k: Node do if (link[i][k] & GRANTED) > 0 then count := count + 1; end; end;
            if 2 * count > N then
              forget(i, GRANTED); me.role := LEADER;
              for k: Node do if k != i then link[i][k] := link[i][k] + (me.last = 0 ? 1 : me.last); replicate(i, k); end; end;
            end;
          end;
        elsif code >= APPEND then
          if me.role != FOLLOWER then forget(i, CHOSE - 1); me.role := FOLLOWER; end;
          alias commit: (code - APPEND) % (L + 1); fresh: (code - APPEND) / (L + 1) % T + 1; before: (code - APPEND) / (L + 1) / T;
                index: (before + T - 1) / T do
            if index > 0 & entry(i, index) != (before - 1) % T + 1 then
              answer(i, j, NACK + index);
            else
              if entry(i, index + 1) != fresh then
                me.last := index + 1; me.log := (me.log & (8 << 3 * index) - 1) + (fresh << 3 * me.last);
              end;
              if commit > me.commit & index >= me.commit then me.commit := commit > index ? index + 1 : commit; end;
              answer(i, j, ACK + index + 1);
            end;
          end;
        elsif me.role != LEADER then
        elsif code >= NACK then
          if (back & 7) = code - NACK + 1 then back := back - 1; replicate(i, j); end;
        elsif code > ((back >> 3) & 3) then
          back := back - (back & 31) + 8 * code + code + 1;
          for k: Node do if k = i | ((link[i][k] >> 3) & 3) >= code then count := count + 1; end; end;
          if 2 * count > N & entry(i, code) = me.term & code > me.commit then me.commit := code; end;
          replicate(i, j);
        end;
      end;
    end;
  end;
end; end;

invariant "leader completeness"
  forall i: Node do s[i].commit = 0 | forall j: Node do
    s[j].role = LEADER & s[j].term >= s[i].term ->
      s[i].commit <= s[i].last & ((s[i].log ^ s[j].log) & (8 << 3 * s[i].commit) - 1) = 0
  end end;
