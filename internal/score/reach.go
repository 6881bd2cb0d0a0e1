package score

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// reachCheck returns a function that reports whether a failing test ran changed code, failed inside a changed file, or names
// a changed constant. It goes by the surveys so far. Both need the mutex.
func (r *run) reachCheck() func(*test) bool {
	// loaded has the names of the changed code that ran outside any test: in a group, or under nil in the whole suite.
	ranChange, loaded := map[*test]bool{}, map[*test]map[string]bool{}
	noteLoaded := func(group *test, s *suspect) {
		if loaded[group] == nil {
			loaded[group] = map[string]bool{}
		}
		loaded[group][s.Symbol[strings.LastIndex(s.Symbol, ".")+1:]] = true
	}
	for _, s := range r.suspects {
		if s.executedOutside {
			noteLoaded(nil, s)
		}
		for _, t := range s.executedBy {
			if ranChange[t], ranChange[t.group] = true, true; t.IsGroup() {
				noteLoaded(t, s)
			}
		}
	}
	return func(t *test) bool {
		if ranChange[t] || r.failsInChange(t) {
			return true
		}
		content, _ := r.plan.Project.Snapshot.Read(t.File)
		words := strings.FieldsFunc(string(content), func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) })
		return slices.ContainsFunc(words, func(word string) bool { return loaded[nil][word] || loaded[t.group][word] })
	}
}

func (r *run) failsInChange(t *test) bool {
	for file := range r.plan.Sources {
		inProject := strings.ToValidUTF8(strings.TrimPrefix(file, r.plan.Project.Root+"/"), "")
		if strings.Contains(t.message, inProject) &&
			regexp.MustCompile(`(?m)(^|[ (]|File "(.*/)?)`+regexp.QuoteMeta(inProject)+`(:|", line )\d`).MatchString(t.message) {
			return true
		}
	}
	return false
}
