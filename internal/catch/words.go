package catch

import (
	"cmp"
	"maps"
	"slices"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/lists"
)

var quotedName = lazy.Regexp(`["'` + "`" + `]([\pL_][\pL\pN_]{1,23})["'` + "`" + `]`)

// words lists the names that the changed files have in quotes: keys, modes and reserved names. Those that come up often
// and near an edit are first.
func (s *side) words() []string {
	const near, ofAny, ofNearest = 50, 10, 30
	weight := map[string]int{}
	for path, sheet := range s.sheets {
		edited := lists.Keep(s.focus, func(f *function) bool { return f.path == path })
		for i, line := range sheet.lines {
			nearest := len(sheet.lines)
			for _, f := range edited {
				nearest = min(nearest, max(f.first-i, i-f.last, 0))
			}
			for _, found := range quotedName.FindAllStringSubmatch(line, -1) {
				weight[found[1]] += ofAny + ofNearest*near/(near+nearest)
			}
		}
	}
	return slices.SortedFunc(maps.Keys(weight), func(a, b string) int { return cmp.Or(weight[b]-weight[a], cmp.Compare(a, b)) })
}
