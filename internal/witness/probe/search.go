// Package probe finds inputs that tell two versions of some code apart, with no model. It varies the calls that the
// tests make, guided by what they reach, and shrinks what it finds.
package probe

import (
	"context"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/value"
)

// Rival is code to be told from the first version: a mutant of that, or another version.
type Rival struct {
	Mutant *mutant.Mutant
	// Version is an index into a Hand, and 0 for a mutant.
	Version int
}

// Hand has a replayer for each version. Hands work side by side.
type Hand []lang.Replayer

// Search is one hunt for witnesses. With the same fields it finds the same, unless Deadline cuts it short.
type Search struct {
	Catalog *value.Catalog
	Hands   []Hand
	Rivals  []Rival
	Seed    uint64
	// Patience is how many rounds in a row may find nothing new.
	Patience int
	Deadline time.Time
	// Trace, if set, is given a line for each round.
	Trace func(format string, args ...any)
}

// Witness is a probe with a check that the first version meets, and a rival does not.
type Witness struct {
	Probe *value.Value
	Check value.Check
	// Instead is what was seen of the rival. It is empty if the probe did not end there.
	Instead []*value.Value
	// Cost grows with how hard it is to read as a test.
	Cost int

	entry *entry
	// again is what was seen of the first version in later runs.
	again [][]*value.Value
}

// The sizes of a round, and the most that one probe's variants take up in it. A scene runs a whole test.
const (
	callsInRound, callsFromOne   = 800, 40
	scenesInRound, scenesFromOne = 60, 10
	inventedInRound              = 60
)

type search struct {
	Search
	corpus
	rivals []*rival
	// exploringEnds leaves time for shrinking.
	exploringEnds time.Time
}

// Run returns each rival's witnesses, the best first. Several are kept only if they stem from different seeds.
func (options Search) Run(ctx context.Context) ([][]Witness, error) {
	s := &search{
		Search: options, corpus: corpus{maker: newMaker(options.Catalog, options.Seed), best: map[uint64]*entry{}, made: map[uint64]bool{}},
		exploringEnds: time.Now().Add(time.Until(options.Deadline) * 7 / 10),
	}
	if s.Catalog.Exclusive {
		s.Hands = s.Hands[:1]
	}
	for _, r := range s.Rivals {
		s.rivals = append(s.rivals, &rival{Rival: r, tried: map[uint64]int{}})
	}
	err := s.explore(ctx)
	if err == nil {
		err = s.shrinkAll(ctx)
	}
	if err == nil {
		err = s.share(ctx)
	}
	found := make([][]Witness, len(s.rivals))
	for i, r := range s.rivals {
		found[i] = r.witnesses
	}
	return found, err
}

func (s *search) open() []*rival {
	return slices.DeleteFunc(slices.Clone(s.rivals), (*rival).isSettled)
}

func (s *search) explore(ctx context.Context) error {
	var batch []*entry
	for _, seed := range s.Seeds {
		if e := s.admit(seed, seed, false); e != nil {
			batch = append(batch, e)
		}
	}
	batch = append(batch, s.invent(4*inventedInRound)...)
	// Rivals are tried ever more seldom, since each try costs a process and a round of probes only one.
	for round, idle, nextTry := 1, 0, 1; len(s.open()) > 0; round++ {
		started := time.Now()
		news, err := s.run(ctx, batch)
		if err != nil {
			return err
		}
		if idle++; news > 0 {
			idle = 0
		}
		ran, before := time.Since(started), len(s.open())
		last := idle >= s.Patience || len(batch) == 0 || time.Until(s.exploringEnds) < ran
		if round == nextTry || last {
			if err := s.tryRivals(ctx); err != nil {
				return err
			}
			nextTry = round + min(round, 4)
		}
		if s.Trace != nil {
			s.Trace("round %d: %d probes in %v, %d new; %d of %d rivals open after %v", round, len(batch), ran.Round(time.Millisecond), news,
				len(s.open()), len(s.rivals), time.Since(started).Round(time.Millisecond))
		}
		if len(s.open()) < before {
			idle, last = 0, false
		}
		if last || time.Now().After(s.exploringEnds) {
			break
		}
		batch = s.nextBatch()
	}
	return nil
}

func (s *search) nextBatch() []*entry {
	wanted := map[string]bool{}
	var lifted []*entry
	for _, r := range s.open() {
		if r.Mutant == nil {
			continue
		}
		if wanted[r.Mutant.ID] = true; len(r.witnesses) > 0 && slices.ContainsFunc(s.slots(r.witnesses[0].Probe), slot.isPrivate) {
			lifted = append(lifted, s.lift(r.witnesses[0].entry, r.Mutant.ID)...)
		}
	}
	return slices.Concat(lifted, s.breed(false, wanted, callsInRound, callsFromOne), s.invent(inventedInRound),
		s.breed(true, wanted, s.scenes(scenesInRound), s.scenes(scenesFromOne)))
}

// run takes a batch through the first version, and returns how many of its probes did something new.
func (s *search) run(ctx context.Context, batch []*entry) (news int, _ error) {
	// No one round may use up the time of all.
	deadline := time.Now().Add(max(time.Until(s.exploringEnds)/3, time.Second))
	results, err := s.spread(ctx, lang.Replay{Probes: probesOf(batch), Guided: true, Deadline: deadline})
	if err != nil {
		return 0, err
	}
	open := s.open()
	for i, e := range batch {
		if e.Replayed = results[i]; s.consider(e) {
			news++
		}
		for _, r := range open {
			r.offer(e)
		}
	}
	return news, nil
}

// scenes is how many to run in the place of a number of usual ones.
func (m *maker) scenes(usual int) int {
	if m.QuickScenes {
		return 4 * usual
	}
	return usual
}

func probesOf(entries []*entry) []*value.Value {
	probes := make([]*value.Value, len(entries))
	for i, e := range entries {
		probes[i] = e.probe
	}
	return probes
}
