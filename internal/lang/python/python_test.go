package python

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
)

// project makes the given files, which are all executable, and takes the folder "app" for the project.
func project(t *testing.T, files map[string]string) lang.Project {
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return lang.Project{Snapshot: change.Snapshot{Repository: change.Repository{Root: root}}, Root: "app"}
}

func TestWhichFilesAreTests(t *testing.T) {
	for name, content := range map[string]string{
		"pytest.ini":     "[pytest]\npython_files =\n    test_*.py\n    *_spec.py\naddopts = --ignore=core.py\n",
		"pyproject.toml": "[tool.pytest.ini_options]\npython_files = [\n  \"*_spec.py\",\n  \"*.py\",\n]\n",
	} {
		codebase := Language{}.Open(project(t, map[string]string{"app/" + name: content}))
		for file, want := range map[string]bool{
			"app/a/b_spec.py": true, "app/tests/helpers.py": true, "app/conftest.py": true, "app/core.py": false, "app/lib/testing.py": false,
		} {
			if codebase.IsTest(file) != want {
				t.Errorf("with %s, %s: want %v", name, file, want)
			}
		}
	}
}

func TestExemptions(t *testing.T) {
	codebase := Language{}.Open(project(t, map[string]string{
		"app/manage.py": `os.environ.setdefault("DJANGO_SETTINGS_MODULE", "site.settings.dev")`,
	}))
	for _, c := range []struct{ file, source, want string }{
		{"app/site/settings/dev.py", "DEBUG = True", "Django settings"},
		{"app/site/settings/mail.py", "PORT = 25", "Django settings"},
		{"app/other.py", "DATABASES = {'port': 1}", "Django settings"},
		{"app/shop/migrations/0002.py", "class Migration(migrations.Migration):\n    atomic = False", "database migration"},
		{"app/versions/ab12.py", "down_revision = None\nx = 1", "database migration"},
		{"app/shop/settings.py", "LIMIT = 1", ""},
		{"app/shop/migrations.py", "LIMIT = 1", ""},
	} {
		mutants, gaps, _ := codebase.Scan(t.Context(), []lang.Changed{{File: change.File{Path: c.file, Lines: change.Lines{All: true}}, Source: []byte(c.source)}})
		if (len(mutants) > 0) != (c.want == "") || c.want != "" && !strings.HasPrefix(gaps[0].Reason, c.want) {
			t.Errorf("%s: %d mutants, gaps %v", c.file, len(mutants), gaps)
		}
	}
}

func TestEnvironmentsInOrder(t *testing.T) {
	for _, c := range []struct {
		files  []string
		active string
		want   []string
	}{
		{[]string{"app/.venv/bin/python", ".venv/bin/python", "on/bin/python"}, "on", []string{"on/bin/python", "app/.venv/bin/python"}},
		{[]string{".venv/bin/python", "bin/python"}, "", []string{".venv/bin/python"}},
		{[]string{"app/poetry.lock", "bin/poetry", "poetry/bin/python"}, "", []string{"poetry/bin/python"}},
		{[]string{"bin/python3", "bin/pytest"}, "", []string{"bin/python3", "bin/pytest"}},
	} {
		files := map[string]string{"app/x": ""}
		for _, name := range c.files {
			files[name] = "#!/bin/sh\necho \"${0%/bin/*}/poetry\""
		}
		p := project(t, files)
		t.Setenv("PATH", p.Snapshot.Root+"/bin")
		t.Setenv("VIRTUAL_ENV", filepath.Join(p.Snapshot.Root, c.active, "..", filepath.Base(c.active)))
		t.Setenv("CONDA_PREFIX", "")
		commands, err := findCommands(t.Context(), p)
		var got []string
		for _, command := range commands {
			got = append(got, strings.TrimPrefix(command.Argv[0], p.Snapshot.Root+"/"))
		}
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("with %v: got %v, %v", c.files, got, err)
		}
	}
}
