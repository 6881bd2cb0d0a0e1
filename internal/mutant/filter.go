package mutant

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Names of the filters that hold for every language.
const (
	IgnoreComment = "ignore comment"
	Duplicate     = "duplicate"
	NotUTF8       = "not UTF-8"
)

var (
	dismissal      = lazy.Regexp(`(?i)\b(diffcatch\s*:\s*ignore|pragma\s*:?\s*no\s+mutate)\b`)
	generatedStamp = lazy.Regexp(`(?im)^\s*(#|//|/?\*|"""|''').*(@generated|\bdo not (edit|modify)\b.*generat|generat.*\bdo not (edit|modify)\b|\bfile (is |was |has been )?(auto-?|automatically )?generated\b)|^\s*(#|//|/?\*+|"""|''')\s*(auto-?|automatically |code )generated (by|from|with)\b`)
	vendorFolders  = []string{"_vendor", "vendored", "_vendored", "third_party", "node_modules", "site-packages"}
)

// Dismisses reports whether a comment asks for its line to be left alone.
func Dismisses(comment []byte) bool { return dismissal.Match(comment) }

// Generated reports whether the head of a file says that a tool wrote it.
func Generated(source []byte) bool {
	lines := bytes.SplitN(source[:min(len(source), 2048)], []byte("\n"), 9)
	return generatedStamp.Match(bytes.Join(lines[:min(len(lines), 8)], []byte("\n")))
}

// Vendored reports whether a file lies in a folder of other people's code.
func Vendored(file string) bool {
	// Deeper down, a folder named vendor is as likely to be a shop's own code.
	return strings.HasPrefix(file, "vendor/") || slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
		return slices.Contains(vendorFolders, folder)
	})
}

// FilterCommon marks those mutants of one file that repeat an earlier one, or that JSON cannot hold.
func FilterCommon(mutants []Mutant) {
	type edit struct {
		start, end  int
		replacement string
	}
	seen := map[edit]bool{}
	for i := range mutants {
		m := &mutants[i]
		made := edit{m.Start, m.End, m.Replacement}
		switch {
		case m.Ignored != "":
		case !utf8.ValidString(m.Replacement):
			m.Ignored = NotUTF8
		case seen[made]:
			m.Ignored = Duplicate
		default:
			seen[made] = true
		}
	}
}
