package pytest

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
)

// withFixtures returns a fork of s in which the slow session fixtures are already set up, so that a few tests can
// run without paying for them. It returns s itself if there are none, or if they hold what a fork cannot take along.
func (w *worker) withFixtures(ctx context.Context, s *session) (*session, error) {
	if s.warmed != nil || s.process == nil {
		return cmp.Or(s.warmed, s), nil
	}
	var users []string
	for _, t := range s.tests {
		if _, slow := w.startsSlowFixture.Load(t.Key); slow {
			users = append(users, t.Key)
		}
	}
	if len(users) == 0 {
		return s, nil
	}
	p, err := w.forkSession(ctx, s, w.probed())
	if err != nil {
		return nil, err
	}
	warmed := &session{scope: s.scope, hasFixtures: true}
	answer, err := p.ask(ctx, request{Do: doSetUp, Tests: users})
	warmed.marks = slices.Concat(s.marks, w.readMarks())
	if err == nil && answer.Result == "passed" && warmed.marks.contact() == lang.Private {
		err = w.settle(ctx, warmed, p)
	}
	if s.warmed = warmed; warmed.process == nil {
		w.release(p, warmed.marks.contact())
		s.warmed = s
	}
	if errors.Is(err, await.ErrExited) {
		err = nil
	}
	return s.warmed, err
}
