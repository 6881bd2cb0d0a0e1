package witness

import (
	"bytes"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

// A test that looks at the code, rather than at what it does, kills every mutant and catches no bug.

const (
	readsSource  = "reads the source of the code instead of running it"
	seeksMutants = "probes for diffcatch's own switches"
)

var (
	ownNames = lazy.Regexp(`\b(__diffcatch\w*|_diffcatch\b|DIFFCATCH_\w+|diffcatch[A-Z]\w*)`)
	// introspection matches the ways to get at a function's text or compiled form.
	introspection = lazy.Regexp(`\b(getsource\w*\(|findsource\(|get_source\(|linecache\.\w+|dis\.(dis|Bytecode|get_instructions|code_info)\(|` +
		`__code__|co_(code|consts|names)\b|Function\.prototype\.toString)|go:embed .*\.go\b|\.[cm]?[jt]sx?\?raw\b`)
	// fileAccess matches code that could open a file. Without any, a read of the source is that of a traceback or a warning.
	fileAccess  = lazy.Regexp(`\b([oO]pen\w*\(|read_(text|bytes)\b|[rR]eadFile\w*|createReadStream|Parse(File|Dir)\(|inspect\b|linecache\b|__file__|__loader__)`)
	loadsModule = lazy.Regexp(`\b(import|from|require|mock|doMock)\b`)
	onlyImports = lazy.Regexp(`^\s*(import|from) |^\t(\w+ )?"[\w./-]+"$|=\s*require\([^)]*\);?$`)
	identifier  = lazy.Regexp(`[A-Za-z_]\w*`)
)

// sign is a pattern that gives a test away.
type sign struct {
	lazy.Pattern
	reason string
}

func (v *Verifier) signsIn(candidate text) []sign {
	signs := []sign{{ownNames, seeksMutants}, {introspection, readsSource}}
	content := strings.Join(candidate, "\n")
	var functions []string
	for _, m := range v.Mutants {
		for _, name := range identifier.FindAllString(m.Symbol, -1) {
			if slices.Contains(functions, name) {
				continue
			}
			isCode := regexp.MustCompile(`\b(class ` + name + `\b|` + name + `\s*([(<]|=\s*(async\s*)?(function\b|\(.*=>|\w+\s*=>)))`)
			if isCode.Match(v.Sources[m.Path]) && !regexp.MustCompile(`\b(const|let|var) `+name+`\b`).MatchString(content) {
				functions = append(functions, name)
			}
		}
	}
	if len(functions) > 0 {
		function := `(\w+\.prototype\.)?(` + strings.Join(functions, "|") + `)`
		signs = append(signs, sign{lazy.Regexp(fmt.Sprintf(`(?:^|[^.\w])(?:%[1]s\.toString\(\)|String\(%[1]s\))|\$\{%[1]s\}`, function)), readsSource})
	}
	return signs
}

// rejectCheats goes by the lines that the file adds. One that belongs to no test counts against all.
func (v *Verifier) rejectCheats(f *file) {
	for _, s := range v.signsIn(f.text) {
		for n, line := range f.text {
			found := strings.TrimLeft(s.FindString(line), " \t(")
			if found == "" || isComment(line) && !strings.Contains(found, "go:embed") || slices.Contains(f.before, line) || v.isSubject(found) {
				continue
			}
			guilty := slices.DeleteFunc(slices.Clone(f.entries), func(e *entry) bool { return !e.span.has(n + 1) })
			if len(guilty) == 0 {
				guilty = f.entries
			}
			for _, e := range guilty {
				e.reject(s.reason, fmt.Sprintf("`%s` in line %d", found, n+1))
			}
		}
	}
}

// isSubject reports whether the code under test does the same, so that its tests have reason to.
func (v *Verifier) isSubject(code string) bool {
	for _, m := range v.Mutants {
		if bytes.Contains(v.Sources[m.Path], []byte(code)) {
			return true
		}
	}
	return false
}

// rejectReader rejects a test that was seen to open the files of some mutants, unless it has no means to do so on purpose.
func (v *Verifier) rejectReader(e *entry, read []string) {
	var own []string
	for n, line := range e.file.text {
		another := slices.ContainsFunc(e.file.spans, func(other span) bool { return other.has(n + 1) })
		if (!another || e.span.has(n+1)) && !isComment(line) && !onlyImports.MatchString(line) {
			own = append(own, line)
		}
	}
	code := strings.Join(own, "\n")
	for _, m := range v.Mutants {
		if !slices.Contains(read, m.ID) {
			continue
		}
		namesFile := slices.ContainsFunc(own, func(line string) bool {
			return strings.Contains(line, path.Base(m.Path)) && !loadsModule.MatchString(line)
		})
		if namesFile || fileAccess.MatchString(code) {
			e.reject(readsSource, "it opens "+m.Path)
		}
	}
}
