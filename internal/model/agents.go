package model

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"iter"
	"strings"
)

var claude = agent{program: "claude", read: readClaude, invocation: func(r Request) invocation {
	return invocation{
		args: []string{
			"-p", "--output-format", "json", "--tools", "", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
			// The user's settings may hold the login. Their hooks are for the user's own sessions.
			"--setting-sources", "user", "--settings", `{"disableAllHooks":true}`, "--system-prompt", r.System,
		},
		// Even with no tools, an @path in the code would be replaced by that file.
		env:   []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1"},
		stdin: r.transcript(),
	}
}}

func readClaude(stdout, _ []byte) (Reply, Tokens, error) {
	type result struct {
		Type, Subtype, Result string
		IsError               bool   `json:"is_error"`
		StopReason            string `json:"stop_reason"`
		Errors                []string
		Usage                 anthropicUsage
	}
	for r := range objects[result](stdout) {
		if r.Type == "result" && r.IsError && r.StopReason != "refusal" {
			return Reply{}, r.Usage.tokens(), errors.New(Brief(cmp.Or(r.Result, strings.Join(r.Errors, "; "), r.Subtype)))
		} else if r.Type == "result" {
			return stoppedBy(r.StopReason, r.Result, r.Usage)
		}
	}
	return Reply{}, Tokens{}, errMalformed
}

var codex = agent{program: "codex", read: readCodex, invocation: func(r Request) invocation {
	// Only leaving out the user's configuration leaves out the MCP servers in it. The login is kept elsewhere.
	args := []string{
		"exec", "--json", "--ephemeral", "--skip-git-repo-check", "--ignore-user-config", "--sandbox", "read-only",
		"-c", `web_search="disabled"`, "-c", "project_doc_max_bytes=0",
	}
	// There is no switch for all tools. Unlike --disable, -c accepts a feature that this version lacks.
	for feature := range strings.FieldsSeq("shell_tool unified_exec view_image apps plugins hooks multi_agent browser_use computer_use image_generation") {
		args = append(args, "-c", "features."+feature+"=false")
	}
	return invocation{args: args, stdin: r.System + "\n\n" + r.transcript()}
}}

func readCodex(stdout, _ []byte) (reply Reply, _ Tokens, err error) {
	type event struct {
		Type, Message string
		Item          struct{ Type, Text string }
		Error         struct{ Message string }
		Usage         Tokens
	}
	err = errMalformed
	for e := range objects[event](stdout) {
		switch {
		case e.Type == "item.completed" && e.Item.Type == "agent_message":
			reply.Text = e.Item.Text
		case e.Type == "turn.completed":
			return reply, e.Usage, nil
		case e.Type == "turn.failed" || e.Type == "error": // The turn may go on after an error, as when it reconnects.
			err = errors.New(Brief(message([]byte(cmp.Or(e.Error.Message, e.Message)))))
		}
	}
	return Reply{}, Tokens{}, err
}

var gemini = agent{program: "gemini", read: readGemini, invocation: func(r Request) invocation {
	const policy = "no-tools.toml"
	return invocation{
		args:  []string{"--output-format", "json", "--approval-mode", "default", "--policy", policy, "--extensions", "none", "--allowed-mcp-server-names", "none"},
		files: map[string]string{policy: "[[rule]]\ntoolName = \"*\"\ndecision = \"deny\"\npriority = 999\n"},
		// It refuses to run in a folder that it does not trust, and this one is empty.
		env: []string{"GEMINI_CLI_TRUST_WORKSPACE=true"},
		// It takes a bare @ for a file or an agent to bring in, and leaves the escape in the text.
		stdin: r.System + "\n\nEach at sign below has a backslash before it that is not in the code. Write yours without.\n\n" +
			strings.ReplaceAll(r.transcript(), "@", `\@`),
	}
}}

func readGemini(stdout, stderr []byte) (_ Reply, used Tokens, _ error) {
	type result struct {
		Response *string
		Error    *struct{ Message string }
		Stats    struct {
			Models map[string]struct {
				Tokens struct{ Prompt, Candidates, Thoughts int }
			}
		}
	}
	for r := range objects[result](bytes.Join([][]byte{stdout, stderr}, []byte("\n"))) {
		for _, m := range r.Stats.Models {
			used = Tokens{used.Input + m.Tokens.Prompt, used.Output + m.Tokens.Candidates + m.Tokens.Thoughts}
		}
		if r.Error != nil {
			return Reply{}, used, errors.New(Brief(r.Error.Message))
		} else if r.Response != nil {
			return Reply{Text: strings.ReplaceAll(*r.Response, `\@`, "@")}, used, nil
		}
	}
	return Reply{}, Tokens{}, errMalformed
}

// objects yields the JSON objects that start a line of output, alone or in a list. Programs print notices among them.
func objects[T any](output []byte) iter.Seq[T] {
	return func(yield func(T) bool) {
		// A line that opens an object and never closes it is read to the end of the output, and so would the next be.
		const mostFalseStarts, farAhead = 20, 4 << 10
		for falseStarts := 0; len(output) > 0 && falseStarts < mostFalseStarts; _, output, _ = bytes.Cut(output, []byte("\n")) {
			rest := bytes.NewReader(output)
			decoder, list := json.NewDecoder(rest), make([]T, 1)
			into := map[byte]any{'{': &list[0], '[': &list}[output[0]]
			if into == nil {
				continue
			}
			// A field of another type is left empty, as in the messages that a verbose claude lists before its result.
			if _ = decoder.Decode(into); decoder.InputOffset() == 0 {
				if len(output)-rest.Len() > farAhead {
					falseStarts++
				}
				continue
			}
			output = output[decoder.InputOffset():]
			for _, object := range list {
				if !yield(object) {
					return
				}
			}
		}
	}
}
