package cli

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/config"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/score"
)

// settingsFiles holds the settings that bear on a change, by the folder of their file.
type settingsFiles map[string]config.Settings

func loadSettings(s subject) (settingsFiles, error) {
	files, looked := settingsFiles{}, map[string]bool{}
	starts := []string{s.home}
	for _, file := range s.files {
		if change.Within(file.Path, s.home) {
			starts = append(starts, path.Dir(file.Path))
		}
	}
	for _, revision := range s.revisions { // A deleted test has settings too.
		if revision.After == nil && change.Within(revision.Path, s.home) {
			starts = append(starts, path.Dir(revision.Path))
		}
	}
	for _, start := range starts {
		for _, folder := range change.Upwards(start, s.top) {
			if !looked[folder] && s.snapshot.HasAny(folder, config.FileName) {
				settings, err := config.Load(filepath.Join(s.snapshot.Root, folder, config.FileName))
				if err != nil {
					return nil, err
				}
				files[folder] = settings
			}
			looked[folder] = true
		}
	}
	return files, nil
}

// nearest returns the folder of the file that holds for a folder.
func (f settingsFiles) nearest(folder, top string) (_ string, found bool) {
	for _, above := range change.Upwards(folder, top) {
		if _, found := f[above]; found {
			return above, true
		}
	}
	return top, false
}

// forRun returns the settings for the run as a whole: those of the current project, or else the only ones there are.
func (f settingsFiles) forRun(s subject) config.Settings { return f[f.runFolder(s)] }

func (f settingsFiles) runFolder(s subject) string {
	folder, found := f.nearest(s.home, s.top)
	if !found && len(f) == 1 {
		folder = slices.Collect(maps.Keys(f))[0]
	}
	return folder
}

func (f settingsFiles) selection(s subject) score.Selection {
	selection := score.Selection{Exclude: map[string][]string{}, WholeFiles: s.whole}
	for folder, settings := range f {
		selection.Exclude[folder] = settings.Exclude
	}
	return selection
}

// project is where and how the tests of a part are run.
func (f settingsFiles) project(s subject, flags *scoreFlags, part *score.Part) lang.Project {
	folder, _ := f.nearest(part.Scope, s.top)
	commands := flags.given
	if commands.TestCommand == "" {
		commands.TestCommand, commands.Pytest = f[folder].TestCommand, cmp.Or(commands.Pytest, f[folder].Pytest)
	}
	return lang.Project{Snapshot: s.snapshot, Root: part.Root, Command: commands.TestCommand, Pytest: commands.Pytest}
}

// divide sorts changed files by project.
func (a *App) divide(s subject, flags *scoreFlags, files settingsFiles, changed []change.File) []*score.Part {
	// A command runs in the folder in which it was given.
	return score.Divide(a.Languages, s.snapshot, changed, func(file string) (scope string, isRoot bool) {
		namesCommand := func(s config.Settings) bool { return s.TestCommand != "" || s.Pytest != "" && path.Ext(file) == ".py" }
		scope, _ = files.nearest(path.Dir(file), s.top)
		if !change.Within(file, s.home) || s.marked && namesCommand(flags.given) {
			return s.home, true
		}
		return scope, namesCommand(files[scope])
	})
}

// plan makes a plan for each project that the change touches.
func (a *App) plan(ctx context.Context, s subject, flags *scoreFlags, files settingsFiles) (plans []*score.Plan, err error) {
	for _, part := range a.divide(s, flags, files, s.files) {
		plan, err := score.NewPlan(ctx, part.Language, files.project(s, flags, part), part.Files, files.selection(s))
		if err != nil {
			return nil, err
		}
		plans = append(plans, plan)
	}
	score.PassOverUntested(plans)
	return plans, nil
}
