package probe

import (
	"strings"
	"sync"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/value"
)

// form is a well-known kind of text. Edits of single characters seldom lead from one of its valid texts to another.
type form struct {
	// names matches the parameters that hold one, and stock is one to start from.
	names lazy.Pattern
	stock string
	// parts matches one, and kin has templates over its groups, with bars between them.
	parts lazy.Pattern
	kin   string
}

func newForm(names, stock, parts, kin string) form {
	return form{lazy.Regexp(`(?i)^(\w*?)(` + names + `)s?$`), stock, lazy.Regexp(parts), kin}
}

// forms are compiled on first use, since only catch needs them. Hosts are those that are reserved for documentation.
var forms = sync.OnceValue(func() []form {
	return []form{
		newForm(`url|uri|href|link|endpoint|proxy`, "https://example.org/a",
			`^(?P<scheme>[a-zA-Z][\w+.-]*)://(?P<host>[^/?#:\s]*)(?P<port>:\d+)?(?P<rest>\S*)$`,
			"ftp://$host$port$rest|socks5://$host$port$rest|wss://$host$port$rest|HTTP://$host$port$rest|file:///$host$rest|//$host$port$rest|$host$port$rest|"+
				"mailto:a@$host|$scheme://$host:8443$rest|$scheme://user:word@$host$port$rest|$scheme://[2001:db8::1]$port$rest|$scheme://192.0.2.1$port$rest|"+
				"$scheme://$host$port|$0/|$0?a=1&next=/|$0#top|$0/a%20b"),
		newForm(`e?mail|e?mail_?address`, "a@example.org", `^(?P<user>[\w.+-]+)@(?P<host>[\w.-]+)$`,
			"$user+tag@$host|first.$user@$host|$user@mail.$host|Name <$0>|o'$0|$user@example"),
		newForm(`(content|media|mime)_?type`, "text/plain", `^(application|text|image|audio|video|multipart)/[\w.+-]+$`,
			"application/json|text/html|image/png|application/octet-stream|application/problem+json|$0; charset=utf-8|*/*"),
		newForm(`tz|time_?zone`, "UTC", `^(UTC|(Africa|America|Asia|Australia|Europe|Pacific)/\w+)$`,
			"UTC|America/New_York|Europe/London|Asia/Kolkata|Australia/Lord_Howe|Pacific/Kiritimati"),
		// Leap days, the ends of years and months, and the days on which clocks change in North America and Europe.
		newForm(`timestamp`, "2020-03-15T12:30:00Z", `^(?P<start>.*?)\d{4}-\d\d-\d\d(?P<end>.*)$`,
			"${start}2020-02-29$end|${start}2020-12-31$end|${start}2021-01-01$end|${start}2021-01-31$end|${start}1969-12-31$end|"+
				"${start}2021-03-14$end|${start}2021-11-07$end|${start}2021-03-28$end|${start}2021-10-31$end"),
		newForm(`time_?of_?day`, "12:30", `^(?P<start>(?:.*[T ])?)\d\d:\d\d(?P<seconds>:\d\d)?(?P<end>.*)$`,
			"${start}00:00$seconds$end|${start}02:30$seconds$end|${start}12:00$seconds$end|${start}23:59$seconds$end|${start}12:30:00.5$end|${start}12:30$seconds-05:00"),
		newForm(`path|file_?name|folder|dir|directory`, "a/b.txt", `^(?P<folder>[^:\s]*/)(?P<name>[^/\s]*)$`,
			"$0/|$folder/$name|$folder./$name|${folder}a/../$name|$folder.$name|./$0|$name|$0.tar.gz|$0 2|$0?next=/|$0#a/"),
		newForm(`version`, "1.2.3", `^(?P<start>.*?)\d+\.\d+\.\d+(?P<end>.*)$`,
			"${start}0.0.0$end|${start}1.10$end|${start}1.2.3-rc.1$end|${start}1.2.3+build$end|${start}v1.2.3$end"),
		newForm(`flag|option`, "--name", `^--?(?P<name>[a-zA-Z][\w-]*)$`, "--$name=a|--$name=|-$name|--no-$name|--|-"),
	}
})

// kinOf lists other valid texts of a slot's form, which its text or else its name tells.
func kinOf(s slot) (kin []*value.Value) {
	for _, f := range forms() {
		text := s.Text
		if text == "" && f.names.MatchString(s.name) {
			text, kin = f.stock, append(kin, written(s.Value, f.stock))
		}
		if found := f.parts.FindStringSubmatchIndex(text); found != nil {
			for template := range strings.SplitSeq(f.kin, "|") {
				kin = append(kin, written(s.Value, string(f.parts.ExpandString(nil, template, text, found))))
			}
		}
	}
	return kin
}

// stockFor returns a text of the form that a parameter's name tells, or "".
func stockFor(name string) string {
	for _, f := range forms() {
		if f.names.MatchString(name) {
			return f.stock
		}
	}
	return ""
}
