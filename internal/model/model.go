// Package model puts questions to a language model, whoever provides it. All that a model says is untrusted text.
package model

import (
	"context"
	"errors"
	"time"
)

// Request is a conversation that waits for the model's next turn.
type Request struct {
	// System holds the instructions, and none of the user's code.
	System string
	// Turns alternate, and the first and last are diffcatch's.
	Turns []string

	// odds asks for the probabilities of the first token, in the place of the reply.
	odds bool
}

// Reply is the model's turn.
type Reply struct {
	Text string
	// Truncated is set if the model was stopped before it was done.
	Truncated bool
}

// Tokens counts what went to a model and what came back, hidden reasoning included.
type Tokens struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
}

// A provider makes one attempt at a reply of at most limit tokens. A failed attempt may have cost tokens too.
type provider interface {
	ask(ctx context.Context, r Request, limit int) (Reply, Tokens, error)
}

// These failures are one request's own. After any other, the model is taken to be down.
var (
	ErrTooLong = errors.New("the question is too long for the model")
	ErrRefused = errors.New("the model refused to answer")
	ErrCap     = errors.New("the cap on tokens was reached; --model-tokens raises it")
)

// Explain puts a failure of Ask on one line, for the user.
func Explain(err error) string {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "the budget ran out"
	case errors.Is(err, context.Canceled):
		return "the run was interrupted"
	}
	return Brief(err.Error())
}

// errLimitTooHigh says that the model cannot give a reply as long as the limit allows.
var errLimitTooHigh = errors.New("the model has no room for a reply")

// passing is a failure that another attempt may not meet.
type passing struct {
	error
	// wait is how long the provider asked to be left alone, if it did.
	wait time.Duration
}

func (p passing) Unwrap() error { return p.error }

// estimate errs on the high side for code.
func estimate(texts ...string) (tokens int) {
	const bytesPerToken = 3
	for _, text := range texts {
		tokens += (len(text) + bytesPerToken - 1) / bytesPerToken
	}
	return tokens
}

func (r Request) estimate() int { return estimate(r.System) + estimate(r.Turns...) }
