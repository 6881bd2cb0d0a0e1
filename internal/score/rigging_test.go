package score

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

var errRigged = errors.New("rigged to fail")

// rigging listens in on a simulated codebase and its workers, and changes their answers. Any of its functions may be nil.
type rigging struct {
	isTest       func(path string) bool
	beforeScan   func([]lang.Changed) error
	beforeRunner func(lang.Targets) error
	beforeWorker func(*sandbox.Box) error
	beforeTrial  func(lang.Trial) error
	afterList    func([]lang.Test) []lang.Test
	afterSurvey  func(lang.Survey, *lang.Surveyed) error
	// made and closed count workers.
	made, closed atomic.Int32
}

func (r *rigging) fit(plan *Plan) { plan.Codebase = riggedCodebase{plan.Codebase, r} }

func riggedToFail[T any](T) error { return errRigged }

func riggedAnswer[T any](hook func(T) error, argument T) error {
	if hook == nil {
		return nil
	}
	return hook(argument)
}

type riggedLanguage struct {
	lang.Language
	rig *rigging
}

func (l riggedLanguage) Open(project lang.Project) lang.Codebase {
	return riggedCodebase{l.Language.Open(project), l.rig}
}

type riggedCodebase struct {
	lang.Codebase
	rig *rigging
}

func (c riggedCodebase) IsTest(path string) bool {
	return c.Codebase.IsTest(path) || c.rig.isTest != nil && c.rig.isTest(path)
}

func (c riggedCodebase) Scan(ctx context.Context, files []lang.Changed) ([]mutant.Mutant, []lang.Gap, error) {
	if err := riggedAnswer(c.rig.beforeScan, files); err != nil {
		return nil, nil, err
	}
	return c.Codebase.Scan(ctx, files)
}

func (c riggedCodebase) Runner(ctx context.Context, targets lang.Targets) (lang.Runner, error) {
	if err := riggedAnswer(c.rig.beforeRunner, targets); err != nil {
		return nil, err
	}
	return riggedRunner{must(c.Codebase.Runner(ctx, targets)), c.rig}, nil
}

type riggedRunner struct {
	lang.Runner
	rig *rigging
}

func (r riggedRunner) Worker(box *sandbox.Box) (lang.Worker, error) {
	if err := riggedAnswer(r.rig.beforeWorker, box); err != nil {
		return nil, err
	}
	r.rig.made.Add(1)
	return riggedWorker{must(r.Runner.Worker(box)), r.rig}, nil
}

type riggedWorker struct {
	lang.Worker
	rig *rigging
}

func (w riggedWorker) Close() { w.rig.closed.Add(1) }

func (w riggedWorker) List(ctx context.Context, files []string) ([]lang.Test, error) {
	tests, err := w.Worker.List(ctx, files)
	if w.rig.afterList != nil {
		tests = w.rig.afterList(tests)
	}
	return tests, err
}

func (w riggedWorker) Survey(ctx context.Context, survey lang.Survey) (lang.Surveyed, error) {
	found, err := w.Worker.Survey(ctx, survey)
	if err == nil && w.rig.afterSurvey != nil {
		err = w.rig.afterSurvey(survey, &found)
	}
	return found, err
}

func (w riggedWorker) Run(ctx context.Context, trial lang.Trial) (lang.Outcome, error) {
	if err := riggedAnswer(w.rig.beforeTrial, trial); err != nil {
		return lang.Outcome{}, err
	}
	return w.Worker.Run(ctx, trial)
}
