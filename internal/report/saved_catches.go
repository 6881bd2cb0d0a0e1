package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/value"
)

const savedCatchesName, catchesFolder = "last-catch.json", "catches"

// savedCatch keeps what a report leaves out, and `show` and `answer` need.
type savedCatch struct {
	*assess.Catch
	Test  string       `json:"test"`
	Probe *value.Value `json:"probe"`
}

type savedCatches struct {
	SchemaVersion int          `json:"schema_version"`
	Catches       []savedCatch `json:"catches"`
}

// SaveCatches stores the catches and their tests in place of those of an earlier run, and gives each its File.
func (c Catching) SaveCatches(root string) error {
	folder, err := openState(root)
	if err != nil {
		return err
	}
	defer folder.Close()
	err = folder.RemoveAll(catchesFolder)
	store := func(under, target string, content []byte) string {
		name := keptAs(path.Join(catchesFolder, under), target)
		err = errors.Join(err, folder.replace(name, content))
		return path.Join(change.StateFolder, name)
	}
	saved := savedCatches{SchemaVersion: SchemaVersion}
	for _, one := range c.Catches {
		if one.Test != "" {
			one.File = store(one.ID, one.Target, []byte(one.Test))
		}
		saved.Catches = append(saved.Catches, savedCatch{one, one.Test, one.Probe})
	}
	for i, h := range c.Comparison.Hardening {
		c.Comparison.Hardening[i].File = store("hardening", h.Target, h.Content)
	}
	content, unwritable := json.Marshal(saved)
	return errors.Join(err, unwritable, folder.replace(savedCatchesName, content))
}

// LoadCatches returns those of the last comparison in the repository at root.
func LoadCatches(root string) (c Catching, _ error) {
	file := filepath.Join(root, change.StateFolder, savedCatchesName)
	content, err := os.ReadFile(file)
	if errors.Is(err, os.ErrNotExist) {
		return c, problem.New("Run `diffcatch catch` first.", "no questions have been asked in this repository")
	} else if err != nil {
		return c, err
	}
	var saved savedCatches
	if json.Unmarshal(content, &saved) != nil || saved.SchemaVersion != SchemaVersion || slices.ContainsFunc(saved.Catches, func(s savedCatch) bool { return s.Catch == nil }) {
		return c, problem.New("Run `diffcatch catch` again.", "%s is damaged, or is from a newer diffcatch", file)
	}
	for _, s := range saved.Catches {
		s.Catch.Test, s.Catch.Probe = s.Test, s.Probe
		c.Catches = append(c.Catches, s.Catch)
	}
	return c, nil
}

// FindCatches returns the one whose id starts with query, or all at a PATH:LINE.
func (c Catching) FindCatches(query string) ([]*assess.Catch, error) {
	byPlace := strings.Contains(query, ":")
	found := slices.DeleteFunc(slices.Clone(c.Catches), func(one *assess.Catch) bool {
		if byPlace {
			return !strings.HasSuffix("/"+placeOf(one), "/"+strings.TrimPrefix(query, "./"))
		}
		return query == "" || !strings.HasPrefix(one.ID, strings.ToLower(query))
	})
	switch {
	case len(found) == 0:
		return nil, problem.New("Take an id from the last report of `diffcatch catch`.", "the last run has no catch %q", query)
	case len(found) > 1 && !byPlace:
		return nil, problem.New("Give more of the id.", "%d catches have an id that starts with %q", len(found), query)
	}
	return found, nil
}

// HandOver adds a catch's test to the project, and reports whether it is there now. It replaces no file, and takes only
// one with one of the extensions.
func HandOver(root string, c *assess.Catch, extensions []string) (bool, error) {
	if c.Test == "" || !slices.Contains(extensions, path.Ext(c.Target)) || slices.Contains(strings.Split(c.Target, "/"), ".git") {
		return false, nil
	}
	project, err := os.OpenRoot(root)
	if err != nil {
		return false, err
	}
	defer project.Close()
	if _, err := project.Lstat(c.Target); err == nil {
		present, err := project.ReadFile(c.Target)
		return bytes.Equal(change.Clean(present), change.Clean([]byte(c.Test))), err
	}
	return true, errors.Join(project.MkdirAll(path.Dir(c.Target), 0o755), project.WriteFile(c.Target, []byte(c.Test), 0o644))
}
