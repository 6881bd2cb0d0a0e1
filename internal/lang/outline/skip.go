package outline

import (
	"slices"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

var (
	guardWords = lazy.Regexp(`(?i)platform|\bos\b|goos|goarch|arch|version|python|pypy|\bpy\d|win|linux|darwin|mac|posix|unix|bsd|cygwin|short|` +
		`environ|env\b|getenv|import|find_spec|which|lookpath|has_?[a-z]|have|support|avail|install|missing|\bci\b|exists|uid|root|err|nil|except|node|race|cgo`)
	// Any Python that can run the tests is newer than these.
	ancientPython = lazy.Regexp(`^>=?\(sys\.version_info,tuple\((2,.*|3,(0,)?)\),\)$`)
)

func (w *walker) skip(n, own *Node, f *frame, c context) {
	if c.flaw == lang.Unreachable {
		return
	}
	skip := lang.Skip{Quote: n.Quote()}
	for _, condition := range append(slices.Clip(c.conditions), own) {
		full := w.inline(condition, f, false)
		if holds, known := truth(full); known && !holds {
			return
		} else if condition != nil && !known && !ancientPython.MatchString(full.String()) {
			skip.Condition += condition.String()
			skip.Guard = skip.Guard || guardWords.MatchString(condition.String()+" "+full.String())
		}
	}
	w.TestCase.Skips = append(w.TestCase.Skips, skip)
}
