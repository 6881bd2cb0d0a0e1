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
func (f settingsFiles) forRun(s subject) config.Settings {
	folder, found := f.nearest(s.home, s.top)
	if !found && len(f) == 1 {
		folder = slices.Collect(maps.Keys(f))[0]
	}
	return f[folder]
}

// plan makes a plan for each project that the change touches.
func (a *App) plan(ctx context.Context, s subject, flags *scoreFlags, files settingsFiles) (plans []*score.Plan, err error) {
	selection := score.Selection{Exclude: map[string][]string{}, WholeFiles: s.whole}
	for folder, settings := range files {
		selection.Exclude[folder] = settings.Exclude
	}
	// A command runs in the folder in which it was given.
	scopeOf := func(file string) (scope string, isRoot bool) {
		namesCommand := func(s config.Settings) bool { return s.TestCommand != "" || s.Pytest != "" && path.Ext(file) == ".py" }
		scope, _ = files.nearest(path.Dir(file), s.top)
		if !change.Within(file, s.home) || s.marked && namesCommand(flags.given) {
			return s.home, true
		}
		return scope, namesCommand(files[scope])
	}
	for _, part := range score.Divide(a.Languages, s.snapshot, s.files, scopeOf) {
		folder, _ := files.nearest(part.Scope, s.top)
		commands := flags.given
		if commands.TestCommand == "" {
			commands.TestCommand, commands.Pytest = files[folder].TestCommand, cmp.Or(commands.Pytest, files[folder].Pytest)
		}
		project := lang.Project{Snapshot: s.snapshot, Root: part.Root, Command: commands.TestCommand, Pytest: commands.Pytest}
		plan, err := score.NewPlan(ctx, part.Language, project, part.Files, selection)
		if err != nil {
			return nil, err
		}
		plans = append(plans, plan)
	}
	score.PassOverUntested(plans)
	return plans, nil
}
