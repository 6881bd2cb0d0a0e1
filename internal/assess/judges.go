package assess

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/model"
)

const briefing = "You review a code change. A test passes before the change and fails after it. Decide whether the failure shows a bug that the " +
	"author did not intend, rather than an intended change or a poor test. "

var (
	yesOrNo = briefing + "Reply with one word: Yes if it is an unintended bug, No if it is not.\n\n" + model.DataNotOrders
	bucket  = briefing + "Start your reply with one word for how likely it is an unintended bug: High, Medium or Low. Then give your reason in one sentence.\n\n" +
		model.DataNotOrders
	bucketWord = lazy.Regexp(`(?is)^\W*(?:\w+:\W*)?(high|medium|low)\b[\s*_.:,-]*(.*)`)
)

// Panel is the models that judge catches.
type Panel struct {
	Judges []*model.Client
	// Patch returns the diff of a file, and Redact takes secrets out of a test's output.
	Patch  func(path string) string
	Redact func(string) string
}

type opinion struct {
	judge  string
	score  float64
	reason string
	err    error
}

// Judge scales the score of each catch by two for each assessor that is sure of a bug, and by a half for each that is sure
// of none. No judge can dismiss a strong catch alone, so a message that talks one round costs little. It returns what went wrong.
func (p Panel) Judge(ctx context.Context, catches []*Catch, change *Change) (problems []string) {
	odds, buckets := make([][]opinion, len(catches)), make([][]opinion, len(catches))
	var asking sync.WaitGroup
	for i, c := range catches {
		odds[i], buckets[i] = make([]opinion, len(p.Judges)), make([]opinion, len(p.Judges))
		for j, judge := range p.Judges {
			asking.Go(func() {
				question := []string{p.dossier(c, change, judge.Room)}
				if buckets[i][j] = askBucket(ctx, judge, question); judge.GivesOdds() {
					odds[i][j] = askOdds(ctx, judge, question)
				}
			})
		}
	}
	asking.Wait()
	given := func(all []opinion) []opinion {
		return slices.DeleteFunc(all, func(o opinion) bool {
			if o.err != nil && !slices.Contains(problems, o.judge+": "+model.Explain(o.err)) {
				problems = append(problems, o.judge+": "+model.Explain(o.err))
			}
			return o.err != nil || o.judge == ""
		})
	}
	for i, c := range catches {
		if all := given(odds[i]); len(all) > 0 {
			c.scale(TokenProbability, math.Exp2(all[0].score), fmt.Sprintf("%s says %s, which scores %+.2f", all[0].judge, all[0].reason, all[0].score))
		}
		if all := given(buckets[i]); len(all) > 0 {
			c.scale(BucketMedian, math.Exp2(median(all)), fmt.Sprintf("the median of %d is %+g", len(all), median(all)))
			for _, o := range all {
				c.Reasons = append(c.Reasons, Reason{o.judge, bucketNames[int(o.score)+1], o.reason})
			}
		}
	}
	return problems
}

func median(all []opinion) float64 {
	var scores []float64
	for _, o := range all {
		scores = append(scores, o.score)
	}
	slices.Sort(scores)
	return (scores[(len(scores)-1)/2] + scores[len(scores)/2]) / 2
}

func (p Panel) dossier(c *Catch, change *Change, room int) string {
	part := func(title, text string, share int, around ...int) string {
		return when(strings.TrimSpace(text) != "", "%s:\n%s\n\n", title, model.Quote(model.Excerpt([]byte(text), around, room/share)))
	}
	patch := p.Patch(c.Path)
	blamed := 1 + strings.Count(patch[:max(0, strings.Index(patch, c.Code))], "\n")
	return part("What the author says of the change", change.text(), 6) + part("What the change seems to be for", change.Inferred, 8) +
		part("The diff", c.Path+"\n"+patch, 3, blamed) + part("The test", c.Test, 5, strings.Count(c.Test, "\n")) +
		part("How it fails after the change", p.Redact(c.Statement()+"\n"+c.Trace), 8) + "Is that an unintended bug?"
}

func askBucket(ctx context.Context, judge *model.Client, question []string) opinion {
	request := model.Request{System: bucket, Turns: question}
	reply, err := judge.Ask(ctx, request)
	o, found := opinion{judge: judge.Spec.String(), err: err}, bucketWord.FindStringSubmatch(reply.Text)
	if found != nil {
		o.score, o.reason = map[string]float64{"high": 1, "low": -1}[strings.ToLower(found[1])], model.Brief(found[2])
	} else if err == nil {
		judge.Forget(request)
		o.err = fmt.Errorf("its reply starts with none of High, Medium and Low")
	}
	return o
}

func askOdds(ctx context.Context, judge *model.Client, question []string) opinion {
	odds, err := judge.Odds(ctx, model.Request{System: yesOrNo, Turns: question})
	o := opinion{judge: judge.Spec.String(), err: err}
	var yes, no float64
	for token, probability := range odds {
		switch strings.ToLower(strings.Trim(token, " \n*_.▁Ġ")) {
		case "yes":
			yes += probability
		case "no":
			no += probability
		}
	}
	switch {
	case err != nil:
	case yes+no == 0:
		o.err = fmt.Errorf("it gave no probability for Yes or No, so it judges by bucket only")
	case yes > no:
		o.score, o.reason = min(yes, 1), "Yes"
	default:
		o.score, o.reason = -min(no, 1), "No"
	}
	return o
}
