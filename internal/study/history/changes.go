// Package history chooses the changes of a study, and tells from the log how risky each was, who wrote it and how it fared.
package history

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/problem"
)

// Change is what a pull request would hold: a commit, all that a merge brought in, or an unmerged branch.
type Change struct {
	// Commit is the child. Base is the parent, or "" if there is none.
	Commit  string    `json:"commit"`
	Base    string    `json:"base"`
	Branch  string    `json:"branch,omitempty"`
	Subject string    `json:"subject"`
	Time    time.Time `json:"time"`
	// Lines counts those added and removed in Files, which has the code but not the tests.
	Lines int      `json:"lines"`
	Files []string `json:"files"`
	Risk  Risk     `json:"risk"`
	Labels
}

// Key tells a branch from the last commit on it.
func (c Change) Key() string { return c.Commit[:16] + "-" + cmp.Or(c.Base, "root")[:4] }

// Selection names changes.
type Selection struct {
	// Names are commits, and ranges as in v1..v2.
	Names []string
	// Branches are each taken whole, as are all that are not merged if Unmerged is set.
	Branches []string
	Unmerged bool
	// Last keeps the newest of each range. It is of the trunk if nothing else is named.
	Last int
}

// IsEmpty reports whether nothing is named, so that the trunk is meant.
func (s Selection) IsEmpty() bool { return len(s.Names)+len(s.Branches) == 0 && !s.Unmerged }

// Select returns changes with their risk, the riskiest first.
func (h *History) Select(ctx context.Context, s Selection) ([]Change, error) {
	commits, err := h.named(ctx, s)
	if err != nil {
		return nil, err
	}
	changes, err := h.branches(ctx, s)
	if err != nil {
		return nil, err
	}
	for _, commit := range commits {
		changes = append(changes, h.changeOf(commit, commit.Parent()))
	}
	seen := map[string]bool{}
	changes = slices.DeleteFunc(changes, func(c Change) (repeated bool) {
		repeated, seen[c.Key()] = seen[c.Key()], true
		return repeated
	})
	slices.SortFunc(changes, ByRisk)
	return changes, nil
}

func (h *History) changeOf(head *change.Commit, base string) Change {
	c := Change{Commit: head.Hash, Base: base, Subject: title(head), Time: head.Time, Files: []string{}}
	code := slices.DeleteFunc(slices.Clone(head.Files), func(file change.Touch) bool { return !h.isCode(file.Path) })
	for _, file := range code {
		c.Lines, c.Files = c.Lines+file.Lines, append(c.Files, file.Path)
	}
	c.Risk = h.risk(c, code)
	return c
}

func (h *History) named(ctx context.Context, s Selection) ([]*change.Commit, error) {
	var singles, ends []string
	var queries []change.Query
	for _, name := range s.Names {
		from, to, isRange := strings.Cut(name, "..")
		if !isRange {
			singles = append(singles, name)
			continue
		}
		ends = append(ends, cmp.Or(from, "HEAD"), cmp.Or(strings.TrimPrefix(to, "."), "HEAD"))
	}
	hashes, err := h.resolve(ctx, slices.Concat(ends, singles)...)
	if err != nil {
		return nil, err
	}
	for pair := range slices.Chunk(hashes[:len(ends)], 2) {
		queries = append(queries, change.Query{Revisions: []string{"^" + pair[0], pair[1]}, FirstParent: true, Last: s.Last})
	}
	if len(singles) > 0 {
		queries = append(queries, change.Query{Revisions: hashes[len(ends):], Only: true})
	}
	if s.IsEmpty() {
		queries = append(queries, change.Query{Revisions: []string{h.Trunk}, FirstParent: true, Last: s.Last})
	}
	var commits []*change.Commit
	for _, query := range queries {
		query.Detail = change.LineCounts
		found, err := h.repository.Log(ctx, query)
		if err != nil {
			return nil, err
		}
		commits = append(commits, found...)
	}
	return commits, nil
}

func (h *History) branches(ctx context.Context, s Selection) (changes []Change, err error) {
	names := slices.Clone(s.Branches)
	if s.Unmerged {
		unmerged, err := h.repository.Unmerged(ctx, h.Trunk)
		if err != nil {
			return nil, err
		}
		names = append(names, unmerged...)
	}
	tips, err := h.resolve(ctx, names...)
	if err != nil {
		return nil, err
	}
	for i, tip := range tips {
		base := h.repository.MergeBase(ctx, h.Trunk, tip)
		switch {
		case base == tip:
			return nil, problem.New("Name the commit that merged it, or another trunk with --trunk.", "the branch %s has nothing that the trunk has not", names[i])
		case base == "" && i < len(s.Branches):
			return nil, problem.New("Name the branch that it started from with --trunk.", "the branch %s and the trunk have no commit in common", names[i])
		case base == "":
			continue // It holds something else, such as a web site.
		}
		head, err := h.repository.Log(ctx, change.Query{Revisions: []string{tip}, Only: true})
		if err != nil {
			return nil, err
		}
		if head[0].Files, err = h.repository.Between(ctx, base, tip); err != nil {
			return nil, err
		}
		c := h.changeOf(head[0], base)
		c.Branch = names[i]
		changes = append(changes, c)
	}
	return changes, nil
}

func (h *History) resolve(ctx context.Context, names ...string) ([]string, error) {
	hashes, err := h.repository.Resolve(ctx, names...)
	if at := slices.Index(hashes, ""); err == nil && at >= 0 {
		fix := "Name commits, branches and tags, or ranges such as v1.0..main."
		if len(h.boundary) > 0 {
			fix = "This clone is shallow. Run `git fetch --unshallow`, then the study again."
		}
		return nil, problem.New(fix, "%q names no commit in this repository", names[at])
	}
	return hashes, err
}

var forgeMerge = lazy.Regexp(`^Merge (pull request #\d+ from \S+|branch '[^']+' into '[^']+')\n\n(.+)`)

// title is a commit's subject, or that of the pull request which a forge has put below its own.
func title(c *change.Commit) string {
	if found := forgeMerge.FindStringSubmatch(c.Message); found != nil {
		return found[2]
	}
	return subject(c)
}

func subject(c *change.Commit) string {
	line, _, _ := strings.Cut(strings.TrimSpace(c.Message), "\n")
	return strings.TrimSpace(line)
}
