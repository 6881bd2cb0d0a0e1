package model

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseSpec(t *testing.T) {
	for text, want := range map[string]string{
		"": "", " None ": "", "claude": "claude", "Codex": "codex", "gemini:pro": "gemini:pro", "sonnet[1m]": "claude:sonnet[1m]",
		"ollama:qwen3:8b": "ollama:qwen3:8b", "llama.cpp:Any": "llamacpp:Any", "vllm:org/name": "vllm:org/name",
		"ollama": "ollama needs the name of a model", "openai:": "openai needs the name of a model",
		"qwen3:8b":    `the model "qwen3:8b" has an unknown provider, "qwen3"`,
		"ollama qwen": `"ollama qwen" is not the name of a model`,
	} {
		spec, err := ParseSpec(text)
		if got := strings.TrimSuffix(fmt.Sprint(spec, err), " <nil>"); strings.TrimSpace(got) != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestEndpoint(t *testing.T) {
	for _, c := range []struct{ flag, variable, file, want string }{
		{"", "", "", "http://127.0.0.1:11434"},
		{"", "", "https://file.test/v1", "https://file.test/v1"},
		{"", "box.test", "https://file.test/v1", "http://box.test:11434"},
		{"", ":9000", "", "http://127.0.0.1:9000"},
		{"flag.test:1", "box.test", "", "http://flag.test:1"},
		{"ftp://user:secret@flag.test", "", "", "the model's address is not an http or https URL"},
	} {
		t.Setenv("OLLAMA_HOST", c.variable)
		if got := fmt.Sprint(services["ollama"].endpoint(c.flag, c.file)); strings.TrimSpace(strings.ReplaceAll(got, "<nil>", "")) != c.want {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}

func TestAHostedModelWithNoKeyIsDownFromTheStart(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "")
	t.Setenv("OPENAI_BASE_URL", "")
	if down := reopen(t, "openai:m", "").down; fmt.Sprint(down) != "OPENAI_API_KEY is not set" {
		t.Errorf("got %v", down)
	}
	if down := reopen(t, "openai:m", "http://127.0.0.1:1").down; down != nil {
		t.Errorf("a server of one's own needs no key, but got %v", down)
	}
}
