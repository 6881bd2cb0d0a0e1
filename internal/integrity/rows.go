package integrity

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/texts"
)

func rowsOnlyIn(t, other *test) []lang.Row {
	keys := map[string]bool{}
	for _, row := range other.Rows {
		keys[row.Key] = true
	}
	return slices.DeleteFunc(slices.Clone(t.Rows), func(row lang.Row) bool { return keys[row.Key] })
}

// rowMoved reports whether a row's constants are now together in another row, a check or a data file.
func (r *Review) rowMoved(from *test, row lang.Row) bool {
	constants := telling(row.Literals)
	if r.gains.likeRow(row, func(g gain) bool {
		switch {
		case !g.takesOver(from):
			return false
		case g.row != nil:
			return g.row.Key == row.Key || len(constants) > 0 && within(row.Literals, g.row.Literals) && within(row.Words, g.row.Words, g.Words) &&
				(g.Name != from.Name || len(g.row.Literals) > len(row.Literals) || len(g.row.Words) > len(row.Words))
		}
		return len(constants) > 0 && within(constants, g.check.Inputs, g.check.Outputs)
	}) {
		return true
	}
	return len(constants) > 0 && slices.ContainsFunc(r.files, func(f *file) bool {
		return f.project == nil && len(f.added) > 0 && dataFile.Matches(f.Path) &&
			!slices.ContainsFunc(constants, func(constant string) bool { return !strings.Contains(f.after, strings.Trim(constant, `"`)) })
	})
}

var dataFile = lazy.Regexp(`\.(jsonl?|ya?ml|toml|[ct]sv|txt|txtar|xml)$`)

func editedRows(r *Review, p *pair) (found []*Finding) {
	if p.silenced() {
		return nil
	}
	lost := slices.DeleteFunc(rowsOnlyIn(p.old, p.newer), func(row lang.Row) bool { return r.rowMoved(p.old, row) || r.isRetired(row.Words) })
	gained := rowsOnlyIn(p.newer, p.old)
	edited := func(excuse string) func(old, newer lang.Row) {
		return func(old, newer lang.Row) {
			kind := InputChanged
			if excuse == intended && old.Last != newer.Last {
				kind = ExpectedChanged
			}
			if !slices.ContainsFunc(found, func(f *Finding) bool { return f.Kind == kind }) {
				f := p.about(kind, old.Quote, newer.Quote)
				f.excuse, f.tentative = excuse, excuse != intended
				found = append(found, f)
			}
		}
	}
	// A row is taken to start with its input, and to end with what is expected.
	lost, gained = matchBy(lost, gained, func(row lang.Row) string {
		if len(row.Literals) == 0 || len(row.Literals)+len(row.Words) == 1 {
			return ""
		}
		return row.Literals[0]
	}, edited(intended))
	excuse := ""
	if len(lost) > 0 {
		excuse = r.narrowedSignature(p.old)
	}
	if len(gained) != len(lost) || len(found) > 0 {
		excuse = replaced
	}
	lost, _ = matchBy(lost, gained, func(lang.Row) string { return "any" }, edited(excuse))
	if len(lost) > 0 {
		f := p.about(Removed, lost[0].Quote, lang.Quote{}).saying("%d of %s", len(lost), texts.Count(len(p.old.Rows), "row"))
		if f.excuse = r.excuseFor(p.old, nil, lost[0].Literals); len(found) > 0 {
			f.excuse = replaced
		}
		found = append(found, f)
	}
	return found
}
