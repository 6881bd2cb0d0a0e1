package pytest

import (
	"cmp"
	"context"
	"errors"

	"github.com/diffcatch/diffcatch/internal/lang/await"
)

// withLibraries returns a fork of the root that has imported the libraries that the project uses, which often take
// far longer than the project itself. It returns the root itself where that does not work.
//
// Importing them early can change a test's behaviour. So this serves only to look for kills, which have a control.
func (w *worker) withLibraries(ctx context.Context) (*root, error) {
	if w.root.preloaded != nil || len(w.sessions) == 0 || !w.root.forkable {
		return cmp.Or(w.root.preloaded, w.root), nil
	}
	if err := w.reset(w.root.files, w.probed()); err != nil {
		return nil, err
	}
	p, err := w.fork(ctx, w.root.process)
	if err != nil {
		return nil, err
	}
	w.root.preloaded = w.root
	answer, err := p.ask(ctx, request{Do: doPreload, Libraries: w.sessions[0].libraries})
	if err != nil || !answer.Forkable {
		if p.close(); errors.Is(err, await.ErrExited) {
			err = nil
		}
		return w.root, err
	}
	files, err := w.box.Checkpoint()
	w.root.preloaded = &root{process: p, files: files, forkable: true}
	return w.root.preloaded, err
}
