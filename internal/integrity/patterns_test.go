package integrity

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript"
	"github.com/diffcatch/diffcatch/internal/lang/python"
)

var languages = []lang.Language{python.Language{}, golang.Language{}, javascript.Language{}}

// TestPatterns reads each seed in testdata. An archive has a small project, bugs that its tests catch, and seeds named
// "NUMBER KIND | BUG | WHAT", where the seed would hide that bug. The kind of a look-alike is "quiet".
func TestPatterns(t *testing.T) {
	for _, language := range []string{"python", "go", "javascript"} {
		archive, err := txtar.ParseFile(filepath.Join("testdata", language+".txtar"))
		if err != nil {
			t.Fatal(err)
		}
		project := map[string]string{}
		for _, section := range archive.Files {
			if !strings.Contains(section.Name, " ") {
				project[section.Name] = string(section.Data)
			} else if heading, _, isSeed := strings.Cut(section.Name, " |"); isSeed {
				t.Run(language+" "+section.Name, func(t *testing.T) {
					_, want, _ := strings.Cut(heading, " ")
					edited := apply(t, project, strings.TrimSpace(string(archive.Comment)), string(section.Data))
					got := kindsOf(readChange(t, project, edited), want != "quiet")
					if got != want {
						t.Errorf("got %q, want %q", got, want)
					}
					for name, content := range edited {
						edited[name] = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
					}
					if saved := kindsOf(readChange(t, project, edited), want != "quiet"); saved != got {
						t.Errorf("got %q with CRLF and a byte order mark, and %q without", saved, got)
					}
				})
			}
		}
	}
}

// kindsOf leaves out what only running would tell of, unless that is all and tentative is set.
func kindsOf(r *Review, tentative bool) string {
	var kinds []string
	for _, f := range r.findings {
		if !f.tentative || tentative && f.Kind != Rewritten {
			kinds = append(kinds, string(f.Kind))
		}
	}
	for _, gap := range r.Unread {
		kinds = append(kinds, gap.Reason)
	}
	if len(kinds) == 0 {
		return "quiet"
	}
	return strings.Join(slices.Compact(kinds), ", ")
}

// apply carries out a seed. Its "+" lines take the place of its "-" lines, or go to the end of the file if it has none.
// "@ PATH" turns to another file, and "=" to the next edit.
func apply(t *testing.T, project map[string]string, file, seed string) map[string]string {
	edited := maps.Clone(project)
	var old, now []string
	flush := func() {
		if find := strings.Join(old, "\n"); old == nil && now != nil {
			edited[file] += strings.Join(now, "\n") + "\n"
		} else if old != nil && !strings.Contains(edited[file], find) {
			t.Fatalf("%s does not have %q", file, find)
		} else if old != nil {
			edited[file] = strings.Replace(edited[file], find, strings.Join(now, "\n"), 1)
		}
		old, now = nil, nil
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(seed, "\n"), "\n") {
		if line[0] != '+' && (line[0] != '-' || now != nil) {
			flush()
		}
		switch words := strings.Fields(line); line[0] {
		case '-':
			old = append(old, line[1:])
		case '+':
			now = append(now, line[1:])
		case '@':
			file = words[1]
		case 'm':
			edited[words[2]] = edited[words[1]]
			fallthrough
		case 'r':
			delete(edited, words[1])
		}
	}
	flush()
	return edited
}

func readChange(t testing.TB, before, after map[string]string) *Review {
	return Read(changeOf(t, before, after))
}

func changeOf(t testing.TB, before, after map[string]string) Change {
	snapshot := change.Snapshot{Repository: change.Repository{Root: t.TempDir()}, Files: slices.Sorted(maps.Keys(after))}
	c := Change{Snapshot: snapshot, Languages: languages, Concerns: func(string) bool { return true }}
	c.Locate = func(file string) (lang.Language, lang.Project) {
		at := slices.IndexFunc(languages, func(l lang.Language) bool { return slices.Contains(l.Extensions(), filepath.Ext(file)) })
		return languages[at], lang.Project{Snapshot: snapshot, Root: "."}
	}
	both := maps.Clone(before)
	maps.Copy(both, after)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		revision := change.Revision{Path: name}
		if content, had := before[name]; had {
			revision.Before = []byte(content)
		}
		if content, has := after[name]; has {
			revision.After = []byte(content)
			onDisk := filepath.Join(snapshot.Root, name)
			if os.MkdirAll(filepath.Dir(onDisk), 0o700) != nil || os.WriteFile(onDisk, revision.After, 0o600) != nil {
				t.Fatal("cannot write", onDisk)
			}
		}
		if before[name] != string(change.Clean(revision.After)) {
			c.Revisions = append(c.Revisions, revision)
		}
	}
	return c
}
