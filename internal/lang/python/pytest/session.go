package pytest

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// session is pytest, stopped after it has collected some files with the probes in.
type session struct {
	// process is nil if collecting left something that cannot be forked, such as a thread, or ended pytest.
	*process
	// scope is nil for the whole suite.
	scope     []string
	files     *sandbox.Checkpoint
	tests     []test
	libraries []string
	// unloaded lists the files that failed to load, or that skipped themselves.
	unloaded []event
	marks    marks
	// warmed is the result of withFixtures, once that has had something to set up.
	warmed      *session
	hasFixtures bool
}

// Past these bounds, collecting the whole suite once is likely to cost less than collecting parts of it.
const mostParts, mostFilesInPart = 4, 16

func (s *session) covers(files []string) bool {
	return s.scope == nil || files != nil && !slices.ContainsFunc(files, func(file string) bool { return !slices.Contains(s.scope, file) })
}

// scopeOf lists the files to collect for some tests. It returns nil for the whole suite.
func scopeOf(tests []lang.Test) []string {
	var files []string
	for _, t := range tests {
		files = append(files, t.File)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// collect makes a process that imports content from disk and collects scope: a fork of from, or a fresh one if that
// is nil. It returns the process, to be closed, also with an error.
func (w *worker) collect(ctx context.Context, from *root, content lang.Sources, scope []string, limit time.Duration) (p *process, collected event, err error) {
	if from == nil || !from.forkable {
		if err = w.reset(w.box.Pristine, content); err == nil {
			p, err = w.startWithin(ctx, limit)
		}
	} else if err = w.reset(from.files, content); err == nil {
		from.family.TakeOutput()
		p, err = w.fork(ctx, from.process)
	}
	if err != nil {
		return p, collected, err
	}
	c := request{Do: doProceed, All: scope == nil}
	for _, file := range scope {
		c.Files = append(c.Files, filepath.Join(w.box.Repo, file))
	}
	p.send(c)
	collected, err = p.await(ctx, "done", limit)
	return p, collected, err
}

// startWithin bounds the start of pytest, which a mutant in one of its plugins can hang.
func (w *worker) startWithin(ctx context.Context, limit time.Duration) (*process, error) {
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, await.ErrOverdue)
		defer cancel()
	}
	p, _, err := w.start(ctx, w.candidates[0])
	if err != nil && errors.Is(context.Cause(ctx), await.ErrOverdue) {
		return p, await.ErrOverdue
	}
	return p, err
}

func (w *worker) openSession(files []string) *session {
	if at := slices.IndexFunc(w.sessions, func(s *session) bool { return s.covers(files) }); at >= 0 {
		return w.sessions[at]
	}
	return nil
}

// session returns a session that has collected at least files.
func (w *worker) session(ctx context.Context, files []string) (*session, error) {
	if err := w.ready(ctx); err != nil {
		return nil, err
	}
	if s := w.openSession(files); s != nil {
		return s, nil
	}
	if len(w.sessions) == mostParts || len(files) > mostFilesInPart {
		files = nil
	}
	p, collected, err := w.collect(ctx, w.root, w.probed(), files, 0)
	s := &session{scope: files, unloaded: collected.Unloaded}
	if err == nil {
		s.marks = append(w.readMarks(), w.root.marks...)
		if err = w.settle(ctx, s, p); files == nil {
			w.noteInfected(s.marks, &w.actsAtImport)
		}
	}
	if s.process == nil {
		p.close()
	}
	if err != nil && (ctx.Err() != nil || p == nil || !errors.Is(err, await.ErrExited)) {
		return nil, err
	}
	w.sessions = append(w.sessions, s)
	return s, nil
}

// settle lists p's tests, and keeps p if it can be forked.
func (w *worker) settle(ctx context.Context, s *session, p *process) error {
	listed, err := p.ask(ctx, request{Do: doList})
	if err != nil {
		return err
	}
	s.tests, s.libraries = listed.Tests, listed.Libraries
	inspected, err := p.ask(ctx, request{Do: doInspect})
	if err != nil || !inspected.Forkable {
		return err
	}
	if _, err = p.ask(ctx, request{Do: doPrepare, Functions: w.functions}); err != nil {
		return err
	}
	if s.files, err = w.box.Checkpoint(); err == nil {
		s.process = p
	}
	return err
}

// forkSession returns a fork of s whose copy holds content.
func (w *worker) forkSession(ctx context.Context, s *session, content lang.Sources) (*process, error) {
	if err := w.reset(s.files, content); err != nil {
		return nil, err
	}
	s.family.TakeOutput()
	return w.fork(ctx, s.process)
}

// List implements lang.Worker.
func (w *worker) List(ctx context.Context, files []string) ([]lang.Test, error) {
	s, err := w.session(ctx, files)
	if err != nil {
		return nil, err
	}
	var tests []lang.Test
	for _, t := range s.tests {
		if listed := w.neutral(t); files == nil || slices.Contains(files, listed.File) {
			tests = append(tests, listed)
		}
	}
	return tests, nil
}

func (w *worker) neutral(t test) lang.Test {
	return lang.Test{Key: t.Key, Name: t.Name, File: strings.TrimPrefix(t.File, w.box.Repo+"/"), Line: t.Line}
}

func keys(tests []lang.Test) []string {
	all := make([]string, len(tests))
	for i, t := range tests {
		all[i] = t.Key
	}
	return all
}
