package sweep

// Plainly has the sweep use the reference semantics alone.
func (s *Sweep) Plainly() *Sweep {
	s.rules = nil
	return s
}

// Cramped gives the tables so little room that they fill often, or at once.
func (s *Sweep) Cramped(room int) *Sweep {
	s.room = capacity{locals: room, messages: room, entries: 4 * room}
	return s
}

// Bundling fixes the number of positions that vary in a bundle, or with 0 forbids bundles.
func (s *Sweep) Bundling(width int) *Sweep {
	if s.width > 0 {
		s.width = width
	}
	return s
}

// Vouched counts the bundles that the current tables have covered.
func (s *Sweep) Vouched() (bundles uint64) {
	for _, w := range s.workers {
		if w != nil && w.bundled != nil {
			bundles += w.bundled.vouched
		}
	}
	return bundles
}

// Lanes returns the number of instances in a bundle.
func (s *Sweep) Lanes() uint64 { return uint64(lanesOf(s.width)) }

// Direct reports whether the first worker has given up on tables.
func (s *Sweep) Direct() bool { return s.workers[0].rest > 0 }
