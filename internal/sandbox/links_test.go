package sandbox

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAMutantNeverGoesThroughALinkIntoTheWorkingTree(t *testing.T) {
	for file, script := range map[string]string{
		"backend/app.py":          "mkdir -p backend/lib; touch backend/pyvenv.cfg backend/lib/installed.py",
		"backend/lib/app.py":      "mkdir -p backend/lib; touch backend/pyvenv.cfg; cd backend/lib; seq 600 | xargs touch; cd ../..",
		"node_modules/own/app.js": "mkdir -p node_modules/own node_modules/other; touch node_modules/other/index.js",
	} {
		box, root := newBox(t, script+"; echo original >"+file+"; git add "+file)
		if err := box.Restore(box.Pristine, map[string][]byte{file: []byte("mutant")}); err != nil {
			t.Fatal(err)
		}
		inCopy, inTree := must(os.ReadFile(filepath.Join(box.Repo, file))), must(os.ReadFile(filepath.Join(root, file)))
		if string(inCopy) != "mutant" || string(inTree) != "original\n" {
			t.Errorf("%s: the copy has %q, and the working tree %q", file, inCopy, inTree)
		}
	}
}

func TestPuttingBackAHardLinkLeavesItsOtherNameAlone(t *testing.T) {
	box, _ := newBox(t, "echo own >a; echo other >b")
	if output, status := box.shell("ln -f b a"); status != 0 {
		t.Fatal(output)
	}
	if err := box.Restore(box.Pristine, nil); err != nil {
		t.Fatal(err)
	}
	if output, _ := box.shell("cat a b"); output != "own\nother" {
		t.Errorf("they hold %q", output)
	}
}

func TestACommandMayStartAProcessGroup(t *testing.T) {
	box, _ := newBox(t, "")
	if output, status := box.shell("exec python3 -c 'import os; os.setpgrp()'"); status != 0 {
		t.Error(output)
	}
}
