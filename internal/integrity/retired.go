package integrity

import (
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
)

// excuseFor says why the change may have made some checks of a test obsolete, or is "".
func (r *Review) excuseFor(t *test, checks []lang.Check, constants []string) string {
	product := lists.Keep(r.product, func(f *file) bool { return f.project == t.file.project })
	if text := r.retiredText(constants); text != "" {
		return "the change takes " + text + " out of the code"
	}
	if len(product) > 0 && !slices.ContainsFunc(product, func(f *file) bool {
		return slices.ContainsFunc(f.added, func(q lang.Quote) bool { return !isComment(q.Text) })
	}) {
		return "the change only takes code out"
	}
	for _, c := range checks {
		for _, g := range r.gains.byCall[callOf(c)] {
			if len(c.Calls) > 0 && slices.Equal(c.Calls, g.check.Calls) && g.check.Relation >= lang.Close && g.takesOver(t) {
				return g.Name + " now expects something else of the same call"
			}
		}
	}
	for _, other := range r.tables[t.file] {
		if strings.HasPrefix(other.Title, t.Title) && slices.Contains(r.gone, t) {
			return "the table of " + other.Name + " takes its place"
		}
	}
	return r.narrowedSignature(t)
}

// narrowedSignature tells if a test calls a function that has lost a parameter.
func (r *Review) narrowedSignature(t *test) string {
	for _, f := range lists.Keep(r.product, func(f *file) bool { return len(f.dropped) > 0 }) {
		for _, name := range t.Words {
			if now, defined := f.newCode().Parameters[name]; defined && len(now) < len(f.oldCode().Parameters[name]) {
				return name + " has lost a parameter"
			}
		}
	}
	return ""
}

// retiredNames has what the changed product code defined, and defines no more.
func (r *Review) retiredNames() map[string]bool {
	retired := map[string]bool{}
	for _, f := range r.files {
		if f.isProduct() && len(f.dropped) > 0 {
			for _, name := range f.oldCode().Defines {
				retired[name] = name != ""
			}
		}
	}
	for _, f := range r.files {
		if f.isProduct() && len(retired) > 0 {
			for _, name := range f.newCode().Defines {
				delete(retired, name)
			}
		}
	}
	return retired
}

// isRetired reports whether any of the words is the name of a feature that the change removes.
func (r *Review) isRetired(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return r.retired()[word] })
}

// retiredText returns a text among constants that the change takes out of the product, such as a message.
func (r *Review) retiredText(constants []string) string {
	const shortest = 8
	for _, constant := range constants {
		text := strings.Trim(constant, `"/^$`)
		was := func(f *file) bool { return strings.Contains(f.before, text) }
		is := func(f *file) bool { return strings.Contains(f.after, text) }
		if len(text) >= shortest && slices.ContainsFunc(r.product, was) && !slices.ContainsFunc(r.product, is) {
			return constant
		}
	}
	return ""
}

// excuseInputs takes changed inputs for a part of a change of behaviour, where expected values change as well.
func (r *Review) excuseInputs() {
	if slices.ContainsFunc(r.findings, func(f *Finding) bool { return f.Kind == ExpectedChanged }) {
		for _, f := range lists.Keep(r.findings, func(f *Finding) bool { return f.Kind == InputChanged && f.excuse == "" }) {
			f.excuse, f.tentative = intended, false
		}
	}
}
