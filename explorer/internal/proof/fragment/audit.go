package fragment

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/recount-checker/recount/explorer/internal/proof/symbolic"
	"github.com/recount-checker/recount/model"
	"github.com/recount-checker/recount/model/kernel"
	"github.com/recount-checker/recount/model/topology"
)

// sample gives each symbol one value. An audit runs the compiled code on samples, and requires that the interpreter
// has foreseen each result. A proof does not rest on this, but a fault in the interpreter would have to get past it.
type sample struct {
	forgotten int64
	counts    symbolic.Linear
	// held is the node's set before its step.
	held []model.NodeID
}

var samples = []sample{
	{forgotten: 0, counts: symbolic.Linear{1, 1}},
	{forgotten: 1, counts: symbolic.Linear{1, 2, 1, 2, 0, 1, 2, 0}, held: []model.NodeID{1}},
	{forgotten: 2, counts: symbolic.Linear{1, 3, 3, 1, 2, 0, 3, 1}, held: []model.NodeID{1, 2}},
	{forgotten: 33, counts: symbolic.Linear{1, 1001, 700, 900, 1001, 1, 500, 2}},
}

func (at sample) value(l symbolic.Linear) (sum int64) {
	for i, coefficient := range l {
		sum += coefficient * at.counts[i]
	}
	return sum
}

func (at sample) meets(conditions []symbolic.Linear) bool {
	return !slices.ContainsFunc(conditions, func(c symbolic.Linear) bool { return at.value(c) < 0 })
}

// setAt is no method, so that the packages which import this one need not instantiate the set.
func setAt(at sample, mask int64) (set model.Set[model.NodeID]) {
	if mask&1 != 0 {
		set = model.SetOf(at.held...)
	}
	for id := model.NodeID(1); mask>>id != 0; id++ {
		if mask>>id&1 != 0 {
			set = set.With(id)
		}
	}
	return set
}

func (at sample) number(x symbolic.Scalar) int64 {
	switch x.Kind {
	case symbolic.UID:
		return 1021*x.Int + 250
	case symbolic.Epoch, symbolic.Later:
		return 1500*x.Int + x.Form[0]
	case symbolic.Forgotten, symbolic.Cleared:
		return at.forgotten
	case symbolic.Count:
		return at.value(x.Form)
	}
	return x.Int
}

func eachLeaf(v reflect.Value, visit func(reflect.Value)) {
	switch {
	case v.Kind() == reflect.Struct && !symbolic.IsAddressSet(v.Type()):
		for _, field := range v.Fields() {
			eachLeaf(field, visit)
		}
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			eachLeaf(v.Index(i), visit)
		}
	default: // This reaches unexported fields too.
		visit(reflect.NewAt(v.Type(), unsafe.Pointer(v.UnsafeAddr())).Elem())
	}
}

func (at sample) assign(leaf reflect.Value, x symbolic.Scalar) {
	switch {
	case leaf.CanInt():
		leaf.SetInt(at.number(x))
	case leaf.CanUint():
		leaf.SetUint(uint64(at.number(x)))
	case leaf.Kind() == reflect.Bool:
		leaf.SetBool(at.number(x)&1 != 0)
	case leaf.Kind() == reflect.String:
		leaf.SetString(x.Text)
	default:
		leaf.Set(reflect.ValueOf(setAt(at, x.Int)))
	}
}

// build returns a real value, or nil for nil.
func (at sample) build(t reflect.Type, data symbolic.Data) kernel.Value {
	if data == nil {
		return nil
	}
	v := reflect.New(t).Elem()
	eachLeaf(v, func(leaf reflect.Value) { at.assign(leaf, data[0]); data = data[1:] })
	return v.Interface()
}

// matches reports whether the data stands for a real value.
func (at sample) matches(data symbolic.Data, value kernel.Value) bool {
	if data == nil || value == nil {
		return data == nil && value == nil
	}
	v := reflect.New(reflect.TypeOf(value)).Elem()
	v.Set(reflect.ValueOf(value))
	eachLeaf(v, func(leaf reflect.Value) {
		if data[0].Kind != symbolic.Forgotten && data[0].Kind != symbolic.Cleared {
			at.assign(leaf, data[0])
		}
		data = data[1:]
	})
	return v.Interface() == value
}

// audit refuses if some result was not foreseen. Arithmetic on a sample may panic, which shows nothing.
func (s *System) audit(what string, foreseen func(at sample, coins *kernel.Coins) bool) {
	for _, at := range samples {
		for coins := range kernel.AllCoins() {
			s.Poll()
			if agrees := true; kernel.Guard(func() { agrees = foreseen(at, coins) }) == nil && !agrees {
				symbolic.Refuse("the compiled %s does not do what its source seems to say", what)
			}
		}
	}
}

func (s *System) instance(c Call, at sample) *model.Instance {
	family, size := topology.Ring, 3
	if s.Ways == 2 {
		family = topology.Biring
	} else if s.Family == Clique {
		named := slices.Concat([]int{c.Self, c.From, len(at.held)}, c.State.Names(symbolic.Address), c.In[0].Names(symbolic.Address))
		family, size = topology.Complete, slices.Max(named)+int(at.forgotten/4)
	}
	network, _ := family.Network(size) // These sizes are valid.
	uid := model.UID(at.number(symbolic.Scalar{Kind: symbolic.UID, Int: int64(c.Self)}))
	instance := &model.Instance{Network: network, UIDs: slices.Repeat([]model.UID{uid}, size)}
	if !c.Root {
		instance.Root = 1
	}
	return instance
}

