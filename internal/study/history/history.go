package history

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/problem"
)

// History is the log of a repository's trunk.
type History struct {
	// Trunk is the newest commit of the branch that changes land on, and Root its oldest.
	Trunk, Root string

	repository change.Repository
	isCode     func(path string) bool
	boundary   []string
	// landings is the trunk's first-parent line, the oldest first. position tells which one brought each commit.
	landings []landing
	position map[string]int
	files    map[string]*file
	reverts  []revert
	// blames is filled as far as it is needed.
	blames map[visit][]string
}

// landing is a commit on the trunk, with those that it merges. Members starts with itself. Its time never lies after the next one's.
type landing struct {
	*change.Commit
	members []*change.Commit
}

// file is the life of a path, with that of the one it was moved from.
type file struct{ edits, fixes []visit }

// visit is a commit that touches a file, with the path that the file had then.
type visit struct {
	landing int
	commit  *change.Commit
	path    string
}

// Read makes the one pass over the log. If trunk is "" it takes the default branch. isCode tells code from tests and the rest.
func Read(ctx context.Context, repository change.Repository, trunk string, isCode func(path string) bool) (_ *History, err error) {
	h := &History{
		repository: repository, isCode: isCode, boundary: repository.Boundary(),
		position: map[string]int{}, files: map[string]*file{}, blames: map[visit][]string{},
	}
	if h.Trunk, err = h.findTrunk(ctx, trunk); err != nil {
		return nil, err
	}
	commits, err := repository.Log(ctx, change.Query{Revisions: []string{h.Trunk}, Detail: change.Paths})
	if err != nil {
		return nil, err
	}
	byHash := map[string]*change.Commit{}
	for _, c := range commits {
		byHash[c.Hash], c.Files = c, slices.DeleteFunc(c.Files, func(touch change.Touch) bool { return !isCode(touch.Path) })
	}
	// One wrong clock in the future must not carry all later commits with it, so the times are settled from the newest.
	for c, latest := byHash[h.Trunk], byHash[h.Trunk].Time; c != nil; c = byHash[c.Parent()] {
		if c.Time.After(latest) {
			c.Time = latest
		}
		h.landings, h.Root, latest = append(h.landings, landing{Commit: c}), c.Hash, c.Time
	}
	slices.Reverse(h.landings)
	for i := range h.landings {
		h.gather(i, byHash)
		h.note(i)
	}
	return h, nil
}

// gather finds the commits that a landing has and no earlier one.
func (h *History) gather(position int, byHash map[string]*change.Commit) {
	l := &h.landings[position]
	for queue := []string{l.Hash}; len(queue) > 0; queue = queue[1:] {
		if _, seen := h.position[queue[0]]; !seen && byHash[queue[0]] != nil {
			c := byHash[queue[0]]
			h.position[c.Hash], l.members, queue = position, append(l.members, c), append(queue, c.Parents...)
		}
	}
}

func (h *History) findTrunk(ctx context.Context, named string) (string, error) {
	if named != "" {
		hashes, err := h.resolve(ctx, named)
		return append(hashes, "")[0], err
	}
	hashes, err := h.repository.Resolve(ctx, "origin/HEAD", "main", "master", "origin/main", "origin/master", "HEAD")
	if err != nil {
		return "", err
	}
	trunk := ""
	for i, hash := range hashes {
		// A local branch may be ahead of the remote's, and the other way round. HEAD ahead of them is work in progress.
		if trunk == "" || hash != "" && hash != trunk && i < len(hashes)-1 && h.repository.MergeBase(ctx, trunk, hash) == trunk {
			trunk = hash
		}
	}
	if trunk == "" {
		return "", problem.New("Commit something first, or run `diffcatch` on the work as it is.", "this repository has no commit to study")
	}
	return trunk, nil
}

func (h *History) note(position int) {
	l := h.landings[position]
	for _, touch := range l.Files {
		if moved := h.files[touch.From]; moved != nil {
			h.files[touch.Path] = moved
			continue
		}
		f := cmp.Or(h.files[touch.Path], &file{})
		h.files[touch.Path], f.edits = f, append(f.edits, visit{position, l.Commit, touch.Path})
	}
	for _, c := range l.fixes() {
		for _, touch := range c.Files {
			if f := h.files[touch.Path]; f != nil && touch.From == "" {
				f.fixes = append(f.fixes, visit{position, c, touch.Path})
			}
		}
	}
	for _, c := range l.members {
		h.noteRevert(position, c)
	}
}

// fixes returns the landing if it is a fix, and otherwise those that it merges, as from a release branch.
func (l landing) fixes() []*change.Commit {
	if isFix(l.Commit) {
		return l.members[:1]
	}
	return slices.DeleteFunc(slices.Clone(l.members[1:]), func(c *change.Commit) bool { return len(c.Parents) > 1 || !isFix(c) })
}

var (
	fixWords = lazy.Regexp(`(?i)\b(fix(e[sd]|ing)?|(bug|hot)-?fix(es)?|bugs?|regressions?|crash(es)?)\b`)
	// harmless matches fixes to what is not behaviour.
	harmless = lazy.Regexp(`(?i)\bfix\w*[ :(/_-]+(\w+ ){0,2}(typos?|spelling|lint\w*|style|format(ting)?$|typing|type (hints?|annotations?)|mypy|pyright|` +
		`warnings?|docs?|docstrings?|documentation|comments?|tests?|ci|deps)\b|^(docs?|style|tests?|ci|chore|build|refactor)(\(.*\))?!?:`)
)

// isFix reads the subject too, which in a merge names the branch.
func isFix(c *change.Commit) bool {
	// A fix to more files than this is a sweep, which says little about any of them.
	const widest = 20
	return len(c.Files) > 0 && len(c.Files) <= widest && len(c.Parents) > 0 &&
		(fixWords.MatchString(title(c)) || len(c.Parents) > 1 && fixWords.MatchString(subject(c))) &&
		!harmless.MatchString(title(c)) && (!botIdentity.MatchString(c.Author) || byAgent(c))
}

// after returns the position of the first landing that came after a time.
func (h *History) after(t time.Time) int {
	at, _ := slices.BinarySearchFunc(h.landings, t.Add(time.Second), func(l landing, t time.Time) int { return l.Time.Compare(t) })
	return at
}

// place returns the position of a change among the landings, or where it would have landed.
func (h *History) place(c Change) int {
	if at, landed := h.position[c.Commit]; landed {
		return at
	}
	return h.after(c.Time)
}

// between returns the visits of the landings from one position up to another.
func between(visits []visit, from, to int) []visit {
	search := func(position int) int {
		at, _ := slices.BinarySearchFunc(visits, position, func(v visit, position int) int { return v.landing - position })
		return at
	}
	return visits[search(from):search(max(from, to))]
}

// CutOff reports whether a change's parent is missing from a shallow clone.
func (h *History) CutOff(c Change) bool { return c.Base == "" && slices.Contains(h.boundary, c.Commit) }
