package catch

import (
	"context"
	"slices"
	"time"

	"github.com/diffcatch/diffcatch/internal/assess"
	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lists"
	"github.com/diffcatch/diffcatch/internal/value"
	"github.com/diffcatch/diffcatch/internal/witness"
)

// settle verifies the catches that may be asked, and has the judges look at them. No question goes unverified, whatever the budget.
func (p *project) settle(ctx context.Context) error {
	const waves, spare = 3, 1
	bar := assess.Bar
	if len(p.Judges) > 0 {
		bar /= 2 // A judge may lift one.
	}
	var contenders []*assess.Catch
	for range waves {
		worth := assess.Order(p.catches)
		contenders = lists.Keep(p.catches, func(c *assess.Catch) bool {
			return c.Status == assess.Asked && (worth[c] >= bar || c.Answer == assess.Bug)
		})
		bugs := len(lists.Keep(contenders, func(c *assess.Catch) bool { return c.Answer == assess.Bug }))
		contenders = contenders[:min(len(contenders), bugs+p.Questions+spare)]
		open := lists.Keep(contenders, func(c *assess.Catch) bool { return !c.Verified })
		if len(open) == 0 || len(contenders)-len(open) >= bugs+p.Questions {
			break
		}
		p.Stage("Verifying the questions")
		if err := p.verify(ctx, open); err != nil {
			return err
		}
	}
	p.judge(ctx, lists.Keep(contenders, func(c *assess.Catch) bool { return c.Verified && c.Status == assess.Asked && c.Answer == "" }))
	return nil
}

// verify runs the catches' tests as the project's runner would, on both sides.
func (p *project) verify(ctx context.Context, catches []*assess.Catch) error {
	const longest = 5 * time.Minute
	ctx, cancel := context.WithTimeout(ctx, max(longest, p.budget))
	defer cancel()
	var written, hanging []*assess.Catch
	for _, c := range catches {
		switch {
		case c.Test == "":
			c.Dismiss(assess.NoTest, "it cannot be written as a test")
		case c.Kind == value.Hangs:
			hanging = append(hanging, c)
		default:
			written = append(written, c)
		}
	}
	// The prober has waited for the child often enough.
	judgements, err := p.verifier(p.parent).Judge(ctx, candidatesOf(hanging))
	for i, j := range judgements {
		fate := witness.Fate{Failure: "does not finish", Unfit: j.Fault}
		if at := slices.IndexFunc(j.Tests, func(t witness.Test) bool { return !t.Passes() }); at >= 0 {
			fate.Unfit = j.Tests[at].Rejected
		}
		p.conclude(hanging[i], fate)
	}
	if err != nil {
		return err
	}
	// The test of a confirmed bug may have been handed over, and would be taken for an old one.
	sides, handedOver := p.sides(), change.Edits{}
	for _, c := range written {
		handedOver[c.Target] = nil
	}
	if sides.Child.Project.Snapshot, err = p.scratch.Edited(handedOver); err != nil {
		return err
	}
	fates, err := sides.Judge(ctx, candidatesOf(written))
	for i, all := range fates {
		p.conclude(written[i], all[max(0, slices.IndexFunc(all, witness.Fate.Catches))])
	}
	return err
}

func candidatesOf(catches []*assess.Catch) (candidates []witness.Candidate) {
	for _, c := range catches {
		candidates = append(candidates, witness.Candidate{Target: c.Target, Content: []byte(c.Test), Aims: witness.Unaimed})
	}
	return candidates
}

func (p *project) conclude(c *assess.Catch, fate witness.Fate) {
	switch c.Trace, c.Verified = fate.Failure, fate.Catches(); {
	case fate.Unfit != "":
		c.Unsteady = "on the parent its test " + lang.Headline(fate.Unfit)
	case fate.Varies:
		c.Unsteady = "on the child its test fails only now and then"
	case fate.Failure == "":
		c.Unsteady = "its test passes on the child too"
	}
	p.weigh(c)
}
