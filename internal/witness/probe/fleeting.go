package probe

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

var (
	localTrace = lazy.Regexp(`0x[0-9a-f]{6,}|diffcatch|pytest-of-|\[Errno 1?3?\]|EACCES|EPERM|: (permission denied|operation not permitted)`)
	longNumber = lazy.Regexp(`\d{4,}`)
)

// isFleeting reports whether a check asks for what is the same in two runs but not on another day or machine: an
// address, a scratch path, a refusal by the sandbox, this year, or about the present time.
func isFleeting(c value.Check, probe *value.Value) bool {
	now := time.Now()
	fleeting := func(text string) bool {
		return localTrace.MatchString(text) || slices.ContainsFunc(longNumber.FindAllString(text, -1), func(digits string) bool {
			const epochDigits, month = 10, 31 * 24 * 3600
			seconds, _ := strconv.ParseInt(digits[:min(len(digits), epochDigits)], 10, 64)
			return (strings.HasPrefix(digits, strconv.Itoa(now.Year())) || max(seconds-now.Unix(), now.Unix()-seconds) < month) &&
				!probe.Contains(func(v *value.Value) bool { return strings.Contains(v.Text, digits) })
		})
	}
	// A part may be cut from the middle of a path.
	inPath := c.Part != "" && slices.ContainsFunc(strings.Fields(c.Want().Text), func(word string) bool {
		return localTrace.MatchString(word) && (c.Aspect == value.Lacks || strings.Contains(word, strings.Trim(c.Part, `"' `)))
	})
	return inPath || fleeting(c.Part) || showsEnvironment(c, probe) || c.Aspect == value.Equals && c.Want().Contains(func(v *value.Value) bool { return fleeting(v.Text) })
}

// showsEnvironment reports whether a check would put the value of one of the user's variables into a test.
func showsEnvironment(c value.Check, probe *value.Value) bool {
	const shortest = 6
	return slices.ContainsFunc(environment(), func(setting string) bool {
		has := func(v *value.Value) bool { return strings.Contains(v.Text, setting) }
		return len(setting) >= shortest && !probe.Contains(has) &&
			(strings.Contains(c.Part, setting) || c.Aspect == value.Equals && c.Want().Contains(has) || c.Part != "" && c.Want().Text == setting)
	})
}

var environment = sync.OnceValue(func() (settings []string) {
	for _, entry := range os.Environ() {
		_, setting, _ := strings.Cut(entry, "=")
		settings = append(settings, setting)
	}
	return settings
})