// compiled takes a step for real. Its state is nil if a timer is off.
func (s *System) compiled(c Call, at sample, site kernel.Site) (state kernel.Value, sent []kernel.Sent) {
	state, inbox := at.build(s.State.Type, c.State), make([]kernel.Value, s.Ways)
	for way := range s.Ways {
		inbox[s.Ways-1-way] = at.build(s.Other.Type, c.In[way])
	}
	network := site.Instance.Network
	if p, is := s.Plan.Program.(*kernel.Sync); is {
		if c.Event == Start {
			state = p.Start(site.Instance, 0, site.Coins)
		} else {
			state = p.Step(state, inbox, site.Coins)
		}
		for port, link := range network.Out(0) {
			if message := p.Send(state, model.Port(port)); message != nil {
				sent = append(sent, kernel.Sent{Link: link, Message: message})
			}
		}
		return state, sent
	}
	switch p := s.Plan.Program.(*kernel.Async); {
	case c.Event == Start:
		return p.Start(site)
	case c.Event == Restart:
		return p.Restart(site, state)
	case c.Event == Receive:
		port := slices.IndexFunc(inbox, func(message kernel.Value) bool { return message != nil })
		message := inbox[port]
		if s.Family == Clique {
			port = slices.IndexFunc(network.In(site.Position), func(link int) bool { return network.Link(link).From == c.From-1 })
		}
		return p.Receive(site, state, model.Port(port), message)
	case p.Timer != nil && p.Timer(state) != model.TimerOff:
		return p.Timeout(site, state)
	}
	return nil, nil
}

func (s *System) auditStep(c Call, outcomes []Outcome) {
	s.audit("algorithm", func(at sample, coins *kernel.Coins) bool {
		site := kernel.Site{Instance: s.instance(c, at), Coins: coins}
		if s.Family == Clique {
			site.Position = c.Self - 1
		}
		network := site.Instance.Network
		state, sent := s.compiled(c, at, site)
		return slices.ContainsFunc(outcomes, func(o Outcome) bool {
			rest := sent
			for _, foreseen := range o.Sent {
				for port, link := range network.Out(site.Position) {
					if s.Family != Clique && port != foreseen.To || s.Family == Clique && foreseen.To != 0 && network.Link(link).To != foreseen.To-1 {
						continue
					}
					if len(rest) == 0 || rest[0].Link != link || !at.matches(foreseen.Message, rest[0].Message) {
						return false
					}
					rest = rest[1:]
				}
			}
			return len(rest) == 0 && at.matches(o.State, state) && (o.Quorum == 0 || 2*setAt(at, o.Quorum).Len() > network.Size())
		})
	})
}

func (at sample) foresees(moves []Move, local, shared kernel.Value) bool {
	return slices.ContainsFunc(moves, func(m Move) bool {
		return at.meets(m.Conditions) && at.matches(m.Local, local) && at.matches(m.Shared, shared)
	})
}

func (s *System) auditStarts(residue int, shared, locals []Move) {
	p := s.Plan.Program.(*kernel.Machine)
	s.audit("machine", func(at sample, coins *kernel.Coins) bool {
		n := int(at.value(s.Size(residue)))
		network, _ := topology.Linkless.Network(n) // These sizes are valid.
		return at.foresees(shared, nil, p.StartShared(n, coins)) && at.foresees(locals, p.Start(&model.Instance{Network: network}, 0, coins), nil)
	})
}

func (s *System) auditMoves(local, shared symbolic.Data, moves []Move) {
	p := s.Plan.Program.(*kernel.Machine)
	s.audit("machine", func(at sample, _ *kernel.Coins) bool {
		var offers []kernel.Offer
		if local == nil {
			offers = p.SharedMoves(at.build(s.Other.Type, shared))
		} else {
			offers = p.Moves(at.build(s.State.Type, local), at.build(s.Other.Type, shared))
		}
		return !slices.ContainsFunc(offers, func(o kernel.Offer) bool { return !at.foresees(moves, o.Local, o.Shared) })
	})
}

func (s *System) auditFunction(c *Claim, index int, args, results []symbolic.Data) {
	f := reflect.ValueOf(c.Functions[index])
	s.audit("property", func(at sample, _ *kernel.Coins) bool {
		var in []reflect.Value
		for i, arg := range args {
			in = append(in, reflect.ValueOf(at.build(f.Type().In(i), arg)))
		}
		out := f.Call(in)
		if out[0].Type() == reflect.TypeFor[error]() {
			out[0] = reflect.ValueOf(!out[0].IsNil())
		}
		return slices.ContainsFunc(results, func(result symbolic.Data) bool {
			return at.matches(result, out[0].Interface()) && (len(out) == 1 || at.matches(result[len(result)-1:], out[1].Interface()))
		})
	})
}
