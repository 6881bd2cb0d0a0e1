package main

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/diffcatch/diffcatch/internal/rank"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/score"
)

// example is a survivor at the earlier commit. It is closed if the tests of the later one kill it.
type example struct {
	id, path string
	line     int
	features []string
	closed   bool
}

func (e example) isReached() bool { return !slices.Contains(e.features, rank.Unreached) }

// project has its examples in the order of the source.
type project struct {
	name     string
	examples []example
}

// label leaves out a survivor that got no verdict at the later commit.
func label(before, after *report.Report) (all []example) {
	became := map[string]score.Status{}
	for _, m := range after.Mutants {
		became[m.ID] = m.Status
	}
	for _, m := range before.With(score.Survived, score.Unreached) {
		if status := became[m.ID]; status.Caught() || status.Missed() {
			all = append(all, example{m.ID, m.Path, m.Line, before.ToRank(m).Features(), status.Caught()})
		}
	}
	return all
}

var headings = []string{"id", "path", "line", "features", "closed"}

func (p project) save(folder string) error {
	rows := [][]string{headings}
	for _, e := range p.examples {
		rows = append(rows, []string{e.id, e.path, strconv.Itoa(e.line), strings.Join(e.features, " "), strconv.FormatBool(e.closed)})
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(rows); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, p.name+".csv"), text.Bytes(), 0o644)
}

func loadProjects(folder string) (projects []project, _ error) {
	files, _ := filepath.Glob(filepath.Join(folder, "*.csv"))
	if len(files) < 2 {
		return nil, fmt.Errorf("%s has the examples of %d projects, and it takes two to leave one out", folder, len(files))
	}
	for _, file := range files {
		examples, err := loadExamples(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		projects = append(projects, project{strings.TrimSuffix(filepath.Base(file), ".csv"), examples})
	}
	return projects, nil
}

func loadExamples(file string) (all []example, _ error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return nil, err
	} else if len(rows) == 0 || !slices.Equal(rows[0], headings) {
		return nil, fmt.Errorf("its headings are not %s", strings.Join(headings, ","))
	}
	for _, row := range rows[1:] {
		e := example{id: row[0], path: row[1], features: strings.Fields(row[3])}
		if e.line, err = strconv.Atoi(row[2]); err != nil {
			return nil, err
		}
		if e.closed, err = strconv.ParseBool(row[4]); err != nil {
			return nil, err
		}
		all = append(all, e)
	}
	return all, nil
}
