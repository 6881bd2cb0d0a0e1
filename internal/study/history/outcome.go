package history

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// The outcomes of a change.
const (
	Good     = "good"
	Bad      = "bad"
	Unmerged = "unmerged"
)

// horizon is how long after a change a fix still counts against it. With none, old changes would all be bad.
const horizon = 180 * 24 * time.Hour

// Labels say how a change fared and who wrote it.
type Labels struct {
	Outcome string `json:"outcome"`
	// Evidence says how a bad outcome is known.
	Evidence string `json:"evidence,omitempty"`
	Author   string `json:"author"`
}

// Label reads a change's labels from the history.
func (h *History) Label(ctx context.Context, c Change) (labels Labels, err error) {
	members, err := h.membersOf(ctx, c)
	if err != nil {
		return labels, err
	}
	labels = Labels{Outcome: Good, Author: authorOf(members)}
	if _, landed := h.position[c.Commit]; !landed {
		labels.Outcome = Unmerged
		return labels, nil
	}
	if labels.Evidence = h.revertOf(c, members); labels.Evidence == "" {
		labels.Evidence, err = h.fixOf(ctx, c, members)
	}
	if labels.Evidence != "" {
		labels.Outcome = Bad
	}
	return labels, err
}

// membersOf returns the commits that make up a change, its own first.
func (h *History) membersOf(ctx context.Context, c Change) ([]*change.Commit, error) {
	if l := h.landings[h.position[c.Commit]]; l.Hash == c.Commit && l.Parent() == c.Base {
		return l.members, nil
	}
	revisions := []string{c.Commit}
	if c.Base != "" {
		revisions = append(revisions, "^"+c.Base)
	}
	return h.repository.Log(ctx, change.Query{Revisions: revisions})
}

var (
	// namesCulprit matches git's own words, and the trailer of the Linux kernel.
	namesCulprit = lazy.Regexp(`(?im)(\breverts?(?:\s+commit)?|^Fixes:)\s+([0-9a-f]{7,64})\b`)
	// A forge names the pull request that it reverts, and a squashed revert keeps only the title.
	revertsRequest = lazy.Regexp(`(?m)^Reverts \S*(#\d+)|^Merge pull request #\d+ from \S+/revert-(\d+)-`)
	revertsTitle   = lazy.Regexp(`^Revert "(.+)"`)
	ownRequest     = lazy.Regexp(`^Merge pull request #(\d+)|\(#(\d+)\)$`)
)

// revert is a commit that says which change was at fault, in one of three ways.
type revert struct {
	landing                 int
	hash, verb              string
	culprit, request, title string
}

func (h *History) noteRevert(position int, c *change.Commit) {
	if text := strings.ToLower(c.Message); !strings.Contains(text, "revert") && !strings.Contains(text, "fixes:") {
		return
	}
	r := revert{landing: position, hash: c.Hash, verb: "reverted", request: requestIn(revertsRequest, c.Message)}
	culprits := namesCulprit.FindAllStringSubmatch(c.Message, -1)
	if named := revertsTitle.FindStringSubmatch(title(c)); named != nil && len(culprits) == 0 {
		r.title = named[1]
	}
	if r.request != "" || r.title != "" {
		h.reverts = append(h.reverts, r)
	}
	for _, culprit := range culprits {
		r := revert{landing: position, hash: c.Hash, verb: "reverted", culprit: strings.ToLower(culprit[2])}
		if strings.HasSuffix(culprit[1], ":") {
			r.verb = "fixed"
		}
		h.reverts = append(h.reverts, r)
	}
}

func (h *History) revertOf(c Change, members []*change.Commit) string {
	request, place := requestIn(ownRequest, subject(members[0])), h.place(c)
	sameTitle := func(other landing) bool { return title(other.Commit) == c.Subject }
	for _, r := range h.reverts {
		switch {
		// What a branch takes back before it is merged has done no harm.
		case r.landing < place || has(members, r.hash):
		case r.culprit != "" && has(members, r.culprit), r.request != "" && r.request == request,
			// A title means the last change that had it.
			r.title != "" && r.title == c.Subject && r.landing > place && !slices.ContainsFunc(h.landings[place+1:r.landing], sameTitle):
			return fmt.Sprintf("%s by %.10s", r.verb, r.hash)
		}
	}
	return ""
}

func requestIn(pattern lazy.Pattern, text string) string {
	if found := pattern.FindStringSubmatch(text); found != nil {
		return strings.TrimPrefix(found[1]+found[2], "#")
	}
	return ""
}

func has(commits []*change.Commit, prefix string) bool {
	return slices.ContainsFunc(commits, func(c *change.Commit) bool { return strings.HasPrefix(c.Hash, prefix) })
}

// inert matches the lines that hold no bug: blank ones, brackets, comments and imports.
var inert = lazy.Regexp(`^[\s(){}\[\],;]*$|^\s*(#|//|/\*|\*[\s/]|import\s|from \S+ import\s)`)

// fixOf finds a later fix that rewrote a line of the change, as the SZZ method does.
func (h *History) fixOf(ctx context.Context, c Change, members []*change.Commit) (string, error) {
	for _, name := range c.Files {
		if h.files[name] == nil {
			continue
		}
		for _, fix := range between(h.files[name].fixes, h.place(c), h.after(h.landings[h.place(c)].Time.Add(horizon))) {
			if has(members, fix.commit.Hash) {
				continue
			}
			blamed, err := h.blame(ctx, fix)
			if err != nil {
				return "", err
			}
			if slices.ContainsFunc(blamed, func(hash string) bool { return has(members, hash) }) {
				return fmt.Sprintf("fixed by %.10s", fix.commit.Hash), nil
			}
		}
	}
	return "", nil
}

func (h *History) blame(ctx context.Context, fix visit) (_ []string, err error) {
	if blamed, known := h.blames[fix]; known {
		return blamed, nil
	}
	// Blame would otherwise follow a line through all of the history.
	oldest := ""
	if at := h.after(h.landings[fix.landing].Time.Add(-horizon - time.Second)); at > 0 {
		oldest = h.landings[at-1].Hash
	}
	h.blames[fix], err = h.repository.Blame(ctx, fix.commit, fix.path, oldest, func(line string) bool { return !inert.MatchString(line) })
	return h.blames[fix], err
}
