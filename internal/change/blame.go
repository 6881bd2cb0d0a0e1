package change

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

var blameHeader = lazy.Regexp(`(?m)^([0-9a-f]{40,64}) \d+ \d+ \d+$`)

// Blame returns the commits that last wrote the lines of a file that commit rewrites or removes, as far as they count.
// A change of white space alone is passed over on both sides. If oldest is set, it looks no further back than that commit.
func (r Repository) Blame(ctx context.Context, commit *Commit, name, oldest string, counts func(line string) bool) ([]string, error) {
	g := git{dir: r.Root}
	patch, err := g.run(ctx, "--literal-pathspecs", "diff-tree", "--patch", "--unified=0", "--ignore-all-space", "--no-ext-diff", "--no-textconv",
		"--ignore-submodules", commit.Parents[0], commit.Hash, "--", name)
	if err != nil || !strings.Contains(patch, "\n@@ ") {
		return nil, err
	}
	files, _, err := gitdiff.Parse(strings.NewReader(patch))
	if err != nil {
		return nil, fmt.Errorf("reading git's diff: %w", err)
	}
	var ranges []string
	for _, hunk := range files[0].TextFragments {
		for i, line := range hunk.Lines { // With no context, the removed lines come first.
			if line.Op == gitdiff.OpDelete && counts(line.Line) {
				ranges = append(ranges, fmt.Sprintf("-L%d,+1", int(hunk.OldPosition)+i))
			}
		}
	}
	if len(ranges) == 0 {
		return nil, nil
	}
	if oldest != "" {
		ranges = append(ranges, "^"+oldest)
	}
	// The file that blame.ignoreRevsFile names may not be there.
	out, err := g.run(ctx, slices.Concat([]string{"blame", "--incremental", "-w", "--no-textconv", "--no-ignore-revs-file"}, ranges, []string{commit.Parents[0], "--", name})...)
	var blamed []string
	for _, header := range blameHeader.FindAllStringSubmatch(out, -1) {
		blamed = append(blamed, header[1])
	}
	return blamed, err
}
