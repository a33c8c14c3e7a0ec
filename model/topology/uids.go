package topology

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/recount-checker/recount/model"
)

// UIDs says which placements of UIDs are wanted. The zero value means unset. Values can be compared with ==.
type UIDs struct {
	kind  uidKind
	bound int    // K for UpTo, and the number of extra UIDs for Spare.
	list  string // For Exactly, with commas: a slice would make the type incomparable.
}

type uidKind string

const (
	allOrders   uidKind = "all"
	ascending   uidKind = "ascending"
	descending  uidKind = "descending"
	random      uidKind = "random"
	bitReversal uidKind = "bit-reversal"
	identical   uidKind = "identical"
	exactly     uidKind = "exactly"
	upTo        uidKind = "up to"
	spare       uidKind = "spare"
)

// maxPool keeps the arithmetic on K within range.
const maxPool = 1_000_000_000

// AllOrders is every order of 1..n.
func AllOrders() UIDs { return UIDs{kind: allOrders} }

// Ascending is 1..n, clockwise or in node order.
func Ascending() UIDs { return UIDs{kind: ascending} }

// Descending is n..1, clockwise or in node order.
func Descending() UIDs { return UIDs{kind: descending} }

// Random is one order of 1..n, chosen by [Selection.Seed].
func Random() UIDs { return UIDs{kind: random} }

// BitReversal gives position i the UID 1 + (i with its bits reversed), for n a power of 2. This is the highly
// symmetric ring on which comparison-based election needs Ω(n log n) messages.
func BitReversal() UIDs { return UIDs{kind: bitReversal} }

// Identical gives every node the UID 1.
func Identical() UIDs { return UIDs{kind: identical} }

// Exactly is the given UIDs, clockwise or in node order. They may repeat.
func Exactly(uids ...model.UID) UIDs {
	words := make([]string, len(uids))
	for i, uid := range uids {
		words[i] = strconv.Itoa(int(uid))
	}
	return UIDs{kind: exactly, list: strings.Join(words, ",")}
}

// UpTo is every placement of distinct UIDs from 1..k.
func UpTo(k int) UIDs { return UIDs{kind: upTo, bound: k} }

// Spare is every placement of distinct UIDs from 1..n+extra.
func Spare(extra int) UIDs { return UIDs{kind: spare, bound: extra} }

// ParseUIDs reads all, ascending, descending, random, bit-reversal, identical, 1..K, 1..n+K or a list such as 3,1,2.
func ParseUIDs(text string) (UIDs, error) {
	text = strings.TrimSpace(text)
	if slices.Contains([]uidKind{allOrders, ascending, descending, random, bitReversal, identical}, uidKind(text)) {
		return UIDs{kind: uidKind(text)}, nil
	}
	if text == "1..n" {
		return AllOrders(), nil
	}
	if last, isRange := strings.CutPrefix(text, "1.."); isRange {
		extra, isSpare := strings.CutPrefix(last, "n+")
		bound, err := strconv.Atoi(extra)
		switch {
		case err != nil || bound < 0 || bound > maxPool || bound == 0 && !isSpare:
			return UIDs{}, fmt.Errorf("bad UIDs %q: a range is 1..K or 1..n+K, with K from 1 to %d", text, maxPool)
		case isSpare:
			return Spare(bound), nil
		}
		return UpTo(bound), nil
	}
	list, err := parseList(text)
	if err != nil {
		return UIDs{}, fmt.Errorf("bad UIDs %q: %w; give all, 1..K, ascending, descending, random, bit-reversal, "+
			"identical or a list such as 3,1,2", text, err)
	}
	return Exactly(list...), nil
}

func parseList(text string) ([]model.UID, error) {
	var list []model.UID
	for word := range strings.SplitSeq(text, ",") {
		uid, err := parseUID(word)
		if err != nil {
			return nil, err
		}
		list = append(list, uid)
	}
	return list, nil
}

func parseUID(word string) (model.UID, error) {
	number, err := strconv.Atoi(strings.TrimSpace(word))
	if err != nil || number < 1 || int(model.UID(number)) != number {
		return 0, fmt.Errorf("%q is not a UID, which is a positive whole number", word)
	}
	return model.UID(number), nil
}

// String returns the text that [ParseUIDs] reads, or "" if unset.
func (u UIDs) String() string {
	switch u.kind {
	case exactly:
		return u.list
	case upTo:
		return fmt.Sprintf("1..%d", u.bound)
	case spare:
		return fmt.Sprintf("1..n+%d", u.bound)
	default:
		return string(u.kind)
	}
}

// IsZero reports whether u is unset.
func (u UIDs) IsZero() bool { return u == UIDs{} }

// Pool returns k and true if u means every placement of distinct UIDs from 1..k on n nodes, and false if it means one
// placement. Unset counts as [AllOrders].
func (u UIDs) Pool(n int) (k int, many bool) {
	switch u.kind {
	case "", allOrders:
		return n, true
	case upTo:
		return u.bound, true
	case spare:
		return n + u.bound, true
	default:
		return 0, false
	}
}

// Fitting returns the sizes to take of those asked for: for [BitReversal], the powers of 2 if there are any.
func (u UIDs) Fitting(sizes []int) []int {
	if u.kind != bitReversal {
		return sizes
	}
	if powers := slices.DeleteFunc(slices.Clone(sizes), func(n int) bool { return n&(n-1) != 0 }); len(powers) > 0 {
		return powers
	}
	return sizes
}

// first returns the one placement on n nodes that u means, or the first of many. Only [Random] uses the seed.
func (u UIDs) first(n int, seed uint64) ([]model.UID, error) {
	if err := checkSize(n); err != nil {
		return nil, err
	}
	if k, many := u.Pool(n); many && k < n {
		return nil, fmt.Errorf("UIDs %s are too few for %d nodes", u, n)
	}
	uids := make([]model.UID, n)
	for i := range uids {
		uids[i] = model.UID(i + 1)
	}
	switch u.kind {
	case descending:
		slices.Reverse(uids)
	case random:
		rand.New(rand.NewPCG(seed, 0)).Shuffle(n, func(i, j int) { uids[i], uids[j] = uids[j], uids[i] })
	case identical:
		uids = slices.Repeat(uids[:1], n)
	case bitReversal:
		if n&(n-1) != 0 {
			return nil, fmt.Errorf("bit-reversal UIDs need n to be a power of 2, not %d", n)
		}
		for i := range uids {
			uids[i] = model.UID(1 + bits.Reverse64(uint64(i))>>(64-bits.Len(uint(n-1))))
		}
	case exactly:
		list, err := parseList(u.list)
		if err == nil && len(list) != n {
			return nil, fmt.Errorf("%d UIDs are given for %d nodes", len(list), n)
		}
		return list, err
	default:
	}
	return uids, nil
}
