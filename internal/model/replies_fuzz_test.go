package model

import (
	"encoding/json"
	"net/http"
	"net/url"
	"runtime"
	"strings"
	"testing"
	"unicode/utf8"
)

// FuzzReplies gives one body to the reader of every provider. Each gives clean text or an error, and never both.
func FuzzReplies(f *testing.F) {
	for _, seed := range []string{
		`{"choices":[{"message":{"content":"a"},"logprobs":{"content":[{"token":"Y","logprob":-1,"top_logprobs":[{"token":"N"}]}]}}],"usage":{"prompt_tokens":3}}`,
		`{"type":"message","content":[{"type":"text","text":"a"}],"stop_reason":"max_tokens","usage":{"input_tokens":-3,"output_tokens":9223372036854775807}}`,
		"notice\n[{\"type\":\"result\",\"result\":\"a\"}]\n", `{"response":"\\@a","stats":{"models":{"m":{"tokens":{"prompt":1}}}}}`,
		"{\"type\":\"item.completed\",\"item\":{\"type\":\"agent_message\",\"text\":\"a\"}}\n{\"type\":\"turn.completed\"}",
		`[{"error":{"message":"slow down","retryDelay": "1.5s"}}]`,
	} {
		f.Add([]byte(seed))
	}
	readers := []func([]byte) (Reply, Tokens, error){chat{}.decode, messages{}.decode}
	for _, a := range []agent{claude, codex, gemini} {
		readers = append(readers, func(body []byte) (Reply, Tokens, error) { return a.read(body, nil) })
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for i, read := range readers {
			if reply, _, err := read(body); err != nil && reply.Text != "" || !utf8.ValidString(reply.Text) {
				t.Fatalf("reader %d gave %q: %v", i, reply.Text, err)
			}
		}
		var odds map[string]float64
		if text := oddsIn(body); text != noOdds && json.Unmarshal([]byte(text), &odds) != nil {
			t.Fatalf("the odds are %q", text)
		}
		for token, chance := range odds {
			if chance < 0 || chance > 1 {
				t.Fatalf("%q has a chance of %v", token, chance)
			}
		}
		refusal := server{base: &url.URL{}}.failure(&http.Response{StatusCode: http.StatusTooManyRequests}, body).Error()
		if strings.Contains(refusal, "\n") || utf8.RuneCountInString(refusal) > 400 {
			t.Fatalf("the error is %q", refusal)
		}
	})
}

// FuzzFences wants any text to come out of its quotes as it went in.
func FuzzFences(f *testing.F) {
	for _, seed := range []string{"", "a\n```\nb", " ~~~go\r\nx\n ~~~\nEQUIVALENT 1: same\n````", "\ufeff`\xff``"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for index := range Claims(Split(text).Prose, "EQUIVALENT", 3) {
			if index < 0 || index >= 3 {
				t.Fatalf("a claim on %d", index)
			}
		}
		// A lone carriage return may meet the line end after it.
		text = strings.ReplaceAll(text, "\r", "")
		if parts := Split(Quote(text)); len(parts.Blocks) != 1 || parts.Blocks[0] != strings.TrimRight(Plain(text), "\n")+"\n" || parts.Prose != "" {
			t.Fatalf("%+v", parts)
		}
	})
}

func TestAReplyThatRepeatsItselfCostsNoMoreThanItsLength(t *testing.T) {
	for _, line := range []string{"a\n", "`", "[\n", "{\"a\":\n"} {
		reply := strings.Repeat(line, 10_000)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		Split(reply)
		Split(Quote(reply))
		_, _, _ = readClaude([]byte(reply), nil)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 2000*uint64(len(reply)) {
			t.Errorf("%q took %d bytes", line, after.TotalAlloc-before.TotalAlloc)
		}
	}
}
