package change

import (
	"bytes"
	"context"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	textdiff "github.com/rogpeppe/go-internal/diff"
)

// Line is one line of a file, without its ending. Number counts from 1.
type Line struct {
	Number int
	Text   string
}

// Patch is the revision as a unified diff.
func (r Revision) Patch() string {
	_, patch, _ := bytes.Cut(textdiff.Diff("a", Clean(r.Before), "b", Clean(r.After)), []byte("\n+++ b\n"))
	return string(patch)
}

// Edited returns the lines that only the earlier side has, and those that only the later has.
func (r Revision) Edited() (removed, added []Line) {
	files, _, err := gitdiff.Parse(strings.NewReader("--- a/file\n+++ b/file\n" + r.Patch()))
	if err != nil || len(files) == 0 {
		return nil, nil
	}
	for _, hunk := range files[0].TextFragments {
		before, after := int(hunk.OldPosition), int(hunk.NewPosition)
		for _, line := range hunk.Lines {
			switch text := strings.TrimSuffix(line.Line, "\n"); line.Op {
			case gitdiff.OpDelete:
				removed, before = append(removed, Line{before, text}), before+1
			case gitdiff.OpAdd:
				added, after = append(added, Line{after, text}), after+1
			default:
				before, after = before+1, after+1
			}
		}
	}
	return removed, added
}

// Messages returns those of the commits since the merge base with ref, the oldest first.
func (r Repository) Messages(ctx context.Context, ref string) ([]string, error) {
	if ref == "HEAD" {
		return nil, nil
	}
	g := git{dir: r.Root}
	base, known := g.commit(ctx, ref)
	if !known {
		return nil, nil
	}
	return g.fields(ctx, "log", "-z", "--reverse", "--no-merges", "--no-show-signature", "--max-count=50", "--format=%B", base+"..HEAD", "--")
}
