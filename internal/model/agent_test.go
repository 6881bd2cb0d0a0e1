package model

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// fakeAgent makes a script the only program on PATH. It notes how it was called in the folder returned.
func fakeAgent(t *testing.T, program, script string) string {
	folder := t.TempDir()
	script = fmt.Sprintf(`#!/bin/sh
PATH=/usr/bin:/bin notes=%q
printf '<%%s>' "$@" >"$notes/args"; cat >"$notes/stdin"; pwd >"$notes/folder"; env >"$notes/env"; cat ./* >"$notes/files" 2>/dev/null
%s`, folder, script)
	if err := os.WriteFile(filepath.Join(folder, program), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", folder)
	return folder
}

func noted(folder, name string) string {
	content, _ := os.ReadFile(filepath.Join(folder, name))
	return strings.TrimSpace(string(content))
}

func prints(text string) string { return "cat <<'END'\n" + text + "\nEND\n" }

const (
	claudeResult = `{"type":"result","subtype":"success","is_error":false,"result":"@ok","stop_reason":"end_turn","usage":{"input_tokens":4,"cache_creation_input_tokens":6,"output_tokens":5}}`
	codexResult  = `{"type":"thread.started","thread_id":"t"}
{"type":"error","message":"Reconnecting... 1/5"}
{"type":"item.completed","item":{"id":"0","type":"agent_message","text":"Let me see."}}
{"type":"item.completed","item":{"id":"1","type":"agent_message","text":"@ok"}}
{"type":"item.completed","item":{"id":"2","type":"reasoning","text":"hm"}}
{"type":"turn.completed","usage":{"input_tokens":10,"cached_input_tokens":8,"output_tokens":5}}`
	geminiResult = `Loaded cached credentials.
[WARN] no ripgrep
{
  "response": "\\@ok",
  "stats": {"models": {"a": {"tokens": {"prompt": 8, "candidates": 2, "thoughts": 2}}, "b": {"tokens": {"prompt": 2, "candidates": 1}}}}
}`
)

func TestAgentsRunWithoutToolsOutsideTheRepository(t *testing.T) {
	for _, c := range []struct {
		spec, program, output string
		want                  map[string][]string
	}{
		{"opus", "claude", claudeResult, map[string][]string{
			"args":  {"<-p><--output-format><json><--tools><><--strict-mcp-config>", "<--setting-sources><user>", "<--system-prompt><Be brief.><--model=opus>"},
			"env":   {"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"},
			"stdin": {"See @/notes\n\nYou replied:\n\n```\nTwo.\n```\n\nThree?"},
		}},
		{"codex:-x", "codex", codexResult, map[string][]string{
			"args":  {"<exec><--json>", "<--ignore-user-config><--sandbox><read-only>", "<-c><features.shell_tool=false>", `<web_search="disabled">`, "<--model=-x>"},
			"stdin": {"Be brief.\n\nSee @/notes"},
		}},
		{"gemini", "gemini", geminiResult, map[string][]string{
			"args":  {"<--output-format><json>", "<--policy><no-tools.toml><--extensions><none>"},
			"files": {"toolName = \"*\"\ndecision = \"deny\""},
			"stdin": {"Be brief.", `See \@/notes`},
		}},
	} {
		t.Run(c.program, func(t *testing.T) {
			notes, client := fakeAgent(t, c.program, prints(c.output)), open(t, c.spec, "")
			t.Setenv("GIT_DIR", "/repository/.git")
			reply, err := client.Ask(t.Context(), Request{System: "Be brief.", Turns: []string{"See @/notes", "Two.", "Three?"}})
			if err != nil || reply.Text != "@ok" || client.Usage().Tokens != (Tokens{10, 5}) {
				t.Fatalf("got %v, %v, %+v", reply, err, client.Usage())
			}
			for name, parts := range c.want {
				for _, part := range parts {
					if !strings.Contains(noted(notes, name), part) {
						t.Errorf("its %s lack %q", name, part)
					}
				}
			}
			folder := noted(notes, "folder")
			if _, err := os.Stat(folder); err == nil || !strings.HasPrefix(folder, os.Getenv("XDG_STATE_HOME")) || strings.Contains(noted(notes, "env"), "GIT_DIR") {
				t.Errorf("it ran in %s, which is still there, or with a way back to the repository", folder)
			}
		})
	}
}

func TestAgentsThatFail(t *testing.T) {
	for name, c := range map[string]struct{ program, script, want string }{
		"verbose":       {"claude", prints(`[{"type":"system","result":3},` + claudeResult + "]"), "{@ok false}"},
		"not logged in": {"claude", prints(`{"type":"result","subtype":"success","is_error":true,"result":"Not logged in"}`) + "exit 1", "claude failed: Not logged in"},
		"no result":     {"claude", prints(`{"type":"result","subtype":"error_during_execution","is_error":true,"errors":["Boom"]}`), "claude failed: Boom"},
		"too long":      {"claude", prints(`{"type":"result","is_error":true,"result":"Prompt is too long"}`) + "exit 1", ErrTooLong.Error()},
		"refusal":       {"claude", prints(`{"type":"result","is_error":true,"stop_reason":"refusal"}`), ErrRefused.Error()},
		"cut off":       {"claude", prints(`{"type":"result","result":"def","stop_reason":"max_tokens"}`), "{def true}"},
		"too old":       {"claude", `echo "error: unknown option '--tools'" >&2; exit 1`, "claude failed (exit status 1): error: unknown option '--tools'"},
		"noise at once": {"claude", `[ -e "$notes/again" ] || { touch "$notes/again"; echo '{"ty'; exit; }` + "\n" + prints(claudeResult), "{@ok false}"},
		"turn failed":   {"codex", prints(`{"type":"turn.failed","error":{"message":"{\"error\":{\"message\":\"Usage limit\"}}"}}`) + "exit 1", "codex failed: Usage limit"},
		"no end":        {"codex", prints(`{"type":"item.completed","item":{"type":"agent_message","text":"half"}}`), "codex sent a malformed reply"},
		"no login":      {"gemini", `printf '{\n  "error": {"type": "Error", "message": "Set an auth method", "code": 41}\n}\n' >&2; exit 41`, "gemini failed: Set an auth method"},
	} {
		t.Run(name, func(t *testing.T) {
			fakeAgent(t, c.program, c.script)
			if got := fmt.Sprint(open(t, c.program, "").Ask(t.Context(), question)); !strings.Contains(got, c.want) {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := open(t, "codex", "").Ask(t.Context(), question); fmt.Sprint(err) != "the codex program is not on PATH" {
		t.Errorf("got %v", err)
	}
}

func TestAnInterruptEndsTheAgentsChildren(t *testing.T) {
	notes := fakeAgent(t, "claude", `sleep 600 & echo $! >"$notes/child"; wait`)
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for noted(notes, "child") == "" {
			time.Sleep(time.Millisecond)
		}
		cancel()
	}()
	if _, err := open(t, "claude", "").Ask(ctx, question); Explain(err) != "the run was interrupted" {
		t.Errorf("got %v", err)
	}
	child, _ := strconv.Atoi(noted(notes, "child"))
	for deadline := time.Now().Add(time.Minute); syscall.Kill(child, 0) == nil; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the child lives on")
		}
	}
}

func TestAHomeInTheRepositoryIsLeftAlone(t *testing.T) {
	notes, repository, link := fakeAgent(t, "claude", prints(claudeResult)), t.TempDir(), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(repository, link); err != nil {
		t.Fatal(err)
	}
	t.Setenv("XDG_STATE_HOME", filepath.Join(link, "state"))
	t.Setenv("TMPDIR", repository)
	client, _ := Open(Settings{Spec: Spec{Provider: "claude"}, Repository: repository})
	_, err := client.Ask(t.Context(), question)
	if left, _ := os.ReadDir(repository); err != nil || len(left) > 0 || strings.HasPrefix(noted(notes, "folder"), repository) {
		t.Errorf("got %v; it ran in %s and left %v", err, noted(notes, "folder"), left)
	}
}
