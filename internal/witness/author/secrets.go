package author

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/model"
)

var (
	secretName = lazy.Regexp(`(?i)key|token|secret|passw|credential|auth|dsn|_ur[il]$`)
	dotenvFile = lazy.Regexp(`^\.env(\..+|rc)?$|\.env$`)
	assignment = lazy.Regexp(`(?m)^\s*(?:export\s+)?[\w.]+\s*=[ \t]*(?:"([^"]*)"|'([^']*)'|(\S*))`)
	// The number of a scratch folder differs from run to run, and would keep the cache from knowing a question again.
	scratchPath = lazy.Regexp(`[^\s'"(]*/diffcatch-\d+-\d+/\d+/tree/(repo/[^/\s]+/)?`)
)

// redact takes out of a test's output the values that the test could read and that a model is not to be sent.
func (w *work) redact(output string) string {
	for _, secret := range Secrets(os.Environ(), w.project.Snapshot) {
		output = strings.ReplaceAll(output, secret, "[hidden]")
	}
	return scratchPath.ReplaceAllString(output, "")
}

// Secrets returns the values of the variables that are named like one, and those in .env files, the longest first.
func Secrets(environ []string, snapshot change.Snapshot) (secrets []string) {
	const shortest = 8
	for _, variable := range environ {
		if name, value, _ := strings.Cut(variable, "="); secretName.MatchString(name) {
			secrets = append(secrets, value)
		}
	}
	for _, file := range slices.Concat(snapshot.Files, snapshot.Extras) {
		if !dotenvFile.MatchString(path.Base(file)) {
			continue
		} else if info, err := os.Stat(snapshot.Where(file)); err != nil || !info.Mode().IsRegular() {
			continue
		}
		content, _ := os.ReadFile(snapshot.Where(file))
		for _, found := range assignment.FindAllStringSubmatch(model.Plain(string(content)), -1) {
			secrets = append(secrets, strings.Split(found[1]+found[2]+found[3], "\n")...)
		}
	}
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	return slices.DeleteFunc(secrets, func(secret string) bool { return len(secret) < shortest })
}
