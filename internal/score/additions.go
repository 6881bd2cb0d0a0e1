package score

import (
	"bytes"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// addedTests returns the lines of the tests that a file has gained, and whether that is all that has happened to it.
// A file that is new has no content before.
func addedTests(codebase lang.Codebase, path string, before, now []byte) (added []int, only bool) {
	if bytes.Equal(before, now) {
		return nil, true
	}
	lines := slices.Collect(bytes.Lines(now))
	rest := codebase.Tidy(lang.Tidying{Path: path, Content: now, Keep: func(first, last int) bool {
		if bytes.Contains(before, bytes.TrimRight(bytes.Join(lines[first-1:last], nil), "\r\n")) {
			return true
		}
		for line := first; line <= last; line++ {
			added = append(added, line)
		}
		return false
	}})
	if len(added) == 0 || !leavesOthersAlone(codebase.ReadTests(path, now)) {
		return nil, false
	}
	if before == nil {
		// With no call and no assignment, all that can be left is the imports and the name of the package. But tidying also
		// takes out unasked what would act on other tests.
		whole := codebase.Tidy(lang.Tidying{Path: path, Content: now, Keep: func(int, int) bool { return true }})
		return added, !bytes.ContainsAny(rest, "(=") && bytes.Count(whole, []byte("(")) == bytes.Count(now, []byte("("))
	}
	return added, isAllThatDiffers(slices.Collect(bytes.Lines(before)), lines, added)
}

// leavesOthersAlone is false if a test may keep another from running, by taking its name or all the attention.
func leavesOthersAlone(source lang.TestSource) bool {
	names := map[string]bool{}
	for _, c := range source.Cases {
		if c.Focus != nil || names[c.Name] {
			return false
		}
		names[c.Name] = true
	}
	return source.BrokenAt == 0 && len(source.Tampering) == 0
}

// isAllThatDiffers reports whether two texts are the same but for the added lines, and the blank lines and comments around those.
func isAllThatDiffers(before, now [][]byte, added []int) bool {
	isAdded := func(i int) bool { _, found := slices.BinarySearch(added, i+1); return found }
	mayGo := make([]bool, len(now))
	for i := range now {
		mayGo[i] = isAdded(i) || i > 0 && mayGo[i-1] && isFiller(now[i])
	}
	for i := len(now) - 2; i >= 0; i-- {
		mayGo[i] = mayGo[i] || mayGo[i+1] && isFiller(now[i])
	}
	for i, line := range now {
		if !isAdded(i) && len(before) > 0 && bytes.Equal(bytes.TrimRight(before[0], "\r\n"), bytes.TrimRight(line, "\r\n")) {
			before = before[1:]
		} else if !mayGo[i] {
			return false
		}
	}
	return len(before) == 0
}

// isFiller leaves out a comment with no space in front of its text, as a compiler's directives are.
func isFiller(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) == 0 || bytes.HasPrefix(line, []byte("# ")) || bytes.HasPrefix(line, []byte("// "))
}
