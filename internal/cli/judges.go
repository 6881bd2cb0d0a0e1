package cli

import (
	"slices"

	"github.com/diffcatch/diffcatch/internal/catch"
	"github.com/diffcatch/diffcatch/internal/concern"
	"github.com/diffcatch/diffcatch/internal/model"
	"github.com/diffcatch/diffcatch/internal/report"
)

// openModels returns the model that writes tests, which may be nil, and the judges.
func (f *catchFlags) openModels(repository string) (writer *model.Client, judges []*model.Client, _ error) {
	main := &f.suggest.models
	if err := main.open(repository, true); err != nil {
		return nil, nil, err
	} else if writer = main.client; len(f.judges) == 0 && writer != nil {
		return writer, []*model.Client{writer}, nil
	}
	// An address is for one provider: that of the model, or else of the first judge. Another's key must not go there.
	addressed := ""
	if writer != nil {
		addressed = writer.Spec.Provider
	}
	for _, name := range f.judges {
		spec, err := model.ParseSpec(name)
		switch {
		case err != nil:
			return nil, nil, err
		case spec == model.Spec{} || slices.ContainsFunc(judges, func(judge *model.Client) bool { return judge.Spec == spec }):
			continue
		case writer != nil && spec == writer.Spec:
			judges = append(judges, writer)
			continue
		case addressed == "":
			addressed = spec.Provider
		}
		judge := modelFlags{set: main.set, spec: name, tokens: main.tokens}
		if spec.Provider == addressed {
			judge.url = main.url
		}
		f.Lookup("model").Changed = true
		if err := judge.open(repository, true); err != nil {
			return nil, nil, err
		}
		judges = append(judges, judge.client)
	}
	return writer, judges, nil
}

// account tells the report what the models cost, and what they left undone.
func (f *catchFlags) account(r *report.Report, options catch.Options, problems []string) {
	f.suggest.models.account(r)
	for _, judge := range options.Judges {
		if judge != options.Model {
			r.Comparison.Judges = append(r.Comparison.Judges, report.Model{
				Name: judge.Spec.String(), Usage: judge.Usage(), Opinions: []report.Opinion{}, Concerns: []concern.Bug{}, Problems: []string{},
			})
		}
	}
	if r.Model != nil {
		r.Model.Problems = append(r.Model.Problems, problems...)
	} else if judges := r.Comparison.Judges; len(judges) > 0 {
		judges[len(judges)-1].Problems = append([]string{}, problems...)
	}
}
