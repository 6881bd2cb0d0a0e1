package sandbox

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// vary changes what differs between machines and runs, and that no test may depend on.
func vary(env []string, variant int, now time.Time) []string {
	// A project that sets its time zone may rely on it.
	if !slices.ContainsFunc(env, func(entry string) bool { return strings.HasPrefix(entry, "TZ=") }) {
		env = append(env, "TZ="+zoneWithAnotherDate(now))
	}
	return setVariables(env, "PYTHONHASHSEED="+strconv.Itoa(1+variant))
}

// zoneWithAnotherDate picks from the two ends of the earth, which are 26 hours apart and so never share a date.
func zoneWithAnotherDate(now time.Time) string {
	if now.In(time.FixedZone("", 14*60*60)).Day() != now.Day() {
		return "Etc/GMT-14"
	}
	return "Etc/GMT+12"
}
